"""Spending: a hard cap on it, and the ledger of what a bundle has cost.

A call is sent only if the most that it could cost still fits under the cap. Each try is noted in a
hidden file before it is sent. One that the journals never answer was in flight when the process
died, and counts at the most that it could have cost.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from itertools import chain
from typing import Protocol

import msgspec

from terra_site.bundle import Attempt, Bundle, Call
from terra_site.bundle.journal import Journal, read_journal
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import Paused
from terra_site.gateway.groups import Group

USUAL_BUDGET = 2.0
_SENT = ".sent.jsonl"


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


class _Sent(msgspec.Struct, frozen=True, array_like=True):
    call: str
    model: str
    failures_before: int
    most: float


class AttemptLog(Protocol):
    """Where each try at a call is noted, when it is sent and if it fails."""

    def sending(self, call: str, model: str, most: float) -> None: ...

    def failed(self, attempt: Attempt) -> None: ...

    def failed_before(self, call: str, cause: str) -> bool: ...


class Ledger:
    """Keeps what a bundle has cost, failed tries included."""

    def __init__(self, writer: BundleWriter) -> None:
        self._writer = writer
        self._path = writer.bundle.path / _SENT
        earlier = [(attempt.call, attempt.cause) for attempt in writer.bundle.attempts()]
        self._failures = Counter(call for call, _ in earlier)
        self._earlier = set(earlier)
        self._sent: Journal | None = None

    def sending(self, call: str, model: str, most: float) -> None:
        if self._sent is None:
            self._write_off_lost()
            self._sent = Journal(self._path)
        self._sent.append([_Sent(call, model, self._failures[call], most)])

    def failed(self, attempt: Attempt) -> None:
        self._writer.append_attempt(attempt)
        self._failures[attempt.call] += 1

    def failed_before(self, call: str, cause: str) -> bool:
        """Whether the call failed for this cause before the run was resumed."""
        return (call, cause) in self._earlier

    def close(self) -> None:
        if self._sent is not None:
            self._sent.close()
            self._write_off_lost()

    def _write_off_lost(self) -> None:
        for attempt in _lost(self._writer.bundle):
            self.failed(attempt)
        self._path.unlink(missing_ok=True)


def spent_by(bundle: Bundle) -> float:
    """What the run has cost, in US dollars. What a fork copied was paid for by its parent."""
    first_own_step = bundle.manifest.lineage.at_step if bundle.manifest.lineage else 0
    records: Iterable[Call | Attempt] = chain(bundle.calls(), bundle.attempts(), _lost(bundle))
    return sum(record.cost or 0.0 for record in records if step_of(record.call) >= first_own_step)


def step_of(call: str) -> int:
    return int(call.partition(":")[0])


def _lost(bundle: Bundle) -> list[Attempt]:
    if not (bundle.path / _SENT).exists():
        return []
    answered = {call.call for call in bundle.calls()}
    failures = Counter(attempt.call for attempt in bundle.attempts())
    error = "Terra stopped before it could record a reply."
    return [
        Attempt(call=s.call, model=s.model, cause="lost", error=error, seconds=0, cost=s.most)
        for s in read_journal(bundle.path / _SENT, _Sent)
        if s.call not in answered and failures[s.call] <= s.failures_before
    ]
