"""How often something happens to each model in a collection, out of the chances that it had."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from terra_site.analysis.comparing.statistics import ALPHA

FEWEST_RUNS = 5
"""With fewer, a rate has no interval."""


class Count(NamedTuple):
    times: int
    chances: int


@dataclass(frozen=True)
class Rate:
    by_run: Mapping[str, Count]
    """Each run in which there was a chance."""

    @property
    def times(self) -> int:
        return sum(count.times for count in self.by_run.values())

    @property
    def chances(self) -> int:
        return sum(count.chances for count in self.by_run.values())

    @property
    def share(self) -> float:
        return self.times / self.chances

    @property
    def runs(self) -> list[str]:
        """Those in which it happened."""
        return [run for run, count in self.by_run.items() if count.times]

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval, with Student's t and as many chances as the runs are worth."""
        from scipy.special import stdtrit

        if len(self.by_run) < FEWEST_RUNS:
            return None
        share, size = self.share, self._effective_size()
        t = float(stdtrit(len(self.by_run) - 1, 1 - ALPHA / 2))
        centre = size * share + t**2 / 2
        margin = t * sqrt(size * share * (1 - share) + t**2 / 4)
        return max(0, (centre - margin) / (size + t**2)), min(1, (centre + margin) / (size + t**2))

    def _effective_size(self) -> float:
        """Chances in one run go together, so they count for less as the runs differ more."""
        share, chances, runs = self.share, self.chances, len(self.by_run)
        if share in (0, 1):
            return runs
        squares = sum((each.times - share * each.chances) ** 2 for each in self.by_run.values())
        variance = squares * runs / (runs - 1) / chances**2
        return min(chances, share * (1 - share) / variance) if variance else chances


class Rates(NamedTuple):
    overall: Rate
    by_model: dict[str, Rate]
    """By the low end of the interval, and those with none last. Each had a chance."""


def rates_of(counts: Mapping[str, Mapping[str, Count]]) -> Rates | None:
    """`counts` are by run and then by model. None if it never happened."""
    by_model, overall = defaultdict[str, dict[str, Count]](dict), {}
    for run, own in counts.items():
        for model, count in own.items():
            by_model[model][run] = count
        if own:
            overall[run] = Count(*map(sum, zip(*own.values(), strict=True)))
    if not Rate(overall).times:
        return None
    rates = [(model, Rate(own)) for model, own in sorted(by_model.items())]
    rates.sort(key=lambda pair: (-(pair[1].interval or (-1, 0))[0], -pair[1].share))
    return Rates(Rate(overall), dict(rates))
