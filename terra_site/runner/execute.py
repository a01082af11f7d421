"""Execute a bundle from step 0 against its tape, and carry on where the tape ends."""

import asyncio
from pathlib import Path

from terra_site.bundle import Bundle, Status
from terra_site.bundle.writer import BundleWriter
from terra_site.engine.casting import cast_member
from terra_site.engine.loop import Loop
from terra_site.gateway.scripted import ScriptedModels
from terra_site.gateway.tape import Tape
from terra_site.runner.plan import plan_of


def execute(path: Path) -> Bundle:
    with BundleWriter(path) as writer:
        asyncio.run(_play(writer))
    return Bundle(path)


async def _play(writer: BundleWriter) -> None:
    plan = plan_of(writer.bundle)
    stage = plan.stage()
    tape = Tape(writer, ScriptedModels(plan.scenario.scripts, plan.config.seed))
    written = sum(1 for _ in writer.bundle.events())
    steps = 0
    async for step in Loop(plan.config, stage, tape).steps():
        writer.append_events(event for event in step.events if event.seq >= written)
        steps = step.number + 1
    cast = tuple(cast_member(plan.config, seat) for seat in stage.world.seats)
    writer.update_manifest(status=Status.COMPLETE, steps=steps, cast=cast)
