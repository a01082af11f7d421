"""Execute a bundle from its tape alone. It needs no key, takes no lock and writes nothing."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from terra_site.bundle import Bundle, Event, Status
from terra_site.engine.loop import Loop, Step
from terra_site.engine.scenario import Stage
from terra_site.gateway.pacing.pool import outside_any_loop
from terra_site.gateway.tape import Diverged, EndOfTape, Playback, diff
from terra_site.runner.plan import RunPlan, plan_of, rules_changed


class RecordedEvents:
    """A bundle's events, read in order and checked against those of each step."""

    def __init__(self, bundle: Bundle) -> None:
        self._events = bundle.events()
        self.upcoming = next(self._events, None)

    def beyond(self, step: Step) -> Sequence[Event]:
        """Check the step's events against the record, and return those that it lacks so far."""
        for index, event in enumerate(step.events):
            if self.upcoming is None:
                return step.events[index:]
            recorded, now = msgspec.json.encode(self.upcoming), msgspec.json.encode(event)
            if recorded != now:
                change = diff(*(msgspec.json.format(e).decode() for e in (recorded, now)))
                raise Diverged(f"Event {event.seq} would now be different:\n{change}")
            self.upcoming = next(self._events, None)
        if self.upcoming is not None and self.upcoming.step <= step.number:
            self.check_ended()
        return ()

    def check_ended(self) -> None:
        if self.upcoming is not None:
            raise Diverged(
                f"Event {self.upcoming.seq} would no longer happen: {self.upcoming.text}"
            )


@dataclass
class Replayed:
    stage: Stage
    steps: int = 0
    events: int = 0
    loop: Loop = field(init=False)
    """It holds the minds as they then were."""


def replay(bundle: Bundle, steps: int | None = None, plan: RunPlan | None = None) -> Replayed:
    """Replay a run, or its first `steps`. Raises `Diverged` if an event is not as recorded."""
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
