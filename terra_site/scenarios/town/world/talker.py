"""The citizen who makes the most calls: it stays alive and well read, and talks in a crowd."""

import json
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

from terra_site.gateway.requests import Request
from terra_site.scenarios.common.talkative import SPEECH


def talker(request: Request, random: Random) -> str:
    offered = {tool.verb() for tool in request.facts["tools"]}
    wishes = _wishes(request.facts, random)
    anything = {"action": min(offered)}
    return json.dumps(next((wish for wish in wishes if wish["action"] in offered), anything))


def _wishes(facts: Mapping[str, Any], random: Random) -> Iterator[dict[str, str]]:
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
