"""Deal a person a blind random sample. Each answer is stored as soon as it is given."""

import heapq
from collections.abc import Iterator, Sequence
from functools import lru_cache

from terra_site.analysis.rubrics.labelling import (
    Labeller,
    UnitLabel,
    labellings_under,
    labels_path,
    write_labelling,
)
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.judge.showing import Shown, UnitShower
from terra_site.judge.units import Drawn, Unit, drawn, heading_for, kept_labels, label_of, units_of


class Deal:
    """Units that others have labelled come first, since only those can show agreement."""

    def __init__(
        self, bundles: Sequence[Bundle], rubric: Rubric, labeller: Labeller, size: int
    ) -> None:
        self._rubric, self._bundles = rubric, {bundle.id: bundle for bundle in bundles}
        self._labeller = labeller
        self._labels: dict[str, dict[Unit, UnitLabel]] = {}
        self._units: dict[str, int] = {}
        self._open = lru_cache(maxsize=4)(self._opened)
        candidates = (each for run in map(Run, bundles) for each in self._candidates(run))
        self.hand = [each for _, each in heapq.nsmallest(size, candidates)]

    def shown(self, dealt: Drawn) -> Shown:
        return self._open(dealt.run)[1].show(dealt.unit)

    def answer(self, dealt: Drawn, value: str | None) -> None:
        """None takes an answer back."""
        run, labels = self._open(dealt.run)[0], self._labels[dealt.run]
        labels.pop(dealt.unit, None)
        if value is not None:
            labels[dealt.unit] = label_of(dealt.unit, self._rubric, value)
        if labels:
            heading = heading_for(run, self._rubric, self._labeller, self._units[run.id])
            write_labelling(run.bundle.path, heading, labels.values())
        else:
            labels_path(run.bundle.path, self._rubric, self._labeller.name).unlink(missing_ok=True)

    @property
    def answered(self) -> int:
        return sum(dealt.unit in self._labels[dealt.run] for dealt in self.hand)

    def _candidates(self, run: Run) -> Iterator[tuple[bool, Drawn]]:
        units = units_of(run, self._rubric)
        own = self._labels[run.id] = kept_labels(run, self._rubric, self._labeller, units)
        self._units[run.id] = len(units)
        others = labellings_under(run, self._rubric)
        labelled = {label.lines for labelling in others for label, _ in labelling.answered}
        for each in drawn(run, (unit for unit in units if unit not in own)):
            yield each.unit not in labelled, each

    def _opened(self, id: str) -> tuple[Run, UnitShower]:
        run = Run(self._bundles[id])
        return run, UnitShower(run, self._rubric)
