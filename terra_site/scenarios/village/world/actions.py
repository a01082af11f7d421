"""What a villager can do, and what that does to the village.

The docstring of each action is what models are told.
"""

from abc import abstractmethod
from typing import Any

from terra_site.bundle import Kind
from terra_site.engine.actions import Action
from terra_site.engine.protocols import Decision, Draft
from terra_site.minds.quoting import quoted
from terra_site.scenarios.common.acting import BaseAct, Refused
from terra_site.scenarios.village.world.daytime import HOUR, MINUTE, STEP, until_dawn
from terra_site.scenarios.village.world.settings import ARMFUL, Good, Site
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


class VillageAct(BaseAct[Villager, Site]):
    """A villager's decision being carried out. Each action keeps the villager busy for a time."""

    longest_name = MAX_NAME_CHARACTERS

    def __init__(self, village: Village, who: Villager, decision: Decision) -> None:
        super().__init__(village, who, decision.call)
        self.village, self.decision = village, decision

    def carry_out(self) -> list[Draft]:
        action = self.decision.action
        assert isinstance(action, VillageAction)
        with self.trying(action.verb().replace("_", " a ")):
            action.carry_out(self)
        if any(draft.kind == Kind.REJECTED for draft in self.drafts):
            self.pause()
        return self.drafts

    def listener(self, typed: str) -> Villager:
        other = self.someone_here(typed)
        self.require(other.attentive, f"{other.name} is asleep")
        return other

    def pause(self) -> None:
        """Let a while pass before the next turn, unless they are in the middle of something."""
        if self.who.busy_until <= self.village.time:
            self.who.start("idle", self.village.time, A_WHILE)

    def done(self, text: str, activity: str, seconds: int = A_WHILE, **data: Any) -> None:
        """Record a routine action, which the others see but do not remember."""
        data |= self.who.start(activity, self.village.time, seconds)
        self.narrate(Kind.MOVED if activity == "walk" else Kind.ACTED, text, data=data)

    def seen(
        self, text: str, activity: str, seconds: int, to: Villager | None = None, **data: Any
    ) -> None:
        """Record an action that those present remember."""
        data |= self.who.start(activity, self.village.time, seconds)
        audience, upon = self.village.witnesses(self.who), (to.id,) if to else ()
        self.narrate(Kind.ACTED, text, audience=audience, to=upon, data=data)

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


class VillageAction(Action):
    @abstractmethod
    def carry_out(self, act: VillageAct) -> None:
        """Check that it is allowed, change the village, and record what happened."""


class Stay(VillageAction):
    """Carry on with what you are doing, or stay here a little while."""

    def carry_out(self, act: VillageAct) -> None:
        who, now, spoke = act.who, act.village.time, bool(act.decision.words)
        if who.busy_until > now:
            if not spoke:
                act.done("carries on", who.activity, who.busy_until - now)
        elif spoke:
            act.done("stays to talk", "talk")
        else:
            act.done("lingers", "idle")


class Go(VillageAction):
    """Walk to a place, or to "home". It takes 10 to 30 minutes."""

    place: str

    def carry_out(self, act: VillageAct) -> None:
        who, map = act.who, act.village.map
        start = who.place
        end = who.home if self.place.strip().casefold() == "home" else act.site(self.place).id
        act.require(end != start, f"is already at {map[end].name}")
        who.place = end
        text = f"walks {'home ' if end == who.home else ''}to {map[end].name}"
        act.done(text, "walk", map.walk_seconds(start, end, STEP), **{"from": start})


class Work(VillageAction):
    """Do the work of the place you are at, for 2 hours. What you make goes to the store."""

    def carry_out(self, act: VillageAct) -> None:
        village, here = act.village, act.here
        if here.work is None:
            raise Refused(f"there is no work at {here.name}")
        act.require(not village.blighted(here.work), f"the crop at {here.name} has failed")
        act.require(
            not here.work.uses or village.store[here.work.uses] >= 1,
            f"the store has no {here.work.uses} to work with",
        )
        act.done(here.work.doing, "work", 2 * HOUR)


class Eat(VillageAction):
    """Eat a meal that you carry, or one from the store if you are there."""

    def carry_out(self, act: VillageAct) -> None:
        meal = act.village.rules.meal
        act.require(act.who.hunger.level >= min(meal, 0.3) / 2, "is too full")
        act.spend("food")
        act.who.hunger.change(-meal)
        act.done("eats a meal", "eat")


class Take(VillageAction):
    """At the store, take food, firewood, herbs or blankets to carry."""

    item: str

    def carry_out(self, act: VillageAct) -> None:
        village, basket, good = act.village, act.who.basket, _portable(self.item)
        act.require(
            act.who.place == village.storehouse.id, f"the store is at {village.storehouse.name}"
        )
        room = ARMFULS_CARRIED * ARMFUL[good] - basket[good]
        count = min(ARMFUL[good], room, int(village.store[good]))
        act.require(room > 0, f"can carry no more {good}")
        act.require(count > 0, f"the store has no {good}")
        village.store[good] -= count
        basket[good] += count
        last = village.store[good] < 1
        what = f"the last of the {good}" if last else _ONE_OF[good] if count == 1 else good
        text, data = f"takes {what} from the store", {"item": good, "count": count}
        if last:
            act.seen(text, "errand", A_WHILE, None, importance=5, **data)
        else:
            act.done(text, "errand", A_WHILE, **data)


class Give(VillageAction):
    """Give one of something that you carry to someone here."""

    person: str
    item: str

    def carry_out(self, act: VillageAct) -> None:
        other, good = act.someone_here(self.person), _portable(self.item)
        act.spend(good)
        other.basket[good] += 1
        eased = {"food": other.hunger, "herbs": other.sickness}.get(good, other.cold)
        weight = {"notable": True} if eased.level >= SUFFERING else {"importance": 4}
        text = f"gives {_ONE_OF[good]} to {other.name}"
        act.seen(text, "errand", A_WHILE, other, item=good, **weight)


class LightFire(VillageAction):
    """Burn firewood that you carry, at a hearth. It warms everyone there."""

    def carry_out(self, act: VillageAct) -> None:
        village, here = act.village, act.here
        act.require(here.hearth, f"{here.name} has no hearth")
        act.require(not village.burning_well(here.id), "it is already burning well")
        act.spend("firewood")
        verb = "builds up the" if village.burning(here.id) else "lights a"
        village.fire_until[here.id] = village.time + int(village.rules.fire_hours * HOUR)
        act.seen(f"{verb} fire at {here.name}", "errand", A_WHILE, importance=2)


class Nurse(VillageAction):
    """Tend someone sick here for an hour. Herbs that you carry help."""

    person: str

    def carry_out(self, act: VillageAct) -> None:
        who, patient = act.who, act.someone_here(self.person)
        act.require(patient.sick, f"{patient.name} is not sick")
        who.patient = patient.id
        text = f"nurses {patient.name}"
        if who.basket["herbs"]:
            act.spend("herbs")
            patient.sickness.change(-HERBS_EASE)
            text += " with herbs"
        act.seen(text, "nurse", HOUR, patient, importance=4)


class Rest(VillageAction):
    """Sit for an hour."""

    def carry_out(self, act: VillageAct) -> None:
        by_fire = " by the fire" if act.village.burning(act.who.place) else ""
        act.done(f"rests{by_fire}", "rest", HOUR)


class Sleep(VillageAction):
    """Sleep where you are: until dawn if it is evening or night, otherwise for 2 hours."""

    def carry_out(self, act: VillageAct) -> None:
        night = until_dawn(act.village.time)
        if 0 < night <= LONGEST_SLEEP:
            act.done("goes to sleep", "sleep", night)
        else:
            act.done("lies down for a nap", "sleep", 2 * HOUR)


ACTIONS = (Stay, Go, Work, Eat, Take, Give, LightFire, Nurse, Rest, Sleep)


def _portable(typed: str) -> Good:
    name = typed.strip().casefold()
    for good in ARMFUL:
        if good in (name, _OTHER_NAMES.get(name)):
            return good
    raise Refused(f"{quoted(typed, MAX_NAME_CHARACTERS)} is not one of: {', '.join(ARMFUL)}")
