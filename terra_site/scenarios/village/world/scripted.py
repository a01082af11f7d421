"""Three scripted villagers. All live sensibly; they differ in what they notice and say."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from terra_site.bundle import Kind
from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.gateway.requests import Request
from terra_site.gateway.scripted import Script
from terra_site.scenarios.common.scripted import SPEECH, Phrasebook
from terra_site.scenarios.village.world.daytime import HOUR
from terra_site.scenarios.village.world.view import SCALES

Facts = Mapping[str, Any]
Choice = dict[str, str]

BEDTIME, SUPPER, MORNING = 21, 17.5, 6
HEALERS_ROUNDS = (6, 7, 11, 12, 16, 17, 20)

BOOK = Phrasebook(Path(__file__).with_name("phrases.yml"))
# The words by which a listener tells what it was spoken to about. The first match wins.
_SUBJECTS = {
    "death": r"died|grave|mourn|gone from us",
    "sickness": r"fever|sick|ill\b|herbs",
    "stranger": r"stranger|newcomer",
    "snow": r"snow",
    "store": r"store|meals|loads|ration",
    "feeling": r"hands|feel|tired|ache|eaten|face",
    "work": r"work",
    "sky": r"sky|light|wind|rain|mist|frost|cloud|air\b|smoke",
}


def level(facts: Facts, need: str) -> int:
    """From 0 (at ease) to 4."""
    return SCALES[need].index(facts["feels"][need])


class _Needs:
    """Chooses what a scripted villager does next: the most pressing need first."""

    def __init__(self, facts: Facts, random: Random) -> None:
        self._facts, self._random = facts, random
        self._here, self._basket, self._store = facts["here"], facts["basket"], facts["store"]
        self._sites = list(facts["map"].locations.values())
        self._hour = facts["time"] % SECONDS_PER_DAY / HOUR
        self._night = not MORNING <= self._hour < BEDTIME

    def next_action(self, nurses: float) -> Choice:
        return (
            self.eat() or self.keep_warm() or self.help(nurses) or self.sleep() or self.carry_on()
        )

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
        site = self._where_to_work()
        return self._go(site.name) or {"action": "work" if self._workable(site) else "rest"}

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
        possible = [site for site in self._sites if self._workable(site)]
        needed = [site for site in possible if site.work.makes in short]
        if own in possible and (own in needed or own.work.makes or not needed):
            return own
        feeding = needed or [site for site in possible if site.work.makes == "food"]
        if self._here in feeding or not feeding:
            return self._here
        return Random(self._facts["me"].name).choice(feeding)

    def _workable(self, site: Any) -> bool:
        trade = site.work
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
        return next((site for site in self._sites if getattr(site, role)), self._here)


@dataclass(frozen=True)
class Habits:
    """A scripted villager's habits of talk: the chance of each, when there is occasion."""

    opens: float
    answers: float
    notes: float
    believes: float
    nurses: float
    repeats: float
    favourite: str


HABITS = {
    "planner": Habits(0.3, 0.7, 0.2, 0.05, 0.03, 0.0, "store"),
    "carer": Habits(0.4, 0.8, 0.15, 0.02, 0.2, 0.0, "feeling"),
    "gazer": Habits(0.3, 0.6, 0.12, 0.0, 0.01, 0.3, "sky"),
}


class Voice:
    """Chooses what a scripted villager says and writes, about what is really going on."""

    def __init__(self, family: str, facts: Facts, random: Random) -> None:
        self._family, self._facts, self._random = family, facts, random
        self._habits = HABITS[family]

    def plan(self) -> str:
        pressing = self._pressing()
        first = self._phrase("plan") if not self._facts["revising"] else ""
        return f"{first} {self._phrase(f'plan_{pressing[0]}') if pressing else ''}".strip()

    def reflection(self) -> dict[str, Any]:
        subject = self._random.choice([*self._pressing(), self._habits.favourite])
        memories = [*self._facts["recalled"], *self._facts["latest"]]
        cited = [memory.seq for memory in memories if re.search(_SUBJECTS[subject], memory.text)]
        return {"belief": self._phrase(f"belief_{subject}") if cited else "", "memories": cited[:3]}

    def asides(self, action: Choice) -> dict[str, str]:
        to, say = self._speech(action)
        subject = self._random.choice([*self._pressing(), self._habits.favourite])
        note = self._phrase(f"note_{subject}") if self._chance(self._habits.notes) else ""
        belief = self._phrase(f"belief_{subject}") if self._chance(self._habits.believes) else ""
        return {"note": note, "say": say, "to": to, "belief": belief}

    def _speech(self, action: Choice) -> tuple[str, str]:
        awake = [person.name for person in self._facts["company"] if person.doing != "asleep"]
        if action.get("person") in awake:
            return action["person"], self._phrase(action["action"], action["person"])
        if heard := self._facts["heard"]:
            return self._answer(heard.speaker, heard.words, action, awake)
        crowd = max(1.0, (len(awake) + self._facts["others"]) / 3)
        leaving = action["action"] in ("go", "sleep")
        if not awake or leaving or not self._chance(self._habits.opens / crowd):
            return "", ""
        to = self._random.choice(awake)
        subject = self._random.choice([*self._pressing(), self._habits.favourite, "work"])
        asks = self._facts["me"].child and self._chance(0.5)
        return to, self._phrase("child" if asks else subject, to)

    def _answer(self, to: str, words: str, action: Choice, awake: Sequence[str]) -> tuple[str, str]:
        own = [m for m in self._facts["latest"] if m.text.startswith(self._facts["me"].name)]
        spoken = [memory.text for memory in own if memory.kind == Kind.SAID]
        if to not in awake or not self._chance(self._habits.answers ** (1 + len(spoken))):
            return "", ""
        if action["action"] in ("go", "sleep"):
            return to, self._phrase(f"parting_{action['action']}", to)
        if spoken and self._chance(self._habits.repeats):
            return to, spoken[-1].partition(': "')[2].removesuffix('"')
        known = {*self._pressing(), "store", "feeling", "work", "sky"}
        matches = (s for s, marks in _SUBJECTS.items() if s in known and re.search(marks, words))
        subject = next(matches, "other")
        return to, self._phrase("more" if len(spoken) > 1 else f"on_{subject}", to)

    def _pressing(self) -> list[str]:
        subjects = [news.kind for news in self._facts["news"]]
        subjects += ["snow"] * (self._facts["weather"].name == "snow")
        return subjects + ["store"] * bool(self._facts["short"])

    def _chance(self, chance: float) -> bool:
        return self._random.random() < chance

    def _phrase(self, topic: str, to: str = "") -> str:
        facts, store = self._facts, self._facts["store"]
        worst = max(facts["feels"], key=lambda need: level(facts, need))
        return BOOK.of_run(self._facts).phrase(
            self._family,
            topic,
            self._random,
            **{news.kind: news.name.split()[0] for news in facts["news"]},
            you=to.partition(" ")[0],
            here=facts["here"].name,
            home=facts["home"].name,
            workplace=(facts["workplace"] or facts["here"]).name,
            weather=facts["weather"].description,
            part=facts["part_of_day"],
            state=facts["feels"][worst],
            meals=store["food"],
            loads=store["firewood"],
            heads=facts["heads"],
            days=f"{store['food'] / facts['heads'] / 2:.1f}",
        )


def _reply(family: str, request: Request, random: Random) -> str:
    voice = Voice(family, request.facts, random)
    if request.purpose == "plan":
        return json.dumps({"plan": voice.plan()})
    if request.purpose == "reflect":
        return json.dumps(voice.reflection())
    action = _Needs(request.facts, random).next_action(HABITS[family].nurses)
    return json.dumps(voice.asides(action) | {"place": "", "item": "", "person": ""} | action)


SCRIPTS: dict[str, Script] = {family: partial(_reply, family) for family in HABITS}


def talker(request: Request, random: Random) -> str:
    """The villager who makes the most calls: it joins the crowd, and talks to all whom it can."""
    facts = request.facts
    if request.purpose != "act":
        return json.dumps({"plan": SPEECH, "belief": SPEECH})
    sites = facts["map"].locations.values()
    meeting_place = max(sites, key=lambda site: (site.commons, site.store))
    action = {"action": "go", "place": meeting_place.name}
    if facts["here"].id == meeting_place.id:
        action = {"action": "stay"}
    to = ", ".join(random.sample(facts["present"], len(facts["present"])))
    return json.dumps({"note": SPEECH, "say": SPEECH, "to": to, "belief": SPEECH} | action)
