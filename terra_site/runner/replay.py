"""Execute a bundle from its tape alone. It needs no key, takes no lock and writes nothing."""

import asyncio
from dataclasses import dataclass, field

from terra_site.bundle import Bundle, Status
from terra_site.engine.loop import Loop
from terra_site.engine.scenario import Stage
from terra_site.gateway.pacing.pool import outside_any_loop
from terra_site.gateway.tape import Diverged, EndOfTape, Playback
from terra_site.runner.plan import RunPlan, plan_of, rules_changed
from terra_site.runner.record import RecordedEvents


@dataclass
class Replayed:
    stage: Stage
    steps: int = 0
    events: int = 0
    loop: Loop = field(init=False)
    """It holds the minds as they then were."""


def replay(bundle: Bundle, steps: int | None = None, plan: RunPlan | None = None) -> Replayed:
    """Raises `Diverged` unless every event, or all in the first `steps`, comes out as recorded."""
    plan = plan or plan_of(bundle)
    try:
        return outside_any_loop(lambda: asyncio.run(_replay(bundle, plan, steps)))
    except (Diverged, EndOfTape) as error:
        raise rules_changed(bundle, str(error)) from None


async def _replay(bundle: Bundle, plan: RunPlan, steps: int | None) -> Replayed:
    record, replayed = RecordedEvents(bundle), Replayed(plan.stage())
    finished = bundle.manifest.status == Status.COMPLETE
    replayed.loop = Loop(plan.config, replayed.stage, Playback(bundle))
    loop = replayed.loop.steps()
    try:
        while replayed.steps != steps and (step := await anext(loop, None)):
            unrecorded = record.beyond(step)
            if unrecorded and finished:
                raise Diverged(f"Event {unrecorded[0].seq} is not recorded: {unrecorded[0].text}")
            replayed.steps += 1
            replayed.events += len(step.events) - len(unrecorded)
    except EndOfTape:
        if finished or record.upcoming is not None:
            raise
    if replayed.steps != steps:
        record.check_ended()
    return replayed
