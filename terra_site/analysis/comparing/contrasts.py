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

    The seats' rates are regressed on membership of the group, within each role and persona. A
    part that the group always had, or never had, so adds nothing. The p-value is the larger of two:
    a t-test's with errors clustered by run, and a score test's, which holds where the few runs of
    one side happen to agree exactly.
    """
    from scipy.special import ndtr, stdtr

    amounts, exposures = sums[..., 0], sums[..., 1]
    known = (exposures > 0) & (own | others)[:, None]
    by_part = summing(half.parts, half.parts.max() + 1)
    sizes = by_part @ known.astype(float)

    def centred(values: Numbers) -> Numbers:
        means = _over(by_part @ (values * known), sizes)
        return np.asarray((values - means[half.parts]) * known)

    member, rate = centred(own[:, None].astype(float)), centred(_over(amounts, exposures))
    # Each run has two sides: the group's seats, and the others'.
    by_side = summing(2 * half.units + own, 2 * half.units.max() + 2)
    scores, weights, squares = by_side @ (member * rate), by_side @ member, by_side @ member**2
    score, seats = scores.sum(0), (member != 0).sum(0)
    runs = np.minimum((weights > 0).sum(0), (weights < 0).sum(0))
    # Each part's mean uses up one degree of freedom.
    inflation = _over(seats, seats - (by_part @ member**2 > 0).sum(0))
    residuals = scores - _over(score, squares.sum(0)) * squares
    clustered = ((residuals[::2] + residuals[1::2]) ** 2).sum(0) * _over(runs, runs - 1)
    spread = _over((_over(scores, weights) ** 2).sum(0), (weights != 0).sum(0))
    share, rest = (_over(amounts[side].sum(0), exposures[side].sum(0)) for side in (own, others))

    def standardised(variance: Numbers) -> Numbers:
        return np.asarray(score * np.sign(share - rest) / np.sqrt(variance * inflation + 1e-18))

    p = np.maximum(
        stdtr(np.maximum(runs - 1, 1), -standardised(clustered)),
        ndtr(-standardised(spread * (weights**2).sum(0))),
    )
    return Contrast(share, rest, np.where(runs >= FEWEST_UNITS, p, 1))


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
    if len(np.unique(taught[learn])) < 2 or not test.any() or not first.phrases:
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
