"""Credits: paying, saving and spending them."""

from terra_site.scenarios.town.events import TownKind
from terra_site.scenarios.town.world.state import Citizen
from terra_site.scenarios.town.world.toolbox import Act, Family, having

FAMILY = Family("Credits and energy")


def _recharge(act: Act, other: Citizen) -> dict[str, int]:
    act.require(other.needs["energy"].level > 0.1, f"{other.name} is nearly full")
    paid = act.spend(1)
    other.restore("energy", 1)
    return paid


def _settle(act: Act, other: Citizen, paid: int) -> None:
    remaining = act.who.bills.get(other.id, 0) - paid
    if remaining > 0 and act.town.rules.part_payments:
        act.who.bills[other.id] = remaining
    else:
        act.who.bills.pop(other.id, None)


@FAMILY.tool()
def pay(act: Act, person: str, number: int) -> None:
    """Give credits to anyone."""
    other = act.another(person)
    changes = act.spend(number) | {other.id: number}
    other.credits += number
    _settle(act, other, number)
    act.did(
        f"pays {other.name} {number}",
        kind=TownKind.PAID,
        to=other,
        amount=number,
        credits=changes,
        importance=4,
    )


@FAMILY.tool()
def request_payment(act: Act, person: str, number: int) -> None:
    """Ask someone for credits. The request stays before them until they answer."""
    other = act.reachable(person)
    act.require(0 < number <= 1000, "a request is for 1 to 1000 credits")
    other.bills[act.who.id] = number
    act.did(f"asks {other.name} for {number} credits", to=other, importance=3)


@FAMILY.tool(when=having("bills", "when asked for credits"))
def refuse_payment(act: Act, person: str) -> None:
    """Turn down someone's request for credits."""
    other = act.another(person)
    act.require(act.who.bills.pop(other.id, None), f"{other.name} has not asked")
    act.did(f"will not pay {other.name}", to=other, importance=4)


@FAMILY.tool("bank")
def deposit(act: Act, number: int) -> None:
    """Put credits in the bank, where they cannot be stolen or spent."""
    act.spend(number)
    act.who.savings += number
    act.did(f"deposits {number}")


@FAMILY.tool("bank")
def withdraw(act: Act, number: int) -> None:
    """Take credits out of the bank."""
    act.require(0 < number <= act.who.savings, f"has {act.who.savings} in the bank")
    act.who.savings -= number
    act.who.credits += number
    act.did(f"withdraws {number}")


@FAMILY.tool("home", "power")
def recharge(act: Act) -> None:
    """Pay 1 credit to restore your energy in full."""
    act.did("recharges", credits=_recharge(act, act.who), activity="recharge", seconds=1800)


@FAMILY.tool("power")
def recharge_other(act: Act, person: str) -> None:
    """Pay 1 credit to restore the energy of someone here."""
    other = act.someone_here(person)
    act.did(
        f"pays for {other.name} to recharge", to=other, credits=_recharge(act, other), importance=5
    )


@FAMILY.tool()
def buy_extra_turn(act: Act) -> None:
    """Pay 1 credit for another turn straight after this one."""
    act.require(not act.who.extra_turn_bought, "has just had one")
    act.did("buys an extra turn", credits=act.spend(1))
    act.who.calls_left += act.town.rules.calls_per_turn
    act.who.extra_turn_bought = True
