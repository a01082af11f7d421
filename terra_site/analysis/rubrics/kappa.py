"""Cohen's kappa of a confusion table, with an interval."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DRAWS = 4000
# Spread over the table's cells, so that a few units in full agreement leave room for doubt.
PRIOR_UNITS = 1.0

Counts = NDArray[np.float64]


class Kappa(NamedTuple):
    value: float
    low: float
    high: float
    """With `low`, a 95% interval."""


def kappa_of(table: Counts, places: Counts | None = None) -> Kappa | None:
    """None where it is not defined: both labellers gave one and the same answer throughout.

    With the answers' `places` on a scale, a disagreement weighs the square of its distance.
    The interval is a Bayesian bootstrap over the units, seeded so that a site builds alike.
    """
    weights = 1 - np.eye(len(table)) if places is None else np.subtract.outer(places, places) ** 2
    if not (np.outer(table.sum(1), table.sum(0)) * weights).any():
        return None
    value = float(_kappas(table[np.newaxis] / table.sum(), weights)[0])
    prior = PRIOR_UNITS / table.size
    draws = min(DRAWS, 4_000_000 // table.size)
    shares = np.random.default_rng(0).dirichlet(table.ravel() + prior, draws)
    low, high = np.nanquantile(_kappas(shares.reshape(-1, *table.shape), weights), [0.025, 0.975])
    return Kappa(value, min(float(low), value), max(float(high), value))


def _kappas(shares: Counts, weights: Counts) -> Counts:
    observed = (shares * weights).sum((1, 2))
    by_chance = np.einsum("ni,nj,ij->n", shares.sum(2), shares.sum(1), weights)
    with np.errstate(invalid="ignore"):
        kappas: Counts = 1 - observed / by_chance
    return kappas
