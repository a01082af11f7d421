"""Which units a labeller is given, and in what order. A person is dealt a blind random sample."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from terra_site.analysis.rubrics.labelling import (
    Labeller,
    Labelling,
    LabelsHeading,
    UnitLabel,
    add_labels,
    check_same_labeller,
    labellings_under,
    labels_path,
    run_identity,
)
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.beside import make_room, require_in_place
from terra_site.judge.showing import Shown, UnitShower
from terra_site.search.units import Unit, units_of


class Drawn(NamedTuple):
    """A unit's place in the one order of all units, and the unit."""

    rank: bytes
    run: str
    unit: Unit


def drawn(run: Run, rubric: Rubric, units: Iterable[Unit]) -> Iterator[Drawn]:
    """The order in which every labeller meets units, so that their samples overlap.

    For a measure it is random, so any start is fair. Notes begin with the best quote, or day one.
    """
    for place, unit in enumerate(units):
        at_random = hashlib.sha256(f"{run.id} {unit.lines[0]}".encode()).digest()[:8]
        yield Drawn(at_random if rubric.makes_measure else place.to_bytes(8), run.id, unit)


def sample(bundles: Sequence[Bundle], rubric: Rubric, size: int) -> dict[str, list[Unit]]:
    """By run, the first `size` units of that order."""
    runs = map(Run, bundles)
    every = (each for run in runs for each in drawn(run, rubric, units_of(run, rubric)))
    chosen = defaultdict(list)
    for each in heapq.nsmallest(size, every):
        chosen[each.run].append(each.unit)
    return chosen


def label_of(unit: Unit, rubric: Rubric, value: str | None, reason: str = "") -> UnitLabel:
    return UnitLabel(
        seq=unit.lines[0],
        seqs=() if rubric.unit == "line" else unit.lines,
        episode=unit.episode,
        heading="" if rubric.makes_measure else unit.heading,
        value=value,
        reason=reason,
    )


def heading_for(run: Run, rubric: Rubric, labeller: Labeller, units: int) -> LabelsHeading:
    return LabelsHeading(
        rubric=rubric,
        labeller=labeller,
        events=len(run.events),
        of_run=run_identity(run),
        units=units,
    )


def given_before(run: Run, rubric: Rubric, labeller: Labeller) -> Labelling | None:
    """Raises if another labeller has taken the name. A task's file recorded no settings."""
    name = labeller.name.casefold()
    own = [x for x in labellings_under(run, rubric) if x.labeller.name.casefold() == name]
    for each in own:
        if not is_from_a_task(each, run):
            check_same_labeller(run.bundle, each.labeller, labeller)
            return each
    return next((each for each in own if each.labeller.described == labeller.described), None)


def is_from_a_task(labelling: Labelling, run: Run) -> bool:
    """Such notes keep their file's old name, until their labeller adds to them."""
    usual = labels_path(run.bundle.path, labelling.rubric, labelling.labeller.name)
    return not labelling.rubric.makes_measure and labelling.path != usual


def kept_labels(earlier: Labelling | None, units: Iterable[Unit]) -> dict[Unit, UnitLabel]:
    """The earlier labels, less those of units that have grown since."""
    if earlier is None:
        return {}
    by_key, length = {label.key: label for label in earlier.labels}, earlier.heading.events
    return {
        unit: label
        for unit in units
        if (label := by_key.get(unit.key))
        and (label.seqs == unit.lines if label.seqs else unit.lines[-1] < length)
    }


class Deal:
    """Units that others have labelled come first, since only those can show agreement."""

    def __init__(
        self, bundles: Sequence[Bundle], rubric: Rubric, labeller: Labeller, size: int
    ) -> None:
        self._rubric, self._bundles = rubric, {bundle.id: bundle for bundle in bundles}
        self._labeller = labeller
        self._headings: dict[str, LabelsHeading] = {}
        self._given: dict[Drawn, UnitLabel] = {}
        self._open = lru_cache(maxsize=4)(self._opened)
        candidates = (each for run in map(Run, bundles) for each in self._candidates(run))
        self.hand = [each for _, each in heapq.nsmallest(size, candidates)]

    def shown(self, dealt: Drawn) -> Shown:
        return self._open(dealt.run).show(dealt.unit)

    def answer(self, dealt: Drawn, value: str | None) -> None:
        """None takes back the answer that was given here, and no other."""
        self._open(dealt.run)
        withdrawn = self._given.pop(dealt, None)
        if value is not None:
            self._given[dealt] = label_of(dealt.unit, self._rubric, value)
        labels = [self._given[dealt]] if value is not None else []
        add_labels(self._bundles[dealt.run], self._headings[dealt.run], labels, withdrawn=withdrawn)

    @property
    def answered(self) -> int:
        return len(self._given)

    def _candidates(self, run: Run) -> Iterator[tuple[bool, Drawn]]:
        units = units_of(run, self._rubric)
        own = kept_labels(given_before(run, self._rubric, self._labeller), units)
        self._headings[run.id] = heading_for(run, self._rubric, self._labeller, len(units))
        others = labellings_under(run, self._rubric)
        labelled = {label.lines for labelling in others for label, _ in labelling.answered}
        for each in drawn(run, self._rubric, (unit for unit in units if unit not in own)):
            yield each.unit.lines not in labelled, each

    def _opened(self, id: str) -> UnitShower:
        run = Run(self._bundles[id])
        require_in_place(run.bundle, self._headings[id].of_run)
        make_room(run.bundle, run.events)
        return UnitShower(run, self._rubric)
