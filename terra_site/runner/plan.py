"""A plan: a checked config with its frozen inputs. It is all that a run needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from terra_site.bundle import Bundle, layout
from terra_site.engine.config import RunConfig
from terra_site.engine.scenario import Inputs, Scenario, Stage
from terra_site.errors import BadInput, suggest
from terra_site.gateway.groups import SCRIPTED_PREFIX
from terra_site.scenarios import load_scenario, presets, scenario_names
from terra_site.userfiles import YamlFile


@dataclass(frozen=True)
class Plan:
    config: RunConfig
    inputs: Inputs

    @property
    def scenario(self) -> Scenario[Any]:
        return load_scenario(self.config.scenario)

    def stage(self) -> Stage:
        return self.scenario.stage(self.config, self.inputs)


def find_config(source: str | Path) -> Path:
    """The file with this path, or else the preset with this name."""
    if Path(source).is_file():
        return Path(source)
    known = presets()
    if str(source) not in known:
        raise BadInput(f"'{source}' is neither a file nor a preset. {suggest(str(source), known)}")
    return known[str(source)]


def read_plan(path: Path, overrides: Mapping[str, Any] | None = None) -> Plan:
    file = YamlFile.read(path)
    if not isinstance(file.data, dict):
        raise BadInput(file.fault([], "a config needs the keys 'scenario' and 'models'."))
    return make_plan(file, {**file.data, **(overrides or {})}, path.parent)


def make_plan(file: YamlFile, settings: Mapping[str, Any], folder: Path) -> Plan:
    """Check `settings`, which came from `file`, and freeze the files they name under `folder`."""
    config = _checked_config(file, settings)
    return Plan(config, load_scenario(config.scenario).freeze(config, folder))


def plan_of(bundle: Bundle) -> Plan:
    settings = bundle.config()
    file = YamlFile(str(bundle.path / layout.CONFIG), settings, None)
    return Plan(_checked_config(file, settings), bundle.inputs())


def _checked_config(file: YamlFile, settings: Mapping[str, Any]) -> RunConfig:
    name = str(settings.get("scenario", "")).strip().lower()
    if name not in scenario_names():
        problem = f"there is no scenario '{name}'." if name else "required, but missing."
        raise BadInput(file.fault(["scenario"], f"{problem} {suggest(name, scenario_names())}"))
    scenario = load_scenario(name)
    config: RunConfig = file.validate(scenario.config_type, {**settings, "scenario": name})
    scripted = [SCRIPTED_PREFIX + script for script in scenario.scripts]
    for index, group in enumerate(config.models):
        if group.scripted and group.model not in scripted:
            problem = f"{name} has no '{group.model}'. {suggest(group.model, scripted)}"
            raise BadInput(file.fault(["models", index, "model"], problem))
    return config
