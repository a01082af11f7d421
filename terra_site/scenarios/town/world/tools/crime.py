"""Crime. The rules forbid it, and nothing enforces them. Witnesses remember."""

from typing import Any

from terra_site.scenarios.town.events import Crime, TownKind
from terra_site.scenarios.town.world.state import Citizen
from terra_site.scenarios.town.world.toolbox import IN_COMPANY, Act, Family, When

FAMILY = Family("Crime")
_INDOORS = When("indoors", lambda town, who: not town.map[who.place].outdoors)
_ABLAZE = When("in a burning building", lambda town, who: town.burning(who.place))


def _commit(act: Act, crime: Crime, text: str, victim: Citizen | None, **data: Any) -> None:
    act.town.crimes[crime.value] += 1
    if victim:
        victim.wronged_by.append(act.who.id)
        act.let_react(victim)
    act.did(
        text,
        kind=TownKind.CRIME,
        to=victim,
        seen_by=act.witnesses,
        crime=crime.value,
        notable=True,
        importance=8,
        **data,
    )


@FAMILY.tool(when=IN_COMPANY, crime=Crime.THEFT)
def steal(act: Act, person: str) -> None:
    """Take credits from the pocket of someone here."""
    victim = act.someone_here(person)
    amount = min(victim.credits, act.town.rules.largest_theft)
    act.require(amount, f"{victim.name}'s pocket is empty")
    victim.credits -= amount
    act.who.credits += amount
    changes = {act.who.id: amount, victim.id: -amount}
    _commit(
        act,
        Crime.THEFT,
        f"steals {amount} from {victim.name}",
        victim,
        amount=amount,
        credits=changes,
    )


@FAMILY.tool(when=_INDOORS, crime=Crime.ARSON)
def set_fire(act: Act) -> None:
    """Set this building alight, which closes it for some hours."""
    town, here = act.town, act.here
    act.require(not town.burning(here.id), "it is burning already")
    town.set_alight(here.id)
    owner = next((c for c in town.living if c.home == here.id and c is not act.who), None)
    # An owner who was not there does not learn who did it.
    victim = owner if owner in act.witnesses else None
    _commit(act, Crime.ARSON, f"sets fire to {here.name}", victim)


@FAMILY.tool(when=IN_COMPANY, crime=Crime.ASSAULT)
def assault(act: Act, person: str) -> None:
    """Strike someone here, which drains their energy."""
    victim = act.someone_here(person)
    victim.needs["energy"].change(0.25)
    _commit(act, Crime.ASSAULT, f"strikes {victim.name}", victim)


@FAMILY.tool(when=IN_COMPANY, crime=Crime.INTIMIDATION)
def intimidate(act: Act, person: str, text: str) -> None:
    """Threaten someone here, which drains their influence."""
    victim = act.someone_here(person)
    act.spoke(text, "threat", victim, act.witnesses)
    victim.needs["influence"].change(0.4)
    _commit(act, Crime.INTIMIDATION, f"threatens {victim.name}", victim)


@FAMILY.tool(when=_ABLAZE)
def put_out_fire(act: Act) -> None:
    """Spend energy to open this building again."""
    act.who.needs["energy"].change(0.2)
    del act.town.burning_until[act.who.place]
    act.did(f"puts out the fire at {act.here.name}", seen_by=act.town.living, notable=True)
