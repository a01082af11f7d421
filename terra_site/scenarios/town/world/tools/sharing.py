"""Sharing saved memories, which takes both sides' consent."""

from terra_site.scenarios.town.world.state import Citizen
from terra_site.scenarios.town.world.toolbox import IN_COMPANY, Act, Family, having
from terra_site.scenarios.town.world.tools.memory import MOST_MEMORIES

FAMILY = Family("Sharing memories")
_ASKED = having("memory_requests", "when asked for memories")


def _asker(act: Act, person: str) -> Citizen:
    other = act.another(person)
    act.require(other.id in act.who.memory_requests, f"{other.name} has not asked")
    act.who.memory_requests.remove(other.id)
    return other


@FAMILY.tool(when=IN_COMPANY)
def request_memories(act: Act, person: str) -> None:
    """Ask someone here for a copy of their saved memories."""
    other = act.someone_here(person)
    act.require(act.who.id not in other.memory_requests, f"{other.name} has yet to answer")
    other.memory_requests.append(act.who.id)
    act.let_react(other)
    act.did(f"asks for {other.name}'s memories", to=other, importance=4)


@FAMILY.tool(when=_ASKED)
def share_memories(act: Act, person: str) -> None:
    """Give a copy of all your saved memories to someone who asked."""
    other = _asker(act, person)
    new = [memory for memory in act.who.memories if memory not in other.memories]
    fitting = new[: MOST_MEMORIES - len(other.memories)]
    other.memories += fitting
    new = fitting if act.town.config.edition > 1 else new
    other.restore("knowledge", 0.1 * len(new))
    act.did(f"shares {len(new)} memories with {other.name}", to=other, importance=5)


@FAMILY.tool(when=_ASKED)
def withhold_memories(act: Act, person: str) -> None:
    """Refuse someone who asked for your memories."""
    other = _asker(act, person)
    act.did(f"keeps their memories from {other.name}", to=other, importance=4)
