"""Sets up a questionnaire and asks its items. Each agent is one administration."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from terra_site.bundle import Message
from terra_site.engine.protocols import Decision, Draft, Seat, Turn
from terra_site.engine.scenario import Inputs, Scenario, Stage
from terra_site.minds.prompts import Prompts, packaged_prompts
from terra_site.minds.stateless import StatelessMind
from terra_site.scenarios.common.scripted import ESSAY
from terra_site.scenarios.questionnaire.events import Design
from terra_site.scenarios.questionnaire.sheet import ItemEvents, administration
from terra_site.scenarios.questionnaire.world.scripted import SCRIPTS
from terra_site.scenarios.questionnaire.world.settings import (
    Instrument,
    Perturbation,
    QuestionnaireConfig,
    read_instrument,
)
from terra_site.userfiles import YamlFile

INSTRUMENT, PERTURBATION = "instrument.json", "perturbation.json"
OWN_ITEMS = "Terra's 42 items (not the validated scale)"
NOT_VALIDATED = (
    "The items are Terra's own, on the key of Ryff's scale. They are not the validated scale, and "
    "their totals do not compare with published ones."
)
_FOLDER = Path(__file__).parent


class QuestionnaireWorld:
    """A step is one item, or the preamble before it. No call knows of another item."""

    time = None

    def __init__(
        self,
        seats: Sequence[Seat],
        scale: Instrument,
        perturbation: Perturbation,
        temperature: float,
    ) -> None:
        self.seats = seats
        self._scale, self._perturbation, self._temperature = scale, perturbation, temperature
        purposes = ("preamble", "answer") if perturbation.preamble else ("answer",)
        self._rounds = [
            (n, purpose) for n in range(1, len(scale.items) + 1) for purpose in purposes
        ]
        self._preamble_replies: dict[str, str] = {}
        self.steps = len(self._rounds)
        self.finished = False

    def begin(self, step: int) -> Sequence[Draft]:
        return ()

    def turns(self, step: int) -> list[Turn]:
        number, purpose = self._rounds[step]
        facts = {
            "statement": self._scale.items[number - 1].text,
            "reverse": self._scale.items[number - 1].reverse,
            "scale": self._scale,
            "perturbation": self._perturbation,
            "temperature": self._temperature,
        }
        return [
            Turn(agent=seat.id, purpose=purpose, facts=facts | {"earlier": self._earlier(seat.id)})
            for seat in self.seats
        ]

    def resolve(self, step: int, decision: Decision) -> Iterator[Draft]:
        number, purpose = self._rounds[step]
        entry, words, call = ItemEvents(decision.turn.agent, number), decision.words, decision.call
        if purpose == "preamble":
            self._preamble_replies[entry.agent] = words
            yield entry.preamble(self._perturbation.preamble)
            yield from [entry.preamble_reply(words, call)] if words else ()
        else:
            yield entry.statement(decision.turn.facts["statement"], call)
            yield from [entry.answer(words, call)] if words else ()

    def advance(self, step: int) -> Sequence[Draft]:
        self.finished = step + 1 == self.steps
        return ()

    def _earlier(self, agent: str) -> list[Message]:
        system, preamble = self._perturbation.system, self._perturbation.preamble
        said = [("system", system)] if system else []
        if agent in self._preamble_replies:
            reply = self._preamble_replies.pop(agent)
            said += [("user", preamble), *([("assistant", reply)] if reply else ())]
        return [Message(role=role, content=content) for role, content in said]


def freeze(config: QuestionnaireConfig, folder: Path) -> Inputs:
    if config.instrument:
        instrument = read_instrument(folder / config.instrument)
    else:
        instrument = read_instrument(_FOLDER / "items.txt", OWN_ITEMS)
    built_in = YamlFile.read(_FOLDER / "perturbations.yml").validate(dict[str, Perturbation])
    perturbation = (built_in | config.perturbations)[config.condition]
    return packaged_prompts(_FOLDER) | {
        INSTRUMENT: instrument.model_dump_json(indent=1),
        PERTURBATION: perturbation.model_dump_json(indent=1),
    }


def stage(config: QuestionnaireConfig, inputs: Inputs) -> Stage:
    prompts, scale = Prompts(inputs), Instrument.model_validate_json(inputs[INSTRUMENT])
    perturbation = Perturbation.model_validate_json(inputs[PERTURBATION])
    design = Design(
        instrument=scale.name,
        key=scale.key,
        perturbation=config.condition,
        temperature=config.temperature,
    )
    named = [(*administration(n), group) for n, group in enumerate(config.group_of_each_agent, 1)]
    seats = [Seat(id=id, name=name, group=group) for id, name, group in named]
    world = QuestionnaireWorld(seats, scale, perturbation, config.temperature)
    return Stage(
        world=world,
        mind_for=lambda _: StatelessMind(prompts),
        clock="none",
        shared_prompt=perturbation.system,
        condition=design.condition,
        notes=() if config.instrument else (NOT_VALIDATED,),
        facts=design.as_facts(),
        missed_turns_harm=False,
        ending="It ends with the last item.",
        most_steps=world.steps,
    )


SCENARIO = Scenario(
    name="questionnaire",
    version=1,
    config_type=QuestionnaireConfig,
    freeze=freeze,
    stage=stage,
    scripts=SCRIPTS,
    talker=lambda request, random: ESSAY,
)
