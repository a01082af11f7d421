"""What each model saw and replied, in chunks that a page loads when a reader asks."""

from collections.abc import Iterator, Sequence
from typing import Any

from terra_site.analysis.run import Run
from terra_site.bundle import Call, CallKey, Event, Player
from terra_site.search.segments import packed
from terra_site.site.section import File, Section, data_script
from terra_site.site.views import RunView

# `assets/calls.js` has the same number.
LINES_PER_CHUNK = 250


def _chunks(view: RunView) -> Iterator[File]:
    events = view.run.events
    for start in range(0, len(events), LINES_PER_CHUNK):
        caused = [event for event in events[start : start + LINES_PER_CHUNK] if event.call]
        if caused:
            address = view.address(f"calls/{start // LINES_PER_CHUNK}.js")
            chunk = _chunk(view.run, caused, view.publishing.model_inputs)
            yield data_script(address, packed(chunk))


def _chunk(run: Run, events: Sequence[Event], with_inputs: bool) -> dict[str, Any]:
    ids = dict.fromkeys(event.call or "" for event in events)
    tries = {id: _tries(run, run.calls[id]) for id in ids if id in run.calls}
    sent = [call for calls in tries.values() for call in calls] if with_inputs else []
    parts = [part for call in sent for message in call.messages for part in message.parts]
    parts += [call.schema for call in sent if call.schema]
    return {
        "lines": {event.seq: event.call for event in events},
        "calls": {id: [_shown(run, c, with_inputs) for c in calls] for id, calls in tries.items()},
        "parts": {part: run.bundle.parts.get(part, "") for part in parts},
        "withheld": not with_inputs,
    }


def _tries(run: Run, call: Call) -> list[Call]:
    """The call, and then the failed ones that it asked again."""
    before = CallKey(call.step, call.agent, call.purpose, call.ordinal - 1).id
    return [call, *(_tries(run, run.calls[before]) if call.follows and before in run.calls else ())]


def _shown(run: Run, call: Call, with_inputs: bool) -> dict[str, Any]:
    agent = run.cast.get(call.agent)
    player = agent.player_at(call.step) if agent else Player(model=call.model)
    return {
        "model": player.model_label,
        "outcome": call.outcome,
        "reply": call.reply,
        "reasoning": call.reasoning,
        "error": call.error,
        "sent": call.settings_sent,
        "messages": [(m.role, m.parts) for m in call.messages if with_inputs],
        "schema": call.schema if with_inputs else None,
    }


SECTION = Section(name="calls", run_pages=_chunks)
