"""What an episode is. A module declares the kinds that it finds as `FINDERS`."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.scope import Applies, by_default, scoped
from terra_site.registry import Registry, once_per_registry

MAX_PER_KIND = 500
# So that an overview has one loop and one death at most, and up to three of the best kinds.
MIN_WORTH_OF_ANOTHER = 2
# An episode with this share of its lines in a better one is the same story.
TOLD_SHARE = 0.7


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
    - `remarks`: by seq, a few words to stand beside that line, which is then always shown.
    - `spread`: for each agent in turn, the seq of its first line and of the line it had it from.
    - `starts`: where repeats were merged, the first seq of each. Each is an anchor of the card.
    - `turns`: for each of an agent's last turns, its seq and whether it was lost to an outage.
    """
    weak_lead: bool = False
    """Its rule is too often wrong. The site folds it away, and it feeds no ranking."""
    anchor: str = ""
    """Of its card. `find_episodes` sets it."""


@dataclass(frozen=True, kw_only=True)
class Finder:
    kind: str
    title: str
    rule: str
    """What is flagged, in plain words."""
    find: Callable[[Run], Iterable[Episode]]
    applies: Applies = by_default
    interest: float = 5.0
    """How much an episode of this kind tells a reader, from 1 (a death) to 10."""


@once_per_registry
def all_finders(registry: Registry) -> dict[str, Finder]:
    declared = registry.parts("FINDERS", Finder, lambda finder: finder.kind)
    return {kind: scoped(declaration) for kind, declaration in declared.items()}


@once_per_run
def _all_found(run: Run) -> dict[str, list[Episode]]:
    """All the episodes found, by kind, the strongest first."""
    found = {kind: f.find(run) if f.applies(run) else () for kind, f in all_finders().items()}
    return {
        kind: sorted(episodes, key=lambda each: (each.weak_lead, -each.weight, each.seqs))
        for kind, episodes in found.items()
    }


def count_found(run: Run, kind: str, weak_leads: bool | None = None) -> int:
    """How many episodes were found, including those that `find_episodes` leaves out.

    With `weak_leads`, only those that are, or only those that are not.
    """
    return sum(weak_leads in (None, episode.weak_lead) for episode in _all_found(run)[kind])


@once_per_run
def find_episodes(run: Run) -> list[Episode]:
    """The strongest episodes of each kind, in the order in which they begin."""
    kept = [episode for found in _all_found(run).values() for episode in found[:MAX_PER_KIND]]
    uses: Counter[str] = Counter()
    episodes = []
    for episode in sorted(kept, key=lambda episode: (episode.seqs, episode.kind)):
        anchor = f"{episode.kind}-{episode.seqs[0]}"
        uses[anchor] += 1
        suffix = f"-{uses[anchor]}" if uses[anchor] > 1 else ""
        episodes.append(replace(episode, anchor=anchor + suffix))
    return episodes


@once_per_run
def sound_episodes(run: Run) -> list[Episode]:
    """`find_episodes` less its weak leads."""
    return [episode for episode in find_episodes(run) if not episode.weak_lead]


def telling_episodes(run: Run, limit: int = 5) -> list[Episode]:
    """The most telling first. Each further episode of a kind counts for half as much."""
    left = sorted(sound_episodes(run), key=lambda episode: -episode.weight)
    telling: list[Episode] = []

    def worth(episode: Episode) -> float:
        earlier = sum(other.kind == episode.kind for other in telling)
        halved: float = all_finders()[episode.kind].interest / 2**earlier
        return halved if not earlier or halved >= MIN_WORTH_OF_ANOTHER else 0

    while len(telling) < limit and (left := [episode for episode in left if worth(episode)]):
        best = max(left, key=worth)
        telling.append(best)
        lines = set(best.seqs)
        left = [episode for episode in left if not _is_told_by(episode, lines)]
    return telling


def _is_told_by(episode: Episode, lines: set[int]) -> bool:
    return len(lines.intersection(episode.seqs)) > TOLD_SHARE * len(episode.seqs)
