"""What models are told: prompt templates and the descriptions of actions, as a run froze them."""

import json
import re
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

import jinja2
from jinja2 import nodes

from terra_site.engine.actions import Action, make_action
from terra_site.errors import BadInput, suggest
from terra_site.minds.sandbox import Sandbox, no_chance

FOLDER = "prompts"
DESCRIPTIONS = "actions.json"


def packaged_prompts(scenario_folder: Path) -> dict[str, str]:
    """A scenario's own templates, ready to be frozen."""
    paths = sorted((scenario_folder / FOLDER).glob("*.md"))
    return {f"{FOLDER}/{path.name}": path.read_text(encoding="utf-8") for path in paths}


class PromptFault(BadInput):
    """A template that cannot be read or filled in."""

    def __init__(self, template: str, line: int, problem: str) -> None:
        super().__init__(f"The prompt {template} cannot be filled in: line {line}: {problem}")
        self.template, self.line, self.problem = template, line, problem


class _FrozenTemplates(jinja2.DictLoader):
    def load(
        self, environment: jinja2.Environment, name: str, globals: Any = None
    ) -> jinja2.Template:
        code = _compiled(self.get_source(environment, name)[0], name)
        return jinja2.Template.from_code(environment, code, globals)


@lru_cache(maxsize=64)
def _compiled(source: str, name: str) -> CodeType:
    """Runs share the code. Its file is the template's name, so a traceback says which failed."""
    return Sandbox(jinja2.BaseLoader()).compile(source, name, name)


class Prompts:
    """A run's prompt templates. Put blank lines round what recurs: paragraphs are stored once."""

    def __init__(self, inputs: Mapping[str, str]) -> None:
        self._inputs = inputs
        self._templates = Sandbox(_FrozenTemplates(inputs))

    def check_syntax(self) -> None:
        """Refuse what is wrong in any branch, even one that a rehearsal does not reach."""
        for file, text in self._inputs.items():
            with self._placing_faults(file, {}):
                self._templates.get_template(file)
            tree = self._templates.parse(text)
            for sort, name in ((nodes.Filter, "random"), (nodes.Name, "lipsum")):
                for use in tree.find_all(sort):
                    if getattr(use, "name", None) == name:
                        raise PromptFault(file, use.lineno, f"{no_chance(name)}.")

    def render(self, name: str, facts: Mapping[str, Any]) -> str:
        with self._placing_faults(file := f"{FOLDER}/{name}.md", facts):
            return self._templates.render(file, facts).strip()

    @contextmanager
    def _placing_faults(self, file: str, facts: Mapping[str, Any]) -> Iterator[None]:
        try:
            yield
        except jinja2.TemplateSyntaxError as error:
            raise PromptFault(error.name or file, error.lineno, f"{error.message}.") from None
        except Exception as error:  # A template can make Python raise anything.
            frames = reversed(traceback.extract_tb(error.__traceback__))
            places = ((f.filename, f.lineno or 1) for f in frames if f.filename in self._inputs)
            raise PromptFault(*next(places, (file, 1)), _explained(error, facts)) from None


def _explained(error: Exception, facts: Mapping[str, Any]) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no template {error.name}."
    if isinstance(error, RecursionError | SyntaxError):
        return "it is nested too deeply, or calls itself without end."
    unknown = re.fullmatch(r"'(\w+)' is undefined", str(error))
    return f"{error}. {suggest(unknown[1], facts)}" if unknown else f"{error}."


def packaged_descriptions(actions: Iterable[type[Action]]) -> dict[str, str]:
    summaries = {action.verb(): action.summary() for action in actions}
    return {DESCRIPTIONS: json.dumps(summaries, indent=1, ensure_ascii=False)}


def as_frozen(actions: Iterable[type[Action]], inputs: Mapping[str, str]) -> list[type[Action]]:
    """Those of the actions that the run knows, in its own order and words."""
    by_verb = {action.verb(): action for action in actions}
    summaries = json.loads(inputs[DESCRIPTIONS])
    return [_worded(by_verb[verb], words) for verb, words in summaries.items() if verb in by_verb]


def _worded(action: type[Action], summary: str) -> type[Action]:
    if action.summary() == summary:
        return action
    return make_action(action.__name__, action, summary, {})
