"""The owner's prompt templates, which take the place of a scenario's."""

import inspect
from collections.abc import Iterator
from pathlib import Path

from terra_site.engine.catalogue import load_scenario, scenario_folder, scenario_names
from terra_site.engine.config import RunConfig
from terra_site.engine.scenario import Inputs
from terra_site.errors import BadInput, suggest
from terra_site.minds.prompts import FOLDER, Prompts, packaged_prompts
from terra_site.userfiles import Mistakes, read_text


def templates_of(scenario: str) -> Inputs:
    if scenario not in scenario_names():
        raise BadInput(f"There is no scenario '{scenario}'. {suggest(scenario, scenario_names())}")
    own = load_scenario(scenario).templates
    return own() if own else packaged_prompts(scenario_folder(scenario))


def write_templates(scenario: str, folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each template's path, and whether it is new. A file that is there already stays."""
    templates = templates_of(scenario.strip().lower())
    if not templates:
        raise BadInput(f"The scenario {scenario} has no prompt templates.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in sorted(templates.items()):
        path = folder / Path(name).name
        if is_new := not path.exists():
            path.write_text(text, encoding="utf-8")
        yield path, is_new


def prompts_folder(config: RunConfig, beside: Path) -> Path | None:
    """None too if an extension's config gives the key `prompts` a meaning of its own."""
    owners = (cls for cls in type(config).__mro__ if "prompts" in inspect.get_annotations(cls))
    return beside / config.prompts if next(owners) is RunConfig and config.prompts else None


def replacements(folder: Path, inputs: Inputs) -> dict[str, str]:
    """The folder's templates, by the names of those among `inputs` that they replace."""
    known = {Path(name).name.lower(): name for name in inputs if name.startswith(f"{FOLDER}/")}
    paths = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in (".md", ".txt"))
    if not paths:
        problem = f"{folder} is no folder of templates. `terra prompts SCENARIO DIR` writes one."
        raise Mistakes((["prompts"], problem))
    found = {}
    for path in (path for path in paths if path.stem.lower() != "readme"):
        if path.name.lower() not in known:
            raise BadInput(f"{path}: no template has this name. {suggest(path.name, known)}")
        found[known[path.name.lower()]] = read_text(path)
    Prompts(found).check_syntax()
    return found
