"""The scenarios that can be run, and their presets. A built-in one is imported when it is used."""

from pathlib import Path
from typing import Any

from terra_site.engine.scenario import Scenario
from terra_site.errors import BadInput
from terra_site.registry import Registry, built_in, current_registry, once_per_registry
from terra_site.registry.declarations import Declaration, by_name, short_path, taken


def scenario_names() -> list[str]:
    return sorted([*built_in.scenario_names(), *_added_scenarios()])


def load_scenario(name: str) -> Scenario[Any]:
    scenario: Scenario[Any] = _declaration(name).part
    return scenario


def scenario_folder(name: str) -> Path:
    """The folder of the module that declares the scenario."""
    return Path(_declaration(name).module.__file__ or "").parent


def extensions_for(name: str) -> tuple[str, ...]:
    """The extensions without which a run of this scenario, begun now, cannot be replayed."""
    registry, declared = current_registry(), [_declaration(name)]
    if (scenario_folder(name) / "tools").is_dir():
        declared += registry.declared_by_extensions("FAMILY")
    modules = {declaration.module.__name__ for declaration in declared}
    return tuple(each.name for each in registry.extensions if modules.intersection(each.modules))


def _declaration(name: str) -> Declaration:
    return _added_scenarios().get(name) or built_in.scenario(name)


def presets() -> dict[str, Path]:
    found = {path.stem: path for path in built_in.presets()}
    added = (file for extension in current_registry().extensions for file in extension.files)
    for path in (file for file in added if file.match("presets/*.yml")):
        if found.setdefault(path.stem, path) != path:
            raise BadInput(f"{short_path(path)}: {found[path.stem]} is a preset of that name too.")
    return found


@once_per_registry
def _added_scenarios(registry: Registry) -> dict[str, Declaration]:
    declared = registry.declared_by_extensions("SCENARIO")
    added = by_name(declared, Scenario, lambda scenario: scenario.name)
    for name, declaration in added.items():
        if name in built_in.scenario_names():
            raise taken(name, declaration, built_in.scenario(name).place)
        if name != name.strip().lower():
            raise BadInput(f"{declaration.place}: write the name '{name}' in lower case.")
    return added
