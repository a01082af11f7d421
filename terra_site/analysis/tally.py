"""A tally: what each line adds to a ratio. Values, series and evidence are all sums over it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from terra_site.analysis.periods import periods
from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Agent, Event, Player

Numbers = NDArray[np.float64]
Indexes = NDArray[np.integer[Any]]


class Stint(NamedTuple):
    """An agent while one model played it. Only a swap gives an agent more than one."""

    agent: Agent
    player: Player

    @property
    def is_latest(self) -> bool:
        return self.player is self.agent


@once_per_run
def stints(run: Run) -> list[Stint]:
    agents = run.agents.values()
    return [Stint(agent, player) for agent in agents for player in (*agent.earlier, agent)]


@once_per_run
def _first_stints(run: Run) -> dict[str | None, int]:
    return {stint.agent.id: index for index, stint in reversed(list(enumerate(stints(run))))}


def stint_at(run: Run, agent: str | None, step: int) -> int:
    """An index in `stints`; -1 for the world and for narrators."""
    first = _first_stints(run).get(agent, -1)
    if agent not in run.agents or not (earlier := run.agents[agent].earlier):
        return first
    return first + sum(step >= (player.until_step or 0) for player in earlier)


@once_per_run
def stint_of_seq(run: Run) -> Indexes:
    return np.array([stint_at(run, e.actor, e.step) for e in run.events], dtype=np.int64)


@dataclass(frozen=True)
class Tally:
    """What each line adds to a ratio, in parallel arrays. Each seq is of an agent's event."""

    seqs: Indexes
    amounts: Numbers
    exposures: Numbers
    whole: "Tally | None" = None
    """For the run as a whole, where several agents share a thing that should count once."""

    @classmethod
    def of(
        cls,
        events: Sequence[Event],
        amounts: Iterable[float],
        exposures: Iterable[float] | None = None,
    ) -> Self:
        """By default each event is one unit of exposure."""
        ones = np.broadcast_to(1.0, len(events))
        return cls(
            np.array([event.seq for event in events], dtype=np.int32),
            np.fromiter(amounts, float),
            ones if exposures is None else np.fromiter(exposures, float),
        )

    def sums(self, groups: Indexes, size: int) -> list[tuple[float, int]]:
        """The amount and the exposure of each of `size` groups, given each row's group."""
        amounts = np.bincount(groups, self.amounts, size)
        exposures = np.bincount(groups, self.exposures, size).astype(np.int64)
        return list(zip(amounts.tolist(), exposures.tolist(), strict=True))

    def by_stint(self, run: Run) -> list[tuple[float, int]]:
        return self.sums(stint_of_seq(run)[self.seqs], len(stints(run)))

    def by_period(self, run: Run) -> Numbers:
        """The amount and the exposure in each period, for each stint and last for the whole run."""
        cut, height, whole = periods(run), len(stints(run)), self.whole or self
        width = len(cut.labels)
        cells = stint_of_seq(run)[self.seqs] * width + cut.of_seq[self.seqs]
        sums = self.sums(cells, height * width) + whole.sums(cut.of_seq[whole.seqs], width)
        return np.array(sums, float).reshape(height + 1, width, 2)

    def strongest(self, run: Run, count: int) -> list[list[int]]:
        """For each stint, the seqs of the lines that add most to its amount."""
        order = np.argsort(-self.amounts, kind="stable")[: np.count_nonzero(self.amounts > 0)]
        seqs = self.seqs[order]
        found: list[list[int]] = [[] for _ in stints(run)]
        for seq, stint in zip(seqs.tolist(), stint_of_seq(run)[seqs].tolist(), strict=True):
            if len(found[stint]) < count:
                found[stint].append(seq)
        return found


def ratio(amount: float, exposure: int) -> float | None:
    return amount / exposure if exposure else None
