"""Complete the results of one run: who lost, given who won, and the ranks that scores imply."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from msgspec.structs import replace

from terra_site.bundle.manifest import Agent, Result

Best = Literal["highest", "lowest"]

_OF_A_CHAT = ("user", "assistant", "system")


def completed(
    results: Mapping[str, Result], winners: Collection[str] = (), best: Best | None = None
) -> dict[str, Result]:
    """`results` has every agent that took part, by id. Where some won, the others lost.

    `best` ranks two or more agents by their scores, and equal scores share a rank. The first then
    win, unless the run says who did.
    """
    done = dict(results)
    won = {*winners, *(id for id, result in done.items() if result.won)}
    sign = -1 if best == "lowest" else 1
    scores = {id: sign * each.score for id, each in done.items() if each.score is not None}
    if best and len(scores) > 1:
        for id, own in scores.items():
            rank = 1 + sum(other > own for other in scores.values())
            done[id] = replace(done[id], rank=done[id].rank or rank)
        won = won or {id for id in scores if done[id].rank == 1 and done[id].won is None}
    return {id: replace(each, won=id in won) if won else each for id, each in done.items()}


def with_results(cast: Iterable[Agent], results: Mapping[str, Result]) -> tuple[Agent, ...]:
    return tuple(replace(agent, result=results.get(agent.id, agent.result)) for agent in cast)


def sides_among(traits: Mapping[str, object]) -> dict[str, str]:
    """The role and the team, where they are given as traits. A chat's role is not a game's."""
    sides = {name: str(traits[name]) for name in ("role", "team") if traits.get(name)}
    return {name: side for name, side in sides.items() if side.lower() not in _OF_A_CHAT}
