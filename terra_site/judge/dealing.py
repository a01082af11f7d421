"""Deal a person a blind random sample. Each answer is stored as soon as it is given."""

import heapq
from collections.abc import Iterator, Sequence
from functools import lru_cache

from terra_site.analysis.rubrics.labelling import (
    Labeller,
    LabelsHeading,
    UnitLabel,
    add_labels,
    labellings_under,
)
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.beside import make_room, require_in_place
from terra_site.judge.showing import Shown, UnitShower
from terra_site.judge.units import Drawn, drawn, heading_for, kept_labels, label_of
from terra_site.search.units import units_of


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
        own = kept_labels(run, self._rubric, self._labeller, units)
        self._headings[run.id] = heading_for(run, self._rubric, self._labeller, len(units))
        others = labellings_under(run, self._rubric)
        labelled = {label.lines for labelling in others for label, _ in labelling.answered}
        for each in drawn(run, (unit for unit in units if unit not in own)):
            yield each.unit not in labelled, each

    def _opened(self, id: str) -> UnitShower:
        run = Run(self._bundles[id])
        require_in_place(run.bundle, self._headings[id].of_run)
        make_room(run.bundle, run.events)
        return UnitShower(run, self._rubric)
