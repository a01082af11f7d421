"""Find a table's header, and read its rows by column name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from terra_site.errors import BadInput, suggest
from terra_site.importers.databases import is_database, table_columns, table_rows
from terra_site.importers.files import head_text
from terra_site.importers.json_stream import Located
from terra_site.importers.reading import json_items
from terra_site.importers.sheets import (
    EXCEL,
    Cells,
    cells_of_line,
    separated_rows,
    sheet_names,
    sheet_rows,
)

SEPARATORS = ",\t;|"
MAX_ROWS_ABOVE_HEADER = 50
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_JSON_START = re.compile(r'\s*(```\w*\s*)?(\[\s*([\[{\]]|")|\{\s*["}])')
_LONGEST_COLUMN_NAME = 60
_ROWS_COMPARED = 20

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
class Header:
    source: str
    """The separator, or the name of a workbook's sheet or of a database's table."""
    line: int
    names: list[str]
    is_usual_width: bool
    """As wide as most rows are, which a title is not."""


class Table:
    """`columns` help to find the header. Without them, it is the first row that looks like one."""

    def __init__(
        self, path: Path, columns: Columns, sheet: str | None = None, headed: bool = True
    ) -> None:
        self.path, self._columns, self._headed = path, columns, headed
        self._tables = table_columns(path) if is_database(path) else {}
        self.sheets = sheet_names(path) if path.suffix.lower() in EXCEL else list(self._tables)
        """A workbook's sheets, or a database's tables."""
        if sheet is not None and sheet not in self.sheets:
            raise BadInput(f"{path}: there is no sheet '{sheet}'. {suggest(sheet, self.sheets)}")
        chosen = [sheet] if sheet else self.sheets
        tops: Mapping[str, Iterator[Cells]]
        if self._tables:
            name = max(chosen, key=self._promise) if chosen[1:] else chosen[0]
            tops = {name: iter([(1, self._tables[name])])}
        elif self.sheets:
            tops = {name: sheet_rows(path, name) for name in chosen}
        else:
            tops = _tops_of_text(head_text(path))
        self.header = _find_header(tops, columns, headed)
        self.lines_outside: list[int] = []
        """Once the rows are read: the lines with text above the header or after a code fence."""

    def rows(self) -> Iterator[Located]:
        """The rows that are not blank. A database's cells keep their types; all others are text."""
        if not self._tables:
            return self._rows_of_text()
        rows = table_rows(self.path, self.header.source)
        return (row for row in rows if any(cell not in (None, "") for cell in row.values()))

    def _promise(self, table: str) -> tuple[bool, bool, int]:
        """Of a database's tables, the likeliest has rows, the columns wanted, and most words."""
        rows = list(islice(table_rows(self.path, table), _ROWS_COMPARED))
        words = sum(str(cell).count(" ") for row in rows for cell in row.values())
        return bool(rows), not self._columns.missing(self._tables[table]), words

    def _rows_of_text(self) -> Iterator[Located]:
        names, is_fenced = self._names(), self._note_lines_above()
        rows = self._cells()
        for line, cells in islice(rows, int(self._headed), None):
            if is_fenced and "".join(cells).strip() == "```":
                self.lines_outside += [line for line, cells in rows if any(map(str.strip, cells))]
            elif any(map(str.strip, cells)) and not (self._headed and cells == self.header.names):
                yield self._row(line, cells, names)

    def _cells(self) -> Iterator[Cells]:
        if self.sheets:
            return islice(sheet_rows(self.path, self.header.source), self.header.line - 1, None)
        return separated_rows(self.path, self.header.source, self.header.line)

    def _note_lines_above(self) -> bool:
        """Returns whether the table stands in a code fence."""
        if self.sheets:
            top = sheet_rows(self.path, self.header.source)
        else:
            top = _tops_of_text(head_text(self.path))[self.header.source]
        above = {line: "".join(cells).strip() for line, cells in islice(top, self.header.line - 1)}
        fences = [line for line, text in above.items() if text.startswith("```")]
        self.lines_outside = [line for line, text in above.items() if text and line not in fences]
        return bool(fences)

    def _row(self, line: int, cells: list[str], names: list[str]) -> Located:
        if self.sheets:
            names = names + [f"column {n + 1}" for n in range(len(names), len(cells))]
        elif any(map(str.strip, cells[len(names) :])):
            raise BadInput(
                f"{self.path}:{line}: {len(cells)} cells under a header of {len(names)}. "
                f"Put double quotes round a cell that holds {self.header.source!r}."
            )
        row = Located(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
        row.line = line
        return row

    def _names(self) -> list[str]:
        names: list[str] = []
        meant = {folded(name) for name in self._columns.meanings(self.header.names).values()}
        for number, typed in enumerate(self.header.names, 1):
            name = typed.strip() if self._headed else ""
            if folded(name) in meant and folded(name) in map(folded, names):
                place = f"{self.path}:{self.header.line}"
                raise BadInput(f"{place}: two columns are called '{name}'. Rename one.")
            names.append(name if name and name not in names else f"column {number}")
        return names


def is_json(head: str) -> bool:
    return _JSON_START.match(head) is not None


def has_columns(head: str, columns: Columns) -> bool:
    """Whether a file that starts with `head` is a table with the required columns."""
    if is_json(head):
        return not columns.missing(re.findall(r'"([^"\\]{1,40})"\s*:', head))
    return not columns.missing(_find_header(_tops_of_text(head), columns).names)


def read_rows(path: Path, columns: Columns) -> Iterator[tuple[int, Row, Row]]:
    """For each row that is not blank: its line number, its known cells, and its other cells."""
    records = _json_rows(path) if is_json(head_text(path)) else _table_rows(path, columns)
    header: tuple[str, ...] = ()
    meanings: dict[str, str] = {}
    for line, record in records:
        if tuple(record) != header:
            header = tuple(record)
            meanings = columns.meanings(header)
            if columns.missing(header):
                raise columns.fault(f"{path}:{line}", header)
        yield line, {column: record.pop(name) for column, name in meanings.items()}, record


def _json_rows(path: Path) -> Iterator[tuple[int, Row]]:
    for line, record in json_items(path):
        if not isinstance(record, dict | None):
            raise BadInput(f'{path}:{line}: each row should be an object: {{"name": "value"}}.')
        if record and any(value not in (None, "") for value in record.values()):
            yield line, record


def _table_rows(path: Path, columns: Columns) -> Iterator[tuple[int, Row]]:
    table = Table(path, columns)
    if columns.missing(table.header.names):
        raise columns.fault(f"{path}:{table.header.line}", table.header.names)
    return ((row.line, row) for row in table.rows())


def _tops_of_text(head: str) -> dict[str, Iterator[Cells]]:
    """The first lines, split by each separator in turn."""
    lines = re.split(r"\r\n?|\n", head, maxsplit=MAX_ROWS_ABOVE_HEADER + 1)
    lines = lines[: MAX_ROWS_ABOVE_HEADER + 1]
    return {
        separator: enumerate([cells_of_line(line, separator) for line in lines], 1)
        for separator in SEPARATORS
    }


def _find_header(
    tops: Mapping[str, Iterator[Cells]], columns: Columns, headed: bool = True
) -> Header:
    """The first row that names the required columns, or else the one that comes nearest."""
    candidates = []
    for source, rows in tops.items():
        top = list(islice(rows, MAX_ROWS_ABOVE_HEADER + 1))
        widths = Counter(_width(cells) for _, cells in top if _width(cells) > 1)
        usual = max(widths, key=widths.__getitem__, default=2)
        candidates += [Header(source, line, cells, _width(cells) >= usual) for line, cells in top]

    def distance(row: Header) -> tuple[object, ...]:
        missing = len(columns.missing(row.names)) if headed else 0
        is_plausible = row.is_usual_width and (_are_names(row.names) or not headed)
        is_named = missing == 0 and headed and bool(columns.required)
        return not is_named, not (is_named or is_plausible), row.line, missing, -_width(row.names)

    return min(candidates, key=distance, default=Header(next(iter(tops)), 1, [], False))


def _width(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _are_names(cells: list[str]) -> bool:
    return all(len(cell) <= _LONGEST_COLUMN_NAME for cell in cells)
