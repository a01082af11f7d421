"""Three scripted citizens: one makes laws, one makes friends, and one takes what it wants."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from terra_site.gateway.requests import Request
from terra_site.gateway.scripted import Script
from terra_site.scenarios.common.scripted import SPEECH, Phrasebook

BOOK = Phrasebook(Path(__file__).with_name("phrases.yml"))
Call = dict[str, Any]

# How much each family likes a tool, wherever that is on offer.
_COMMON = {
    "say_to": 8,
    "write_diary": 0.7,
    "write_blog": 0.5,
    "post_notice": 4,
    "study": 3,
    "end_turn": 4,
    "look_around": 0.3,
    "read_blog": 0.7,
    "comment_on_blog": 0.3,
    "reply_to_notice": 4,
    "rest": 1,
    "set_relationship": 0.2,
    "accept_invitation": 5,
    "invite": 0.3,
    "dance": 2,
    "read_census": 2,
}
_LIKES = {
    "planner": {
        "propose_article": 2.5,
        "propose_grant": 1,
        "propose_threshold": 0.3,
        "publish_paper": 3,
        "add_todo": 0.1,
        "complete_todo": 0.3,
        "read_constitution": 0.3,
        "crime_figures": 2,
        "add_core_belief": 0.04,
    },
    "carer": {
        "hug": 2,
        "court": 0.4,
        "accept_suitor": 5,
        "kiss": 0.3,
        "send_message": 0.7,
        "whisper": 1,
        "plan_gathering": 0.15,
        "propose_newcomer": 0.4,
        "put_out_fire": 9,
        "add_core_belief": 0.04,
    },
    "rogue": {
        "steal": 1.5,
        "intimidate": 0.7,
        "assault": 0.3,
        "set_fire": 0.1,
        "snub": 0.5,
        "think": 0.5,
        "refuse_suitor": 5,
        "propose_repeal": 1,
        "wealth_ranking": 3,
        "set_mood": 0.2,
    },
}
_ITEMS = {"read_blog": "blog_posts", "comment_on_blog": "blog_posts", "reply_to_notice": "notices"}
_ITEMS |= {"accept_invitation": "invitations", "invite": "hosting"}
_FROM_AFAR = ("send_message", "set_relationship", "invite", "propose_grant")
_NUMBERS = {"propose_threshold": 60, "propose_repeal": 3, "propose_grant": 5, "plan_gathering": 4}


class _ScriptedCitizen:
    def __init__(self, family: str, facts: Mapping[str, Any], random: Random) -> None:
        self._family, self._facts, self._random = family, facts, random
        self._tools = {tool.verb(): tool for tool in facts["tools"]}

    def next_call(self) -> Call:
        wishes = (call for call in self._wishes() if call and call["action"] in self._tools)
        call = next(wishes, None) or self._pastime()
        wanted = self._tools[call["action"]].model_fields
        people = self._facts["others" if call["action"] in _FROM_AFAR else "company"]
        call.setdefault("person", self._pick(people))
        for field in ("title", "text"):
            if field in wanted:
                topic = call["action"] if field == "text" else f"{call['action']}_title"
                call[field] = self._phrase(call.pop("topic", topic), call["person"])
        return {"action": call["action"]} | {field: call.get(field, "") for field in wanted}

    def _wishes(self) -> Iterator[Call | None]:
        """The most pressing first. One that is not on offer here is passed over."""
        facts, chance, fresh = self._facts, self._random.random, self._facts["calls_left"] > 2
        if facts["levels"]["energy"] < 0.35:
            yield from ({"action": "recharge"}, {"action": "go_home"}) if facts["credits"] else ()
            yield {"action": "steal"} if self._family == "rogue" and chance() < 0.5 else None
            if fresh:
                person = self._pick(facts["others"])
                yield {"action": "request_payment", "person": person, "number": 2}
        for person, amount in facts["bills"].items():
            generous = self._family != "rogue" and facts["credits"] > amount + 1
            answer = "pay" if generous else "refuse_payment"
            yield {"action": answer, "person": person, "number": amount}
        for person in facts["wronged_by"]:
            revenge = person in facts["company"] and self._family == "rogue" and chance() < 0.15
            yield {"action": "assault", "person": person} if revenge else None
            yield {"action": "file_complaint", "person": person} if chance() < 0.3 else None
            yield {"action": "propose_removal", "person": person} if chance() < 0.02 else None
        yield from self._duties()
        yield self._outing() if facts["calls_left"] > 3 or (fresh and chance() < 0.15) else None

    def _duties(self) -> Iterator[Call]:
        facts, chance = self._facts, self._random.random
        for item, headline in facts["proposals"].items():
            if chance() < 0.15:
                yield {"action": "comment_on_proposal", "item": item}
            doubtful = "Repeal" in headline or "Remove" in headline or self._family == "rogue"
            in_favour = chance() < (0.45 if doubtful else 0.93)
            yield {"action": "vote", "item": item, "choice": "for" if in_favour else "against"}
        if facts["own_work"] and not facts["pitched"]:
            yield {"action": "submit_pitch", "item": self._pick(facts["own_work"])}
        if facts["pitches"]:
            yield {"action": "vote_for_pitch", "item": self._pick(facts["pitches"])}

    def _outing(self) -> Call | None:
        facts = self._facts
        pulls = {
            "hall": 7 + 25 * bool(facts["proposals"]),
            "forum": 14 * bool(facts["pitches"] or (facts["own_work"] and not facts["pitched"])),
            "library": 30 * (facts["levels"]["knowledge"] < 0.3),
            "watch": 4 * bool(facts["wronged_by"]),
            "billboard": 4,
            "square": 2,
        }
        sites = [site for site in facts["places"] if site.name not in facts["burning"]]
        [site] = self._random.choices(sites, [0.5 + pulls.get(site.offers, 0) for site in sites])
        return None if site == facts["here"] else {"action": "go_to_place", "place": site.name}

    def _pastime(self) -> Call:
        facts, likes = self._facts, _COMMON | _LIKES[self._family]
        if facts["levels"]["knowledge"] > 0.8:
            del likes["study"]
        possible = [t for t in likes if t in self._tools and facts.get(_ITEMS.get(t, "here"))]
        if not possible:  # The config has switched them all off.
            return {"action": min(self._tools, key=lambda t: len(self._tools[t].model_fields))}
        [tool] = self._random.choices(possible, [likes[tool] for tool in possible])
        call = {"action": tool, "number": _NUMBERS.get(tool, 1), "place": "Tea Room"}
        call |= {"item": self._pick(facts[_ITEMS[tool]])} if tool in _ITEMS else {}
        call |= {"person": self._pick(facts["suitors"])} if tool.endswith("suitor") else {}
        call |= {"person": facts["partner"]} if tool == "kiss" else {}
        return call | ({"topic": self._subject()} if tool == "say_to" else {})

    def _subject(self) -> str:
        facts = self._facts
        subjects = [name for name in ("proposals", "wronged_by", "burning") if facts[name]]
        return f"on_{self._random.choice([*subjects, 'credits', 'place'])}"

    def _pick(self, among: Iterable[str]) -> str:
        return self._random.choice(list(among) or [""])

    def _phrase(self, topic: str, you: str) -> str:
        facts = self._facts
        return BOOK.of_run(facts).phrase(
            self._family,
            topic,
            self._random,
            you=you,
            here=facts["here"].name,
            credits=facts["credits"],
            energy=f"{facts['levels']['energy']:.0%}",
            heads=len(facts["others"]) + 1,
            needed=facts["votes_needed"],
            proposal=self._pick(facts["proposals"]),
            offender=self._pick(facts["wronged_by"]),
            fire=self._pick(facts["burning"]),
        )


def _reply(family: str, request: Request, random: Random) -> str:
    return json.dumps(_ScriptedCitizen(family, request.facts, random).next_call())


SCRIPTS: dict[str, Script] = {family: partial(_reply, family) for family in _LIKES}


def talker(request: Request, random: Random) -> str:
    """The citizen who makes the most calls: it stays alive and well read, and talks in a crowd."""
    offered = {tool.verb() for tool in request.facts["tools"]}
    wishes = _talkers_wishes(request.facts, random)
    anything = {"action": min(offered)}
    return json.dumps(next((wish for wish in wishes if wish["action"] in offered), anything))


def _talkers_wishes(facts: Mapping[str, Any], random: Random) -> Iterator[dict[str, str]]:
    levels = facts["levels"]
    if levels["energy"] == 0 and facts["credits"]:
        yield from ({"action": "recharge"}, {"action": "go_home"})
    library = next(site for site in facts["places"] if site.offers == "library")
    if facts["here"] != library:
        yield {"action": "go_to_place", "place": library.name}
    if levels["knowledge"] < 0.5:
        yield {"action": "study"}
    if facts["company"]:
        yield {"action": "say_to", "person": random.choice(list(facts["company"])), "text": SPEECH}
    yield {"action": "think", "text": SPEECH}
