"""Reads a village's config and files, and sets the village up at dawn on its first day."""

from collections import Counter
from itertools import islice
from pathlib import Path

from terra_site.bundle import Kind
from terra_site.bundle.facts import Facts
from terra_site.engine.casting import deal
from terra_site.engine.randomness import seeded
from terra_site.engine.scenario import Inputs, Scenario, Stage
from terra_site.errors import BadInput
from terra_site.minds.descriptions import as_frozen, packaged_descriptions
from terra_site.minds.prompts import Prompts
from terra_site.minds.reflective import ReflectiveMind
from terra_site.scenarios.common.needs import Need
from terra_site.scenarios.common.personas import pinned_groups
from terra_site.scenarios.common.places import Map
from terra_site.scenarios.common.staging import people_prompts
from terra_site.scenarios.village.world.actions import ACTIONS
from terra_site.scenarios.village.world.daytime import steps_in
from terra_site.scenarios.village.world.scripted import BOOK, SCRIPTS, talker
from terra_site.scenarios.village.world.settings import (
    STORE_PER_HEAD,
    Persona,
    PersonaParts,
    VillageConfig,
    check_homes,
    homes_of,
    households_first,
    read_grounds,
    read_personas,
)
from terra_site.scenarios.village.world.state import Village, Villager
from terra_site.scenarios.village.world.steps import (
    VillageWorld,
    check_interventions,
    strangers_to_come,
)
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


def freeze(config: VillageConfig, folder: Path) -> Inputs:
    own = {PERSONAS: config.personas, PLACES: config.places, PREMISE: config.prompt, LODGERS: None}
    paths = {name: folder / path if path else _FOLDER / "data" / name for name, path in own.items()}
    inputs = {name: read_text(path) for name, path in paths.items()}
    if not 0 < len(inputs[PREMISE].strip()) <= MAX_PREMISE_CHARACTERS:
        raise BadInput(
            f"{paths[PREMISE]}: a prompt needs 1 to {MAX_PREMISE_CHARACTERS:,} characters."
        )
    inputs |= templates() | packaged_descriptions(ACTIONS) | BOOK.freeze()
    found_village(config, inputs, {name: str(path) for name, path in paths.items()})
    return inputs


def found_village(
    config: VillageConfig, inputs: Inputs, sources: dict[str, str] | None = None
) -> Village:
    """`sources` says where each input came from, for messages about its faults."""
    places_file, personas_file = (
        YamlFile.parse(inputs[name], (sources or {}).get(name, name), as_typed=config.text_as_typed)
        for name in (PLACES, PERSONAS)
    )
    map = Map(read_grounds(places_file), config.edition)
    personas = read_personas(personas_file)
    if config.personas:
        check_homes(personas_file, personas, map)
    founders = _founders(config, personas, personas_file, inputs)
    homes = homes_of(founders, map)
    lived_in = (
        ground
        for id, ground in map.locations.items()
        if not ground.home or id in homes or ground.work or ground.store or ground.commons
    )
    village = Village(config, Map(lived_in, config.edition), Prompts(inputs), founders)
    _move_in(village, founders, homes)
    check_interventions(village)
    return village


def _founders(
    config: VillageConfig, personas: list[Persona], file: YamlFile, inputs: Inputs
) -> list[Persona]:
    random, missing = seeded(config.casting_seed, "personas"), config.population - len(personas)
    if missing <= 0:
        return households_first(
            personas, config.population, random, pinned_groups(config, personas)
        )
    if config.personas:
        problem = f"{len(personas)} personas for {config.population} agents."
        raise BadInput(file.fault([], f"{problem} Add personas, or lower `agents`."))
    lodgers = YamlFile.parse(inputs[LODGERS], LODGERS).validate(PersonaParts)
    return [*personas, *islice(lodgers.personas(random), missing)]


def _move_in(village: Village, founders: list[Persona], homes: list[str]) -> None:
    strata = [(home, each.age_band, each.job) for each, home in zip(founders, homes, strict=True)]
    groups = deal(village.config, strata, pinned_groups(village.config, founders))
    for persona, home, group in zip(founders, homes, groups, strict=True):
        villager = Villager(
            id=persona.id,
            persona=persona,
            home=home,
            place=home,
            basket=Counter({"food": 3, "firewood": 1}),
            hunger=Need(0.35),
        )
        village.settle(villager, group)


def stage(config: VillageConfig, inputs: Inputs) -> Stage:
    village, prompts = found_village(config, inputs), Prompts(inputs)
    places, actions = list(village.map.locations.values()), as_frozen(ACTIONS, inputs)
    shared_prompt = prompts.render(
        "system", {"premise": inputs[PREMISE].strip(), "places": places, "actions": actions}
    )
    world = VillageWorld(village)
    return Stage(
        world=world,
        situation=world.situation,
        mind_for=ReflectiveMind.for_each_seat(
            shared_prompt,
            prompts,
            village.people.names.__getitem__,
            config.mind,
            config.unwrap_replies,
        ),
        clock="days",
        shared_prompt=shared_prompt,
        places=village.map.places(),
        notes=NOTES,
        facts=Facts(
            things=_things(village),
            recorded_kinds=[*[Kind.BELIEVED] * config.mind.has_beliefs, Kind.DIED],
        ),
        arrivals=strangers_to_come(village),
        ending=f"It ends at midnight of day {config.days}. For a longer run, raise `days`.",
        most_steps=steps_in(config.days),
    )


def _things(village: Village) -> list[str]:
    named = {thing for ground in village.map.locations.values() for thing in ground.things}
    named |= {thing for villager in village.living for thing in villager.persona.things}
    return sorted({*named, *STORE_PER_HEAD, "meal", "basket", "fire", "hearth"})


SCENARIO = Scenario(
    name="village",
    version=1,
    config_type=VillageConfig,
    freeze=freeze,
    stage=stage,
    scripts=SCRIPTS,
    talker=talker,
    has_personas=True,
    templates=templates,
)
