"""One tiny call to each model of a config, through the gateway that a run uses. Nothing is kept."""

import asyncio
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from terra_site.bundle import Attempt, CallKey, Message, Outcome
from terra_site.errors import TerraError
from terra_site.gateway.groups import Group, Unusable
from terra_site.gateway.pacing.limits import Limits
from terra_site.gateway.pacing.patience import PatientModels
from terra_site.gateway.pacing.pool import Pool
from terra_site.gateway.pacing.tries import PROBE
from terra_site.gateway.providers.failures import Cause
from terra_site.gateway.providers.routes import price_of
from terra_site.gateway.requests import Reply, Request
from terra_site.runner.plan import RunPlan

PATIENCE_SECONDS = 3
LONGEST_CHECK_SECONDS = 45

_MESSAGES = (
    Message(role="system", content="This is a test of the connection."),
    Message(role="user", content='Reply with one JSON object: {"word": "ready"}'),
)
_SCHEMA = {
    "type": "object",
    "properties": {"word": {"type": "string", "enum": ["ready"]}},
    "required": ["word"],
    "additionalProperties": False,
}
_WITHOUT_AN_ANSWER = {
    Outcome.TRUNCATED: "The reply was cut off. Raise max_tokens, or lower reasoning_effort.",
    Outcome.EMPTY: "The reply was empty. Check the server's chat template, or use another model.",
    Outcome.REFUSED: "Even a harmless prompt was refused. Check the account's content filters.",
    Outcome.UNPARSEABLE: "The provider rejects its own model's JSON. Use another model.",
}


@dataclass
class Checkup:
    """What became of one model's call. It serves the gateway as its attempt log, too."""

    group: Group
    reply: Reply | None = None
    attempts: list[Attempt] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Each says what to do."""

    @property
    def cause(self) -> Cause | None:
        """The cause of the last try that failed."""
        return next((Cause(a.cause) for a in reversed(self.attempts) if a.cause != PROBE), None)

    def sending(self, call: str, model: str, most: float) -> None:
        """Nothing to note: a checkup has no budget that must survive a crash."""

    def failed(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)

    def failed_before(self, call: str, cause: str) -> bool:
        return False


def check_models(plans: Iterable[RunPlan]) -> list[Checkup]:
    """A checkup for each model that is called in its own way. A failure stops no other."""
    # With no credentials at hand, boto3 would ask the cloud's metadata address for some.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    checks: dict[Group, RunPlan] = {}
    for plan in plans:
        for group in plan.config.groups:
            checks.setdefault(_as_called(group, plan), plan)

    async def together() -> list[Checkup]:
        return await asyncio.gather(*(_check(group, plan, pool) for group, plan in checks.items()))

    pool = Pool()
    return pool.run(together())


def _as_called(group: Group, plan: RunPlan) -> Group:
    """A scenario's own temperature comes before the group's, as it does in a run."""
    temperature = getattr(plan.config, "temperature", group.temperature)
    changes = {"agents": 1, "plays": (), "lab": None, "tier": None, "temperature": temperature}
    return group.model_copy(update=changes)


async def _check(group: Group, plan: RunPlan, all_checks: Pool) -> Checkup:
    checkup = Checkup(group)
    if not group.served:
        return checkup
    try:
        price_of(group, budgeted=plan.config.budget_usd is not None)
    except Unusable as fault:
        checkup.problems.append(str(fault))
    seconds = min(plan.config.limits.timeout_seconds, LONGEST_CHECK_SECONDS)
    # A pool of its own, so that one model's rate limit holds back no other.
    pool = Pool(Limits(timeout_seconds=seconds, patience_seconds=PATIENCE_SECONDS))
    try:
        models = PatientModels([group], pool, checkup, all_checks.halt, skip_outages=False)
        await _call(models, checkup)
    except Unusable as fault:
        checkup.problems = list(dict.fromkeys([str(fault), *checkup.problems]))
    all_checks.halt.check()
    return checkup


async def _call(models: PatientModels, checkup: Checkup) -> None:
    request = Request(purpose="doctor", messages=_MESSAGES, schema=_SCHEMA)
    try:
        async with asyncio.timeout(LONGEST_CHECK_SECONDS):
            reply = await models.answer(CallKey(0, "doctor", "doctor", 0), checkup.group, request)
    except (TerraError, TimeoutError):
        cause = checkup.cause or Cause.TIMEOUT
        said = [attempt.error for attempt in checkup.attempts if attempt.cause == cause]
        checkup.problems += [f"It {cause.in_words}. {cause.advice}", *said[-1:]]
        return
    checkup.reply = reply
    if problem := _WITHOUT_AN_ANSWER.get(reply.outcome):
        checkup.problems += filter(None, [problem, reply.error])
