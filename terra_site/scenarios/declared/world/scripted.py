"""Three scripted families that can play any declared world, for a rehearsal that costs nothing.

They understand nothing of it. Each tries actions until one would be allowed: the planner takes
middling amounts, the carer little, and the gazer any.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import ceil, floor
from pathlib import Path
from random import Random
from typing import Any

from terra_site.gateway.requests import Request
from terra_site.gateway.scripted import Script
from terra_site.scenarios.common.acting import Refused
from terra_site.scenarios.common.scripted import SPEECH, Phrasebook
from terra_site.scenarios.declared.world.actions import WorldAct
from terra_site.scenarios.declared.world.rulebook import Option
from terra_site.scenarios.declared.world.settings import Argument
from terra_site.scenarios.declared.world.state import Character, WorldState

BOOK = Phrasebook(Path(__file__).with_name("phrases.yml"))
MOST_TRIES = 4
# How far above its lowest value a number may go, if it has no highest.
USUAL_SPAN = 10
# The share of a number's range that each draws from, and its chance to wander off.
_TRAITS = {"planner": (0.4, 0.15), "carer": (0.15, 0.15), "gazer": (1.0, 0.3)}

Choice = dict[str, Any]


class Chooser:
    """Lets a script find what its agent could do."""

    def __init__(self, state: WorldState, who: Character, options: Sequence[Option]) -> None:
        self._state, self._who, self._options = state, who, options

    def choice(self, family: str, words: str, random: Random) -> Choice:
        (appetite, wanders), who, map = _TRAITS[family], self._who, self._state.map
        if who.doing or random.random() < 0.15:
            return {"action": "stay"}
        elsewhere = [place for place in map.locations if place != who.place]
        # The places where there is something to do draw them most.
        elsewhere += [p for each in self._options for p in each.places if p != who.place] * 2
        if not elsewhere or random.random() > wanders:
            for choice in self._allowed(appetite, words, random):
                return choice
        if elsewhere and random.random() < 0.7:
            return {"action": "go", "place": map[random.choice(elsewhere)].name}
        return {"action": "stay"}

    def _allowed(self, appetite: float, words: str, random: Random) -> Iterator[Choice]:
        state, who = self._state, self._who
        near = [each for each in self._options if not each.places or who.place in each.places]
        near = [each for each in near if not (each.vote and who.id in state.ballots[each.verb])]
        for option in random.sample(near, min(len(near), MOST_TRIES)):
            arguments = option.arguments.items()
            given = {name: self._value(each, appetite, words, random) for name, each in arguments}
            try:
                WorldAct(state, who, None).checked(option, given)
            except Refused:
                continue
            yield {"action": option.verb} | {name.lower(): value for name, value in given.items()}

    def _value(self, argument: Argument, appetite: float, words: str, random: Random) -> Any:
        state, who = self._state, self._who
        if argument.is_number:
            lowest = max(argument.lowest, min(argument.highest, 0) - USUAL_SPAN * 1000)
            span = USUAL_SPAN if argument.max is None else argument.max - lowest
            number = round(lowest + span * appetite * random.random(), 2)
            whole = min(max(round(number), ceil(lowest)), floor(argument.highest))
            return whole if argument.type == "integer" else number
        if argument.is_person:
            people = state.company(who) if argument.type == "person" else state.living
            return random.choice([each for each in people if each is not who] or [who]).name
        places = [place.name for place in state.map.locations.values()]
        return random.choice(argument.choices or (places if argument.type == "place" else [words]))


def _reply(family: str, request: Request, random: Random) -> str:
    facts = request.facts
    phrase = partial(_phrase, family, facts, random)
    if request.purpose == "plan":
        return json.dumps({"plan": phrase("plan")})
    if request.purpose == "reflect":
        cited = [memory.seq for memory in facts["recalled"][:2]]
        return json.dumps({"belief": phrase("belief"), "memories": cited})
    reply = {"note": phrase("note") if random.random() < 0.1 else ""}
    if facts["heard"] and random.random() < 0.7:
        speaker = facts["heard"].speaker
        reply |= {"say": phrase("answer", speaker), "to": speaker * (speaker in facts["company"])}
    elif facts["company"] and random.random() < 0.6 / len(facts["company"]):
        listener = random.choice(facts["company"])
        reply |= {"say": phrase("opening", listener), "to": listener}
    return json.dumps(reply | facts["for_scripts"].choice(family, phrase("message"), random))


def _phrase(family: str, facts: Mapping[str, Any], random: Random, topic: str, to: str = "") -> str:
    known = [*facts["of_world"], *facts["own"]]
    name, value, _ = random.choice(known) if known else ("time", facts["moment"], "")
    here = facts["here"].name
    return BOOK.of_run(facts).phrase(
        family, topic, random, you=to, here=here, name=name, value=value
    )


def talker(request: Request, random: Random) -> str:
    """Acts like the gazer, stays in company, and talks to all whom it can."""
    if request.purpose != "act":
        return json.dumps({"plan": SPEECH, "belief": SPEECH})
    choice = request.facts["for_scripts"].choice("gazer", SPEECH, random)
    if choice["action"] == "go" and request.facts["company"] and random.random() < 0.7:
        choice = {"action": "stay"}
    asides = {"note": SPEECH, "say": SPEECH, "to": ", ".join(request.facts["company"])}
    return json.dumps(asides | {"belief": SPEECH} | choice)


SCRIPTS: dict[str, Script] = {family: partial(_reply, family) for family in _TRAITS}
