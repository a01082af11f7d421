"""The labels that stand under a line in the transcript."""

from collections import defaultdict
from typing import NamedTuple

from terra_site.analysis.rubrics.labelling import Labeller, labellings_under
from terra_site.analysis.run import RubricInForce, Run, once_per_run


class GivenLabel(NamedTuple):
    labeller: Labeller
    value: str | None
    reason: str


class LineMark(NamedTuple):
    """One rubric's labels of the unit that begins at a line. The one that counts is first."""

    force: RubricInForce
    given: list[GivenLabel]

    @property
    def stands_out(self) -> bool:
        """A no, a failure and the foot of a scale do not."""
        rubric = self.force.rubric
        quiet = {"yes_no": rubric.answers[1], "scale": rubric.answers[0]}.get(rubric.answer)
        return self.given[0].value not in (None, quiet)


@once_per_run
def marks_by_line(run: Run) -> dict[int, list[LineMark]]:
    marks = defaultdict(list)
    for force in run.rubrics:
        given = defaultdict(list)
        own = labellings_under(run, force.rubric)
        for each in sorted(own, key=lambda each: each.labeller.key != force.counted):
            for label in each.labels:
                given[label.seq].append(GivenLabel(each.labeller, label.value, label.reason))
        for seq, labels in given.items():
            marks[seq].append(LineMark(force, labels))
    return marks
