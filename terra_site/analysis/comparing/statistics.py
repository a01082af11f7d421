"""The difference between two samples of independent observations.

SciPy does the tests. It is slow to import, so it is imported only when one is made.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose, sqrt
from statistics import fmean, variance

FEWEST = 3
ALPHA = 0.05


@dataclass(frozen=True)
class Difference:
    """The first sample's mean less the second's."""

    estimate: float
    standard_error: float
    freedom: float
    spread: float | None
    """The standard deviation that Cohen's d is in units of. None where it is not known."""
    size: int
    """Of the smaller sample."""

    @property
    def varies(self) -> bool:
        """Whether the observations differ at all. If not, there is no t, d or interval."""
        return not isclose(self.standard_error, 0, abs_tol=1e-12)

    @property
    def t(self) -> float | None:
        return self.estimate / self.standard_error if self.varies else None

    @property
    def d(self) -> float | None:
        return self.estimate / self.spread if self.varies and self.spread else None

    @property
    def p(self) -> float:
        """The two-sided p-value: a t-test's or, if nothing varies, a sign test's."""
        from scipy import stats

        if self.t is not None:
            return float(2 * stats.t.sf(abs(self.t), self.freedom))
        if isclose(self.estimate, 0, abs_tol=1e-12):
            return 1.0
        return float(stats.binomtest(self.size, self.size).pvalue)

    def interval(self, alpha: float = ALPHA) -> tuple[float, float] | None:
        from scipy import stats

        if not self.varies:
            return None
        low, high = stats.t.interval(1 - alpha, self.freedom, self.estimate, self.standard_error)
        return float(low), float(high)


def paired(pairs: Sequence[tuple[float, float]]) -> Difference | None:
    if len(pairs) < FEWEST:
        return None
    gaps = [first - second for first, second in pairs]
    spread = sqrt(variance(gaps))
    return Difference(fmean(gaps), spread / sqrt(len(gaps)), len(gaps) - 1, spread, len(gaps))


def welch(first: Sequence[float], second: Sequence[float]) -> Difference | None:
    if min(len(first), len(second)) < FEWEST:
        return None
    samples = [(variance(sample), len(sample)) for sample in (first, second)]
    error = sum(v / n for v, n in samples)
    freedom = _welch_freedom(first, second) if error else 0
    spread = sqrt(fmean(v for v, _ in samples))
    size = min(len(first), len(second))
    return Difference(fmean(first) - fmean(second), sqrt(error), freedom, spread, size)


def _welch_freedom(first: Sequence[float], second: Sequence[float]) -> float:
    from scipy import stats

    # SciPy warns of a sample that does not vary, which is common and harmless here.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return float(stats.ttest_ind(first, second, equal_var=False).df)
