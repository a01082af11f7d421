"""How a map names a value: a field, a JMESPath expression, a piece of a field, or a template."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, Self

import jmespath
import regex
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions, signature
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from terra_site.bundle.events import storable
from terra_site.bundle.labs import model_inside
from terra_site.errors import BadInput

FieldPath = tuple[str, ...]
Used = set[FieldPath]

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
SECONDS_FOR_A_PATTERN = 5

_JSON_WITHIN = regex.compile(r"(?s)(?|\s*+(\[.*\])\s*+\Z|[^{]*+(\{.*\}))")
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_LOOKS_LIKE_CODE = re.compile(r"[\[\]|&`'\"{}]|==")
# Of these, only the first child is evaluated on the row.
_CHAINS = ("index_expression", "projection", "filter_projection", "value_projection", "pipe")


class Derived(BaseModel):
    """A value that no field holds as it stands."""

    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True)

    source: str | None = Field(default=None, alias="from")
    tag: tuple[str, ...] = ()
    """With `from`: what stands within these tags."""
    pattern: str | None = None
    """With `from`: a regular expression, whose first group is the value."""
    without: str | None = None
    """With `from`: a regular expression for what to take out."""
    inside: str | None = None
    """A field, such as an id, somewhere in which a model is named."""
    text: str | None = None
    """Fixed text, with fields in braces."""

    @field_validator("tag", mode="before")
    @classmethod
    def _names_of_tags(cls, given: Any) -> Any:
        return [str(tag).strip("</>") for tag in (given if isinstance(given, list) else [given])]

    @field_validator("pattern", "without")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        return checked_pattern(pattern)

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        forms = (self.source and (self.tag or self.pattern or self.without), self.inside, self.text)
        if sum(map(bool, forms)) != 1:
            raise ValueError(
                "give 'from' with 'pattern', 'tag' or 'without'; or 'inside'; or 'text'."
            )
        for source in (self.source, self.inside, *PLACEHOLDER.findall(self.text or "")):
            checked_expression(source or "@")
        return self


Value = str | Derived


def checked_pattern(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"not a regular expression: {error}.") from None
    return pattern


def checked_expression(source: str) -> str:
    _compiled(source)
    return source


def search(pattern: str, text: str) -> Any:
    """The match, if any, of a pattern from a map."""
    try:
        return _pattern(pattern).search(text, timeout=SECONDS_FOR_A_PATTERN)
    except TimeoutError:
        raise _too_slow(pattern) from None


def matches(pattern: str, text: str) -> list[Any]:
    try:
        return list(_pattern(pattern).finditer(text, timeout=SECONDS_FOR_A_PATTERN))
    except TimeoutError:
        raise _too_slow(pattern) from None


def first_group(found: Any) -> str | None:
    """Of a match: its first group, or all of it if it has no groups."""
    return found[1 if found.groups() else 0] if found else None


def _too_slow(pattern: str) -> BadInput:
    return BadInput(f"the map's pattern {pattern!r} is too slow. Simplify it.")


def spelt(path: FieldPath) -> str:
    """A path as an expression."""
    return ".".join(
        key if _IDENTIFIER.fullmatch(key) else json.dumps(key, ensure_ascii=False) for key in path
    )


def is_blank(value: Any) -> bool:
    return value is None or (not value.strip() if isinstance(value, str) else value in ([], {}))


def holds(value: Any) -> bool:
    """Whether a condition is met. Zero is a value like any other, since it may be a seat."""
    return not (is_blank(value) or value in ("false", "False", "FALSE") or value is False)


def as_text(value: Any) -> str:
    if isinstance(value, str) or value is None:
        return value or ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return json.dumps(value, ensure_ascii=False)


def evaluate(value: Value | None, row: Mapping[str, Any], used: Used) -> Any:
    """What `value` names in `row`, or None. The fields that gave it are added to `used`."""
    if isinstance(value, str):
        if value in row:
            used.add((value,))
            return row[value]
        return _compiled(value).evaluate(row, used)
    return None if value is None else _derived(value, row, used)


def entries_of(value: Value, row: Mapping[str, Any], used: Used) -> Any:
    """As `evaluate`, but a pattern gives all its matches."""
    if not (isinstance(value, Derived) and value.pattern):
        return evaluate(value, row, used)
    whole = as_text(evaluate(value.source, row, used))
    whole = _within_tags(value.tag, whole) if value.tag else whole
    return [each.groupdict() or first_group(each) for each in matches(value.pattern, whole)]


def paths_of(value: Value | None) -> list[FieldPath]:
    if isinstance(value, Derived):
        sources = (value.source, value.inside, *PLACEHOLDER.findall(value.text or ""))
        return [path for source in sources for path in paths_of(source)]
    return _compiled(value).paths if value else []


def at_path(value: Any, path: FieldPath) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _derived(value: Derived, row: Mapping[str, Any], used: Used) -> str | None:
    if value.text:
        filled = {key: evaluate(key, row, used) for key in PLACEHOLDER.findall(value.text)}
        if any(map(is_blank, filled.values())):
            return None
        return PLACEHOLDER.sub(lambda place: as_text(filled[place[1]]), value.text)
    whole = as_text(evaluate(value.source or value.inside, row, used))
    if value.inside:
        return model_inside(whole)
    if value.tag:
        whole = _within_tags(value.tag, whole)
    if value.pattern:
        whole = first_group(search(value.pattern, whole)) or ""
    if value.without:
        edges = [0, *(edge for cut in matches(value.without, whole) for edge in cut.span()), None]
        kept = (whole[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        whole = "".join(kept).strip()
    return whole or None


def _within_tags(tags: tuple[str, ...], text: str) -> str:
    """A tag that is never closed gives nothing, since private words may follow it."""
    names = "|".join(map(regex.escape, tags))
    found = matches(rf"(?is)<({names})(?:\s[^<>]*)?>((?:(?!<\1>).)*?)</\1\s*>", text)
    return "\n\n".join(filter(None, (each[2].strip() for each in found)))


class _MapFunctions(Functions):  # type: ignore[misc]
    """What a map can call, beside JMESPath's own functions."""

    @signature({"types": []})  # type: ignore[untyped-decorator]
    def _func_json(self, value: Any) -> Any:
        return _parsed_within(value) if isinstance(value, str) else value

    @signature({"types": []}, {"types": []})  # type: ignore[untyped-decorator]
    def _func_at(self, entries: Any, key: Any) -> Any:
        name = as_text(key)
        if isinstance(entries, list):
            return entries[int(name)] if name.isdecimal() and int(name) < len(entries) else None
        return entries.get(name) if isinstance(entries, dict) else None


_OPTIONS = jmespath.Options(custom_functions=_MapFunctions())


@lru_cache(maxsize=4)
def _parsed_within(text: str) -> Any:
    """The JSON in a text, or the value that Python printed there. Words may stand round it."""
    found = first_group(_JSON_WITHIN.match(text)) or ""
    for parse in (json.JSONDecoder(strict=False).decode, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return json.loads(storable(json.dumps(parse(found), ensure_ascii=False)))
    return None


class _Expression:
    def __init__(self, source: str) -> None:
        self._source = source
        try:
            self._parsed = jmespath.compile(source)
        except (JMESPathError, RecursionError):
            if _LOOKS_LIKE_CODE.search(source) or not source:
                raise ValueError(
                    "not a JMESPath expression. Put double quotes round a field's name, "
                    """as in '"my [field]"'."""
                ) from None
            self._parsed = jmespath.compile(json.dumps(source))
        self.paths = list(_paths_in(self._parsed.parsed))
        self._is_plain = _is_plain(self._parsed.parsed)

    def evaluate(self, row: Mapping[str, Any], used: Used) -> Any:
        if not self._is_plain:
            used.update(self.paths)
            try:
                return self._parsed.search(row, _OPTIONS)
            except (JMESPathError, TypeError) as error:
                raise BadInput(f"the map's {self._source!r} fails here: {error}") from None
        # Of `a || b`, only the one that gave the value was used.
        for path in self.paths:
            if not is_blank(value := at_path(row, path)):
                used.add(path)
                return value
        return None


_compiled = cache(_Expression)
_pattern = cache(regex.compile)


def _is_plain(node: dict[str, Any]) -> bool:
    if node["type"] == "or_expression":
        return all(map(_is_plain, node["children"]))
    return all(step["type"] == "field" for step in _steps(node))


def _steps(node: dict[str, Any]) -> list[dict[str, Any]]:
    if node["type"] != "subexpression":
        return [node]
    return [step for child in node["children"] for step in _steps(child)]


def _paths_in(node: Any) -> Iterator[FieldPath]:
    if not isinstance(node, dict):
        return
    if node["type"] in ("field", "subexpression"):
        path: FieldPath = ()
        steps = _steps(node)
        if steps[0]["type"] == "function_expression":
            yield from _paths_in(steps[0])
            return
        for step in steps:
            if step["type"] != "field":
                with suppress(StopIteration):
                    path += next(_paths_in(step))
                break
            path += (step["value"],)
        yield path
    else:
        for child in node["children"][: 1 if node["type"] in _CHAINS else None]:
            yield from _paths_in(child)
