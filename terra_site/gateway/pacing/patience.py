"""The one layer that retries. World time waits here, so an outage never becomes behaviour.

No single call may block a run for good. A probe, which is the same request with a trivial prompt,
tells a fault of one prompt from an outage or a wrong setup: only the first may cost a turn.
"""

import asyncio
import random
from collections import Counter
from collections.abc import Iterable
from logging import getLogger
from time import monotonic

from terra_site.bundle import CallKey, Outcome
from terra_site.errors import Paused, TerraError
from terra_site.gateway.groups import Group
from terra_site.gateway.pacing.budget import AttemptLog
from terra_site.gateway.pacing.limits import FLEX_PATIENCE_FACTOR
from terra_site.gateway.pacing.pool import Halt, Pool, Throttle
from terra_site.gateway.pacing.tries import PendingCall, Sender, trivial
from terra_site.gateway.providers.failures import Cause, Failure
from terra_site.gateway.providers.keys import Scrubber
from terra_site.gateway.providers.routes import Route
from terra_site.gateway.requests import Reply, Request

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 30
# A server that has never answered is likelier to be set up wrongly than to be in an outage.
PATIENCE_BEFORE_ANY_ANSWER = 45
SECONDS_BETWEEN_NOTICES = 30
MOST_INVALID_REPLIES = 5
PROBES_BEFORE_GIVING_UP = 2

_ACCOUNT_FAULTS = (Cause.QUOTA, Cause.SPEND_CAP, Cause.KEY, Cause.FORBIDDEN)
_NO_CAPACITY = (Cause.RATE_LIMIT, Cause.OVERLOAD, Cause.TIMEOUT)
_UNEXPLAINED = (Cause.BAD_REQUEST, Cause.FORBIDDEN, Cause.SCHEMA, Cause.SYSTEM_ROLE)
# These stop a run once. If the same call meets them again on resuming, the prompt may be at fault.
_SUSPECT_ON_RESUMING = (Cause.OVERLOAD, Cause.NO_REPLY, Cause.TIMEOUT, Cause.DROPPED, Cause.CONTEXT)
_ON_RESUMING = "If this prompt alone fails again on resuming, its turn is recorded as lost."

_log = getLogger(__name__)


class PatientModels:
    """Calls real models, and waits and tries again while a provider is down."""

    def __init__(
        self,
        groups: Iterable[Group],
        pool: Pool,
        ledger: AttemptLog,
        halt: Halt,
        skip_outages: bool,
    ) -> None:
        budgeted = pool.budget.cap is not None
        self._routes = {group: Route.to(group, budgeted) for group in groups}
        self._sender = Sender(pool, ledger, halt, Scrubber(self._routes))
        self._pool = pool
        self._ledger = ledger
        self._halt = halt
        self._skip_outages = skip_outages
        self._quiet_until: dict[Throttle, float] = {}
        self._lost_in_a_row: Counter[tuple[str, str]] = Counter()

    async def answer(self, key: CallKey, group: Group, request: Request) -> Reply:
        route = self._routes[group]
        throttle = self._pool.throttle(route.listing.provider, group.api_base)
        pending = PendingCall(key, request, route, throttle)
        while isinstance(result := await self._sender.try_once(pending), Failure):
            if outcome := await self._handle_failure(pending, result):
                return self._sender.reply_for(pending, outcome, result)
        del self._lost_in_a_row[key.agent, key.purpose]
        return result

    async def _handle_failure(self, pending: PendingCall, failure: Failure) -> Outcome | None:
        """The outcome that ends the call, or None to try again. Raises to stop the run."""
        cause = failure.cause
        if outcome := self._outcome_of(pending, failure):
            return outcome
        if cause == Cause.INVALID_JSON or pending.learn_from(failure):
            return None
        if cause.passes and await self._back_off(pending, failure):
            return None
        if cause in _UNEXPLAINED or (
            cause in _SUSPECT_ON_RESUMING and self._failed_before_resuming(pending, cause)
        ):
            return await self._probe(pending, failure)
        raise self._stopping_error(pending, failure)

    def _outcome_of(self, pending: PendingCall, failure: Failure) -> Outcome | None:
        """The outcome of a failure that ends the call and lets the run go on."""
        cause = failure.cause
        if cause == Cause.POLICY:
            return Outcome.REFUSED
        if cause == Cause.INVALID_JSON:
            pending.invalid_replies += 1
            return Outcome.UNPARSEABLE if pending.invalid_replies >= MOST_INVALID_REPLIES else None
        no_more_room = cause == Cause.CONTEXT or (
            cause == Cause.BAD_REQUEST and "tokens" in str(failure)
        )
        if no_more_room and pending.request.follows == Outcome.TRUNCATED:
            return Outcome.TRUNCATED
        return Outcome.UNAVAILABLE if cause.passes and self._skip_outages else None

    async def _probe(self, pending: PendingCall, failure: Failure) -> Outcome | None:
        """Send a trivial prompt, to learn whether the fault lies with this call's prompt."""
        if pending.probes_answered >= PROBES_BEFORE_GIVING_UP:
            return self._give_up(pending, failure)
        probe = trivial(pending.request)
        fault = await self._sender.probe(pending, probe, pending.form)
        if fault is None:
            pending.probes_answered += 1
            await self._sleep(_backoff(pending.probes_answered))
        elif fault.cause.passes and not failure.cause.passes:
            if not await self._back_off(pending, fault):
                raise self._stopping_error(pending, fault)
        elif fault.cause != Cause.BAD_REQUEST or not await self._find_a_form(pending, probe):
            raise self._stopping_error(pending, failure)
        return None

    async def _find_a_form(self, pending: PendingCall, probe: Request) -> bool:
        """Try plainer requests, for a server that rejects a schema or system role unexplained."""
        for form in pending.form.plainer(probe):
            while (fault := await self._sender.probe(pending, probe, form)) and fault.cause.passes:
                if not await self._back_off(pending, fault):
                    raise self._stopping_error(pending, fault)
            if fault is None:
                # The rejection may have passed by itself, and then no fallback is due.
                if await self._sender.probe(pending, probe, pending.form):
                    pending.route.fall_back(form)
                else:
                    pending.probes_answered += 1
                return True
        return False

    def _give_up(self, pending: PendingCall, failure: Failure) -> Outcome:
        """The provider answers other prompts, and never this one."""
        if failure.cause == Cause.FORBIDDEN:
            return Outcome.REFUSED
        whose = pending.key.agent, pending.key.purpose
        self._lost_in_a_row[whose] += 1
        if not self._failed_before_resuming(pending, failure.cause):
            if not pending.route.has_answered:
                raise self._stopping_error(pending, failure)
            if self._lost_in_a_row[whose] >= self._pool.limits.missed_turns:
                raise Paused(
                    f"{pending.route} rejects one prompt after another of {pending.key.agent}, who "
                    f"would come to harm by it: {self._sender.words_of(failure)}\n"
                    "To change a model, use `terra fork --swap`."
                )
        _log.warning("%s never answers call %s, which is lost.", pending.route, pending.key.id)
        return Outcome.UNAVAILABLE

    def _failed_before_resuming(self, pending: PendingCall, cause: Cause) -> bool:
        return self._ledger.failed_before(pending.key.id, cause)

    def _stopping_error(self, pending: PendingCall, failure: Failure) -> TerraError:
        cause, trouble = failure.cause, f"{pending.route} {failure.cause.in_words}"
        if cause.passes:
            trouble += f" after {pending.tries} tries"
            trouble += f", and asks for {failure.retry_after:,.0f} s" if failure.retry_after else ""
        suspect = cause in _SUSPECT_ON_RESUMING or pending.probes_answered
        advice = f"{cause.advice} {_ON_RESUMING}" if suspect else cause.advice
        stop = Paused if cause.passes or cause in _ACCOUNT_FAULTS else TerraError
        return stop(f"{trouble}: {self._sender.words_of(failure)}\n{advice}")

    async def _back_off(self, pending: PendingCall, failure: Failure) -> bool:
        """Wait before the next try. False, at once, if patience would run out first."""
        left = self._patience_left(pending, failure.cause)
        if failure.retry_after >= left:
            return False
        if monotonic() >= self._quiet_until.get(pending.throttle, 0):
            self._quiet_until[pending.throttle] = monotonic() + SECONDS_BETWEEN_NOTICES
            trouble = f"{pending.route} {failure.cause.in_words}"
            _log.warning("%s. World time waits while Terra tries again.", trouble)
        pending.throttle.hold_off(failure.retry_after)
        await self._sleep(failure.retry_after or min(_backoff(pending.tries), left))
        return True

    async def _sleep(self, seconds: float) -> None:
        async with self._halt.waiting():
            await asyncio.sleep(seconds)

    def _patience_left(self, pending: PendingCall, cause: Cause) -> float:
        since = pending.failing_since = pending.failing_since or monotonic()
        patience = self._pool.limits.patience_seconds
        lacks_capacity = pending.is_flex and cause in _NO_CAPACITY
        patience *= FLEX_PATIENCE_FACTOR if lacks_capacity else 1
        if cause == Cause.RATE_LIMIT:
            # While other calls get through, this one is only waiting its turn.
            since = max(since, pending.throttle.answered_at)
        elif pending.throttle.answered_at < 0 and not lacks_capacity:
            patience = min(patience, PATIENCE_BEFORE_ANY_ANSWER)
        return since + patience - monotonic()


def _backoff(tries: int) -> float:
    doubled = FIRST_BACKOFF_SECONDS * 2.0 ** min(tries - 1, 10)
    return min(doubled, LONGEST_BACKOFF_SECONDS) * random.uniform(0.5, 1)
