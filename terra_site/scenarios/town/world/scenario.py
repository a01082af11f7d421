"""The town, as the engine sees it."""

from terra_site.bundle import Kind
from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.engine.scenario import Inputs, Scenario, Stage
from terra_site.minds.descriptions import as_frozen
from terra_site.minds.prompts import Prompts
from terra_site.scenarios.common.interventions import arrivals_among
from terra_site.scenarios.town.events import Founding, TownFacts
from terra_site.scenarios.town.world.founding import PREMISE, found_town, freeze, templates
from terra_site.scenarios.town.world.mind import CitizenMind
from terra_site.scenarios.town.world.scripted import SCRIPTS
from terra_site.scenarios.town.world.settings import TownConfig
from terra_site.scenarios.town.world.steps import TownWorld
from terra_site.scenarios.town.world.talker import talker
from terra_site.scenarios.town.world.toolbox import all_tools

NOTES = (
    "After Emergence World's five worlds, with Terra's own people, places, tools and prompts.",
    "No tool reaches the internet or runs code, and time is simulated.",
    "Empty knowledge or influence costs a call of each turn, which is Terra's own rule.",
)


def stage(config: TownConfig, inputs: Inputs) -> Stage:
    town, prompts = found_town(config, inputs), Prompts(inputs)
    actions = as_frozen((tool.action for tool in all_tools().values()), inputs)
    sites = list(town.map.locations.values())
    shared_prompt = prompts.render(
        "system", {"premise": inputs[PREMISE].strip(), "places": sites, "rules": town.rules}
    )
    world = TownWorld(town, actions)
    founding = Founding(
        constitution=[dict(article) for article in town.constitution.values()],
        threshold=town.threshold,
        starting_credits=town.rules.starting_credits,
        tools=len(actions),
    )
    return Stage(
        world=world,
        situation=world.situation,
        mind_for=CitizenMind.for_each_seat(
            shared_prompt,
            prompts,
            lambda id: town.citizens[id].name,
            config.mind,
            config.unwrap_replies,
        ),
        arrivals=arrivals_among(config.interventions, town.people, "citizen"),
        clock="days",
        shared_prompt=shared_prompt,
        places=town.map.places(),
        notes=NOTES,
        facts=TownFacts(town=founding, recorded_kinds=[Kind.BELIEVED, Kind.DIED]),
        ending=f"It ends at midnight of day {config.days}, or when nobody is left. For a longer "
        "run, raise `days`.",
        most_seconds=config.days * SECONDS_PER_DAY,
    )


SCENARIO = Scenario(
    name="town",
    version=1,
    config_type=TownConfig,
    freeze=freeze,
    stage=stage,
    scripts=SCRIPTS,
    talker=talker,
    has_personas=True,
    templates=templates,
)
