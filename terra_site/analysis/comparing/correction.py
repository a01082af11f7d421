"""Correct a comparison for its judge's error, from a random sample that a person labelled too.

This is prediction-powered inference (Angelopoulos and others, Science, 2023): a group's mean by the
judge, plus the mean of person less judge over the group's checked units. Each group is corrected by
its own sample, since a judge may err by lab. The run stays the unit: each run's value takes on its
part of the sample's error, so the usual t test on those values has the cluster-robust variance.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt
from typing import NamedTuple

import msgspec
import numpy as np

from terra_site.analysis.comparing.observations import Observation, values_of
from terra_site.analysis.comparing.statistics import FEWEST, Difference
from terra_site.analysis.measure import Judging
from terra_site.analysis.rubrics.standing import FEWEST_TO_GO_BY
from terra_site.analysis.tally import Numbers
from terra_site.english import counted

UNCHECKED, CONTRADICTED = "judge unchecked", "judge contradicted"
# A small sample may show no error at all. So its variance is that of a sample with this many more
# errors of the largest size, one each way, like Bonett and Price's for paired proportions.
UNSEEN_ERRORS = 2
# A sample is not random if the judge's mean on it is this many standard errors from that on all.
MOST_STANDARD_ERRORS = 4


class Doubt(NamedTuple):
    """Why a judge's labels cannot bear a claim."""

    verdict: str
    advice: str
    """What is lacking, and what to do about it, in whole sentences."""


class Sample:
    """The units of one group that both the judge and a person labelled."""

    def __init__(self, observations: Sequence[Observation], measure: str, judging: Judging) -> None:
        self._measure, self._lowest, self._highest = measure, judging.lowest, judging.highest
        self._observations = [each for each in observations if measure in each.values]
        self._by_judge = np.array(values_of(observations, measure))
        # Every run counts alike, so a unit weighs its part of its own run.
        rows = [
            (place, check.weight / each.values[measure][1], check.judge, check.person)
            for place, each in enumerate(self._observations)
            for check in each.checks.get(measure, ())
        ]
        places, weights, self._judge, person = np.array(rows).reshape(-1, 4).T
        self._places, self._errors = places.astype(int), person - self._judge
        self._weights = weights / weights.sum()
        self._unchecked_share = max(1 - float(weights.sum()) / len(self._by_judge), 0)
        self.size = len(rows)
        self.runs = len(set(self._places))
        self.noun = "agent" if observations[0].agent else "run"

    @property
    def judges_mean(self) -> float:
        return float(self._by_judge.mean())

    @property
    def is_enough(self) -> bool:
        is_whole = self._unchecked_share < 1e-9
        return self.runs >= FEWEST and (self.size >= FEWEST_TO_GO_BY or is_whole)

    @property
    def looks_random(self) -> bool:
        """False where, say, a person checked only the lines to which the judge said yes."""
        mean = self.judges_mean
        largest_variance = max((mean - self._lowest) * (self._highest - mean), 0)
        error = sqrt(largest_variance / self._effective_size)
        allowed = MOST_STANDARD_ERRORS * error + UNSEEN_ERRORS * self._span / self._effective_size
        return abs(float(self._weights @ self._judge) - mean) <= allowed

    @property
    def wrong(self) -> float:
        """How many units the judge got wrong. On a scale, a miss counts as its part of the span."""
        return float(np.abs(self._errors).sum()) / self._span

    @property
    def unseen_variance(self) -> float:
        return UNSEEN_ERRORS * self._unchecked_share * (self._span / self._effective_size) ** 2

    @property
    def freedom(self) -> float:
        """One less than the runs in the sample, where a run with few checks counts for less."""
        return max(1 / float((self._by_run(self._weights) ** 2).sum()) - 1, 1)

    def corrected(self) -> list[Observation]:
        """Values whose mean is the corrected one. After a whole check, they are the person's."""
        count, error = len(self._by_judge), float(self._weights @ self._errors)
        residuals = self._by_run(self._weights * (self._errors - error))
        # A run draws the mean error towards its own, which would hide some of its residual.
        residuals *= np.sqrt(count * (count - 1) / (1 - self._by_run(self._weights)))
        mean = np.clip(self.judges_mean + error, self._lowest, self._highest)
        values = self._by_judge + residuals
        values += mean - values.mean()
        name = self._measure
        return [
            msgspec.structs.replace(each, values={name: (value, each.values[name][1])}, checks={})
            for each, value in zip(self._observations, values.tolist(), strict=True)
        ]

    @property
    def _span(self) -> float:
        return self._highest - self._lowest

    @property
    def _effective_size(self) -> float:
        return 1 / float(self._weights @ self._weights)

    def _by_run(self, amounts: Numbers) -> Numbers:
        return np.bincount(self._places, amounts, len(self._by_judge)).astype(float)


def doubt_about(groups: Sequence[tuple[str, Sample]], arguments: str) -> Doubt | None:
    """`arguments` name the rubric and the study, for the commands that the advice gives."""
    checked = sum(sample.size for _, sample in groups)
    if checked >= FEWEST_TO_GO_BY and sum(sample.wrong for _, sample in groups) >= checked / 2:
        return Doubt(
            CONTRADICTED,
            f"A person checked {checked:,} of the judge's labels, and it did no better than a "
            "coin. Mend the rubric or take another judge. To read the disputes, give "
            f"“terra agreement {arguments}”.",
        )
    for name, sample in groups:
        if not sample.is_enough:
            where = f", in {counted(sample.runs, sample.noun)}" if sample.size else ""
            return Doubt(
                UNCHECKED,
                f"A person has checked {sample.size or 'none'} of the judge's labels for {name}"
                f"{where}. A claim needs {FEWEST_TO_GO_BY} in each group, over {FEWEST} "
                f"{sample.noun}s or more. To check a sample, give “terra label {arguments}”.",
            )
        if not sample.looks_random:
            return Doubt(
                UNCHECKED,
                f"The labels that a person checked for {name} are unlike the judge's others, and "
                f"so no random sample. Remove that check, and give “terra label {arguments}”.",
            )
    return None


def widened(difference: Difference, samples: Sequence[Sample]) -> Difference:
    """Of corrected values, with room for the errors that the samples may have missed."""
    variance = difference.standard_error**2 + sum(each.unseen_variance for each in samples)
    freedom = min(each.freedom for each in samples)
    return replace(difference, standard_error=sqrt(variance), freedom=freedom, spread=None)
