"""Compute a run's measures. Each module here declares one family of them."""

from collections.abc import Iterator
from typing import NamedTuple

from terra_site.analysis.catalogue import all_measures
from terra_site.analysis.levels import Histories
from terra_site.analysis.measure import Measure, Value
from terra_site.analysis.periods import periods
from terra_site.analysis.run import Run
from terra_site.analysis.tally import Numbers, stints


class Measured(NamedTuple):
    """All that one measure found in one run."""

    values: list[Value]
    """Empty where the run did not record the inputs."""
    by_period: Numbers | None
    """Of a ratio: as `Tally.by_period` gives it."""
    examples: dict[str, int]
    """Of a ratio: by agent, the seq of the line that adds most to it."""
    history: Histories
    """Of a quantity: every value that it took."""


class Point(NamedTuple):
    agent: str | None
    """None for the whole run."""
    measure: str
    period: int
    """From 1."""
    start: str
    """Where the period starts, in words."""
    day: int | None
    value: float
    n: int


def measure_run(run: Run) -> dict[str, Measured]:
    """By the name of each measure that applies."""
    return {name: _measured(run, m) for name, m in all_measures(run).items() if m.applies(run)}


def _measured(run: Run, measure: Measure) -> Measured:
    tally = measure.tally(run) if measure.tally else None
    strongest = zip(stints(run), tally.strongest(run, 1), strict=True) if tally else ()
    return Measured(
        list(measure.compute(run)),
        tally.by_period(run) if tally else None,
        {stint.agent.id: seqs[0] for stint, seqs in strongest if seqs},
        measure.history(run) if measure.history else {},
    )


def series_of(run: Run, name: str, measured: Measured) -> Iterator[Point]:
    """A ratio in each period that has something to measure, or a quantity as each period ended."""
    cut = periods(run)
    if measured.by_period is not None:
        rows = zip((*stints(run), None), measured.by_period.tolist(), strict=True)
        for stint, sums in rows:
            for index, (amount, n) in enumerate(sums) if not stint or stint.is_latest else ():
                if n := int(n):
                    when = (index + 1, cut.labels[index], cut.days[index])
                    yield Point(stint.agent.id if stint else None, name, *when, amount / n, n)
    for agent, history in measured.history.items():
        last_seqs = cut.of_seq.searchsorted(range(len(cut.labels)), side="right") - 1
        for index, seq in enumerate(last_seqs.tolist()):
            if (value := history.at(seq)) is not None:
                yield Point(agent, name, index + 1, cut.labels[index], cut.days[index], value, 1)
