"""What a measure is. A module declares some as `MEASURES`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from terra_site.analysis.levels import Histories
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.scope import Applies, by_default, scoped
from terra_site.analysis.tally import Tally, ratio, stints
from terra_site.registry import Registry, once_per_registry


@dataclass(frozen=True)
class Value:
    agent: str | None
    """None for the whole run."""
    value: float | None
    """None where there was nothing to measure, which is not zero."""
    n: int
    """The exposure: how many lines, turns or items the value rests on."""


class CheckedUnit(NamedTuple):
    """A unit that both a judge and a person labelled, with what each label adds to a measure."""

    agents: frozenset[str]
    """Those in whose own value it counts."""
    judge: float
    person: float


class Judging(NamedTuple):
    """What it takes to correct a measure that a model labelled."""

    rubric: str
    lowest: float
    highest: float
    """With `lowest`, the bounds of what one label can add."""
    checked: Callable[[Run], list[CheckedUnit]]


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
    judging: Judging | None = None
    """Where a model gave the labels."""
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


@once_per_registry
def declared_measures(registry: Registry) -> dict[str, Measure]:
    declared = registry.parts("MEASURES", Measure, lambda measure: measure.name)
    return {name: scoped(declaration) for name, declaration in declared.items()}


def pooled(measure: Measure, values: Iterable[Value]) -> float | None:
    """Several agents as one: a ratio over all their exposure, and else their mean."""
    known = [(v.value, v.n if measure.tally else 1) for v in values if v.value is not None]
    return ratio(sum(value * weight for value, weight in known), sum(w for _, w in known))
