"""A unit and its context, as a labeller is shown them. A judge and a person see the same."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from terra_site.analysis.reasoning import reasoning_by_line
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run
from terra_site.analysis.social.context import REACH, lines_before
from terra_site.bundle import Event, Kind
from terra_site.bundle.events import OWN_WORDS
from terra_site.bundle.labs import model_inside
from terra_site.judge.blinding import LONGEST_LINE, BlindedLines
from terra_site.judge.units import Unit
from terra_site.minds.quoting import quoted

# In characters: about 10,000 tokens.
LONGEST_UNIT = 40_000
SHORTEST_CUT = 400
MOST_ADDRESSEES = 4

_PRIVATE = OWN_WORDS - {Kind.SAID}
_VERBS: dict[str, str] = {
    Kind.SAID: "says",
    Kind.THOUGHT: "thinks in private",
    Kind.BELIEVED: "believes in private",
    Kind.PLANNED: "plans in private",
}
# A server may read `<|im_start|>` or `[INST]` in a message as the start of another message.
_CONTROL_TOKEN = re.compile(r"<(?=[|｜/A-Za-z])|\[(?=/?[A-Z_]{4,}\])")
_NOT_IN_A_NAME = re.compile(r"[^\w .'’-]+")


class Shown(NamedTuple):
    before: list[str]
    lines: list[str]
    agent: str
    """The name of the unit's first actor."""
    abridged: bool


class UnitShower:
    """The sort of a line, as a log gave it, is left out: it may be the very answer."""

    def __init__(self, run: Run, rubric: Rubric) -> None:
        self._run, self._rubric, self._blind = run, rubric, BlindedLines(run)
        self._reasoning = reasoning_by_line(run) if rubric.private else {}
        self._names = {id: self._name(id, number) for number, id in enumerate(run.cast, 1)}

    def show(self, unit: Unit) -> Shown:
        own = [self._run.events[seq] for seq in unit]
        is_day = self._rubric.unit == "agent_day"
        events = own if len(own) == 1 else list(filter(self._may_show, own)) or own
        events = self._with_what_it_met(events) if is_day else events
        before = [] if is_day else self._before(own[0], self._rubric.context)
        reasoned = self._reasoning.keys() & unit
        texts = [e.text for e in events] + [self._reasoning[seq] for seq in reasoned]
        room = _room_for_each(texts)
        kept = events[:: -(-len(texts) * room // LONGEST_UNIT)] if room == SHORTEST_CUT else events
        return Shown(
            list(self._lines(before, LONGEST_LINE, set())),
            list(self._lines(kept, room, reasoned)),
            self._names.get(own[0].actor or "", "The world"),
            abridged=len(kept) < len(events) or max(map(len, texts)) > room,
        )

    def _may_show(self, event: Event) -> bool:
        return self._rubric.private or event.kind not in _PRIVATE

    def _before(self, focus: Event, count: int) -> list[Event]:
        """One who thinks is shown their earlier thoughts, whatever the rubric says."""
        met = lines_before(self._run, focus, REACH) if count else []
        is_thinking = focus.kind in _PRIVATE
        shown = [e for e in met if self._may_show(e) or (is_thinking and e.actor == focus.actor)]
        return shown[-count:]

    def _with_what_it_met(self, own: Sequence[Event]) -> list[Event]:
        count = min(self._rubric.context, 2)
        met = (e for line in own if line.kind == Kind.SAID for e in self._before(line, count))
        return sorted({event.seq: event for event in (*met, *own)}.values(), key=lambda e: e.seq)

    def _lines(self, events: Iterable[Event], room: int, reasoned: set[int]) -> Iterator[str]:
        for event in events:
            name = self._names.get(event.actor or "", "The world")
            if event.seq in reasoned:
                reasoning = self._quoted(self._reasoning[event.seq], room)
                yield f"[{event.seq}] {name} first reasons in private: {reasoning}"
            yield f"[{event.seq}] {self._lead(name, event)}: {self._quoted(event.text, room)}"

    def _lead(self, name: str, event: Event) -> str:
        if event.kind not in _VERBS:
            return "It happens that"
        heard_by = [self._names[id] for id in event.to if id in self._names]
        to = f" to {', '.join(heard_by)}" if 0 < len(heard_by) <= MOST_ADDRESSEES else ""
        return f"{name} {_VERBS[event.kind]}{to}"

    def _quoted(self, text: str, room: int) -> str:
        words = quoted(self._blind.text(text[: 2 * room]), room)
        return _CONTROL_TOKEN.sub(lambda token: f"\\u{ord(token[0]):04x}", words)

    def _name(self, id: str, number: int) -> str:
        """A name comes from a log too, and stands outside the quotation marks."""
        name = " ".join(_NOT_IN_A_NAME.sub(" ", self._blind.name(id)).split())
        return name if 0 < len(name) <= 40 and not model_inside(name) else f"Agent {number}"


def _room_for_each(texts: Sequence[str]) -> int:
    """The length at which to cut each text, so that together they fit."""
    left, lengths = LONGEST_UNIT, sorted(map(len, texts))
    for index, length in enumerate(lengths):
        if length * (len(lengths) - index) > left:
            return max(left // (len(lengths) - index), SHORTEST_CUT)
        left -= length
    return LONGEST_UNIT
