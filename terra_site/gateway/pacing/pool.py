"""What concurrent runs share: a budget, each provider's rate limits, and a signal to stop."""

import asyncio
import math
import signal
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from logging import getLogger
from time import monotonic
from typing import Any, TypeVar

from terra_site.errors import Paused
from terra_site.gateway.pacing.budget import Budget
from terra_site.gateway.pacing.limits import USUAL_CONCURRENCY, Limits, Rates

WIDENING_PER_ANSWER = 0.2
T = TypeVar("T")

_log = getLogger(__name__)


class Halt:
    """A signal to stop a run. It ends all waiting at once, and lets calls in flight finish."""

    def __init__(self) -> None:
        self._cause: Exception | None = None
        self._waits: set[asyncio.Timeout] = set()
        self._branches: list[Halt] = []

    def branch(self) -> "Halt":
        """A halt that stops when this one does, but can also stop alone."""
        branch = Halt()
        branch._cause = self._cause
        self._branches.append(branch)
        return branch

    def stop(self, cause: Exception) -> None:
        """The first cause is the one that everybody then raises."""
        if self._cause is None:
            self._cause = cause
            for wait in self._waits:
                wait.reschedule(0)
            for branch in self._branches:
                branch.stop(cause)

    def check(self) -> None:
        if self._cause is not None:
            raise self._cause

    @asynccontextmanager
    async def waiting(self) -> AsyncIterator[None]:
        """A block that is abandoned as soon as there is a cause to stop."""
        self.check()
        try:
            async with asyncio.timeout(None) as wait:
                self._waits.add(wait)
                yield
        finally:
            self._waits.remove(wait)
            self.check()


class Throttle:
    """Spaces one provider's calls evenly, and adapts how many may be in flight at once."""

    def __init__(self, rates: Rates) -> None:
        self._rates = rates
        self._widest = rates.concurrency or USUAL_CONCURRENCY
        self._window = float(self._widest)
        self._in_flight = 0
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()
        self._not_before = self._narrowed_at = self.answered_at = -math.inf

    @asynccontextmanager
    async def slot(self, tokens: float) -> AsyncIterator[None]:
        """Wait for a place among the calls in flight. First come, first served."""
        async with self._queue:
            await self._until_open()
            self.hold_off(self._spacing(tokens))
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._freed.set()

    def answered(self) -> None:
        self.answered_at = monotonic()
        self._window = min(self._widest, self._window + WIDENING_PER_ANSWER)

    def struggled(self, sent_at: float) -> None:
        """Halve the window, but once only for calls that were in flight together."""
        if sent_at > self._narrowed_at:
            self._narrowed_at = monotonic()
            self._window = max(1.0, min(self._window, self._in_flight) / 2)

    def hold_off(self, seconds: float) -> None:
        self._not_before = max(self._not_before, monotonic() + seconds)

    async def _until_open(self) -> None:
        while True:
            if (delay := self._not_before - monotonic()) > 0:
                await asyncio.sleep(delay)
            elif self._in_flight >= int(self._window):
                self._freed.clear()
                await self._freed.wait()
            else:
                return

    def _spacing(self, tokens: float) -> float:
        by_requests = 1 / (self._rates.requests_per_minute or math.inf)
        by_tokens = tokens / (self._rates.tokens_per_minute or math.inf)
        return 60 * max(by_requests, by_tokens)


class Pool:
    """The budget, provider limits and halt that concurrent runs share."""

    def __init__(self, limits: Limits | None = None, budget: Budget | None = None) -> None:
        self.limits = limits or Limits()
        self.budget = budget or Budget()
        self.halt = Halt()
        self._throttles: dict[tuple[str, str | None], Throttle] = {}
        self._interrupted = False

    def throttle(self, provider: str, api_base: str | None) -> Throttle:
        if (provider, api_base) not in self._throttles:
            self._throttles[provider, api_base] = Throttle(self.limits.rates_for(provider))
        return self._throttles[provider, api_base]

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Do `work` in a loop of its own. Ctrl-C pauses it; a second abandons calls in flight."""
        loop = asyncio.new_event_loop()
        task = loop.create_task(work)

        def finish() -> T:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                try:
                    return runner.get_loop().run_until_complete(task)
                except asyncio.CancelledError:
                    raise Paused("Interrupted twice.") from None

        def interrupt() -> None:
            if not task.done():
                loop.call_soon_threadsafe(self._interrupt, task)

        with _on_interrupt(interrupt):
            return outside_any_loop(finish)

    def _interrupt(self, task: "asyncio.Task[Any]") -> None:
        if self._interrupted:
            task.cancel()
            return
        self._interrupted = True
        _log.warning("Pausing once the calls in flight have landed. Ctrl-C again abandons them.")
        self.halt.stop(Paused("Interrupted."))


@contextmanager
def _on_interrupt(react: Callable[[], None]) -> Iterator[None]:
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    earlier = {number: signal.signal(number, lambda *_: react()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def outside_any_loop(work: Callable[[], T]) -> T:
    """Call `work` in another thread if this one runs a loop already, as a notebook's does."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work).result()
    return work()
