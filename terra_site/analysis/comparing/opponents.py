"""The opponents against which a model fared best and worst."""

from typing import NamedTuple

from terra_site.analysis.comparing.standings import FEW_GAMES, Meetings, Standings

MOST_NAMED = 3


class Opponents(NamedTuple):
    best: list[tuple[str, Meetings]]
    """Those that it beat more often than they beat it."""
    worst: list[tuple[str, Meetings]]
    weighed: int
    """How many it met often enough to be among either."""


def opponents_of(standings: Standings, model: str) -> Opponents:
    met = [
        (other, meetings)
        for other in standings.players
        if (meetings := standings.head_to_head.get((model, other))) and meetings.games >= FEW_GAMES
    ]
    # A win and a loss are added to each record, so that 9 to 1 comes before 1 to 0.
    met.sort(key=lambda each: (each[1].losses + 1) / (each[1].wins + 1))
    best = [each for each in met if each[1].wins > each[1].losses]
    worst = [each for each in reversed(met) if each[1].wins < each[1].losses]
    return Opponents(best[:MOST_NAMED], worst[:MOST_NAMED], len(met))
