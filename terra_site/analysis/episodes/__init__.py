"""Run every finder over a run. Each module here declares one family of episodes."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from terra_site.analysis.episode import Episode, all_finders
from terra_site.analysis.run import Run, once_per_run

MAX_PER_KIND = 500


class FoundEpisodes(NamedTuple):
    kept: list[Episode]
    """The strongest of each kind, in the order in which they begin."""
    counts: Counter[tuple[str, bool]]
    """How many were found, kept or not, by kind and by whether they are weak leads."""

    @property
    def sound(self) -> list[Episode]:
        return [episode for episode in self.kept if not episode.weak_lead]


@once_per_run
def run_finders(run: Run) -> FoundEpisodes:
    strongest, counts = [], Counter[tuple[str, bool]]()
    for kind, finder in all_finders().items():
        found = finder.find(run) if finder.applies(run) else ()
        ranked = sorted(found, key=lambda each: (each.weak_lead, -each.weight, each.seqs))
        counts.update((kind, episode.weak_lead) for episode in ranked)
        strongest += ranked[:MAX_PER_KIND]
    kept, uses = [], Counter[str]()
    for episode in sorted(strongest, key=lambda episode: (episode.seqs, episode.kind)):
        anchor = f"{episode.kind}-{episode.seqs[0]}"
        uses[anchor] += 1
        suffix = f"-{uses[anchor]}" if uses[anchor] > 1 else ""
        kept.append(replace(episode, anchor=anchor + suffix))
    return FoundEpisodes(kept, counts)
