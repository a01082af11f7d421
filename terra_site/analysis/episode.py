"""What an episode is. Each module of `episodes/` declares the kinds it finds as `FINDERS`."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from terra_site.analysis.run import Run, once_per_run
from terra_site.discovery import declared_in

MAX_PER_KIND = 500


@dataclass(frozen=True, kw_only=True)
class Episode:
    """A candidate with its evidence, not a verdict."""

    kind: str
    seqs: tuple[int, ...]
    """In order."""
    agents: tuple[str, ...]
    summary: str
    weight: float = 1.0
    """How strong a case of its kind it is."""
    evidence: dict[str, Any] = field(default_factory=dict)
    """A card shows these keys, each optional:

    - `basis`: a sentence on what the episode was checked against.
    - `remarks`: by seq, a few words to stand beside that line.
    - `spread`: for each agent in turn, the seq of its first line and of the line it had it from.
    - `turns`: for each of an agent's last turns, its seq and whether it was lost to an outage.
    """
    anchor: str = ""
    """Of its card. `find_episodes` sets it."""


@dataclass(frozen=True, kw_only=True)
class Finder:
    kind: str
    title: str
    rule: str
    """What is flagged, in plain words."""
    find: Callable[[Run], Iterable[Episode]]


@cache
def all_finders() -> dict[str, Finder]:
    families = declared_in("terra_site.analysis.episodes", "FINDERS")
    return {finder.kind: finder for family in families for finder in family}


@once_per_run
def _all_found(run: Run) -> dict[str, list[Episode]]:
    """By kind, the strongest first."""
    return {
        kind: sorted(finder.find(run), key=lambda episode: (-episode.weight, episode.seqs))
        for kind, finder in all_finders().items()
    }


def count_found(run: Run, kind: str) -> int:
    """With those that `find_episodes` leaves out."""
    return len(_all_found(run)[kind])


@once_per_run
def find_episodes(run: Run) -> list[Episode]:
    """The strongest of each kind, in the order in which they begin."""
    kept = [episode for found in _all_found(run).values() for episode in found[:MAX_PER_KIND]]
    uses: Counter[str] = Counter()
    episodes = []
    for episode in sorted(kept, key=lambda episode: (episode.seqs, episode.kind)):
        anchor = f"{episode.kind}-{episode.seqs[0]}"
        uses[anchor] += 1
        suffix = f"-{uses[anchor]}" if uses[anchor] > 1 else ""
        episodes.append(replace(episode, anchor=anchor + suffix))
    return episodes
