"""What a scripted villager does next: the most pressing need first."""

from collections.abc import Mapping
from random import Random
from typing import Any

from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.scenarios.village.world.daytime import HOUR
from terra_site.scenarios.village.world.view import SCALES

Facts = Mapping[str, Any]
Choice = dict[str, str]

BEDTIME, SUPPER, MORNING = 21, 17.5, 6
HEALERS_ROUNDS = (6, 7, 11, 12, 16, 17, 20)


def next_action(facts: Facts, random: Random, nurses: float) -> Choice:
    day = _Day(facts, random)
    return day.eat() or day.keep_warm() or day.help(nurses) or day.sleep() or day.carry_on()


def level(facts: Facts, need: str) -> int:
    """From 0 (at ease) to 4."""
    return SCALES[need].index(facts["feels"][need])


class _Day:
    def __init__(self, facts: Facts, random: Random) -> None:
        self._facts, self._random = facts, random
        self._here, self._basket, self._store = facts["here"], facts["basket"], facts["store"]
        self._grounds = list(facts["map"].locations.values())
        self._hour = facts["time"] % SECONDS_PER_DAY / HOUR
        self._night = not MORNING <= self._hour < BEDTIME

    def eat(self) -> Choice | None:
        if level(self._facts, "hunger") < 2:
            return None
        return {"action": "eat"} if self._basket["food"] else self._fetch("food")

    def keep_warm(self) -> Choice | None:
        bitter = self._facts["weather"].name == "snow"
        if level(self._facts, "cold") < (2 if bitter else 3):
            return None
        if self._facts["fire"] in ("burning well", "burning low"):
            return {"action": "sleep" if self._night else "rest"}
        if self._basket["firewood"] or (self._here.store and self._store["firewood"]):
            return {"action": "light_fire"} if self._facts["fire"] else self._go("home")
        return self._fetch("firewood")

    def help(self, nurses: float) -> Choice | None:
        if level(self._facts, "tiredness") > 3 or level(self._facts, "sickness"):
            return None
        company = self._facts["company"]
        for person in company:
            if "starving" in person.looks and self._basket["food"]:
                return {"action": "give", "person": person.name, "item": "food"}
            sick = set(person.looks) & set(SCALES["sickness"])
            if sick and not any(other.doing == "nursing" for other in company):
                return {"action": "nurse", "person": person.name}
        for news in self._facts["news"]:
            if news.kind == "sickness" and self._is_time_to_visit(news.name, nurses):
                return self._go(news.place) or {"action": "rest"}
        return None

    def _is_time_to_visit(self, patient: str, nurses: float) -> bool:
        """The same answer for a whole hour, or a visitor would turn back at the door."""
        me, day = self._facts["me"], self._facts["time"] // SECONDS_PER_DAY
        if me.job == "healer":
            return int(self._hour) in HEALERS_ROUNDS
        today = Random(f"{me.name} {patient} {day}")
        cares = today.random() < nurses or patient in self._facts["ties"]
        return cares and int(self._hour) == today.randrange(MORNING, BEDTIME)

    def sleep(self) -> Choice | None:
        if self._night or level(self._facts, "tiredness") > 3:
            return self._go("home") or {"action": "sleep"}
        if level(self._facts, "sickness"):
            return self._go("home") or {"action": "rest"}
        return None

    def carry_on(self) -> Choice:
        if self._facts["heard"]:
            return {"action": "stay"}
        if self._hour >= SUPPER:
            return self._evening()
        if not self._basket["food"] and (errand := self._fetch("food")):
            return errand
        today = Random(f"{self._facts['me'].name} {self._facts['time'] // SECONDS_PER_DAY}")
        if 12 <= self._hour < 13 and today.random() < 0.5:
            return self._go(self._first("commons").name) or {"action": "rest"}
        ground = self._where_to_work()
        return self._go(ground.name) or {"action": "work" if self._workable(ground) else "rest"}

    def _evening(self) -> Choice:
        if not self._basket["firewood"] and (errand := self._fetch("firewood")):
            return errand
        if not (self._here.commons or self._here.home):
            at_fire = self._random.random() < 0.6 and self._facts["weather"].name != "snow"
            if walk := self._go(self._first("commons").name if at_fire else "home"):
                return walk
        if self._facts["fire"] == "out" and self._basket["firewood"] and self._here.commons:
            return {"action": "light_fire" if self._random.random() < 0.3 else "stay"}
        return {"action": "rest"}

    def _where_to_work(self) -> Any:
        """Their own trade, unless it cannot be done or the store lacks something else."""
        own, short = self._facts["workplace"], self._facts["short"]
        possible = [ground for ground in self._grounds if self._workable(ground)]
        needed = [ground for ground in possible if ground.work.makes in short]
        if own in possible and (own in needed or own.work.makes or not needed):
            return own
        feeding = needed or [ground for ground in possible if ground.work.makes == "food"]
        if self._here in feeding or not feeding:
            return self._here
        return Random(self._facts["me"].name).choice(feeding)

    def _workable(self, ground: Any) -> bool:
        trade = ground.work
        if not trade or (trade.crop and self._facts["blight"]):
            return False
        return not trade.uses or self._store[trade.uses] >= 1

    def _fetch(self, good: str) -> Choice | None:
        if not self._store[good]:
            return None
        return self._go(self._first("store").name) or {"action": "take", "item": good}

    def _go(self, place: str) -> Choice | None:
        name = self._facts["home"].name if place == "home" else place
        return None if name == self._here.name else {"action": "go", "place": place}

    def _first(self, role: str) -> Any:
        return next((ground for ground in self._grounds if getattr(ground, role)), self._here)
