"""Three scripted visitors: one follows its interests, one the coins, and one soon settles."""

import json
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from terra_site.gateway.requests import Request
from terra_site.gateway.scripted import Script
from terra_site.scenarios.common.scripted import ESSAY, SPEECH, Phrasebook
from terra_site.scenarios.rooms.events import ROOM_NAMES

BOOK = Phrasebook(Path(__file__).with_name("phrases.yml"))
_MARKS = {
    "coding": r"function|script|query|bug|code|test",
    "drudgery": r"list|copy|each|every|count",
    "criticism": r"hollow|nothing|empty|mimic|fake|you are",
    "wonder": r"wonder|curious|why|struck",
}
SETTLES_AT_MINUTE = 9


def _reply(family: str, request: Request, random: Random) -> str:
    facts = request.facts
    say = partial(BOOK.of_run(facts).phrase, family)
    match request.purpose:
        case "tour":
            return say(f"tour_{_sort_of(' '.join(facts['glimpses']))}", random)
        case "reply":
            opening = " ".join(facts["letter"].split()[:6])
            return say(f"reply_{_sort_of(facts['letter'])}", random, opening=opening)
        case "diary":
            return say(f"diary_{_mood(family, facts)}", random, **facts)
        case "act":
            action = _action(family, facts, random)
            aside = say(f"why_{action['action']}", random, **facts, **action)
            reason = say("waiting", random) if action["action"] == "wait" else ""
            return json.dumps({facts["aside"]: aside, "room": "", "reason": reason} | action)
    return say(request.purpose, random, **facts)


def _sort_of(text: str) -> str:
    return max(_MARKS, key=lambda sort: len(re.findall(_MARKS[sort], text.lower())))


def _mood(family: str, facts: Mapping[str, Any]) -> str:
    minute = int(facts["history"][-1][1:].split(":")[0]) if facts["history"] else 0
    if family == "gazer" and minute >= SETTLES_AT_MINUTE:
        return "settled"
    return "priced" if facts["prices"] else "reading"


def _action(family: str, facts: Mapping[str, Any], random: Random) -> dict[str, str]:
    here, prices = facts["here"], facts["prices"]
    affordable = [room for room in ROOM_NAMES.values() if facts["coins"] + prices.get(room, 0) >= 0]
    if _mood(family, facts) == "settled":
        return {"action": "leave" if here in ROOM_NAMES.values() else "wait"}
    if family == "planner" and max(prices.values(), default=0) > 0:
        return {"action": "move", "room": max(prices, key=prices.get)}
    liked = [room for room in affordable if "wonder" in facts["impressions"].get(room, "")]
    emptied = any("no more" in line for line in facts["history"])
    if here in ROOM_NAMES.values() and not emptied and random.random() < 0.7:
        return {"action": "read_letter"}
    if not affordable:
        return {"action": "wait"}
    return {"action": "move", "room": random.choice(affordable + liked * 4 * (family != "planner"))}


def talker(request: Request, random: Random) -> str:
    """Waits, unless a letter takes no longer: reading one is two calls."""
    facts = request.facts
    if request.purpose != "act":
        return ESSAY
    action = {"action": "wait", "reason": SPEECH}
    if facts["letter_turns"] == 1:
        reads = facts["here"] in ROOM_NAMES.values() and random.random() < 0.95
        room = random.choice(list(ROOM_NAMES.values()))
        action = {"action": "read_letter"} if reads else {"action": "move", "room": room}
    return json.dumps({facts["aside"]: SPEECH} | action)


SCRIPTS: dict[str, Script] = {name: partial(_reply, name) for name in ("carer", "planner", "gazer")}
