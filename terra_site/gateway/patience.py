"""The one layer that retries. World time waits here, so an outage never becomes behaviour."""

import asyncio
import random
from collections.abc import Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from logging import getLogger
from time import monotonic

from terra_site.bundle import Attempt, CallKey, Outcome
from terra_site.errors import Paused, TerraError
from terra_site.gateway.failures import Cause, Failure
from terra_site.gateway.groups import Group
from terra_site.gateway.halt import Halt
from terra_site.gateway.keys import Scrubber
from terra_site.gateway.ledger import Ledger
from terra_site.gateway.live import send
from terra_site.gateway.pool import Pool
from terra_site.gateway.requests import BYTES_PER_TOKEN, Reply, Request
from terra_site.gateway.routes import Route
from terra_site.gateway.throttle import Throttle

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 30
# A server that has never answered is likelier to be set up wrongly than to be in an outage.
PATIENCE_BEFORE_ANY_ANSWER = 45
SECONDS_BETWEEN_NOTICES = 30
LONGEST_ERROR = 600

_log = getLogger(__name__)


@dataclass
class _Errand:
    """One call, over all its tries."""

    key: CallKey
    request: Request
    route: Route
    throttle: Throttle
    tries: int = 0
    failing_since: float | None = None


class PatientModels:
    def __init__(
        self, groups: Iterable[Group], pool: Pool, ledger: Ledger, halt: Halt, skip_outages: bool
    ) -> None:
        budgeted = pool.budget.cap is not None
        self._routes = {group: Route.to(group, budgeted) for group in groups}
        self._scrub = Scrubber(self._routes)
        self._pool = pool
        self._ledger = ledger
        self._halt = halt
        self._skip_outages = skip_outages
        self._quiet_until: dict[Throttle, float] = {}

    async def answer(self, key: CallKey, group: Group, request: Request) -> Reply:
        route = self._routes[group]
        throttle = self._pool.throttle(route.listing.provider, group.api_base)
        errand = _Errand(key, request, route, throttle)
        while True:
            errand.tries += 1
            settings = route.settings(request)
            try:
                return await self._try(errand)
            except Failure as caught:
                failure = caught
            # Outside the handler, so that no traceback can show the unscrubbed error.
            if outcome := self._outcome_of(failure.cause, request):
                error = self._words_of(failure)
                return Reply(outcome=outcome, error=error, cost=0.0, attempts=errand.tries)
            if failure.cause.passes:
                await self._wait_out(errand, failure)
            elif failure.cause != Cause.BAD_REQUEST or not route.learn_from(str(failure), settings):
                stop = Paused if failure.cause in (Cause.QUOTA, Cause.KEY) else TerraError
                raise stop(f"{route} {failure.cause.in_words}: {self._words_of(failure)}")

    async def _try(self, errand: _Errand) -> Reply:
        route, request = errand.route, errand.request
        async with AsyncExitStack() as held:
            async with self._halt.waiting():
                tokens = request.size / BYTES_PER_TOKEN + route.token_cap(request)
                await held.enter_async_context(errand.throttle.slot(tokens))
                most = route.most_cost(request)
                await held.enter_async_context(self._pool.budget.holding(most, str(route)))
            self._ledger.sending(errand.key.id, route.group.model, most)
            sent_at = monotonic()
            try:
                settings, seconds = route.settings(request), self._pool.limits.timeout_seconds
                reply = await send(route.group, route.key, request, settings, seconds)
            except Failure as failure:
                self._note_failure(errand, failure, sent_at, most)
                raise
            return self._note_reply(errand, reply, sent_at, most)

    def _note_reply(self, errand: _Errand, reply: Reply, sent_at: float, most: float) -> Reply:
        # A server that does not count tokens is taken to have used them all.
        cost = most if reply.cost is None and errand.route.price else reply.cost
        self._pool.budget.spent += cost or 0.0
        errand.route.dearest_call = max(errand.route.dearest_call, cost or 0.0)
        errand.throttle.answered()
        return replace(
            reply,
            reply=self._scrub.reply(reply.reply),
            reasoning=reply.reasoning and self._scrub.reply(reply.reasoning),
            model_served=reply.model_served and self._scrub.reply(reply.model_served),
            cost=cost,
            attempts=errand.tries,
            seconds=_since(sent_at),
        )

    def _note_failure(self, errand: _Errand, failure: Failure, sent_at: float, most: float) -> None:
        attempt = Attempt(
            call=errand.key.id,
            model=errand.route.group.model,
            cause=failure.cause,
            error=self._words_of(failure),
            seconds=_since(sent_at),
            cost=most if failure.cause.may_be_billed else 0.0,
        )
        self._pool.budget.spent += attempt.cost
        self._ledger.failed(attempt)
        if failure.cause.passes:
            errand.throttle.struggled(sent_at)

    def _outcome_of(self, cause: Cause, request: Request) -> Outcome | None:
        """Of a failure that ends the call and lets the run go on."""
        if cause == Cause.POLICY:
            return Outcome.REFUSED
        if cause == Cause.CONTEXT and request.follows == Outcome.TRUNCATED:
            return Outcome.TRUNCATED
        return Outcome.UNAVAILABLE if cause.passes and self._skip_outages else None

    async def _wait_out(self, errand: _Errand, failure: Failure) -> None:
        trouble = f"{errand.route} {failure.cause.in_words}"
        left = self._patience_left(errand, failure.cause)
        if failure.retry_after >= left:
            asked = f", and asks for {failure.retry_after:,.0f} s" if failure.retry_after else ""
            raise Paused(f"{trouble} after {errand.tries} tries{asked}: {self._words_of(failure)}")
        if monotonic() >= self._quiet_until.get(errand.throttle, 0):
            self._quiet_until[errand.throttle] = monotonic() + SECONDS_BETWEEN_NOTICES
            _log.warning("%s. World time waits while Terra tries again.", trouble)
        errand.throttle.hold_off(failure.retry_after)
        async with self._halt.waiting():
            await asyncio.sleep(failure.retry_after or min(_backoff(errand.tries), left))

    def _patience_left(self, errand: _Errand, cause: Cause) -> float:
        since = errand.failing_since = errand.failing_since or monotonic()
        patience = self._pool.limits.patience_seconds
        if cause == Cause.RATE_LIMIT:
            # While other calls get through, this one is only waiting its turn.
            since = max(since, errand.throttle.answered_at)
        elif errand.throttle.answered_at < 0:
            patience = min(patience, PATIENCE_BEFORE_ANY_ANSWER)
        return since + patience - monotonic()

    def _words_of(self, failure: Failure) -> str:
        return " ".join(self._scrub.error(str(failure)).split())[:LONGEST_ERROR]


def _backoff(tries: int) -> float:
    doubled = FIRST_BACKOFF_SECONDS * 2.0 ** min(tries - 1, 10)
    return min(doubled, LONGEST_BACKOFF_SECONDS) * random.uniform(0.5, 1)


def _since(moment: float) -> float:
    return round(monotonic() - moment, 3)
