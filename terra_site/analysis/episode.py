"""What an episode is. Each module of `episodes/` declares the kinds it finds as `FINDERS`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from terra_site.analysis.run import Run, once_per_run
from terra_site.discovery import declared_in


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
def find_episodes(run: Run) -> list[Episode]:
    found = [episode for finder in all_finders().values() for episode in finder.find(run)]
    return sorted(found, key=lambda episode: (episode.seqs, episode.kind))
