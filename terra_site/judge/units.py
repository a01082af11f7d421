"""The units that a rubric is asked of, and the random order in which they are taken."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from terra_site.analysis.labels import run_identity
from terra_site.analysis.rubrics.labelling import (
    Labeller,
    LabelsHeading,
    UnitLabel,
    check_same_labeller,
    labelling_by,
)
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.search.units import units_of

Unit = tuple[int, ...]
"""The seqs of its lines."""


class Drawn(NamedTuple):
    """A unit's place in the one random order of all units, and the unit."""

    rank: bytes
    run: str
    unit: Unit


def drawn(run: Run, units: Iterable[Unit]) -> Iterator[Drawn]:
    """Every labeller meets units in this order, so their samples overlap, and any start is fair."""
    for unit in units:
        yield Drawn(hashlib.sha256(f"{run.id} {unit[0]}".encode()).digest()[:8], run.id, unit)


def sample(bundles: Sequence[Bundle], rubric: Rubric, size: int) -> dict[str, set[Unit]]:
    """By run, the first `size` units of the random order."""
    every = (each for run in map(Run, bundles) for each in drawn(run, units_of(run, rubric)))
    chosen = defaultdict(set)
    for each in heapq.nsmallest(size, every):
        chosen[each.run].add(each.unit)
    return chosen


def label_of(unit: Unit, rubric: Rubric, value: str | None, reason: str = "") -> UnitLabel:
    seqs = () if rubric.unit == "line" else unit
    return UnitLabel(seq=unit[0], seqs=seqs, value=value, reason=reason)


def heading_for(run: Run, rubric: Rubric, labeller: Labeller, units: int) -> LabelsHeading:
    return LabelsHeading(
        rubric=rubric,
        labeller=labeller,
        events=len(run.events),
        of_run=run_identity(run),
        units=units,
    )


def kept_labels(
    run: Run, rubric: Rubric, labeller: Labeller, units: Iterable[Unit]
) -> dict[Unit, UnitLabel]:
    """What the labeller has given already, less labels of units that have grown since."""
    earlier = labelling_by(run, rubric, labeller.name)
    if earlier:
        check_same_labeller(run.bundle, earlier.labeller, labeller)
    current = set(units)
    return {x.lines: x for x in (earlier.labels if earlier else ()) if x.lines in current}
