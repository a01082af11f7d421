"""Reads a village's config and files, and sets the village up at dawn on its first day."""

from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from terra_site.bundle import Kind
from terra_site.bundle.facts import Facts
from terra_site.engine.casting import deal
from terra_site.engine.randomness import seeded
from terra_site.engine.scenario import Inputs, Scenario, Stage
from terra_site.errors import BadInput
from terra_site.minds.prompts import Prompts, as_frozen, packaged_descriptions
from terra_site.scenarios.common.interventions import arrivals_among
from terra_site.scenarios.common.personas import (
    check_names,
    check_personas,
    choose_founders,
    pinned_groups,
    ties_among,
)
from terra_site.scenarios.common.places import Map
from terra_site.scenarios.common.staging import people_prompts
from terra_site.scenarios.common.state import Need
from terra_site.scenarios.village.world import settings
from terra_site.scenarios.village.world.actions import ACTIONS
from terra_site.scenarios.village.world.daytime import steps_in
from terra_site.scenarios.village.world.scripted import BOOK, SCRIPTS, talker
from terra_site.scenarios.village.world.state import Village
from terra_site.scenarios.village.world.steps import VillageWorld
from terra_site.userfiles import YamlFile, read_text

PERSONAS, PLACES, LODGERS, PREMISE = "personas.yml", "places.yml", "lodgers.yml", "premise.md"
MAX_PREMISE_CHARACTERS = 50_000

_FOLDER = Path(__file__).parent

NOTES = (
    "The personas, places and prompts are Terra's own or the owner's, not an earlier experiment's.",
    "A memory's importance is set by rule and its relevance by shared words, where Smallville "
    "asked a model and used embeddings.",
)


def templates() -> dict[str, str]:
    return people_prompts(_FOLDER)


def freeze(config: settings.VillageConfig, folder: Path) -> Inputs:
    own = {PERSONAS: config.personas, PLACES: config.places, PREMISE: config.prompt, LODGERS: None}
    paths = {name: folder / path if path else _FOLDER / "data" / name for name, path in own.items()}
    inputs = {name: read_text(path) for name, path in paths.items()}
    if not 0 < len(inputs[PREMISE].strip()) <= MAX_PREMISE_CHARACTERS:
        raise BadInput(
            f"{paths[PREMISE]}: a prompt needs 1 to {MAX_PREMISE_CHARACTERS:,} characters."
        )
    inputs |= templates() | packaged_descriptions(ACTIONS) | BOOK.freeze()
    _set_up(config, inputs, {name: str(path) for name, path in paths.items()})
    return inputs


def _set_up(
    config: settings.VillageConfig, inputs: Inputs, sources: dict[str, str] | None = None
) -> Village:
    """`sources` says where each input came from, for messages about its faults."""
    places_file, personas_file = (
        YamlFile.parse(inputs[name], (sources or {}).get(name, name), as_typed=config.text_as_typed)
        for name in (PLACES, PERSONAS)
    )
    map = Map(_read_places(places_file), config.edition)
    personas = personas_file.validate(list[settings.Persona])
    with personas_file.placing():
        check_personas(personas, map if config.personas else None)
    founders = _founders(config, personas, personas_file, inputs)
    homes = _homes_of(founders, map)
    lived_in = (
        site
        for id, site in map.locations.items()
        if not site.home or id in homes or site.work or site.store or site.commons
    )
    village = Village(config, Map(lived_in, config.edition), Prompts(inputs))
    strata = [(home, each.age_band, each.job) for each, home in zip(founders, homes, strict=True)]
    groups = deal(config, strata, pinned_groups(config, founders))
    for persona, home, group in zip(founders, homes, groups, strict=True):
        villager = village.settle(persona, home, group, ties_among(persona, founders))
        villager.basket, villager.hunger = Counter({"food": 3, "firewood": 1}), Need(0.35)
    arrivals_among(config.interventions, village)
    return village


def _read_places(file: YamlFile) -> list[settings.Site]:
    shape: Any = Annotated[list[settings.Site], Field(max_length=100)]
    sites: list[settings.Site] = file.validate(shape)
    with file.placing():
        check_names(sites)
    if sum(site.store for site in sites) != 1:
        raise BadInput(file.fault([], "exactly one place needs 'store: true'."))
    if not any(site.home for site in sites):
        raise BadInput(file.fault([], "at least one place needs 'home: true'."))
    return sites


def _founders(
    config: settings.VillageConfig, personas: list[settings.Persona], file: YamlFile, inputs: Inputs
) -> list[settings.Persona]:
    """Whole households by seed where there are personas to spare, and lodgers where too few."""
    random, missing = seeded(config.casting_seed, "personas"), config.population - len(personas)
    if missing <= 0:
        homes = list(dict.fromkeys(persona.home for persona in personas))
        random.shuffle(homes)
        return choose_founders(config, personas, lambda persona: homes.index(persona.home))
    if config.personas:
        problem = f"{len(personas)} personas for {config.population} agents."
        raise BadInput(file.fault([], f"{problem} Add personas, or lower `agents`."))
    lodgers = YamlFile.parse(inputs[LODGERS], LODGERS).validate(settings.PersonaParts)
    return [*personas, *islice(lodgers.personas(random), missing)]


def _homes_of(personas: list[settings.Persona], map: Map[settings.Site]) -> list[str]:
    """A place's id for each. A household whose home is not on this map moves as one."""
    free = cycle(id for id, site in map.locations.items() if site.home)
    named = dict.fromkeys(persona.home for persona in personas if persona.home)
    found = {name: map.find(name) or next(free) for name in named}
    return [found[persona.home] if persona.home else next(free) for persona in personas]


def stage(config: settings.VillageConfig, inputs: Inputs) -> Stage:
    village = _set_up(config, inputs)
    places, actions = list(village.map.locations.values()), as_frozen(ACTIONS, inputs)
    return VillageWorld(village).stage(
        Prompts(inputs),
        {"premise": inputs[PREMISE].strip(), "places": places, "actions": actions},
        notes=NOTES,
        facts=Facts(
            things=_things(village),
            recorded_kinds=[*[Kind.BELIEVED] * config.mind.has_beliefs, Kind.DIED],
        ),
        ending=f"It ends at midnight of day {config.days}. For a longer run, raise `days`.",
        most_steps=steps_in(config.days),
    )


def _things(village: Village) -> list[str]:
    named = {thing for site in village.map.locations.values() for thing in site.things}
    named |= {thing for villager in village.living for thing in villager.persona.things}
    return sorted({*named, *settings.STORE_PER_HEAD, "meal", "basket", "fire", "hearth"})


SCENARIO = Scenario(
    name="village",
    version=1,
    config_type=settings.VillageConfig,
    freeze=freeze,
    stage=stage,
    scripts=SCRIPTS,
    talker=talker,
    has_personas=True,
    templates=templates,
)
