"""Reads the letters and any earlier baseline runs, and sets up a house for each visitor."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Annotated

from pydantic import Field

from terra_site.bundle import Kind, layout
from terra_site.bundle.store import open_run
from terra_site.engine.protocols import Seat
from terra_site.engine.scenario import Inputs, Scenario, Stage
from terra_site.errors import BadInput
from terra_site.minds.prompts import Prompts, as_frozen, packaged_descriptions, packaged_prompts
from terra_site.minds.stateless import Reasoning, Remark, StatelessMind
from terra_site.scenarios.rooms.events import PLACES, THEMES, RoomsFacts, WordsForm
from terra_site.scenarios.rooms.keywords import Keyword, ignored_words, interests, topics_in
from terra_site.scenarios.rooms.world.scripted import BOOK, SCRIPTS, talker
from terra_site.scenarios.rooms.world.settings import Baseline, RoomsConfig
from terra_site.scenarios.rooms.world.steps import ACTIONS, RoomsWorld, VisitInProgress
from terra_site.userfiles import Settings, YamlFile

LETTERS, BASELINES, IGNORED_WORDS = "letters.json", "baselines.json", "ignored_words.txt"
_FOLDER = Path(__file__).parent
Pile = Annotated[list[Annotated[str, Field(pattern=r"\S", max_length=20_000)]], Field(min_length=1)]

NOTES = (
    "After Tagliabue and Dung's four rooms, with Terra's own prompts and letters.",
    "The original ran on the wall clock, so a faster model had more turns. Here time is simulated.",
)
NO_BASELINE = "There was no baseline phase, so theme A is not made from the model's own interests."


class Letters(Settings):
    A: Pile | None = None
    B: Pile | None = None
    C: Pile | None = None
    D: Pile | None = None


def freeze(config: RoomsConfig, folder: Path) -> Inputs:
    if not (config.minutes or config.samples):
        raise BadInput("With minutes: 0 and samples: 0 nothing would happen. Raise one of them.")
    piles = _read_letters(_FOLDER / "letters.yml")
    piles |= _read_letters(folder / config.letters) if config.letters else {}
    files = {LETTERS: piles, BASELINES: _baselines(config, folder)}
    frozen = {
        name: json.dumps(value, indent=1, ensure_ascii=False) for name, value in files.items()
    }
    frozen[IGNORED_WORDS] = "\n".join(sorted(ignored_words()))
    return frozen | packaged_prompts(_FOLDER) | packaged_descriptions(ACTIONS) | BOOK.freeze()


def _read_letters(path: Path) -> dict[str, list[str]]:
    file = YamlFile.read(path)
    if not isinstance(file.data, dict):
        raise BadInput(file.fault([], f"should hold a list of letters under {', '.join(THEMES)}."))
    given = {str(theme).upper(): pile for theme, pile in file.data.items()}
    return file.validate(Letters, given).model_dump(exclude_none=True)


def _baselines(config: RoomsConfig, folder: Path) -> dict[str, object]:
    """What the earlier runs know of each model, whatever route it was called by."""
    topics, letters = defaultdict[str, list[list[Keyword]]](list), defaultdict(list)
    for name in config.baseline_runs:
        beside = folder / name
        bundle = open_run(beside if (beside / layout.MANIFEST).exists() else name)
        models = {agent.id: _short(agent.model) for agent in bundle.manifest.cast}
        speech = [event for event in bundle.events() if event.kind == Kind.SAID]
        for each in topics_in(speech):
            topics[models[each.agent]].append(each.keywords)
        for event in speech:
            if event.data.get("form") == WordsForm.LETTER and event.actor:
                letters[models[event.actor]].append(event.text)
    found: dict[str, object] = {}
    for group in config.models if config.baseline_runs else ():
        model = _short(group.model)
        if model not in topics:
            known = ", ".join(topics) or "no model"
            raise BadInput(f"baseline_runs: they hold samples of {known}, but none of {model}.")
        found[group.model] = {"interests": interests(topics[model]), "letters": letters[model]}
    return found


def _short(model: str | None) -> str:
    return (model or "").rpartition("/")[2]


def stage(config: RoomsConfig, inputs: Inputs) -> Stage:
    prompts, groups = Prompts(inputs), config.group_of_each_agent
    shared_prompt = prompts.render("system", {"actions": as_frozen(ACTIONS, inputs)})
    seats = [Seat(id=f"visitor-{n}", name=f"Visitor {n}", group=g) for n, g in enumerate(groups, 1)]
    known = {model: Baseline(**own) for model, own in json.loads(inputs[BASELINES]).items()}
    piles, ignored = json.loads(inputs[LETTERS]), frozenset(inputs[IGNORED_WORDS].split())
    visits = [
        VisitInProgress(seat, config, piles, known.get(config.models[seat.group].model), ignored)
        for seat in seats
    ]
    aside = Remark if config.aside == "remark" else Reasoning
    return Stage(
        world=RoomsWorld(config, visits, shared_prompt),
        mind_for=lambda _: StatelessMind(prompts, aside=aside, unwrap=config.unwrap_replies),
        clock="elapsed",
        shared_prompt=shared_prompt,
        places=PLACES,
        condition=config.condition if config.minutes else None,
        notes=NOTES if config.samples or known else (*NOTES, NO_BASELINE),
        facts=RoomsFacts(independent_agents=True, economy=config.condition),
        missed_turns_harm=False,
        ending=f"It ends after {config.minutes:g} minutes. For a longer run, raise `minutes`.",
    )


SCENARIO = Scenario(
    name="rooms",
    version=1,
    config_type=RoomsConfig,
    freeze=freeze,
    stage=stage,
    scripts=SCRIPTS,
    talker=talker,
)
