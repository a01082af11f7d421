"""Write one conversation's calls as a run: each message once, and what each model saw."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from terra_site.bundle import Kind, Message, Outcome
from terra_site.bundle.facts import Facts, stored_facts
from terra_site.bundle.writer import BundleWriter
from terra_site.importers.calls.grouping import (
    DISTINCTIVE,
    input_of,
    reply_of,
    spoken,
    system_of,
    unlabelled,
)
from terra_site.importers.calls.messages import ChatMessage, Part, decoded, text_of
from terra_site.importers.calls.records import ModelCall
from terra_site.importers.conversation import AS_GIVEN, Conversation, Sent
from terra_site.importers.recording import Recording
from terra_site.importers.shape.content import MessagePiece, pieces_of
from terra_site.importers.shape.parts import TOOL_RESULT

Calls = Callable[[], Iterable[ModelCall]]

_OUTCOMES = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens"), Outcome.TRUNCATED),
    **dict.fromkeys(("content_filter", "refusal", "safety"), Outcome.REFUSED),
}
# Frameworks that make every reply a tool call have a tool for the answer.
_ANSWERING = ("final_answer", "final_output")
_MOST_OPEN_DEEDS = 500
_MARKS = {"thought": "[reasoning] {text}", "call": "[tool call] {tool} {text}", "media": "[{text}]"}
_NOTE = "Each call's messages are as they were logged. Tool definitions and pictures are left out."


def write_calls(calls: Calls, about: dict[str, Any], writer: BundleWriter) -> dict[str, Any]:
    """`calls` gives them anew each time, since a long conversation's do not fit in memory."""
    hindsight = _Hindsight(calls())
    with Recording(writer) as recording:
        transcript = _Transcript(recording, hindsight)
        for number, call in enumerate(calls()):
            transcript.add(number, call)
    start = hindsight.start
    return recording.manifest_fields(hindsight.count, {}) | {
        **about,
        "created": start and datetime.fromtimestamp(start, UTC).isoformat(timespec="seconds"),
        "clock": "elapsed" if start else "none",
        "notes": (_NOTE,),
        "facts": stored_facts(Facts(agent_quantities=recording.quantities)),
    }


class _Hindsight:
    """What only later calls tell of a call: whether its reply was used, and whose it was."""

    def __init__(self, calls: Iterable[ModelCall]) -> None:
        self.count = self.scores = 0
        self.start: float | None = None
        self.names: dict[int, str] = {}
        """By a hash of each message that some call was sent, the name that it bore."""
        self.served: dict[str, str] = {}
        self._last_tries: dict[tuple[str, int], tuple[int, list[int], float | None]] = {}
        for number, call in enumerate(calls):
            self.count, self.start = number + 1, self.start or call.start
            self.scores += bool(call.numbers)
            if call.model_served:
                self.served[call.model] = call.model_served
            if call.sent:
                reply = list(map(hash, reply_of(call)))
                self._last_tries[call.agent, input_of(call)] = (number, reply, call.start)
            for message in call.sent:
                for _, part in spoken([message]):
                    words = hash(part.words)
                    self.names[words] = self.names.get(words) or message.name

    def was_made_again(self, number: int, call: ModelCall) -> bool:
        """Whether a later call with the same input took its place."""
        last, used, start = self._last_tries.get((call.agent, input_of(call)), (number, [], None))
        own = list(map(hash, reply_of(call)))
        if last == number or not own:
            return last != number
        if own == used and start and call.end and start < call.end:
            return True
        is_used = any(words in self.names for words in used)
        return is_used and (own == used or not any(words in self.names for words in own))


@dataclass
class _Deed:
    speaker: str
    part: Part
    call: str | None
    step: int
    data: dict[str, str]
    """What pairs its line with the line of its result."""
    answered_in: set[str] = field(default_factory=set)
    """A result may be in a span, and again in the history."""


class _Transcript:
    def __init__(self, recording: Recording, hindsight: _Hindsight) -> None:
        self._out, self._hindsight = recording, hindsight
        self._conversation = Conversation()
        self._deeds: deque[_Deed] = deque(maxlen=_MOST_OPEN_DEEDS)
        self._authors: dict[str, tuple[str, str]] = {}
        """By the words of each reply, its agent's name and the first line of its instructions."""
        self._by_instructions: dict[tuple[str, str], str] = {}
        self._unnamed_agents = 0
        self._last_said: dict[str, str] = {}
        self._last_called = ""

    def add(self, number: int, call: ModelCall) -> None:
        if call.tool:
            self._tool_was_run(*call.tool)
        elif call.score:
            self._out.score(call.score, call.numbers, is_main=self._hindsight.scores == 1)
        else:
            self._call(call, self._hindsight.was_made_again(number, call))

    def _call(self, call: ModelCall, was_made_again: bool) -> None:
        name = call.agent or self._unnamed(call)
        model = call.model_served or self._hindsight.served.get(call.model, call.model)
        listener = f"{name} {model}"
        self._out.step += bool(self._last_called)
        self._last_called = name
        if call.start and self._hindsight.start:
            self._out.time = max(self._out.time or 0, round(call.start - self._hindsight.start, 3))
        for role, part, sender in () if call.is_judge else self._new_in(call, listener):
            self._show(role, part, sender, listener)
        if call.reply is None and not call.error:
            self._out.leave_unused("a call's reply is not recorded", call.place)
            return
        speaker = self._out.speaker(name, model, narrator=call.is_judge)
        id = self._record(call, speaker)
        if was_made_again:
            self._out.leave_unused("a call that was made again has no line", call.place)
        elif call.reply:
            self._reply(call, speaker, id)
            self._note_reply(call, name, listener)
        else:
            cause = call.error or "the reply is empty"
            told = f"{self._out.name_of(speaker)} misses a turn: {cause}."
            self._out.line(
                Kind.TURN_MISSED, speaker, told, data={"reason": _outcome(call)}, call=id
            )

    def _unnamed(self, call: ModelCall) -> str:
        """Where the log names no agent, other instructions make another agent."""
        system = system_of(call)
        borne = (self._hindsight.names.get(hash(words)) for words in reply_of(call))
        name = next(filter(None, borne), None) or self._by_instructions.get((system, call.model))
        own = (part.words for role, part in spoken(call.sent) if role == "assistant")
        author, opening = [("", ""), *filter(None, map(self._authors.get, own))][-1]
        if not name and author and opening == _opening(system):
            name = author
        if not name and not system and (call.previous or not call.sent):
            name = self._last_called
        if not name:
            self._unnamed_agents += 1
            name = f"assistant {self._unnamed_agents}".removesuffix(" 1")
        self._by_instructions[system, call.model] = name
        return name

    def _new_in(self, call: ModelCall, listener: str) -> Iterator[tuple[str, Part, str]]:
        """The role, the part and the sender's name, of each part that has no line yet."""
        parts = [(*each, message.name) for message in call.sent for each in spoken([message])]
        sent, before = [], call.previous
        for role, part, _ in parts:
            words = part.words
            if role != "system" and unlabelled(words) in self._authors:
                words = unlabelled(words)
            # The same words after other words are a new message.
            id = str(hash((before, words))) if before and role != "assistant" else None
            sent.append(Sent(role, words, id))
            before = before if role == "system" else words
        return (parts[position] for position in self._conversation.new_in(sent, listener))

    def _show(self, role: str, part: Part, sender: str, listener: str) -> None:
        if role == "tool":
            self._answer(self._asking(part, "history"), part, "history")
        elif part.sort == "call":
            if not (part.id and any(part.id == deed.part.id for deed in self._deeds)):
                self._begin_deed(self._narrator(AS_GIVEN), part, None)
        elif role == "assistant":
            # A harness may shorten a reply, or add to it, before it sends it back.
            said, text = self._last_said.pop(listener, ""), part.text.strip()
            added = text.replace(said, "", 1).strip() if len(said) >= DISTINCTIVE else text
            added = "" if text in said else added
            self._out.line(Kind.SAID, self._narrator(AS_GIVEN), added)
        elif role == "user" and (brief := self._deed_that_says(part.text)):
            self._out.line(Kind.SAID, brief.speaker, part.text, call=brief.call)
        else:
            self._out.line(Kind.SAID, self._narrator(sender or role), part.text)

    def _deed_that_says(self, text: str) -> _Deed | None:
        """A delegated agent's first message is an argument of the call that delegated to it."""
        waiting = (deed for deed in self._deeds if deed.call and not deed.answered_in)
        return next((deed for deed in waiting if text in _arguments(deed.part)), None)

    def _reply(self, call: ModelCall, speaker: str, id: str) -> None:
        for part in call.reply or ():
            if part.sort == "thought":
                if part.text.strip() != _text(call.reply, "text").strip():
                    self._out.line(Kind.THOUGHT, speaker, part.text, call=id)
            elif part.sort == "media":
                self._out.leave_unused(f"{part.text} has no words", call.place)
            elif part.sort == "result":
                self._answer(self._asking(part, "history"), part, "history")
            elif part.sort == "text":
                self._say(speaker, part.text, id)
            elif part.tool in _ANSWERING and len(answer := _arguments(part)) == 1:
                self._say(speaker, text_of(answer[0]), id)
            else:
                self._begin_deed(speaker, part, id)
        if call.choices > 1:
            self._out.leave_unused("only a call's first choice is shown", call.place)

    def _say(self, speaker: str, text: str, call: str) -> None:
        """A reply that holds private words beside its speech or its choice is split."""
        pieces = pieces_of(text)
        kinds = {piece.kind for piece in pieces}
        if not (kinds >= {Kind.THOUGHT, Kind.SAID} or kinds == {Kind.THOUGHT, Kind.ACTED}):
            pieces = [MessagePiece(Kind.SAID, text)]
        for kind, words, *_ in pieces:
            if kind is None:
                self._out.leave_unused(f"a reply's '{words[:40]}' has no line", f"call {call}")
            else:
                name = f"{self._out.name_of(speaker)}: " if kind == Kind.ACTED else ""
                self._out.line(kind, speaker, name + words, call=call)

    def _note_reply(self, call: ModelCall, name: str, listener: str) -> None:
        for words in reply_of(call):
            self._conversation.note_reply(Sent("assistant", words), listener)
            self._authors[words] = (name, _opening(system_of(call)))
        self._last_said[listener] = _text(call.reply, "text").strip()

    def _begin_deed(self, speaker: str, part: Part, call: str | None) -> _Deed:
        pair = {"tool_call": str(self._out.count)}
        told = f"{self._out.name_of(speaker)} uses {part.tool} {part.text}".strip()
        self._out.line(Kind.ACTED, speaker, told, data={"tool": part.tool, **pair}, call=call)
        self._deeds.append(_Deed(speaker, part, call, self._out.step, pair))
        return self._deeds[-1]

    def _asking(self, result: Part, source: str) -> _Deed | None:
        """The tool call that a result answers: by its id, or else the latest reply's first."""
        waiting = [deed for deed in self._deeds if source not in deed.answered_in]
        waiting.sort(key=lambda deed: (not result.id or deed.part.id != result.id, -deed.step))
        for deed in waiting:
            is_another = result.id and deed.part.id and result.id != deed.part.id
            if deed.part.tool == result.tool or not (result.tool or is_another):
                return deed
        return None

    def _tool_was_run(self, ran: Part, result: Part) -> None:
        if ran.tool not in _ANSWERING:
            deed = self._asking(ran, "span") or self._begin_deed(
                self._narrator("harness"), ran, None
            )
            self._answer(deed, result, "span")

    def _answer(self, deed: _Deed | None, result: Part, source: str) -> None:
        # What a delegated agent hands back has its line already.
        is_relayed = len(result.text) >= DISTINCTIVE and result.text.strip() in self._authors
        if not (is_relayed or (deed and deed.answered_in)):
            data = TOOL_RESULT | (deed.data if deed else {})
            self._out.line(Kind.NARRATED, self._narrator("tool"), result.text, data=data)
        if deed:
            deed.answered_in.add(source)

    def _record(self, call: ModelCall, speaker: str) -> str:
        said = [part for part in call.reply or () if part.sort != "thought"]
        return self._out.call(
            speaker,
            map(_as_sent, call.sent),
            model=call.model or call.model_served or None,
            model_served=call.model_served or None,
            outcome=_outcome(call),
            reply=_as_sent(ChatMessage("assistant", said))["content"],
            reasoning=_text(call.reply, "thought") or None,
            error=call.error or None,
            finish_reason=call.finish_reason or None,
            usage=call.usage,
            cost=call.cost,
            seconds=round(call.end - call.start, 3) if call.start and call.end else None,
            settings_sent=call.settings,
        )

    def _narrator(self, name: str) -> str:
        return self._out.speaker(name, narrator=True)


def _opening(system: str) -> str:
    """The first line of some instructions, less any date or count that changes between calls."""
    return re.sub(r"\d", "", system.strip().partition("\n")[0])


def _arguments(call: Part) -> list[Any]:
    given = decoded(call.text)
    return list(given.values()) if isinstance(given, dict) else [given]


def _text(parts: list[Part] | None, sort: str) -> str:
    return "\n\n".join(part.text for part in parts or () if part.sort == sort)


def _as_sent(message: ChatMessage) -> Message:
    texts = (_MARKS.get(p.sort, "{text}").format(text=p.text, tool=p.tool) for p in message.parts)
    return Message(role=message.role, content="\n\n".join(texts))


def _outcome(call: ModelCall) -> Outcome:
    usual = Outcome.OK if call.reply else Outcome.UNAVAILABLE if call.error else Outcome.EMPTY
    return _OUTCOMES.get(call.finish_reason.lower(), usual)
