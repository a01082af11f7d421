"""A run's labels as rows, for SQL and for spreadsheets."""

from collections.abc import Iterator

from terra_site.analysis.rubrics.labelling import labellings_under
from terra_site.analysis.run import Run
from terra_site.bundle import Player
from terra_site.bundle.addresses import line_address

LABEL_COLUMNS = (
    "rubric labeller seq:BIGINT agent value reason score:DOUBLE given_by judge judge_lab "
    "mock:BOOLEAN counted:BOOLEAN seqs:BIGINT[] abridged:BOOLEAN version url"
)
FAILURE_COLUMNS = "rubric labeller seq:BIGINT outcome call"


def label_rows(run: Run, name: str | None = None) -> Iterator[tuple[object, ...]]:
    """Of one rubric, or of all. A scene is no one agent's."""
    for force in (each for each in run.rubrics if name in (None, each.rubric.name)):
        rubric = force.rubric
        for labelling in labellings_under(run, force.rubric):
            labeller, player = labelling.labeller, labelling.labeller.player or Player()
            whose = (labeller.given_by, player.model, player.lab, player.mock)
            is_counted = labeller.key == force.counted
            for label, value in labelling.answered:
                agent = None if rubric.unit == "scene" else run.events[label.seq].actor
                yield (
                    *(rubric.name, labeller.name, label.seq, agent, value, label.reason or None),
                    *(rubric.score(value), *whose, is_counted, label.lines, label.abridged),
                    *(rubric.version, line_address(run.id, label.seq)),
                )


def failure_rows(run: Run) -> Iterator[tuple[object, ...]]:
    for force in run.rubrics:
        for each in labellings_under(run, force.rubric):
            failed = (label for label in each.labels if label.value is None)
            for label in failed:
                yield force.rubric.name, each.labeller.name, label.seq, label.failure, label.call
