"""What a measure is. A module declares some as `MEASURES`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any, Literal, NamedTuple

from terra_site.analysis.levels import Histories, histories, quantities_of
from terra_site.analysis.periods import periods
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.scope import Applies, by_default, scoped
from terra_site.analysis.tally import Tally, ratio, stints
from terra_site.bundle import Manifest
from terra_site.registry import Registry, once_per_registry

QUANTITIES = "The world's quantities"


@dataclass(frozen=True)
class Value:
    agent: str | None
    """None for the whole run."""
    value: float | None
    """None where there was nothing to measure, which is not zero."""
    n: int
    """The exposure: how many lines, turns or items the value rests on."""


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    title: str
    caption: str
    """What it shows, in plain words."""
    definition: str
    """Exactly how it is computed."""
    unit: Literal["share", "number"]
    exposure: str
    """What `n` counts, in the plural."""
    compute: Callable[[Run], Iterable[Value]]
    """Yields nothing where the run did not record the inputs."""
    applies: Applies = by_default
    """False where it makes no sense at all, as coins in a village. It is then not mentioned."""
    topic: str = "In this world"
    """The heading under which it is charted."""
    needs: str = "what it is computed from"
    """Ends the sentence "This run did not record ..."."""
    baselines: tuple[str, ...] = ()
    """The measures that give its chance level. They are shown beside it, and never alone."""
    only_against_chance: bool = False
    """Its level follows from the make-up of the cast, so groups and conditions do not compare."""
    headline: int | None = None
    """Its rank among the few measures that the page over the whole archive charts."""
    tally: Callable[[Run], Tally | None] | None = None
    """Where it is a ratio of sums over lines; see `ratio_measure`."""
    reliability: str = ""
    """Where labellers made it: who they were, and how far they agree. Shown wherever it is."""
    page: str = ""
    """The address of the page that says more of that."""
    history: Callable[[Run], Histories] | None = None
    """Where it is a quantity, which has a level at each moment; see `quantity_measure`."""


def ratio_measure(tally: Callable[[Run], Tally | None], **fields: Any) -> Measure:
    """A measure that also has a series over time and example lines, all from one tally.

    The tally is None where the run did not record the inputs.
    """
    tally = once_per_run(tally)
    return Measure(compute=partial(_ratios, tally), tally=tally, **fields)


def _ratios(tally_of: Callable[[Run], Tally | None], run: Run) -> Iterator[Value]:
    """An agent's row is its latest model's alone, as that is the model it is listed under."""
    if tally := tally_of(run):
        for stint, (amount, exposure) in zip(stints(run), tally.by_stint(run), strict=True):
            if stint.is_latest:
                yield Value(stint.agent.id, ratio(amount, exposure), exposure)
        whole = tally.whole or tally
        exposure = int(whole.exposures.sum())
        yield Value(None, ratio(float(whole.amounts.sum()), exposure), exposure)


def quantity_measure(name: str, about: str) -> Measure:
    def history(run: Run) -> Histories:
        return histories(run).get(name, {})

    def last_values(run: Run) -> Iterator[Value]:
        return (Value(who, own.values[-1], len(own.values)) for who, own in history(run).items())

    return Measure(
        name=name,
        title=name.replace("_", " ").capitalize(),
        caption=about[:1].upper() + about[1:].rstrip(".") + "." if about else "",
        definition="A quantity that the world declares. The value is the last that it had.",
        unit="number",
        exposure="values taken",
        compute=last_values,
        applies=lambda run: name in quantities_of(run.manifest),
        topic=QUANTITIES,
        headline=0,
        history=history,
    )


@once_per_registry
def declared_measures(registry: Registry) -> dict[str, Measure]:
    declared = registry.parts("MEASURES", Measure, lambda measure: measure.name)
    return {name: scoped(declaration) for name, declaration in declared.items()}


_added: ContextVar[tuple[Measure, ...]] = ContextVar("measures", default=())


@contextmanager
def with_measures(measures: Iterable[Measure]) -> Iterator[None]:
    """Within the block, these count too. Rubrics' measures depend on the archive, not on code."""
    choice = _added.set(tuple(measures))
    try:
        yield
    finally:
        _added.reset(choice)


def all_measures(*runs: Manifest) -> dict[str, Measure]:
    """With the quantities of these runs, each of which takes the place of a measure of its name."""
    quantities = {name: about for run in runs for name, about in quantities_of(run).items()}
    added = (*_added.get(), *starmap(quantity_measure, quantities.items()))
    return declared_measures() | {measure.name: measure for measure in added}


def headline_measures(*runs: Manifest) -> list[Measure]:
    ranked = (each for each in main_measures(*runs).values() if each.headline is not None)
    return sorted(ranked, key=lambda measure: measure.headline or 0)


def main_measures(*runs: Manifest) -> dict[str, Measure]:
    """The measures, less those that are another's chance level."""
    measures = all_measures(*runs)
    baselines = {name for measure in measures.values() for name in measure.baselines}
    return {name: measure for name, measure in measures.items() if name not in baselines}


@once_per_run
def measure_values(run: Run) -> dict[str, list[Value]]:
    """By the name of each measure that applies. An empty list means not recorded."""
    measures = all_measures(run.manifest).items()
    return {name: list(measure.compute(run)) for name, measure in measures if measure.applies(run)}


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


def measure_series(run: Run) -> Iterator[Point]:
    """Each ratio in each period that has something to measure, with rows as in `measure_values`;
    and each quantity as it stood at the end of each period."""
    for name, measure in all_measures(run.manifest).items():
        if measure.tally and measure.applies(run) and (tally := measure.tally(run)):
            yield from _points(run, name, tally)
        elif measure.history:
            yield from _levels(run, name, measure.history(run))


def _levels(run: Run, name: str, by_agent: Histories) -> Iterator[Point]:
    cut = periods(run)
    last_seqs = cut.of_seq.searchsorted(range(len(cut.labels)), side="right") - 1
    for agent, history in by_agent.items():
        for index, seq in enumerate(last_seqs.tolist()):
            if (value := history.at(seq)) is not None:
                yield Point(agent, name, index + 1, cut.labels[index], cut.days[index], value, 1)


def _points(run: Run, name: str, tally: Tally) -> Iterator[Point]:
    cut, everyone = periods(run), stints(run)
    own = zip(everyone, tally.by_period(run, range(len(everyone))), strict=True)
    series: dict[str | None, list[tuple[float, int]]]
    series = {stint.agent.id: sums for stint, sums in own if stint.is_latest}
    whole = tally.whole or tally
    series[None] = whole.sums(cut.of_seq[whole.seqs], len(cut.labels))
    for agent, sums in series.items():
        for index, (amount, n) in enumerate(sums):
            if n:
                start, day = cut.labels[index], cut.days[index]
                yield Point(agent, name, index + 1, start, day, amount / n, n)


def pooled(measure: Measure, values: Iterable[Value]) -> float | None:
    """Several agents as one: a ratio over all their exposure, and else their mean."""
    known = [(v.value, v.n if measure.tally else 1) for v in values if v.value is not None]
    return ratio(sum(value * weight for value, weight in known), sum(w for _, w in known))
