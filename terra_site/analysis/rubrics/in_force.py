"""The labels that count in a run. Every search asks, so this imports little."""

from terra_site.analysis.rubrics.labelling import Labelling, UnitLabel, labellings_under
from terra_site.analysis.run import RubricInForce, Run


def counted_in(run: Run, force: RubricInForce) -> Labelling | None:
    own = labellings_under(run, force.rubric)
    return next((each for each in own if each.labeller.key == force.counted), None)


def answers_in(run: Run, force: RubricInForce) -> list[tuple[UnitLabel, str]]:
    """The labels that count, each with its value."""
    labelling = counted_in(run, force)
    return labelling.answered if labelling else []
