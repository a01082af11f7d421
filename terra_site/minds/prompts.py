"""Prompt templates, from a run's frozen inputs."""

import re
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from terra_site.errors import BadInput, suggest

FOLDER = "prompts"
_FAULTS_OF_A_TEMPLATE = (
    *(jinja2.TemplateError, ArithmeticError, LookupError),
    *(RecursionError, TypeError, ValueError),
)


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
    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, Any, Any]:
        """With its name as its file's, so that a traceback says which template failed."""
        return super().get_source(environment, template)[0], template, None


class Prompts:
    """A run's prompt templates. Put blank lines round what recurs: paragraphs are stored once."""

    def __init__(self, inputs: Mapping[str, str]) -> None:
        self._inputs = inputs
        # Sandboxed, because a bundle that is replayed may come from anyone.
        self._templates = SandboxedEnvironment(
            loader=_FrozenTemplates(inputs),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )

    def check_syntax(self) -> None:
        for file in self._inputs:
            try:
                self._templates.get_template(file)
            except jinja2.TemplateSyntaxError as error:
                raise PromptFault(file, error.lineno, f"{error.message}.") from None

    def render(self, name: str, facts: Mapping[str, Any]) -> str:
        file = f"{FOLDER}/{name}.md"
        try:
            return self._templates.get_template(file).render(facts).strip()
        except _FAULTS_OF_A_TEMPLATE as error:
            frames = reversed(traceback.extract_tb(error.__traceback__))
            places = ((f.filename, f.lineno or 1) for f in frames if f.filename in self._inputs)
            raise PromptFault(*next(places, (file, 1)), _explained(error, facts)) from None


def _explained(error: Exception, facts: Mapping[str, Any]) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no template {error.name}."
    unknown = re.fullmatch(r"'(\w+)' is undefined", str(error))
    return f"{error}. {suggest(unknown[1], facts)}" if unknown else f"{error}."
