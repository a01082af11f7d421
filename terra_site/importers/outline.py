"""The outline of a log: its fields, each with a sample, or the first lines of a text."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from terra_site.errors import BadInput
from terra_site.importers.files import plain_suffix
from terra_site.importers.rows import Table, has_columns
from terra_site.importers.shape.guess import TABLES
from terra_site.importers.shape.logfile import USUAL_COLUMNS, LogFile

MOST_FIELDS = 200
_ENTRIES_SAMPLED = 200
_LINES_OF_TEXT = 30
_LONGEST_SAMPLE = 80
# An object with more keys than this is a collection, unless it is a row of a list.
_MOST_KEYS = 40


@dataclass
class Field:
    path: str
    """As a map spells it, such as `rounds[].talk[].text`. Of a text, the line's number."""
    sample: str
    characters: int = 0
    """How much it holds in the entries that were sampled."""


def outline_of(path: Path) -> list[Field]:
    """Empty for a file that is not JSON, a table or a text."""
    with suppress(BadInput):
        file = LogFile(path)
        if file.is_json:
            return _fields(file.outline)
        if plain_suffix(path) in TABLES or has_columns(file.head, USUAL_COLUMNS):
            return _fields(Table(path, USUAL_COLUMNS).rows())
        if "\0" not in file.head:
            lines = ((n, line) for n, line in enumerate(file.lines(), 1) if line.strip())
            return [Field(f"line {n}", _sample(text)) for n, text in islice(lines, _LINES_OF_TEXT)]
    return []


def outline_lines(fields: list[Field], most: int) -> list[str]:
    """A line for each field if there is room, and otherwise one for each of the fullest objects."""
    if len(fields) <= most or not any(each.characters for each in fields):
        return [f"{each.path}: {each.sample}" for each in fields[:most]]
    objects: dict[str, list[Field]] = defaultdict(list)
    for each in fields:
        objects[each.path.rpartition(".")[0]].append(each)
    if len(objects) == 1:
        rest = ", ".join(each.path for each in fields[most - 1 :])
        return [*outline_lines(fields[: most - 1], most), f"and {rest}"]
    by_size = sorted(objects, key=lambda path: -sum(each.characters for each in objects[path]))
    return [
        f"{path or 'at the top'}: {', '.join(each.path.rpartition('.')[2] for each in inner)}"
        for path, inner in objects.items()
        if path in by_size[:most]
    ]


def _fields(records: Iterable[Any]) -> list[Field]:
    found: dict[str, Field] = {}
    for record in islice(records, _ENTRIES_SAMPLED):
        _note(record, "", found)
    return list(found.values())


def _note(value: Any, path: str, found: dict[str, Field]) -> None:
    if isinstance(value, dict):
        is_collection = len(value) > _MOST_KEYS and not path.endswith("[]")
        for key, inner in islice(value.items(), _ENTRIES_SAMPLED):
            is_entry = path and (is_collection or str(key).isdecimal())
            _note(inner, f"{path}.{'*' if is_entry else key}".removeprefix("."), found)
    elif isinstance(value, list):
        for inner in value[:_ENTRIES_SAMPLED]:
            _note(inner, f"{path}[]", found)
    elif value not in (None, "") and (path in found or len(found) < MOST_FIELDS):
        if path not in found:
            found[path] = Field(path, _sample(str(value)))
        found[path].characters += len(str(value))


def _sample(text: str) -> str:
    return clipped(" ".join(text[: 10 * _LONGEST_SAMPLE].split()), _LONGEST_SAMPLE)


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"
