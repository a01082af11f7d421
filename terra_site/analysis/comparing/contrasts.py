"""The statistics of traits: one group against the rest, a correction, and a guess at the lab."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from terra_site.analysis.comparing.halves import Half, summing
from terra_site.analysis.comparing.statistics import ALPHA
from terra_site.analysis.tally import Indexes, Numbers

FEWEST_UNITS = 5
"""In each half, on each side of a contrast."""
SMOOTHING = 0.5
ROUNDS = 8
ROUNDING = 1e-9

Flags = NDArray[np.bool_]


class Contrast(NamedTuple):
    """One group against the others, with an entry for each habit."""

    share: Numbers
    others: Numbers
    p: Numbers
    """One-sided, towards the difference between `share` and `others`."""


class Giveaway(NamedTuple):
    """How often a line of the second half is put down to the right lab."""

    right: float
    chance: float
    """By always naming the lab that said most in the first half."""
    by_part: float
    """By the speaker's role and persona, without a word read."""
    lines: int
    labs: int


def contrast(half: Half, sums: Numbers, own: Flags, others: Flags) -> Contrast:
    """`sums` has an amount and an exposure for each row and habit.

    The seats' rates are regressed on membership of the group, within each role and persona, so a
    part that only the group had adds nothing. A group that mostly plays beside others is also
    compared within each run, so that it is not marked by the runs that it happened to be in.

    The p-value is the larger of two: a t-test's, with errors clustered by run, and a score test's,
    which holds even where a few runs happen to agree exactly.
    """
    from scipy.special import ndtr, stdtr

    amounts, exposures = sums[..., 0], sums[..., 1]
    known = (exposures > 0) & (own | others)[:, None]
    parts, runs = _Strata(half.parts, known), _Strata(half.units, known)
    mixed = np.intersect1d(half.units[own], half.units[others])
    is_paired = len(mixed) >= max(FEWEST_UNITS, len(set(half.units[own])) / 2)
    member, rate = own[:, None].astype(float), _over(amounts, exposures)
    # Centring by each in turn converges on centring by both.
    for strata in [parts, runs] * (ROUNDS if half.parts.any() else 1) if is_paired else [parts]:
        member, rate = strata.centred(member), strata.centred(rate)
    member[np.abs(member) < ROUNDING] = 0

    scores, squares = runs.sums(member * rate), runs.sums(member**2)
    score, seats = scores.sum(0), (member != 0).sum(0)
    sides = (runs.sums(np.abs(member) * side[:, None]) > 0 for side in (own, others))
    size = np.minimum(*(side.sum(0) for side in sides))
    residuals = scores - _over(score, squares.sum(0)) * squares
    clustered = (residuals**2).sum(0) * _over(size, size - 1)
    if is_paired:
        shuffled = _over(squares * runs.sums(rate**2), runs.sizes - 1).sum(0)
    else:
        shuffled = _variance_between_runs(_Strata(2 * half.units + own, known), member, rate)
    # Each part's mean uses up one degree of freedom.
    inflation = _over(seats, seats - (parts.sums(member**2) > 0).sum(0))
    share, rest = (_over(amounts[side].sum(0), exposures[side].sum(0)) for side in (own, others))
    t, z = (
        score * np.sign(share - rest) / np.sqrt(variance * inflation + ROUNDING**2)
        for variance in (clustered, shuffled)
    )
    p = np.maximum(stdtr(np.maximum(size - 1, 1), -t), ndtr(-z))
    return Contrast(share, rest, np.where((size >= FEWEST_UNITS) & (inflation > 0), p, 1))


class _Strata:
    """Rows that belong together. `known` says, by row and habit, which of them count."""

    def __init__(self, strata: Indexes, known: Flags) -> None:
        self._strata, self._known = strata, known
        self._summing = summing(strata, strata.max() + 1)
        self.sizes = self.sums(known.astype(float))

    def sums(self, values: Numbers) -> Numbers:
        return np.asarray(self._summing @ (values * self._known))

    def centred(self, values: Numbers) -> Numbers:
        return (values - _over(self.sums(values), self.sizes)[self._strata]) * self._known


def _variance_between_runs(sides: _Strata, member: Numbers, rate: Numbers) -> Numbers:
    """The score's, were there no trait. A run's seats on one side are taken as one observation."""
    weights = sides.sums(member)
    means = _over(sides.sums(member * rate), weights)
    return np.asarray(_over((means**2).sum(0), (weights != 0).sum(0)) * (weights**2).sum(0))


def _over(amounts: Numbers | Indexes, exposures: Numbers | Indexes) -> Numbers:
    """The quotients, with 0 where there is nothing to divide by."""
    return np.asarray(np.divide(amounts, np.where(exposures == 0, np.inf, exposures)))


def holm(p_values: Sequence[float]) -> list[bool]:
    """Which tests pass, such that the chance of any false pass among them is `ALPHA` at most."""
    order, passes = np.argsort(p_values), np.zeros(len(p_values), bool)
    bounds = ALPHA / np.arange(len(order), 0, -1)
    passes[order] = np.logical_and.accumulate(np.array(p_values)[order] <= bounds)
    return list(map(bool, passes))


def giveaway(first: Half, second: Half, labs: tuple[Indexes, Indexes]) -> Giveaway | None:
    """Multinomial naive Bayes over the phrases that a line holds. A lab of -1 is not recorded."""
    taught, asked = labs[0][first.line_rows], labs[1][second.line_rows]
    learn, test = taught >= 0, asked >= 0
    if len(np.intersect1d(taught[learn], asked[test])) < 2 or not first.phrases:
        return None
    names, taught, lines = np.unique(taught[learn], return_inverse=True, return_counts=True)
    uses = (summing(taught, len(names)) @ first.holds[learn]).toarray()
    # Towards everyone's usage, so that a lab with few lines does not claim every rare phrase.
    uses += SMOOTHING * (uses.sum(0) + 1) / (uses.sum(0) + 1).mean()
    likelihoods = second.holds[test] @ np.log(uses / uses.sum(1, keepdims=True)).T
    cast = np.zeros((max(first.parts.max(), second.parts.max()) + 1, len(names)))
    np.add.at(cast, (first.parts[first.line_rows[learn]], taught), 1)
    guesses = (
        (likelihoods + np.log(lines)).argmax(1),
        lines.argmax(),
        (cast + lines / lines.sum()).argmax(1)[second.parts[second.line_rows[test]]],
    )
    right, chance, by_part = (float(np.mean(names[guess] == asked[test])) for guess in guesses)
    return Giveaway(right, chance, by_part, int(test.sum()), len(names))
