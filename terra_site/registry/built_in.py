"""Where Terra's own parts lie. Asking for one sort of part imports no other."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from terra_site.registry.declarations import Declaration, declared_by

_PACKAGE = Path(__file__).parent.parent
SCENARIOS = _PACKAGE / "scenarios"
# A scenario's folder has its name, except here, where the rules would lie in `world/world/`.
_NAMES = {"declared": "world"}

# By what is declared: the package of those for every run, and the folder of a scenario's own.
_PLACES = {
    "MEASURES": ("analysis.measures", "findings"),
    "FINDERS": ("analysis.episodes", "findings"),
    "IMPORTER": ("importers", "importers"),
    "SECTION": ("site.pages", "pages"),
    "FAMILY": (None, "world.tools"),
}


def _folders() -> dict[str, str]:
    """The folder of each scenario, by the scenario's name."""
    folders = (path.parents[1].name for path in SCENARIOS.glob("*/world/scenario.py"))
    return {_NAMES.get(folder, folder): folder for folder in folders}


def scenario_names() -> list[str]:
    return sorted(_folders())


def presets() -> Iterator[Path]:
    for _, folder in sorted(_folders().items()):
        yield from sorted((SCENARIOS / folder).glob("world/presets/*.yml"))


def scenario(name: str) -> Declaration:
    module = import_module(f"terra_site.scenarios.{_folders()[name]}.world.scenario")
    return Declaration("SCENARIO", module.SCENARIO, module, name)


def declarations(name: str) -> Iterator[Declaration]:
    """The built-in parts of one sort, ordered by module. A scenario's modules go by its name."""
    general, folder = _PLACES[name]
    modules: list[tuple[str, str | None]] = [(module, None) for module in _modules_in(general)]
    for own, package in _folders().items():
        modules += [(module, own) for module in _modules_in(f"scenarios.{package}.{folder}")]
    modules.sort(key=lambda found: found[1] or found[0].rpartition(".")[2])
    for module, owner in modules:
        yield from declared_by(import_module(module), name, owner)


def _modules_in(package: str | None) -> list[str]:
    folders = [str(_PACKAGE.joinpath(*package.split(".")))] if package else []
    return sorted(found.name for found in pkgutil.iter_modules(folders, f"terra_site.{package}."))
