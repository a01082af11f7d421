"""Figures that the measures of several scenarios work out alike."""

from collections.abc import Iterable, Iterator
from statistics import fmean

from terra_site.analysis.measure import Value


def ratios(parts: Iterable[tuple[str, float, float]]) -> Iterator[Value]:
    """Each agent's amount over its whole, and then the run's, which pools the agents."""
    rows = list(parts)
    pooled = (None, sum(row[1] for row in rows), sum(row[2] for row in rows))
    for agent, amount, whole in (*rows, pooled):
        yield Value(agent, amount / whole if whole else None, round(whole))


def mean_of(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are known, or None if none is."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
