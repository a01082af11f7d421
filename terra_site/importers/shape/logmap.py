"""A map: where a log's rows are, which field is what, and what each type of row means."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import regex
import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from terra_site.bundle import Kind
from terra_site.errors import suggest
from terra_site.importers.shape.expressions import (
    PLACEHOLDER,
    Derived,
    FieldPath,
    checked_expression,
    checked_pattern,
    paths_of,
)
from terra_site.userfiles import YamlFile

SKIP = "skip"
EACH_ENTRY, EACH_VALUE = "[]", "*"

_STEP = re.compile(r'\[\*?\]|\*|"((?:[^"\\]|\\.)*)"|([^."\[\]*]+)|\.')


def steps_of(rows: str) -> tuple[str, ...]:
    """`days[].talk` is the key `days`, each entry, the key `talk`, and each entry of that."""
    if _STEP.sub("", rows):
        raise ValueError("should be a path such as events, rounds[].messages or agents.*.diary.")
    steps = [
        yaml.safe_load(step[0]) if step[1] is not None else step[0].replace("[*]", EACH_ENTRY)
        for step in _STEP.finditer(rows)
        if step[0] != "."
    ]
    return tuple(steps if steps[-1:] in ([], [EACH_ENTRY], [EACH_VALUE]) else [*steps, EACH_ENTRY])


def _checked_rows(rows: str) -> str:
    steps_of(rows)
    return rows


def _checked_template(template: str) -> str:
    for source in PLACEHOLDER.findall(template):
        checked_expression(source)
    return template


def _checked_turns(pattern: str) -> str:
    if "speaker" not in regex.compile(checked_pattern(pattern)).groupindex:
        raise ValueError("needs a group for the name, as in '^(?P<speaker>\\w+): '.")
    return pattern


def _checked_kind(kind: str) -> str:
    kinds = [*Kind, SKIP]
    if kind.lower() not in kinds and "." not in kind:
        raise ValueError(f"no kind '{kind}'. {suggest(kind, kinds)}")
    return kind.lower()


def _checked_value(given: Any) -> Any:
    if isinstance(given, dict):
        return Derived.model_validate(given)
    return checked_expression(given) if isinstance(given, str) else given


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [] if given is None else [given]


Value = Annotated[str | Derived, BeforeValidator(_checked_value)]
Values = Annotated[tuple[Value, ...], BeforeValidator(_listed)]
Pattern = Annotated[str, AfterValidator(checked_pattern)]
Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class _Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, populate_by_name=True, coerce_numbers_to_str=True
    )


class Fields(_Section):
    """Which field of a row is what. docs/maps.md describes each."""

    speaker: Value | None = None
    name: Value | None = None
    role: Value | None = None
    text: Value | None = None
    thought: Values = ()
    deed: Value | None = None
    tools: Value | None = None
    private: Value | None = None
    failed: Value | None = None
    to: Value | None = None
    audience: Value | None = None
    place: Value | None = None
    scene: Value | None = None
    time: Values = ()
    day: Value | None = None
    model: Value | None = None
    lab: Value | None = None
    tier: Value | None = None
    stand_in: Value | None = None
    data: dict[str, Value] = {}


class TypeRule(Fields):
    """What rows of one type are. Its fields take the place of the map's own."""

    kind: Annotated[str, AfterValidator(_checked_kind)] | None = None
    form: str | None = None
    tells: Annotated[str, AfterValidator(_checked_template)] | None = None
    cause: str | None = None
    notable: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_kind_alone(cls, given: Any) -> Any:
        return {"kind": given} if isinstance(given, str) else given


class CastList(_Section):
    source: Value = Field(alias="from")
    id: Value | None = None
    name: Value | None = None
    model: Value | None = None
    persona: Value | None = None
    traits: dict[str, Value] = {}


class _Layout(_Section):
    rows: Annotated[
        tuple[Annotated[str, AfterValidator(_checked_rows)], ...], BeforeValidator(_listed)
    ] = ()
    sheet: str | None = None
    header: bool = True
    by_column: bool = False
    turns: Annotated[str, AfterValidator(_checked_turns)] | None = None
    scenes: Pattern | None = None
    parts: Pattern | None = None
    not_speakers: Words = ()
    beside: str | None = None
    runs: Values = ()


class LogMap(Fields, _Layout):
    kind: Value | None = None
    type: Value | None = None
    types: dict[str, TypeRule] = {}
    cast: Annotated[tuple[CastList, ...], BeforeValidator(_listed)] = ()
    narrators: Words = ()
    agents: Words = ()
    failures: dict[Literal["unavailable", "unparseable", "empty", "refused"], Pattern] = {}
    title: Value | None = None
    description: Value | None = None
    collection: str | None = None
    run_noun: str | None = None
    about: str = ""
    ignore: Words = ()
    """Fields that are left unread on purpose, by their names or their paths."""
    recognise: Words = ()
    """Of a known map: fields whose names all stand near the start of such a log."""

    @model_validator(mode="after")
    def _names_some_words(self) -> "LogMap":
        if not (self.text or self.thought or self.deed or self.tools or self.types or self.turns):
            raise ValueError("a map needs 'text': the field that holds the words.")
        return self

    def paths(self) -> list[FieldPath]:
        """Every field that it names for a row."""
        values = [*self.runs, self.kind, self.type, self.title, self.description]
        for section in (self, *self.types.values()):
            for name in Fields.model_fields:
                given = getattr(section, name)
                values += given.values() if isinstance(given, dict) else _listed(given)
        return [path for value in values for path in paths_of(value)]

    def as_yaml(self) -> str:
        fields = self.model_dump(by_alias=True, exclude_unset=True, exclude={"recognise"})
        return yaml.safe_dump(_compact(fields), sort_keys=False, allow_unicode=True, width=1000)


def read_map(path: Path) -> LogMap:
    file = YamlFile.read(path)
    return file.validate(LogMap, {} if file.data is None else file.data)


def _compact(value: Any) -> Any:
    """As a person would type it: no list of one, and a rule with only a kind as that kind."""
    if isinstance(value, tuple | list):
        return _compact(value[0]) if len(value) == 1 else [_compact(each) for each in value]
    if isinstance(value, dict):
        is_kind_alone = list(value) == ["kind"]
        return value["kind"] if is_kind_alone else {k: _compact(v) for k, v in value.items()}
    return value
