"""The games behind each figure of a collection's standings, for any page that shows them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from terra_site.analysis.comparing.standings import Standings


@dataclass(frozen=True)
class GameLinks:
    games: dict[tuple[str | None, str | None], str]
    """By model and role, the address of those games."""
    meetings: dict[tuple[str, str], str]

    def games_of(self, model: str | None, role: str | None = None) -> str | None:
        return self.games.get((model, role))

    def from_root(self, root: str) -> "GameLinks":
        return GameLinks({key: root + address for key, address in self.games.items()}, {})


def game_links(found: Standings, link: Callable[[str, Sequence[str]], str]) -> GameLinks:
    """`link` gives the address of some runs, from a name for them and their ids."""
    games: dict[tuple[str | None, str | None], str] = {}
    for row in (row for row in found.rows if row.games):
        games[row.model, None] = link(f"Rated games of {row.model}", row.record.runs)
    for role, results in found.roles.items():
        games[None, role] = link(f"Anyone as {role}", results.overall.runs)
        for model, record in results.by_model.items():
            games[model, role] = link(f"{model} as {role}", record.runs)
    meetings = {}
    for (one, other), met in found.head_to_head.items():
        if one < other:
            meetings[one, other] = meetings[other, one] = link(f"{one} against {other}", met.runs)
    return GameLinks(games, meetings)
