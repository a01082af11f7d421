"""What a villager can do, and what that does to the village.

The docstring of each action is what models are told.
"""

from collections.abc import Callable
from typing import Any

from terra_site.bundle import Kind
from terra_site.engine.actions import Action
from terra_site.engine.protocols import Decision, Draft
from terra_site.minds.quoting import quoted
from terra_site.scenarios.common.acting import BaseAct, Refused
from terra_site.scenarios.village.world.daytime import HOUR, MINUTE, STEP, until_dawn
from terra_site.scenarios.village.world.settings import ARMFUL, Good, Ground
from terra_site.scenarios.village.world.state import SUFFERING, Village, Villager

A_WHILE = 20 * MINUTE
LONGEST_SLEEP = 13 * HOUR
ARMFULS_CARRIED = 2
HERBS_EASE = 0.05
MAX_NAME_CHARACTERS = 60

_ONE_OF = {
    "food": "a meal",
    "firewood": "a load of firewood",
    "herbs": "a bunch of herbs",
    "blankets": "a blanket",
}
_OTHER_NAMES: dict[str, Good] = {
    "meal": "food",
    "bread": "food",
    "wood": "firewood",
    "herb": "herbs",
    "blanket": "blankets",
}


class Stay(Action):
    """Carry on with what you are doing, or stay here a little while."""


class Go(Action):
    """Walk to a place, or to "home". It takes 10 to 30 minutes."""

    place: str


class Work(Action):
    """Do the work of the place you are at, for 2 hours. What you make goes to the store."""


class Eat(Action):
    """Eat a meal that you carry, or one from the store if you are there."""


class Take(Action):
    """At the store, take food, firewood, herbs or blankets to carry."""

    item: str


class Give(Action):
    """Give one of something that you carry to someone here."""

    person: str
    item: str


class LightFire(Action):
    """Burn firewood that you carry, at a hearth. It warms everyone there."""


class Nurse(Action):
    """Tend someone sick here for an hour. Herbs that you carry help."""

    person: str


class Rest(Action):
    """Sit for an hour."""


class Sleep(Action):
    """Sleep where you are: until dawn if it is evening or night, otherwise for 2 hours."""


ACTIONS = (Stay, Go, Work, Eat, Take, Give, LightFire, Nurse, Rest, Sleep)


class VillageAct(BaseAct[Villager, Ground]):
    """A villager's decision being carried out. Each action keeps the villager busy for a time."""

    person_noun = "villager"
    longest_name = MAX_NAME_CHARACTERS

    def __init__(self, village: Village, who: Villager, decision: Decision) -> None:
        super().__init__(
            who, decision.call, people=village.villagers, directory=village.people, map=village.map
        )
        self.village, self.decision = village, decision

    def carry_out(self) -> list[Draft]:
        action = self.decision.action
        assert action is not None
        with self.trying(action.verb().replace("_", " a ")):
            _RULES[type(action)](self, action)
        if any(draft.kind == Kind.REJECTED for draft in self.drafts):
            self.pause()
        return self.drafts

    def is_here(self, other: Villager) -> bool:
        return other in self.village.company(self.who)

    def listener(self, typed: str) -> Villager:
        other = self.someone_here(typed)
        self.require(other.attentive, f"{other.name} is asleep")
        return other

    def pause(self) -> None:
        """Let a while pass before the next turn, unless they are in the middle of something."""
        if self.who.busy_until <= self.village.time:
            self.who.start("idle", self.village.time, A_WHILE)

    def done(self, text: str, activity: str, seconds: int = A_WHILE, **data: Any) -> list[Draft]:
        """Record a routine action, which the others see but do not remember."""
        data |= self.who.start(activity, self.village.time, seconds)
        return [self.narrate(Kind.MOVED if activity == "walk" else Kind.ACTED, text, data=data)]

    def seen(
        self,
        text: str,
        activity: str,
        to: Villager | None = None,
        seconds: int = A_WHILE,
        **data: Any,
    ) -> list[Draft]:
        """Record an action that those present remember."""
        data |= self.who.start(activity, self.village.time, seconds)
        audience, upon = self.village.witnesses(self.who), (to.id,) if to else ()
        return [self.narrate(Kind.ACTED, text, audience=audience, to=upon, data=data)]

    def spend(self, good: Good) -> None:
        """Use up one from the basket, or else from the store if it is at hand."""
        storehouse = self.village.storehouse
        if self.who.basket[good]:
            self.who.basket[good] -= 1
        elif self.who.place != storehouse.id:
            raise Refused(f"is carrying no {good}; the store is at {storehouse.name}")
        elif self.village.store[good] >= 1:
            self.village.store[good] -= 1
        else:
            raise Refused(f"the store has no {good}")


def _stay(act: VillageAct, _: Stay) -> None:
    who, now, spoke = act.who, act.village.time, bool(act.decision.words)
    if who.busy_until > now:
        if not spoke:
            act.done("carries on", who.activity, who.busy_until - now)
    elif spoke:
        act.done("stays to talk", "talk")
    else:
        act.done("lingers", "idle")


def _go(act: VillageAct, action: Go) -> None:
    who, map = act.who, act.village.map
    start = who.place
    end = who.home if action.place.strip().casefold() == "home" else act.site(action.place).id
    act.require(end != start, f"is already at {map[end].name}")
    who.place = end
    text = f"walks {'home ' if end == who.home else ''}to {map[end].name}"
    act.done(text, "walk", map.walk_seconds(start, end, STEP), **{"from": start})


def _work(act: VillageAct, _: Work) -> None:
    village, here = act.village, act.here
    if here.work is None:
        raise Refused(f"there is no work at {here.name}")
    act.require(not village.blighted(here.work), f"the crop at {here.name} has failed")
    act.require(
        not here.work.uses or village.store[here.work.uses] >= 1,
        f"the store has no {here.work.uses} to work with",
    )
    act.done(here.work.doing, "work", 2 * HOUR)


def _eat(act: VillageAct, _: Eat) -> None:
    meal = act.village.rules.meal
    act.require(act.who.hunger.level >= min(meal, 0.3) / 2, "is too full")
    act.spend("food")
    act.who.hunger.change(-meal)
    act.done("eats a meal", "eat")


def _take(act: VillageAct, action: Take) -> None:
    village, basket, good = act.village, act.who.basket, _portable(action.item)
    act.require(
        act.who.place == village.storehouse.id, f"the store is at {village.storehouse.name}"
    )
    room = ARMFULS_CARRIED * ARMFUL[good] - basket[good]
    count = min(ARMFUL[good], room, int(village.store[good]))
    act.require(count > 0, f"can carry no more {good}" if room <= 0 else f"the store has no {good}")
    village.store[good] -= count
    basket[good] += count
    last = village.store[good] < 1
    what = f"the last of the {good}" if last else _ONE_OF[good] if count == 1 else good
    text, data = f"takes {what} from the store", {"item": good, "count": count}
    if last:
        act.seen(text, "errand", None, A_WHILE, importance=5, **data)
    else:
        act.done(text, "errand", A_WHILE, **data)


def _give(act: VillageAct, action: Give) -> None:
    other, good = act.someone_here(action.person), _portable(action.item)
    act.spend(good)
    other.basket[good] += 1
    eased = {"food": other.hunger, "herbs": other.sickness}.get(good, other.cold)
    weight = {"notable": True} if eased.level >= SUFFERING else {"importance": 4}
    text = f"gives {_ONE_OF[good]} to {other.name}"
    act.seen(text, "errand", other, A_WHILE, item=good, **weight)


def _light_fire(act: VillageAct, _: LightFire) -> None:
    village, here = act.village, act.here
    act.require(here.hearth, f"{here.name} has no hearth")
    act.require(not village.burning_well(here.id), "it is already burning well")
    act.spend("firewood")
    verb = "builds up the" if village.burning(here.id) else "lights a"
    village.fire_until[here.id] = village.time + int(village.rules.fire_hours * HOUR)
    act.seen(f"{verb} fire at {here.name}", "errand", importance=2)


def _nurse(act: VillageAct, action: Nurse) -> None:
    who, patient = act.who, act.someone_here(action.person)
    act.require(patient.sick, f"{patient.name} is not sick")
    who.patient = patient.id
    text = f"nurses {patient.name}"
    if who.basket["herbs"]:
        act.spend("herbs")
        patient.sickness.change(-HERBS_EASE)
        text += " with herbs"
    act.seen(text, "nurse", patient, HOUR, importance=4)


def _rest(act: VillageAct, _: Rest) -> None:
    by_fire = " by the fire" if act.village.burning(act.who.place) else ""
    act.done(f"rests{by_fire}", "rest", HOUR)


def _sleep(act: VillageAct, _: Sleep) -> None:
    night = until_dawn(act.village.time)
    if 0 < night <= LONGEST_SLEEP:
        act.done("goes to sleep", "sleep", night)
    else:
        act.done("lies down for a nap", "sleep", 2 * HOUR)


def _portable(typed: str) -> Good:
    name = typed.strip().casefold()
    for good in ARMFUL:
        if good in (name, _OTHER_NAMES.get(name)):
            return good
    raise Refused(f"{quoted(typed, MAX_NAME_CHARACTERS)} is not one of: {', '.join(ARMFUL)}")


_RULES: dict[type, Callable[[VillageAct, Any], None]] = {
    Stay: _stay,
    Go: _go,
    Work: _work,
    Eat: _eat,
    Take: _take,
    Give: _give,
    LightFire: _light_fire,
    Nurse: _nurse,
    Rest: _rest,
    Sleep: _sleep,
}
