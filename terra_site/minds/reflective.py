"""The reflective mind, after Smallville: it remembers, reflects, plans and then acts.

It renders the scenario's prompts `reflect`, `plan` and `act` from the turn's facts and these:
`plan` and `beliefs` (quoted); `recalled` and `latest` (memories); `conversation` (its lines),
`left_out` (how many came before those) and `lately` (the latest memories that are not among them);
`mind` (its settings); and in `plan`, `revising`.
Of the turn's facts it reads `time` (seconds), `cue` (words to retrieve by) and `scene`, if any.
`filled_in`, if any, gives the shared prompt its present values.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

from pydantic import Field

from terra_site.bundle import Call, Event, Kind, Message
from terra_site.bundle.events import day_of
from terra_site.engine.actions import Form
from terra_site.engine.protocols import Ask, Decision, Draft, Seat, Turn
from terra_site.gateway.requests import Request
from terra_site.minds.asking import ask_for_action, ask_for_form
from terra_site.minds.memory import (
    ROUTINE,
    Chronicle,
    HeardConversation,
    MemoryStream,
    importance_of,
)
from terra_site.minds.prompts import Prompts
from terra_site.minds.quoting import quoted
from terra_site.userfiles import Settings

MAX_PLAN_CHARACTERS = 400
MAX_BELIEF_CHARACTERS = 200
BELIEFS_HELD = 2
# Something this important makes the day's plan worth another look.
UPHEAVAL = 8


class MindSettings(Settings):
    latest: int = Field(default=5, ge=1, le=24)
    """How many of the latest memories a prompt holds."""
    recalled: int = Field(default=4, ge=0, le=40)
    """How many more are retrieved for it. Planning and reflection get twice as many."""
    reflect_after: int = Field(default=120, ge=10)
    """Reflect once the importance of new memories, each from 1 to 10, adds up to this."""
    revisions: int = Field(default=2, ge=0)
    """How often in a day the plan may be revised."""
    conversation_lines: int = Field(default=100, ge=0, le=1000)
    """A prompt holds the present conversation, in order, up to this many of its last lines."""
    conversation_characters: int = Field(default=12_000, ge=200, le=1_000_000)
    """And up to this many characters of them."""
    belief: bool = True
    """Each reply has a field for a belief."""
    respond: bool = True
    """Someone who is spoken to is told to respond to what was said."""
    plans: bool = True
    """Agents plan each day, in a call of its own."""
    reflects: bool = True
    """Agents reflect on their memories, in a call of its own."""

    @property
    def has_beliefs(self) -> bool:
        return self.belief or self.reflects


class NoteAndSpeech(Form):
    note: str = ""
    say: str = ""
    to: str = ""


class Asides(NoteAndSpeech):
    belief: str = ""


class Plan(Form):
    plan: str


class Reflection(Form):
    belief: str
    memories: list[int] = []


class ReflectiveMind:
    def __init__(
        self,
        agent: str,
        *,
        shared_prompt: str,
        prompts: Prompts,
        chronicle: Chronicle,
        settings: MindSettings,
        unwrap: bool = True,
    ) -> None:
        self.stream = MemoryStream()
        self._agent = agent
        self._shared_prompt = shared_prompt
        self._prompts = prompts
        self._chronicle = chronicle
        self._settings = settings
        self._unwrap = unwrap
        self._conversation = HeardConversation(
            settings.conversation_lines, settings.conversation_characters
        )
        self._beliefs: deque[str] = deque(maxlen=BELIEFS_HELD)
        self._unreflected = 0
        self._plan = ""
        self._plan_day = 0
        self._revisions = 0
        self._upheaval = False

    @classmethod
    def for_each_seat(
        cls,
        shared_prompt: str,
        prompts: Prompts,
        name_of: Callable[[str], str],
        settings: MindSettings,
        unwrap: bool,
    ) -> Callable[[Seat], Self]:
        """Makes the minds of one run, which share a chronicle."""
        chronicle = Chronicle(name_of)
        return lambda seat: cls(
            seat.id,
            shared_prompt=shared_prompt,
            prompts=prompts,
            chronicle=chronicle,
            settings=settings,
            unwrap=unwrap,
        )

    def observe(self, events: Sequence[Event]) -> None:
        for event in events:
            # The plan is in every prompt anyway, and an outage is no part of the world.
            if event.kind not in (Kind.PLANNED, Kind.TURN_MISSED):
                importance = importance_of(event, self._agent)
                self.stream.add(self._chronicle.memory_of(event), importance)
                self._unreflected += importance if importance > ROUTINE else 0
                self._upheaval |= importance >= UPHEAVAL
            if event.kind == Kind.SAID and event.scene:
                self._conversation.add(event.scene, self._chronicle.line_of(event))

    async def decide(self, turn: Turn, ask: Ask) -> Decision:
        private = [] if turn.by_person else await self.take_stock(turn, ask)
        form = Asides if self._settings.belief else NoteAndSpeech
        request = self.request(turn.purpose, turn)
        answer, call = await ask_for_action(ask, request, turn, form, unwrap=self._unwrap)
        if answer is None:
            return Decision.missed_by(call, turn, private)
        action, asides = answer
        words = asides.say if asides.say.strip() else ""
        scene = turn.facts.get("scene") if words else None
        jotted = [
            *self._own_words(Kind.THOUGHT, asides.note, turn, call, form="note"),
            *self._believe(asides.belief if isinstance(asides, Asides) else "", turn, call),
        ]
        private = [replace(draft, scene=scene) for draft in (*private, *jotted)]
        return Decision(
            turn=turn, call=call.call, action=action, words=words, to=asides.to, private=private
        )

    async def take_stock(self, turn: Turn, ask: Ask) -> list[Draft]:
        """Reflect and plan, where either is due."""
        return [*await self._reflect(turn, ask), *await self._make_plan(turn, ask)]

    def request(self, purpose: str, turn: Turn, breadth: int = 1, **more: Any) -> Request:
        """The prompt named `purpose`, with what comes to mind on this turn."""
        latest = self.stream.latest(self._settings.latest)
        conversation, left_out = self._conversation.lines_of(turn.facts.get("scene"))
        cue, count = turn.facts["cue"], breadth * self._settings.recalled
        recalled = self.stream.retrieve(cue, turn.facts["time"], count, [*latest, *conversation])
        spoken = dict.fromkeys(line.seq for line in conversation)
        lately = [memory for memory in latest if memory.seq not in spoken]
        facts = {
            **turn.facts,
            "mind": self._settings,
            "plan": self._plan,
            "beliefs": list(self._beliefs),
            "recalled": recalled,
            "latest": latest,
            "lately": lately,
            "conversation": [line.text for line in conversation],
            "left_out": left_out,
            **more,
        }
        shared = turn.facts.get("filled_in", str)(self._shared_prompt)
        prompt = Message(role="user", content=self._prompts.render(purpose, facts))
        return Request(
            purpose=purpose,
            messages=[Message(role="system", content=shared), prompt],
            memories=(*(memory.seq for memory in (*recalled, *lately)), *spoken),
            facts=facts,
        )

    async def _reflect(self, turn: Turn, ask: Ask) -> list[Draft]:
        if not self._settings.reflects or self._unreflected < self._settings.reflect_after:
            return []
        self._unreflected = 0
        request = self.request("reflect", turn, breadth=2)
        reflection, call = await ask_for_form(ask, request, Reflection, unwrap=self._unwrap)
        if reflection is None:
            return []
        cites = sorted(set(reflection.memories) & set(request.memories))
        return self._believe(reflection.belief, turn, call, form="reflection", cites=cites)

    async def _make_plan(self, turn: Turn, ask: Ask) -> list[Draft]:
        if not self._settings.plans:
            return []
        day = day_of(turn.facts["time"])
        revising = day == self._plan_day
        if revising and not (self._upheaval and self._revisions < self._settings.revisions):
            return []
        if not revising:
            self._plan = ""
        self._plan_day, self._upheaval = day, False
        self._revisions = self._revisions + 1 if revising else 0
        request = self.request("plan", turn, breadth=2, revising=revising)
        answer, call = await ask_for_form(ask, request, Plan, unwrap=self._unwrap)
        if answer is None or not answer.plan.strip():
            return []
        self._plan = quoted(answer.plan, MAX_PLAN_CHARACTERS)
        form = "revision" if revising else "plan"
        return self._own_words(Kind.PLANNED, answer.plan, turn, call, form=form)

    def _believe(self, text: str, turn: Turn, call: Call, **data: Any) -> list[Draft]:
        if text.strip():
            self._beliefs.append(quoted(text, MAX_BELIEF_CHARACTERS))
        return self._own_words(Kind.BELIEVED, text, turn, call, **data)

    def _own_words(self, kind: Kind, text: str, turn: Turn, call: Call, **data: Any) -> list[Draft]:
        draft = Draft(
            kind=kind, text=text, actor=self._agent, place=turn.place, data=data, call=call.call
        )
        return [draft] if text.strip() else []
