"""What the files hold, with no idea of what it means: records, their fields and their texts."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import click
from pydantic_core import from_json

from terra_site.errors import BadInput
from terra_site.importers.databases import is_database
from terra_site.importers.files import head_text, open_text, plain_suffix
from terra_site.importers.rows import Columns, Table, is_json
from terra_site.importers.sheets import WORKBOOKS

MOST_CHARACTERS = 2_000_000
MOST_RECORDS = 10_000
"""Past either, the rest of the files is not looked at."""

LINE = "(line)"
"""The field of a line of plain text."""

_SETTINGS = (".yaml", ".yml", ".toml")
_TYPE_FIELDS = ("type", "kind", "event", "event_type", "role", "key")
_MOST_FIELDS, _MOST_DEPTH, _LONGEST_LABEL = 60, 70, 80
_WITHIN = ", at "
_JSON_START = re.compile(r"[\[{]")
_LAX_JSON = re.compile(r"\\u[dD][89a-fA-F]..|\t")


@dataclass(slots=True, eq=False)
class Record:
    """A JSON object, a table's row or a line of text."""

    fields: dict[str, Any]
    path: str
    """Such as `rounds[].plays[]`."""
    place: str
    parent: "Record | None"

    def labels(self) -> dict[str, str]:
        """Its short texts, such as names and types, by field."""
        return {
            key: value.strip()
            for key, value in self.fields.items()
            if isinstance(value, str) and len(value) <= _LONGEST_LABEL
        }

    def type(self) -> str:
        return " ".join(v for key in _TYPE_FIELDS if isinstance(v := self.fields.get(key), str))

    def lineage(self) -> Iterator["Record"]:
        record: Record | None = self
        while record:
            yield record
            record = record.parent


class Value(NamedTuple):
    text: str
    path: str
    key: str
    record: Record
    is_ignored: bool
    """The map leaves it unread on purpose."""


class _Listed(NamedTuple):
    path: str
    beginnings: list[int]
    """A hash of the first entry, of the first two, and so on."""
    values: slice
    """Of `Raw.values`."""


class _Position(NamedTuple):
    path: str
    place: str
    key: str = ""
    record: Record | None = None
    is_skipped: bool = False


class Raw:
    def __init__(
        self, files: Sequence[Path], ignored: Collection[str], skipped: Collection[str]
    ) -> None:
        self.name = files[0].name if files else ""
        self.records: list[Record] = []
        """Less those that the map ignores or skips."""
        self.values: list[Value] = []
        """Each text of several words."""
        self.filled: Counter[str] = Counter()
        """By path, the texts that are not empty."""
        self.is_cut = self.is_plain_text = False
        self._ignored = [f".{_bare(path)}." for path in ignored]
        self._ignores: dict[str, bool] = {}
        self._skipped = set(map(_bare, skipped))
        self._lists: list[_Listed] = []
        self._characters = self._count = 0
        for path in files:
            # What cannot be read here is a part of a format with its own reader, such as a zip.
            with suppress(BadInput, RecursionError):
                if not self._is_full():
                    self._read(path)

    def ignores(self, path: str) -> bool:
        if path not in self._ignores:
            self._ignores[path] = any(each in f".{_bare(path)}." for each in self._ignored)
        return self._ignores[path]

    def history(self) -> Iterator[Value]:
        """The texts of each list that another list repeats whole, and then goes on from."""
        begun = {(each.path, start) for each in self._lists for start in each.beginnings[:-1]}
        for each in self._lists:
            if (each.path, each.beginnings[-1]) in begun:
                yield from self.values[each.values]

    def _is_full(self) -> bool:
        self.is_cut |= self._characters >= MOST_CHARACTERS or self._count >= MOST_RECORDS
        return self.is_cut

    def _read(self, path: Path) -> None:
        head = head_text(path)
        if is_json(head):
            self._read_json(path)
        elif plain_suffix(path) in (".csv", ".tsv", *WORKBOOKS) or is_database(path):
            self._read_tables(path)
        elif plain_suffix(path) not in _SETTINGS and "\0" not in head:
            self.is_plain_text = True
            for number, line in enumerate(click.unstyle(self._start_of(path)).split("\n"), 1):
                if line.strip() and not self._is_full():
                    self._walk({LINE: line.strip()}, _Position("", f"{path.name}:{number}"))
        self._is_full()

    def _start_of(self, path: Path) -> str:
        with open_text(path) as file:
            return file.read(MOST_CHARACTERS - self._characters)

    def _read_json(self, path: Path) -> None:
        text, before = self._start_of(path), self._characters
        decoder, line, counted, end = json.JSONDecoder(strict=False), 1, 0, 0
        while (start := _JSON_START.search(text, end)) and not self._is_full():
            line, counted = line + text.count("\n", counted, start.start()), start.start()
            try:
                value, end = decoder.raw_decode(text, counted)
            except ValueError:
                value, end = _cut_off_json(text[counted:]), len(text)
            is_alone = line == 1 and not _JSON_START.search(text, end)
            self._walk(value, _Position("", path.name + (_WITHIN if is_alone else f":{line}")))
        self._characters = before + len(text)

    def _read_tables(self, path: Path) -> None:
        first = Table(path, Columns({}, ()))
        sheets = first.sheets if len(first.sheets) > 1 else []
        for sheet in sheets or [""]:
            with suppress(BadInput):
                for row in (Table(path, Columns({}, ()), sheet) if sheet else first).rows():
                    if self._is_full():
                        return
                    self._characters += sum(len(str(cell)) for cell in row.values())
                    self._walk(row, _Position(sheet, f"{path.name}:{row.line}"))

    def _walk(self, value: Any, at: _Position) -> int:
        """Note all that is in a value, and return a hash of its texts."""
        if isinstance(value, str):
            if value.startswith(("{", "[")) and (inner := _json_within(value)):
                return self._walk(inner, at)
            self.filled[at.path] += bool(value)
            if at.record and (" " in value.strip() or not value.isascii()):
                is_ignored = at.is_skipped or self.ignores(at.path)
                self.values.append(Value(value, at.path, at.key, at.record, is_ignored))
            return hash(value)
        if self._count >= MOST_RECORDS or at.path.count(".") > _MOST_DEPTH:
            return 0
        if isinstance(value, list):
            return self._walk_list(value, at)
        return self._walk_record(value, at) if isinstance(value, dict) else 0

    def _walk_list(self, entries: list[Any], at: _Position) -> int:
        start, hashes = len(self.values), []
        for index, entry in enumerate(entries[:MOST_RECORDS]):
            if isinstance(entry, str | list | dict):
                place = f"{at.place}[{index}]" if _WITHIN in at.place else at.place
                hashes.append(self._walk(entry, _Position(f"{at.path}[]", place, *at[2:])))
        if len(self.values) > start:
            beginnings = list(accumulate(hashes, lambda *pair: hash(pair)))
            self._lists.append(_Listed(at.path, beginnings, slice(start, len(self.values))))
        return hash(tuple(hashes))

    def _walk_record(self, fields: dict[str, Any], at: _Position) -> int:
        self._count += 1
        record = Record(fields, at.path, at.place.removesuffix(_WITHIN), at.record)
        is_skipped = at.is_skipped or bool(
            self._skipped and not self._skipped.isdisjoint(map(_bare, record.labels().values()))
        )
        if not (is_skipped or self.ignores(at.path)):
            self.records.append(record)
        hashes = []
        for name, inner in fields.items():
            if isinstance(inner, str | list | dict):
                is_index = name.isdigit() or len(fields) > _MOST_FIELDS
                path = f"{at.path}.{'*' if is_index else name}".lstrip(".")
                place = at.place
                if _WITHIN in place:
                    place += name if place.endswith(_WITHIN) else f".{name}"
                key = at.key if is_index else name
                hashes.append(self._walk(inner, _Position(path, place, key, record, is_skipped)))
        return hash(tuple(hashes))


@lru_cache(4096)
def _bare(path: str) -> str:
    """A path less its brackets, letter case and punctuation."""
    steps = re.sub(r"\[[^\]]*\]|[^\w.]|_", "", path.casefold()).split(".")
    return ".".join(filter(None, steps))


def _json_within(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def _cut_off_json(text: str) -> Any:
    try:
        return from_json(_LAX_JSON.sub("  ", text), allow_partial=True)
    except ValueError:
        return None
