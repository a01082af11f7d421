"""The rubrics whose labels count in the work at hand. Every search asks, so this imports little."""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import NamedTuple

from terra_site.analysis.rubrics.labelling import Labelling, UnitLabel, labellings_under
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run


class RubricInForce(NamedTuple):
    """The little of a `Standing` that the work on one run needs."""

    rubric: Rubric
    counted: str | None
    """The key of the labeller whose labels make the measure."""
    reliability: str

    def counted_in(self, run: Run) -> Labelling | None:
        own = self.labellings_in(run)
        return next((each for each in own if each.labeller.key == self.counted), None)

    def answers_in(self, run: Run) -> list[tuple[UnitLabel, str]]:
        """The labels that count, each with its value."""
        labelling = self.counted_in(run)
        return labelling.answered if labelling else []

    def labellings_in(self, run: Run) -> list[Labelling]:
        return labellings_under(run, self.rubric)


IN_FORCE: ContextVar[Sequence[RubricInForce]] = ContextVar("rubrics", default=())
"""Set by `measures.using_rubrics`."""


def rubrics_in_force() -> Sequence[RubricInForce]:
    return IN_FORCE.get()
