"""The cells of a table as people save one: separated text, a Markdown table or a workbook."""

import csv
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from terra_site.errors import BadInput
from terra_site.importers.databases import DATABASES
from terra_site.importers.files import MAX_RECORD, open_zip, text_lines

EXCEL = (".xlsx", ".xlsm")
WORKBOOKS = (*EXCEL, *DATABASES)
"""The suffixes of files that hold tables by name."""
MAX_SHARED_STRINGS_BYTES = 250_000_000
"""Of a workbook, whose text is held in memory while it is read."""

Cells = tuple[int, list[str]]
"""A row, with the number of its first line."""

_MARKDOWN_BAR = re.compile(r"(?<!\\)\|")
_MARKDOWN_RULE = re.compile(r"[\s|:-]*--[\s|:-]*")


def cells_of_line(line: str, separator: str) -> list[str]:
    if separator == "|" and line.lstrip().startswith("|"):
        inner = _MARKDOWN_BAR.split(line.strip().removeprefix("|").removesuffix("|"))
        return [cell.strip().replace("\\|", "|").replace("<br>", "\n") for cell in inner]
    csv.field_size_limit(MAX_RECORD)
    return next(csv.reader([line], delimiter=separator), [])


def separated_rows(path: Path, separator: str, first_line: int) -> Iterator[Cells]:
    """The rows from `first_line` on, all written in the manner of the first."""
    first = next(_lines_from(path, first_line), "")
    numbered = enumerate(_lines_from(path, first_line), first_line)
    if separator == "|" and first.lstrip().startswith("|"):
        rows = ((number, line) for number, line in numbered if not _MARKDOWN_RULE.fullmatch(line))
        return ((number, cells_of_line(line, "|")) for number, line in rows)
    if separator == "\t" and _quotes_are_text(path, first_line, first.count("\t")):
        return ((number, line.rstrip("\r\n").split("\t")) for number, line in numbered)
    spaced = any(cell.startswith(" ") for cell in cells_of_line(first, separator)[-1:])
    return _quoted_rows(path, separator, first_line, spaced)


def _lines_from(path: Path, first_line: int) -> Iterator[str]:
    return islice(text_lines(path), first_line - 1, None)


def _quoted_rows(path: Path, separator: str, first_line: int, spaced: bool) -> Iterator[Cells]:
    csv.field_size_limit(MAX_RECORD)
    reader = csv.reader(
        _lines_from(path, first_line), delimiter=separator, skipinitialspace=spaced, strict=True
    )
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise BadInput(
            f"{path}:{line}: this row cannot be read ({error}). A cell that starts with a double "
            'quote must end with one, and quotes inside it are doubled: "She said ""no"".".'
        ) from None


def _quotes_are_text(path: Path, first_line: int, tabs: int) -> bool:
    """Spreadsheets quote cells between tabs, and scripts do not.

    A script's file shows itself by a quote that breaks the rules, or that swallows whole rows.
    """
    try:
        for _, cells in _quoted_rows(path, "\t", first_line, spaced=False):
            lines = [line for line in "\t".join(cells).split("\n") if line.strip()]
            if len(lines) > 1 and all(line.count("\t") == tabs for line in lines):
                return True
    except BadInput:
        return True
    return False


def sheet_names(path: Path) -> list[str]:
    with _workbook(path) as workbook:
        return [sheet.title for sheet in workbook.worksheets]


def sheet_rows(path: Path, name: str) -> Iterator[Cells]:
    with _workbook(path) as workbook:
        sheet = workbook[name]
        # Some programs record a wrong size, which would cut the rows short.
        sheet.reset_dimensions()
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            yield number, [_as_typed(cell) for cell in row]


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    from openpyxl import load_workbook

    with open_zip(path) as archive, path.open("rb") as file:
        held = (m.file_size for m in archive.infolist() if "/worksheets/" not in m.filename)
        if sum(held) > MAX_SHARED_STRINGS_BYTES:
            megabytes = MAX_SHARED_STRINGS_BYTES // 10**6
            raise BadInput(f"{path}: past the limit of {megabytes} MB of text. Save it as CSV.")
        try:
            with warnings.catch_warnings(action="ignore"):
                workbook = load_workbook(file, read_only=True, data_only=True)
            yield workbook
        except (KeyError, ValueError, OSError, ParseError) as error:
            raise BadInput(f"{path}: not a workbook that can be read: {error}.") from None


def _as_typed(cell: object) -> str:
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)
