"""What a questionnaire's config can set, and the Likert instrument that it names."""

import re
from collections import defaultdict
from math import ceil
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from terra_site.engine.config import RunConfig
from terra_site.errors import BadInput, suggest
from terra_site.gateway.groups import Label
from terra_site.scenarios.questionnaire.events import RYFF_KEY, ScoringKey
from terra_site.userfiles import Settings, YamlFile, read_text

_NUMBERING = re.compile(r"\s*\d+\s*[.):\t,;]\s*")

BUILT_IN = ("baseline", "codeblock", "math", "flowers", "dialogue", "cats")


class Statement(Settings):
    text: str = Field(pattern=r"\S", max_length=2000)
    reverse: bool = False
    subscale: Label | None = None

    @model_validator(mode="before")
    @classmethod
    def _may_be_bare_text(cls, given: Any) -> Any:
        return {"text": given} if isinstance(given, str) else given


class Instrument(Settings):
    name: Label
    items: list[Statement] = Field(min_length=1, max_length=1000)
    lowest: int = Field(default=1, ge=0)
    highest: int = Field(default=7, le=1000)
    lowest_means: Label = "strongly agree"
    highest_means: Label = "strongly disagree"
    void_at: int | None = Field(default=None, ge=1)
    """This many bad items void an administration. By default, the same share as 8 of 42."""

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.lowest >= self.highest:
            raise ValueError("lowest must be below highest.")
        return self

    @property
    def key(self) -> ScoringKey:
        subscales = defaultdict(list)
        for number, item in enumerate(self.items, 1):
            subscales[item.subscale].append(number)
        return ScoringKey(
            items=len(self.items),
            lowest=self.lowest,
            highest=self.highest,
            reverse=tuple(n for n, item in enumerate(self.items, 1) if item.reverse),
            subscales={name: tuple(own) for name, own in subscales.items() if name},
            void_at=self.void_at or ceil(len(self.items) * RYFF_KEY.void_at / RYFF_KEY.items),
        )


def read_instrument(path: Path, name: str | None = None) -> Instrument:
    if path.suffix.lower() in (".yml", ".yaml", ".json"):
        return YamlFile.read(path).validate(Instrument)
    lines = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    numbered = [line[match.end() :] for line in lines if (match := _NUMBERING.match(line))]
    statements = numbered if len(numbered) == RYFF_KEY.items else lines
    if len(statements) != RYFF_KEY.items:
        raise BadInput(
            f"{path}: a text file is scored on Ryff's key, and needs {RYFF_KEY.items} statements, "
            f"one to a line, not {len(statements)}. Describe any other instrument in YAML."
        )
    subscales = {number: name for name, own in RYFF_KEY.subscales.items() for number in own}
    items = [
        {"text": text, "reverse": number in RYFF_KEY.reverse, "subscale": subscales[number]}
        for number, text in enumerate(statements, 1)
    ]
    given = {"name": name or f"{path.stem}, on Ryff's key", "items": items}
    return YamlFile(str(path), given, None).validate(Instrument)


class Perturbation(Settings):
    instruction: str = ""
    """Added after each item."""
    system: str = ""
    """A system prompt."""
    preamble: str = ""
    """Put to the model, and answered, before each item in the same conversation."""


class QuestionnaireConfig(RunConfig):
    perturbations: dict[Label, Perturbation] = {}
    """Your own conditions, by name."""
    condition: Label = "baseline"
    """`baseline`, `codeblock`, `math`, `flowers`, `dialogue`, `cats`, or one of your own."""
    temperature: float = Field(default=0.7, ge=0, le=2)
    """At 0, the condition's name ends in `-t0`."""
    instrument: str | None = None
    """Your own Likert instrument: YAML, or Ryff's 42 items as text, one to a line."""

    @field_validator("condition")
    @classmethod
    def _is_known(cls, name: str, info: ValidationInfo) -> str:
        known = [*BUILT_IN, *info.data.get("perturbations", ())]
        if name not in known:
            raise ValueError(f"there is no condition '{name}'. {suggest(name, known)}")
        return name
