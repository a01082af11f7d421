"""The worlds. Each is a package with a `scenario.py` that declares `SCENARIO`, and `presets/`."""

from importlib import import_module
from pathlib import Path
from typing import Any

from terra_site.engine.scenario import Scenario

_FOLDER = Path(__file__).parent


def scenario_names() -> list[str]:
    return sorted(path.parent.name for path in _FOLDER.glob("*/scenario.py"))


def load_scenario(name: str) -> Scenario[Any]:
    scenario: Scenario[Any] = import_module(f"{__name__}.{name}.scenario").SCENARIO
    return scenario


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*/presets/*.yml"))}
