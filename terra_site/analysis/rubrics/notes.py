"""A run's notes: the labels of rubrics that make no measure."""

from terra_site.analysis.rubrics.labelling import Labeller, Labelling, UnitLabel, labellings
from terra_site.analysis.run import Run, once_per_run

QUOTES = "quotes"
"""The rubric whose scores put a run's quotes in order, and stand on their cards."""
EPISODES = "episodes"
"""The rubric whose verdicts stand on the cards of episodes."""


@once_per_run
def notes(run: Run) -> list[Labelling]:
    """Of every version, each once: a site's pack may bring back a task's file, converted."""
    own = (each for each in labellings(run) if not each.rubric.makes_measure and each.answered)
    distinct = {(x.rubric, x.labeller.key, frozenset(x.labels)): x for x in own}
    return list(distinct.values())


def cards_of(labelling: Labelling) -> str | None:
    """`QUOTES` or `EPISODES`, if the labels belong on those cards. A quote is scored out of 10."""
    rubric = labelling.rubric
    if (rubric.name, rubric.unit, rubric.answer) == (QUOTES, "quote", "scale"):
        return QUOTES if rubric.answers[-1] == "10" else None
    return EPISODES if (rubric.name, rubric.unit) == (EPISODES, "episode") else None


def labels_for(run: Run, cards: str) -> list[tuple[Labeller, UnitLabel]]:
    """Every judge's answers for the cards of `QUOTES` or of `EPISODES`."""
    chosen = (each for each in notes(run) if cards_of(each) == cards)
    return [(each.labeller, label) for each in chosen for label, _ in each.answered]
