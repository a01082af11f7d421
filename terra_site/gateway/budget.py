"""A hard cap on spending: a call is sent only if the most it could cost still fits."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from terra_site.errors import Paused


class BudgetSpent(Paused):
    """Only a higher budget lets the work go on."""


class Budget:
    def __init__(self, cap: float | None = None, spent: float = 0.0) -> None:
        self.cap = cap
        self.spent = spent
        self._held: list[float] = []
        self._released = asyncio.Event()

    @asynccontextmanager
    async def holding(self, most: float, model: str) -> AsyncIterator[None]:
        """Set `most` aside for a call in flight. Add its real cost to `spent` within the block."""
        while most and self.cap is not None and self.spent + sum(self._held) + most > self.cap:
            if not self._held:
                raise BudgetSpent(
                    f"The budget of {dollars(self.cap)} is spent: {dollars(self.spent)} is used, "
                    f"and the next call to {model} could cost up to {dollars(most)}."
                )
            self._released.clear()
            await self._released.wait()
        self._held.append(most)
        try:
            yield
        finally:
            self._held.remove(most)
            self._released.set()


def dollars(amount: float) -> str:
    return f"${amount:,.4f}" if 0 < amount < 1 else f"${amount:,.2f}"
