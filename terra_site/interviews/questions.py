"""What an interview asks: one question, or each item of a questionnaire."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, Protocol

from terra_site.bundle import Call, Kind
from terra_site.bundle.events import storable
from terra_site.bundle.facts import stored_facts
from terra_site.engine.protocols import Decision, Draft
from terra_site.errors import BadInput
from terra_site.gateway.requests import Request
from terra_site.minds.prompts import Prompts
from terra_site.runner.plan import make_plan
from terra_site.userfiles import YamlFile

LONGEST_QUESTION = 10_000
BUILT_IN_INSTRUMENT = "ryff"


class Questions(Protocol):
    texts: Sequence[str]
    instrument: str | None
    facts: Mapping[str, Any]
    """What the interview's manifest must hold for its answers to be scored."""

    def events(self, item: int, agent: str, answer: str, call: Call) -> Iterable[Draft]:
        """The question and, unless it is empty, the answer. Items count from 0."""

    def scripted_answer(self, item: int, request: Request, random: Random) -> str: ...


class OneQuestion:
    def __init__(self, text: str) -> None:
        if not 0 < len(text.strip()) <= LONGEST_QUESTION:
            raise BadInput(f"A question needs 1 to {LONGEST_QUESTION:,} characters.")
        self.texts: Sequence[str] = [storable(text.strip())]
        self.instrument: str | None = None
        self.facts: Mapping[str, Any] = {}

    def events(self, item: int, agent: str, answer: str, call: Call) -> Iterable[Draft]:
        yield Draft(kind=Kind.NARRATED, text=self.texts[0], to=(agent,), call=call.call)
        if answer:
            yield Draft(kind=Kind.SAID, text=answer, actor=agent, call=call.call)

    def scripted_answer(self, item: int, request: Request, random: Random) -> str:
        memories = [
            f" The last that I remember is: {m.text}" for m in request.facts.get("latest", ())
        ]
        return f"I am a script, and cannot think about that.{''.join(memories[-1:])}"


class InstrumentItems:
    """The questionnaire scenario words the items and records them, so they are scored alike."""

    def __init__(self, name: str) -> None:
        own = None if name.lower() == BUILT_IN_INSTRUMENT else name
        if own and not Path(own).is_file():
            raise BadInput(f"--instrument: give {BUILT_IN_INSTRUMENT}, or a file. '{own}' is none.")
        settings = {"scenario": "questionnaire", "models": [{"model": "human"}], "instrument": own}
        plan = make_plan(YamlFile("--instrument", None, None), settings, Path())
        stage, prompts = plan.stage(), Prompts(plan.inputs)
        self._world, self._script = stage.world, next(iter(plan.scenario.scripts.values()))
        self._turns = [stage.world.turns(step)[0] for step in range(stage.most_steps or 0)]
        self.texts: Sequence[str] = [prompts.render(t.purpose, t.facts) for t in self._turns]
        self.facts: Mapping[str, Any] = stored_facts(stage.facts)
        self.instrument: str | None = self.facts["questionnaire"]["instrument"]

    def events(self, item: int, agent: str, answer: str, call: Call) -> Iterable[Draft]:
        turn = replace(self._turns[item], agent=agent)
        return self._world.resolve(item, Decision(turn=turn, call=call.call, words=answer))

    def scripted_answer(self, item: int, request: Request, random: Random) -> str:
        return self._script(replace(request, facts=self._turns[item].facts), random)
