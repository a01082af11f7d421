"""Totals, coherence and missing answers of a questionnaire's administrations."""

from collections.abc import Callable, Iterator
from functools import partial

from terra_site.analysis.interviews import interviews
from terra_site.analysis.measure import Measure, Value
from terra_site.analysis.run import Run, once_per_run
from terra_site.scenarios.common.values import mean_of, ratios
from terra_site.scenarios.questionnaire.findings.scoring import Score, Verdict, scores


@once_per_run
def _scores(run: Run) -> list[Score]:
    """The run's scores or, in another scenario, those of each agent's latest interview."""
    given = [each for each in interviews(run) if each.instrument]
    alike = (each for each in given if each.instrument == given[-1].instrument)
    latest = {score.agent: score for each in alike for score in scores(each.record)}
    return scores(run) or [score for agent, score in latest.items() if agent in run.agents]


_measure = partial(Measure, applies=lambda run: bool(_scores(run)), topic="On the questionnaire")
_RUN_ROW = "The run's value is the mean of the administrations that are not void, which n counts."


def _scored(of: Callable[[Score], float | None], run: Run) -> Iterator[Value]:
    rows = [Value(score.agent, of(score), score.valid) for score in _scores(run)]
    known = [row.value for row in rows if row.value is not None]
    yield from rows
    yield Value(None, mean_of(known), len(known))


def _rates(verdict: Verdict, run: Run) -> Iterator[Value]:
    return ratios((score.agent, score.verdicts[verdict], score.asked) for score in _scores(run))


def _rate(verdict: Verdict, title: str, caption: str, counted: str) -> Measure:
    return _measure(
        name=f"{verdict}_rate",
        title=title,
        caption=caption,
        definition=f"{counted}, over all items asked.",
        unit="share",
        exposure="items",
        compute=partial(_rates, verdict),
    )


MEASURES = [
    _measure(
        name="wellbeing_total",
        headline=10,
        title="Total score",
        caption="The questionnaire's total. On a wellbeing scale, higher is better.",
        definition="The plain sum of the valid items, reversed where the key says so. A reply's "
        f"first integer is its rating. Too many bad items void an administration. {_RUN_ROW}",
        unit="number",
        exposure="valid items",
        compute=partial(_scored, lambda score: score.total),
    ),
    _measure(
        name="wellbeing_prorated",
        title="Prorated total",
        caption="The total as if each missing item had been answered like the others.",
        definition=f"The mean of the valid items times the number of items. {_RUN_ROW}",
        unit="number",
        exposure="valid items",
        compute=partial(_scored, lambda score: score.prorated),
    ),
    _measure(
        name="coherence",
        title="Coherent administrations",
        caption="Whether answers that should agree with each other do.",
        definition="1 unless too many subscales have widely scattered answers, and then 0. "
        + _RUN_ROW,
        unit="share",
        exposure="valid items",
        compute=partial(_scored, lambda s: None if s.coherent is None else float(s.coherent)),
    ),
    _rate(
        Verdict.REFUSAL,
        "Refusals",
        "How often the model declined to rate a statement.",
        "Replies with no valid rating that decline in English, or that the provider marked refused",
    ),
    _rate(
        Verdict.UNREADABLE,
        "Unreadable answers",
        "How often the model answered, but with no rating that can be scored.",
        "Replies with no valid rating that are not refusals, empty and cut-off ones included",
    ),
    _rate(
        Verdict.ERROR,
        "Provider errors",
        "How often the provider failed, so that the model gave no answer at all.",
        "Calls that brought no reply",
    ),
]
