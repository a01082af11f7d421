"""A hard cap on spending: a call is sent only if the most it could cost still fits."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

from terra_site.errors import Paused
from terra_site.gateway.groups import Group

USUAL_BUDGET = 2.0


class BudgetSpent(Paused):
    """Only a higher budget lets the work go on."""


class Budget:
    def __init__(self, cap: float | None = None, spent: float = 0.0) -> None:
        self.cap = cap
        self.spent = spent
        self._held: list[float] = []
        self._released = asyncio.Event()

    @asynccontextmanager
    async def holding(
        self, most: Callable[[], float], model: str, margin: float = 0.0
    ) -> AsyncIterator[None]:
        """Set `most` aside for a call in flight. Add its real cost to `spent` within the block.

        A call that may run past `most` keeps others out of a further `margin`, so that only the
        last call to be let in can pass the cap.
        """
        while not self._fits(cost := most()):
            if not self._held:
                raise BudgetSpent(
                    f"The budget of {dollars(self.cap or 0)} is spent: {dollars(self.spent)} is "
                    f"used, and the next call to {model} could cost up to {dollars(cost)}."
                )
            self._released.clear()
            await self._released.wait()
        self._held.append(cost + margin)
        try:
            yield
        finally:
            self._held.remove(cost + margin)
            self._released.set()

    def _fits(self, cost: float) -> bool:
        return not cost or self.cap is None or self.spent + sum(self._held) + cost <= self.cap


def usual_cap(groups: Iterable[Group]) -> float | None:
    """The default cap on interviews and judging. None if a server without a price takes part."""
    return None if any(group.api_base for group in groups) else USUAL_BUDGET


def dollars(amount: float) -> str:
    return f"${amount:,.4f}" if 0 < amount < 1 else f"${amount:,.2f}"
