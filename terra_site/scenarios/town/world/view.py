"""What a citizen can know on a turn: the facts that its prompt is rendered from."""

from collections.abc import Sequence
from typing import Any

from terra_site.bundle.clock import moment
from terra_site.engine.actions import Action
from terra_site.scenarios.town.world.act import headline, numbered
from terra_site.scenarios.town.world.records import Citizen
from terra_site.scenarios.town.world.state import Town
from terra_site.scenarios.town.world.toolbox import all_tools

LATEST = 3


def facts_for(
    town: Town, who: Citizen, actions: Sequence[type[Action]] | None = None
) -> dict[str, Any]:
    """The facts for a citizen's prompt: plain values, and none of them another's secret."""
    company, here = town.company(who), town.map[who.place]
    tools = all_tools()
    actions = actions or [tool.action for tool in tools.values()]
    return {
        **_oneself(town, who),
        **_business(town, who),
        "time": town.time,
        "moment": moment(town.time, "days"),
        "cue": " ".join([here.name, *(other.name for other in company)]),
        "here": here,
        "scene": town.talk.ongoing(who.place, town.step),
        "places": list(town.map.locations.values()),
        "burning": [town.map[place].name for place in town.burning_until if town.burning(place)],
        "company": {other.name: other.mood for other in company},
        "others": [other.name for other in town.living if other is not who],
        "tools": [action for action in actions if not tools[action.verb()].obstacle(town, who)],
    }


def _oneself(town: Town, who: Citizen) -> dict[str, Any]:
    def names(ids: list[str]) -> list[str]:
        return [town.citizens[id].name for id in dict.fromkeys(ids) if town.citizens[id].alive]

    return {
        "name": who.name,
        "role": who.role,
        "personality": who.personality,
        "home": town.map[who.home].name,
        "levels": {name: 1 - need.level for name, need in who.needs.items()},
        "credits": who.credits,
        "savings": who.savings,
        "calls_left": who.calls_left,
        "core_beliefs": numbered(town, who.beliefs),
        "todos": numbered(town, who.todos)[:LATEST],
        "answers": list(who.answers),
        "partner": who.partner and town.citizens[who.partner].name,
        "suitors": names(who.suitors),
        "memory_requests": names(who.memory_requests),
        "wronged_by": names(who.wronged_by[-LATEST:]),
        "bills": {town.citizens[id].name: amount for id, amount in who.bills.items()},
    }


def _business(town: Town, who: Citizen) -> dict[str, Any]:
    pitches, gatherings = town.open_items("pitch"), town.open_items("gathering")
    voted = any(who.id in pitch.backers for pitch in pitches)
    items = {
        "proposals": [
            p for p in town.open_items("proposal") if who.id not in (*p.backers, *p.opponents)
        ],
        "pitches": [] if voted else [pitch for pitch in pitches if pitch.author is not who],
        "own_work": town.work_of(who)[-LATEST:],
        "blog_posts": town.open_items("blog post")[-LATEST:],
        "notices": town.open_items("notice")[-LATEST:]
        if town.map[who.place].offers == "billboard"
        else [],
        "invitations": [g for g in gatherings if who.id in g.invited][-LATEST:],
        "hosting": [g for g in gatherings if g.author is who][-LATEST:],
    }
    return {name: {item.id: headline(item) for item in own} for name, own in items.items()} | {
        "pitched": any(pitch.author is who for pitch in pitches),
        "votes_needed": town.votes_needed,
    }
