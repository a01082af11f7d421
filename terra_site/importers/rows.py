"""Read a table as people save one: CSV with any common separator, JSON Lines or a JSON list."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from terra_site.errors import BadInput
from terra_site.importers.reading import MAX_RECORD, json_items, open_text, text_lines

SEPARATORS = ",\t;|"
MAX_ROWS_ABOVE_HEADER = 50
HEAD = 1 << 16

_JSON_START = re.compile(r'\s*(\[\s*[\[{\]]|\{\s*["}])')

Row = dict[str, Any]


def folded(name: str) -> str:
    """A name less its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Columns:
    names: Mapping[str, Sequence[str]]
    """For each column, the folded names that it goes by, best first."""
    required: Sequence[str]

    def meanings(self, header: Iterable[str]) -> dict[str, str]:
        """For each column that is present, its name in `header`."""
        present = {folded(name): name for name in reversed(list(header))}
        found = {
            column: next((present[name] for name in names if name in present), None)
            for column, names in self.names.items()
        }
        return {column: name for column, name in found.items() if name is not None}

    def missing(self, header: Iterable[str]) -> list[str]:
        found = self.meanings(header)
        return [column for column in self.required if column not in found]

    def fault(self, place: str, header: Sequence[str]) -> BadInput:
        wanted = " and no ".join(
            f"'{column}' column (or {', '.join(self.names[column][1:5])})"
            for column in self.missing(header)
        )
        found = ", ".join(repr(name.strip()[:30]) for name in header[:12]) or "nothing"
        return BadInput(f"{place}: there is no {wanted}. Found: {found}.")


@dataclass(frozen=True)
class _Header:
    separator: str
    line: int
    names: list[str]


def is_json(head: str) -> bool:
    return _JSON_START.match(head) is not None


def has_columns(head: str, columns: Columns) -> bool:
    """Whether a file that starts with `head` is a table with the required columns."""
    if is_json(head):
        return not columns.missing(re.findall(r'"([^"\\]{1,40})"\s*:', head))
    return not columns.missing(_find_header(head, columns).names)


def read_rows(path: Path, columns: Columns) -> Iterator[tuple[int, Row, Row]]:
    """For each row that is not blank: its line number, its known cells, and its other cells."""
    with open_text(path) as file:
        head = file.read(HEAD)
    records = _json_records(path) if is_json(head) else _csv_records(path, head, columns)
    header: tuple[str, ...] = ()
    meanings: dict[str, str] = {}
    for line, record in records:
        if tuple(record) != header:
            header = tuple(record)
            meanings = columns.meanings(header)
            if columns.missing(header):
                raise columns.fault(f"{path}:{line}", header)
        yield line, {column: record.pop(name) for column, name in meanings.items()}, record


def _json_records(path: Path) -> Iterator[tuple[int, Row]]:
    for line, record in json_items(path):
        if not isinstance(record, dict | None):
            raise BadInput(f'{path}:{line}: each row should be an object: {{"name": "value"}}.')
        if record and any(value not in (None, "") for value in record.values()):
            yield line, record


def _find_header(head: str, columns: Columns) -> _Header:
    """The first row that names the required columns, or else the one that comes nearest."""
    lines = re.split(r"\r\n?|\n", head, maxsplit=MAX_ROWS_ABOVE_HEADER + 1)
    candidates = [
        _Header(separator, number, next(csv.reader([line], delimiter=separator), []))
        for number, line in enumerate(lines[: MAX_ROWS_ABOVE_HEADER + 1], 1)
        for separator in sorted(SEPARATORS, key=line.count, reverse=True)
    ]
    return min(candidates, key=lambda row: (len(columns.missing(row.names)), len(row.names) < 2))


def _csv_records(path: Path, head: str, columns: Columns) -> Iterator[tuple[int, Row]]:
    header = _find_header(head, columns)
    if columns.missing(header.names):
        raise columns.fault(f"{path}:{header.line}", header.names)
    names = _distinct(path, header, columns)
    for line, cells in _csv_rows(path, header):
        if any(map(str.strip, cells[len(names) :])):
            raise BadInput(
                f"{path}:{line}: {len(cells)} cells under a header of {len(names)}. "
                f"Put double quotes round a cell that holds {header.separator!r}."
            )
        if cells != header.names and any(map(str.strip, cells)):
            cells += [""] * (len(names) - len(cells))
            yield line, dict(zip(names, cells, strict=False))


def _distinct(path: Path, header: _Header, columns: Columns) -> list[str]:
    names = [name.strip() or f"column {number}" for number, name in enumerate(header.names, 1)]
    for name in columns.meanings(names).values():
        if sum(folded(other) == folded(name) for other in names) > 1:
            raise BadInput(f"{path}:{header.line}: two columns are called '{name}'. Rename one.")
    return names


def _csv_rows(path: Path, header: _Header) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_RECORD)
    reader = csv.reader(
        islice(text_lines(path), header.line, None),
        delimiter=header.separator,
        skipinitialspace=header.names[-1].startswith(" "),
        strict=True,
    )
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise BadInput(
            f"{path}:{line}: this row cannot be read ({error}). A cell that starts with a double "
            'quote must end with one, and quotes inside it are doubled: "She said ""no"".".'
        ) from None
