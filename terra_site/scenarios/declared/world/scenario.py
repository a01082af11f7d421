"""A declared world, as the engine sees it."""

from collections.abc import Mapping

from msgspec.structs import replace

from terra_site.bundle import Kind
from terra_site.bundle.facts import Facts
from terra_site.engine.scenario import Inputs, Scenario, Stage
from terra_site.minds.descriptions import as_frozen
from terra_site.minds.reflective import ReflectiveMind
from terra_site.scenarios.declared.world.actions import GoTo, StayPut
from terra_site.scenarios.declared.world.founding import WorldFounding, freeze, templates
from terra_site.scenarios.declared.world.scripted import SCRIPTS, talker
from terra_site.scenarios.declared.world.settings import Quantity, WorldConfig
from terra_site.scenarios.declared.world.steps import DeclaredWorld


def stage(config: WorldConfig, inputs: Inputs) -> Stage:
    founding = WorldFounding(config, inputs)
    state, prompts, places = founding.state, founding.prompts, founding.state.map.places()
    built_in = as_frozen([StayPut, GoTo] if len(places) > 1 else [StayPut], inputs)
    for_all = [each.form for each in state.rulebook.options.values() if not each.settings.roles]
    facts = {"premise": config.premise.strip(), "places": places, "actions": built_in + for_all}
    shared_prompt, world = prompts.render("system", facts), DeclaredWorld(founding, built_in)
    if not any(place.x or place.y for place in places):
        places = [replace(place, x=None, y=None) for place in places]
    return Stage(
        world=world,
        situation=world.situation,
        mind_for=ReflectiveMind.for_each_seat(
            shared_prompt,
            prompts,
            state.people.names.__getitem__,
            config.mind,
            config.unwrap_replies,
        ),
        clock="days",
        shared_prompt=shared_prompt,
        places=places,
        facts=Facts(
            recorded_kinds=[*[Kind.BELIEVED] * config.mind.has_beliefs, Kind.DIED],
            world_quantities=_measured(config.world),
            agent_quantities=_measured(config.each),
        ),
        arrivals=founding.arrivals,
        ending=f"It ends with day {config.days}, when one of its `ends` holds, or when nobody is "
        "left. For a longer run, raise `days`.",
        most_steps=world.most_steps,
        faults=state.faults,
    )


def _measured(quantities: Mapping[str, Quantity]) -> dict[str, str]:
    return {
        name: each.about for name, each in quantities.items() if not isinstance(each.start, str)
    }


SCENARIO = Scenario(
    name="world",
    version=1,
    config_type=WorldConfig,
    freeze=freeze,
    stage=stage,
    scripts=SCRIPTS,
    talker=talker,
    has_personas=True,
    is_tried_out=True,
    templates=templates,
)
