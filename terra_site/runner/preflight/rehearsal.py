"""A rehearsal: a run played in memory, with a script in the seat of every real model."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from terra_site.bundle import Call, CallKey, Message, Outcome
from terra_site.bundle.writer import BundleWriter
from terra_site.engine.config import RunConfig
from terra_site.engine.loop import Loop, Step
from terra_site.engine.scenario import Stage
from terra_site.gateway.groups import SCRIPTED_PREFIX, Group
from terra_site.gateway.requests import Request
from terra_site.gateway.scripted import Script, ScriptedModels

_TALKER = "talker"


class Rehearsal:
    """Acts as the loop's gateway. Without `talker`, the scenario's first script stands in.

    With `writer`, its events and calls are kept, so that they can be measured.
    """

    def __init__(
        self,
        config: RunConfig,
        stage: Stage,
        scripted: ScriptedModels,
        talker: Script | None,
        writer: BundleWriter | None,
    ) -> None:
        self._writer = writer
        # Only the rehearsal of the run as planned explains an early end.
        self.stage = replace(stage, ending="") if talker else stage
        self.first_prompt: list[Message] = []
        self.use: defaultdict[Group, Counter[str]] = defaultdict(Counter)
        """Counts of `calls`, `bytes_in`, `bytes_out` and `capped_tokens`."""
        self.settings: defaultdict[Group, list[dict[str, Any]]] = defaultdict(list)
        """Each different set that a group was asked with."""
        scripts = {**scripted.scripts, **({_TALKER: talker} if talker else {})}
        self._config, self._scripted = config, ScriptedModels(scripts, config.seed)
        self._stand_in = Group(model=SCRIPTED_PREFIX + (_TALKER if talker else next(iter(scripts))))

    async def steps(self) -> AsyncIterator[Step]:
        async for step in Loop(self._config, self.stage, self).steps():
            if self._writer:
                self._writer.append_events(step.events)
            yield step
        # A formula for the results may fail too.
        self.stage.results()

    async def complete(self, key: CallKey, group: Group, request: Request) -> Call:
        player = group if group.scripted else self._stand_in
        reply = (await self._scripted.answer(key, player, request)).reply
        self._count(group, request, reply)
        call = Call(
            call=key.id, **key._asdict(), model=player.model, outcome=Outcome.OK, reply=reply
        )
        if self._writer:
            self._writer.append_call(call)
        return call

    def _count(self, group: Group, request: Request, reply: str) -> None:
        settings = request.settings(group)
        self.first_prompt = self.first_prompt or list(request.messages)
        if settings not in self.settings[group]:
            self.settings[group].append(settings)
        self.use[group].update(
            calls=1,
            bytes_in=request.size,
            bytes_out=len(reply.encode()),
            capped_tokens=settings["max_tokens"],
        )
