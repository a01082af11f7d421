"""From a config and its files to a town on its first morning."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from terra_site.engine.actions import Action
from terra_site.engine.casting import deal
from terra_site.engine.scenario import Inputs
from terra_site.errors import suggest
from terra_site.minds.descriptions import packaged_descriptions
from terra_site.minds.prompts import packaged_prompts
from terra_site.scenarios.common.people_prompts import people_prompts
from terra_site.scenarios.common.personas import check_names, first_of, pinned_groups
from terra_site.scenarios.town.world.scripted import BOOK
from terra_site.scenarios.town.world.settings import (
    FOUNDERS,
    MOST_CITIZENS,
    ConstitutionArticle,
    Fire,
    TownConfig,
    TownPersona,
)
from terra_site.scenarios.town.world.state import Charter, Town
from terra_site.scenarios.town.world.toolbox import all_tools, families
from terra_site.userfiles import Mistakes, YamlFile, read_text, yaml_text

CHARTER, PREMISE = "charter.yml", "premise.md"
_SHARED_PROMPTS = ("prompts/conversation.md", "prompts/interview.md")
_FOLDER = Path(__file__).parent


def templates() -> dict[str, str]:
    shared = people_prompts(_FOLDER)
    return {name: shared[name] for name in _SHARED_PROMPTS} | packaged_prompts(_FOLDER)


def freeze(config: TownConfig, folder: Path) -> Inputs:
    most = MOST_CITIZENS if config.personas else FOUNDERS
    if not 2 <= config.population <= most:
        problem = f"a town is founded by 2 to {most} agents, not {config.population}."
        advice = "" if config.personas else f" With your own `personas`, up to {MOST_CITIZENS}."
        raise Mistakes((["models"], problem + advice))
    premise = folder / config.prompt if config.prompt else _FOLDER / PREMISE
    inputs = {CHARTER: _charter_text(config, folder), PREMISE: read_text(premise)}
    found_town(config, inputs)
    return inputs | templates() | packaged_descriptions(_tools_kept(config)) | BOOK.freeze()


def found_town(config: TownConfig, inputs: Inputs) -> Town:
    charter = YamlFile.parse(inputs[CHARTER], CHARTER).validate(Charter)
    check_names(charter.founders, ["personas"])
    town = Town(config, charter)
    founders = [charter.founders[index] for index in first_of(config, charter.founders)]
    groups = deal(config, [()] * len(founders), pinned_groups(config, founders))
    for founder, group in zip(founders, groups, strict=True):
        town.settle(founder, group)
    for index, each in enumerate(config.interventions):
        if isinstance(each, Fire):
            town.map.named(each.place, ["interventions", index, "place"])
    return town


def _charter_text(config: TownConfig, folder: Path) -> str:
    """Terra's own, with the owner's founders and constitution in place of its."""
    text, own = read_text(_FOLDER / CHARTER), dict[str, Any]()
    if personas := config.personas:
        if isinstance(personas, str):
            file = YamlFile.read(folder / personas)
            with file.placing():
                check_names(personas := file.validate(list[TownPersona]))
        own["founders"] = [
            {"name": p.name, "role": p.role, "personality": p.about} for p in personas
        ]
    if (articles := config.constitution) is not None:
        if isinstance(articles, str):
            articles = YamlFile.read(folder / articles).validate(list[ConstitutionArticle])
        own["constitution"] = [dict(article) for article in articles]
    if not own:
        return text
    return yaml_text(YamlFile.parse(text, CHARTER).validate(Charter).model_dump() | own)


def _tools_kept(config: TownConfig) -> Iterator[type[Action]]:
    known = {family.title.casefold(): list(family.tools) for family in families()}
    known |= {name: [name] for name in all_tools()}
    dropped = set()
    for index, name in enumerate(config.without_tools):
        if name.casefold() not in known:
            problem = f"no tool or family is called '{name}'. {suggest(name, known)}"
            raise Mistakes((["without_tools", index], problem))
        dropped.update(known[name.casefold()])
    kept = [tool for name, tool in all_tools().items() if name not in dropped]
    if all(tool.at or tool.when for tool in kept):
        problem = "citizens need a tool that can be used anywhere. Keep one, such as end_turn."
        raise Mistakes((["without_tools"], problem))
    return (tool.action for tool in kept)
