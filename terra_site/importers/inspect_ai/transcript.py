"""Write one sample of an Inspect log as a run."""

from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from terra_site.bundle import Kind, Outcome, Usage
from terra_site.bundle.facts import Facts, stored_facts
from terra_site.bundle.writer import BundleWriter
from terra_site.importers.conversation import AS_GIVEN, Conversation
from terra_site.importers.inspect_ai.from_terra import is_from_terra, write_terras_sample
from terra_site.importers.inspect_ai.logs import as_record
from terra_site.importers.inspect_ai.messages import Messages
from terra_site.importers.inspect_ai.records import (
    ChatMessage,
    EvalSample,
    EvalSpec,
    ModelEvent,
    SampleScore,
    TranscriptEvent,
)
from terra_site.importers.recording import Recording
from terra_site.importers.shape.content import plain_text
from terra_site.importers.shape.expressions import as_text
from terra_site.importers.shape.parts import TOOL_RESULT
from terra_site.importers.shape.results import readings_of

_OUTCOMES = {
    "max_tokens": Outcome.TRUNCATED,
    "model_length": Outcome.TRUNCATED,
    "content_filter": Outcome.REFUSED,
}
_GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
# These repeat what the sample holds elsewhere, or only frame other events.
_BOOKKEEPING = ("span_end", "sample_init", "score", "error")
_NOTE = (
    "Each call's messages are as Inspect logged them. Tool definitions and pictures are left out."
)


class Caller(NamedTuple):
    """On whose behalf a model is called."""

    name: str | None = None
    is_scorer: bool = False


def write_sample(task: EvalSpec, sample: EvalSample, writer: BundleWriter) -> dict[str, Any]:
    invalid = _why_invalid(sample)
    if is_from_terra(sample):
        return write_terras_sample(sample, writer) | {
            "facts": stored_facts(Facts(not_compared=invalid))
        }
    with Recording(writer) as recording:
        transcript = _SampleTranscript(task, sample, recording)
        transcript.write()
    unused = {name: 1 for name in ("metadata", "store", "error_retries") if getattr(sample, name)}
    epoch = f", epoch {sample.epoch}" if task.epochs > 1 else ""
    return recording.manifest_fields(len(sample.events) or len(sample.messages), unused) | {
        "title": f"{task.task}, sample {sample.id}{epoch}",
        "collection": task.task,
        "run_noun": "sample",
        "created": task.created if _moment(task.created) else None,
        "clock": "elapsed" if transcript.start else "none",
        "notes": (_NOTE,) if transcript.has_calls else (),
        "facts": stored_facts(Facts(not_compared=invalid, agent_quantities=recording.quantities)),
    }


def _why_invalid(sample: EvalSample) -> str:
    if (mark := sample.invalidation) is None:
        return ""
    reason = (mark.reason or "").strip()
    if reason and mark.metadata.get("terra"):
        return reason
    return f"Its log marks it as invalid{': ' * bool(reason)}{reason.removesuffix('.')}."


class _SampleTranscript:
    def __init__(self, task: EvalSpec, sample: EvalSample, recording: Recording) -> None:
        self._task, self._sample, self._out = task, sample, recording
        self._messages = Messages(sample.attachments)
        self._callers: dict[str | None, Caller] = {}
        self._conversation = Conversation()
        self._listener = ""
        """The agent that was called last."""
        self.start: float | None = None
        self.has_calls = False

    def write(self) -> None:
        self._read(self._sample.events, Caller())
        messages = self._sample.messages
        # Agents work on copies of the sample's own messages, under other ids.
        new = self._new_in(messages, by_id=False) if self.has_calls else messages
        for message in new:
            self._out.step += not self.has_calls and bool(self._out.count)
            self._show(message)
        self._end()

    def _read(self, events: list[dict[str, Any]], around: Caller) -> None:
        scoring = False
        for number, fields in enumerate(events, 1):
            place = f"sample {self._sample.id}, event {number}"
            event = as_record(fields, TranscriptEvent, place)
            self._set_time(event.timestamp)
            caller = self._callers.get(event.span_id or event.parent_id, around)
            if event.event == "span_begin":
                self._callers[event.id] = _within(self._callers.get(event.parent_id, around), event)
            elif event.event == "step":
                scoring = event.type == "scorer" and event.action == "begin"
            elif event.event == "model":
                caller = Caller("scorer", is_scorer=True) if scoring else caller
                self._call(as_record(fields, ModelEvent, place), caller)
            elif event.event == "tool":
                self._read(event.events, Caller(fields.get("agent") or caller.name))
                self._tool_result(event)
            elif event.event in ("info", "sample_limit"):
                told = self._messages.whole(event.message or event.data)
                self._out.line(Kind.NARRATED, None, as_text(told))
            elif event.event == "subtask":
                self._read(event.events, caller)
            elif event.event not in _BOOKKEEPING:
                self._out.leave_unused(f"'{event.event[:40]}' events are not shown", place)

    def _call(self, event: ModelEvent, caller: Caller) -> None:
        self._out.step += self.has_calls
        self.has_calls = True
        pool = self._sample.events_data.messages if self._sample.events_data else []
        sent = event.input or [m for start, end in event.input_refs or () for m in pool[start:end]]
        usual = "assistant" if event.model == self._task.model else event.model.rpartition("/")[2]
        name = caller.name or event.role or usual
        if not caller.is_scorer:
            self._listener = f"{name} {event.model}"
            for message in self._new_in(sent):
                self._show(message)
        speaker = self._out.speaker(name, event.model, narrator=caller.is_scorer)
        choice = next(iter(event.output.choices), None)
        reply = choice.message if choice else ChatMessage(role="assistant")
        error = event.error or event.output.error
        stop = choice.stop_reason if choice else None
        outcome = _OUTCOMES.get(stop or "", Outcome.OK if self._messages.pieces(reply) else None)
        outcome = Outcome.UNAVAILABLE if error else outcome or Outcome.EMPTY
        call = self._out.call(
            speaker,
            map(self._messages.as_sent, sent),
            model=event.model,
            outcome=outcome,
            reply=self._messages.as_sent(reply)["content"],
            reasoning=self._messages.reasoning(reply) or None,
            error=error,
            finish_reason=stop,
            model_served=event.output.model or None,
            usage=_usage(event),
            seconds=event.working_time,
            settings_sent={k: v for k, v in event.config.items() if isinstance(v, int | float)},
        )
        for _ in event.output.choices[1:]:
            self._out.leave_unused("only a call's first choice is shown", f"call {call}")
        if caller.is_scorer:
            self._out.line(Kind.NARRATED, speaker, error or self._messages.text(reply), call=call)
        elif error or not self._messages.pieces(reply):
            told = f"{self._out.name_of(speaker)} misses a turn: {error or 'the reply is empty.'}"
            self._out.line(Kind.TURN_MISSED, speaker, told, data={"reason": outcome}, call=call)
        else:
            self._reply(reply, speaker, call)
        if not caller.is_scorer:
            known, text = self._messages.known_by(reply), self._messages.text(reply)
            self._conversation.note_reply(known, self._listener, text)

    def _new_in(self, sent: list[ChatMessage], by_id: bool = True) -> list[ChatMessage]:
        known = list(map(self._messages.known_by, sent))
        return [sent[n] for n in self._conversation.new_in(known, self._listener, by_id)]

    def _reply(self, message: ChatMessage, speaker: str, call: str | None = None) -> None:
        name = self._out.name_of(speaker)
        for piece in self._messages.pieces(message):
            if piece.kind is None:
                self._out.leave_unused(f"{piece.text[:40]} has no words", f"step {self._out.step}")
            elif piece.kind == Kind.ACTED:
                told = f"{name} uses {piece.text}" if piece.tool else f"{name}: {piece.text}"
                data = {"tool": piece.tool} if piece.tool else {}
                self._out.line(Kind.ACTED, speaker, told, data=data, call=call)
            else:
                self._out.line(piece.kind, speaker, piece.text, call=call)

    def _tool_result(self, event: TranscriptEvent) -> None:
        self._conversation.note_result(event.id)
        error = event.error.get("message") if isinstance(event.error, dict) else event.error
        result = self._messages.whole(error or event.result)
        text = plain_text(result) if isinstance(result, list) else as_text(result)
        self._out.line(Kind.NARRATED, self._narrator("tool"), text, data=TOOL_RESULT)

    def _show(self, message: ChatMessage) -> None:
        text = self._messages.as_sent(message)["content"]
        if message.role == "tool":
            self._out.line(Kind.NARRATED, self._narrator("tool"), text, data=TOOL_RESULT)
        elif message.role != "assistant":
            self._out.line(Kind.SAID, self._narrator(message.role), text)
        elif message.is_generated and not self._listener:
            self._reply(message, self._out.speaker("assistant", message.model or self._task.model))
        else:
            self._out.line(Kind.SAID, self._narrator(AS_GIVEN), text)

    def _end(self) -> None:
        if self._sample.error:
            told = f"The sample ends with an error: {as_text(self._sample.error.get('message'))}"
            self._out.line(Kind.NARRATED, None, told, data={"notable": True})
        target = f" Target: {as_text(self._sample.target)}" if self._sample.target else ""
        for position, (name, score) in enumerate((self._sample.scores or {}).items()):
            told = f"Score by {name}: {_in_words(score)}.{target}"
            is_main = position == 0 and not isinstance(score.value, dict)
            self._out.score(told, _as_numbers(name, score.value), is_main, self._task.model)
            why = self._messages.whole(score.explanation or "")
            self._out.line(Kind.NARRATED, None, why, data={"form": "the scorer's explanation"})

    def _narrator(self, name: str) -> str:
        return self._out.speaker(name, narrator=True)

    def _set_time(self, timestamp: str | None) -> None:
        if (moment := _moment(timestamp)) is not None:
            self.start = self.start or moment
            self._out.time = max(self._out.time or 0, round(moment - self.start, 3))


def _within(caller: Caller, span: TranscriptEvent) -> Caller:
    if span.type == "scorer":
        return Caller(span.name, is_scorer=True)
    return caller._replace(name=span.name) if span.type in ("agent", "handoff") else caller


def _as_numbers(name: str, value: Any) -> dict[str, float]:
    """By name, as Inspect's own metrics read them. What is no number is left out."""
    named = (
        {f"{name} {k}": v for k, v in value.items()} if isinstance(value, dict) else {name: value}
    )
    numbers = {}
    for key, text in zip(named, map(as_text, named.values()), strict=True):
        if (number := _GRADES.get(text.lower(), readings_of(text).get("."))) is not None:
            numbers[key] = number
    return numbers


def _in_words(score: SampleScore) -> str:
    def told(value: Any) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{name}: {told(inner)}" for name, inner in value.items())
        if isinstance(value, list):
            return ", ".join(map(told, value))
        return "not scored" if value is None else as_text(value)

    reason = f" ({score.reason.replace('_', ' ')})" if score.reason else ""
    return (told(score.value) or told(None)) + reason


def _usage(event: ModelEvent) -> Usage | None:
    """Inspect counts cached input apart. Older logs differ by provider, as their totals show."""
    if not (counts := event.output.usage):
        return None
    read, written = counts.input_tokens_cache_read or 0, counts.input_tokens_cache_write or 0
    input, output = counts.input_tokens, counts.output_tokens
    if counts.total_tokens != input + output or read + written > input:
        input += read + written
    reasoning = counts.reasoning_tokens or 0
    if counts.total_tokens == input + output + reasoning:
        output += reasoning
    return Usage(
        input,
        output,
        counts.input_tokens_cache_read,
        counts.reasoning_tokens,
        counts.input_tokens_cache_write,
    )


def _moment(timestamp: str | None) -> float | None:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(timestamp or "").timestamp()
    return None
