"""How far two labellers agree on the units that both have labelled."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from terra_site.analysis.rubrics.labelling import Labeller, Labelling, speakers_of
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run
from terra_site.english import counted

DRAWS = 4000
# Spread over the table's cells, so that a few units in full agreement leave room for doubt.
PRIOR_UNITS = 1.0

Counts = NDArray[np.float64]
Pairs = Counter[tuple[str, str]]
"""How many units got each pair of answers."""


class Kappa(NamedTuple):
    value: float
    low: float
    high: float
    """With `low`, a 95% interval."""


class Dispute(NamedTuple):
    run: str
    seq: int
    first: str
    second: str


class LabError(NamedTuple):
    lab: str
    n: int
    differ: float
    """The share of the lab's units on which the two disagree."""
    first: float
    second: float
    """With `first`, the rubric's measure over those units, by each labeller."""


@dataclass
class Agreement:
    rubric: Rubric
    first: Labeller
    second: Labeller
    pairs: Pairs = field(default_factory=Counter)
    by_lab: dict[str, Pairs] = field(default_factory=lambda: defaultdict(Counter))
    """By the lab of the agent judged. A scene counts for each lab that speaks in it."""
    disputes: list[Dispute] = field(default_factory=list)

    def add(self, run: Run, first: Labelling, second: Labelling) -> None:
        others = {label.lines: value for label, value in second.answered}
        for label, value in first.answered:
            if (other := others.get(label.lines)) is not None:
                self.pairs[value, other] += 1
                players = (run.player_of(run.events[s]) for s in speakers_of(run, label).values())
                for lab in {player.lab_label for player in players if player}:
                    self.by_lab[lab][value, other] += 1
                if value != other:
                    self.disputes.append(Dispute(run.id, label.seq, value, other))

    @property
    def n(self) -> int:
        return self.pairs.total()

    @property
    def share(self) -> float | None:
        """Of the units, those that got the same answer."""
        return 1 - len(self.disputes) / self.n if self.n else None

    @property
    def answers(self) -> list[str]:
        """The rows and columns of `table`. A scale's unused points are left out."""
        used = {answer for pair in self.pairs for answer in pair}
        return [a for a in self.rubric.answers if a in used or self.rubric.answer != "scale"]

    @property
    def table(self) -> list[list[int]]:
        """The confusion table, with a row for each answer of the first labeller."""
        answers = self.answers
        return [[self.pairs[row, column] for column in answers] for row in answers]

    @cached_property
    def kappa(self) -> Kappa | None:
        return kappa_of(self._counts) if self.n else None

    @cached_property
    def weighted_kappa(self) -> Kappa | None:
        """For a scale, where a near miss should count for less than a far one."""
        if self.rubric.answer != "scale" or not self.n:
            return None
        return kappa_of(self._counts, np.array(list(map(float, self.answers))))

    @property
    def _counts(self) -> Counts:
        return np.array(self.table, dtype=float)

    def errors_by_lab(self) -> Iterator[LabError]:
        for lab, pairs in sorted(self.by_lab.items()):
            n, score = pairs.total(), self.rubric.score
            differ = sum(count for (one, other), count in pairs.items() if one != other)
            first = sum(score(one) * count for (one, _), count in pairs.items())
            second = sum(score(other) * count for (_, other), count in pairs.items())
            yield LabError(lab, n, differ / n, first / n, second / n)

    @property
    def in_words(self) -> str:
        units = counted(self.n, self.rubric.noun)
        if self.kappa is None:
            return f"no kappa, as both gave one answer to all {units}" if self.n else "no overlap"
        weighted = f", weighted {_figure(self.weighted_kappa)}," if self.weighted_kappa else ""
        return f"kappa {_figure(self.kappa)}{weighted} on {units}"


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


def _figure(kappa: Kappa) -> str:
    return f"{kappa.value:z.2f} ({kappa.low:z.2f} to {kappa.high:z.2f})"
