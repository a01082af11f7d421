"""A map: where a log's rows are, which field is what, and what each type of row means."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import regex
import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from terra_site.bundle import Kind
from terra_site.bundle.results import Best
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
    if _STEP.sub("", rows) or re.search(r"\s\|\|?\s", rows):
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


def _checked_quantity(name: str) -> str:
    if not name.isidentifier():
        raise ValueError("a quantity's name is one word, such as position or coins_left.")
    return name


def _checked_value(given: Any) -> Any:
    if isinstance(given, dict):
        return Derived.model_validate(given)
    if isinstance(given, bool):
        return f"`{str(given).lower()}`"
    return checked_expression(given) if isinstance(given, str) else given


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [] if given is None else [given]


Value = Annotated[str | Derived, BeforeValidator(_checked_value)]
Values = Annotated[tuple[Value, ...], BeforeValidator(_listed)]
RowsPath = Annotated[str, AfterValidator(_checked_rows)]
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
    once: Values = ()
    order: Values = ()


class TypeRule(Fields):
    """What some rows are: those of a type, a list or a pattern. It overrides the map's fields."""

    when: Value | None = None
    each: Value | None = None
    kind: Annotated[str, AfterValidator(_checked_kind)] | None = None
    form: str | None = None
    tells: Annotated[str, AfterValidator(_checked_template)] | None = None
    cause: str | None = None
    notable: bool = False
    lines: tuple["TypeRule", ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, given: Any) -> Any:
        if isinstance(given, list):
            return {"lines": given}
        return {"kind": given} if isinstance(given, str) else {} if given is None else given

    def with_its_lines(self) -> Iterator["TypeRule"]:
        yield self
        for line in self.lines:
            yield from line.with_its_lines()


class ResultFields(_Section):
    """Where the log has each field of an agent's `Result`."""

    role: Value | None = None
    team: Value | None = None
    won: Value | None = None
    rank: Value | None = None
    score: Value | None = None


class ResultRule(ResultFields):
    """What any row may say of its speaker, of whoever `of` names, or of `each` entry's key."""

    when: Value | None = None
    each: Value | None = None
    of: Value | None = None
    quantities: dict[Annotated[str, AfterValidator(_checked_quantity)], Value] = {}

    def of_the_row(self) -> list[Value | None]:
        """The values that are sought in the row itself, and not in its entries."""
        own = [getattr(self, name) for name in ("of", *ResultFields.model_fields)]
        return [self.when, *([self.each] if self.each else [*own, *self.quantities.values()])]


class CastList(ResultFields):
    source: Value = Field(alias="from")
    id: Value | None = None
    name: Value | None = None
    model: Value | None = None
    lab: Value | None = None
    persona: Value | None = None
    traits: dict[str, Value] = {}


_WITH_OR_WITHOUT_RULES = Discriminator(lambda given: "with" if isinstance(given, dict) else "bare")


class _Layout(_Section):
    rows: Annotated[
        Annotated[tuple[RowsPath, ...], BeforeValidator(_listed), Tag("bare")]
        | Annotated[dict[RowsPath, TypeRule], Tag("with")],
        _WITH_OR_WITHOUT_RULES,
    ] = ()
    sheet: str | None = None
    header: bool = True
    by_column: bool = False
    turns: Annotated[
        Annotated[Annotated[str, AfterValidator(_checked_turns)] | None, Tag("bare")]
        | Annotated[dict[Pattern, TypeRule], Tag("with")],
        _WITH_OR_WITHOUT_RULES,
    ] = None
    top: dict[str, Pattern] = {}
    scenes: Pattern | None = None
    parts: Pattern | None = None
    not_speakers: Words = ()
    beside: str | None = None
    join: Value | None = None
    runs: Values = ()


class LogMap(Fields, _Layout):
    when: Value | None = None
    lines: tuple[TypeRule, ...] = ()
    kind: Value | None = None
    type: Value | None = None
    types: dict[str, TypeRule] = {}
    cast: Annotated[tuple[CastList, ...], BeforeValidator(_listed)] = ()
    results: Annotated[tuple[ResultRule, ...], BeforeValidator(_listed)] = ()
    winners: Value | None = None
    best: Best | None = None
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
    """Of a known map: what every such log shows. See `known`."""

    @model_validator(mode="after")
    def _names_some_words(self) -> "LogMap":
        has_words = self.text or self.thought or self.deed or self.tools
        if not (has_words or self.turns or any(self.rules())):
            raise ValueError("a map needs 'text': the field that holds the words.")
        return self

    @property
    def sources(self) -> dict[str, TypeRule]:
        """The patterns of `turns`, or the paths of `rows`, where each has a rule of its own."""
        return next((each for each in (self.turns, self.rows) if isinstance(each, dict)), {})

    def rules(self) -> Iterator[TypeRule]:
        for rule in (*self.sources.values(), *self.types.values(), *self.lines):
            yield from rule.with_its_lines()

    def paths(self) -> list[FieldPath]:
        """Every field that it names for a row."""
        values = [*self.runs, self.when, self.kind, self.type, self.title, self.description]
        values += [self.winners, *(value for each in self.results for value in each.of_the_row())]
        for rule in self.rules():
            told = set(PLACEHOLDER.findall(rule.tells or "")) - {"speaker", "to"}
            values += [rule.when, rule.each, *sorted(told)]
        for section in (self, *self.rules()):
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
        return value["kind"] if is_kind_alone else {k: _of_key(k, v) for k, v in value.items()}
    return value


def _of_key(key: str, value: Any) -> Any:
    is_rules = key == "lines" and isinstance(value, tuple)
    return [_compact(rule) for rule in value] if is_rules else _compact(value)
