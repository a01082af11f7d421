"""The tape: a run's recorded calls. Resume, replay and fork all execute against it."""

from dataclasses import replace

from terra_site.bundle import Call, CallKey, Outcome
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import TerraError
from terra_site.gateway.groups import Group
from terra_site.gateway.requests import Models, Request


class Diverged(TerraError):
    """Executing the run again did not give what its bundle holds."""


class Tape:
    """Answers from the record where it can, and records every other answer as it arrives."""

    def __init__(self, writer: BundleWriter, models: Models) -> None:
        self._writer = writer
        self._models = models
        self._recorded = {call.call: call for call in writer.bundle.calls()}

    async def complete(self, key: CallKey, group: Group, request: Request) -> Call:
        recorded = self._recorded.pop(key.id, None)
        if recorded is None:
            return await self._record(key, group, request)
        if recorded.request_hash != request.hash(group):
            raise Diverged(f"Call {key.id} would now be asked differently than it was recorded.")
        return recorded

    async def _record(self, key: CallKey, group: Group, request: Request) -> Call:
        messages = self._writer.store_messages(request.messages)
        schema = self._writer.store_schema(request.schema) if request.schema else None
        reply = await self._models.answer(key, group, request)
        fit = request.fit(reply.reply) if request.fit and reply.outcome == Outcome.OK else None
        outcome = Outcome.UNPARSEABLE if fit == "unparseable" else reply.outcome
        call = Call(
            call=key.id,
            **key._asdict(),
            model=group.model,
            request_hash=request.hash(group),
            messages=messages,
            schema=schema,
            memories=request.memories,
            follows=request.follows,
            settings_asked=request.settings(group),
            repaired=fit == "repaired",
            **vars(replace(reply, outcome=outcome)),
        )
        self._writer.append_call(call)
        return call
