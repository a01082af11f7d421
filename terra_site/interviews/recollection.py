"""A run's agents as they were at a step, and the prompt in which each is asked something."""

from dataclasses import replace
from functools import cached_property

from terra_site.bundle import Bundle, Call, Message
from terra_site.bundle.events import EXITS
from terra_site.engine.protocols import Seat
from terra_site.errors import BadInput
from terra_site.gateway.groups import Group
from terra_site.gateway.requests import Request
from terra_site.minds.reflective import ReflectiveMind
from terra_site.runner.own_prompts import templates_of
from terra_site.runner.plan import plan_of
from terra_site.runner.replay import replay

PURPOSE = "interview"

_FROM_OUTSIDE = "Someone from outside asks you something. Answer in plain words."


class Recollection:
    """The run is replayed up to the step. By default, to its end."""

    def __init__(self, bundle: Bundle, at: int | None) -> None:
        self._bundle, plan = bundle, plan_of(bundle)
        self.step = bundle.manifest.steps if at is None else at
        if self.step > bundle.manifest.steps:
            raise BadInput(f"--at {at}: {bundle.id} has steps 0 to {bundle.manifest.steps}.")
        # A run that froze no template for interviews gets today's.
        self.plan = replace(plan, inputs={**templates_of(plan.config.scenario), **plan.inputs})
        self._past = replay(bundle, self.step, self.plan)
        self.seats = self._past.stage.world.seats
        self.gone = {e.actor for e in bundle.events() if e.kind in EXITS and e.step < self.step}

    def group_of(self, seat: Seat) -> Group:
        return self._past.loop.group_at(self.step, seat)

    def request(self, seat: Seat, question: str) -> Request:
        """The question is a cue to memory too. A mind without memories has its last prompt."""
        mind, situation = self._past.loop.minds[seat.id], self._past.stage.situation
        if situation and isinstance(mind, ReflectiveMind):
            turn = situation(seat.id)
            turn = replace(turn, facts={**turn.facts, "cue": f"{question} {turn.facts['cue']}"})
            return mind.request(PURPOSE, turn, breadth=2, question=question)
        messages = []
        if call := self._last_calls.get(seat.id):
            messages = [*self._bundle.messages(call), Message(role="assistant", content=call.reply)]
        asked = Message(role="user", content=f"{_FROM_OUTSIDE}\n\n{question}")
        return Request(purpose=PURPOSE, messages=[*messages, asked])

    @cached_property
    def _last_calls(self) -> dict[str, Call]:
        calls = (call for call in self._bundle.calls() if call.step < self.step and call.reply)
        return {call.agent: call for call in sorted(calls, key=lambda call: call.step)}
