"""The village, as the engine sees it."""

from terra_site.bundle import Kind
from terra_site.bundle.facts import Facts
from terra_site.engine.scenario import Inputs, Scenario, Stage
from terra_site.minds.descriptions import as_frozen
from terra_site.minds.prompts import Prompts
from terra_site.minds.reflective import ReflectiveMind
from terra_site.scenarios.village.world.actions import ACTIONS
from terra_site.scenarios.village.world.daytime import steps_in
from terra_site.scenarios.village.world.founding import PREMISE, found_village, freeze, templates
from terra_site.scenarios.village.world.grounds import STORE_PER_HEAD
from terra_site.scenarios.village.world.interventions import strangers_to_come
from terra_site.scenarios.village.world.scripted import SCRIPTS
from terra_site.scenarios.village.world.scripted.talker import talker
from terra_site.scenarios.village.world.settings import VillageConfig
from terra_site.scenarios.village.world.state import Village
from terra_site.scenarios.village.world.steps import VillageWorld

NOTES = (
    "The personas, places and prompts are Terra's own or the owner's, not an earlier experiment's.",
    "A memory's importance is set by rule and its relevance by shared words, where Smallville "
    "asked a model and used embeddings.",
)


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
