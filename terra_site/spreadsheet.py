"""CSV that is safe to open in a spreadsheet, which would run a cell that looks like a formula."""

import csv
import io
import json
import re
from codecs import StreamWriter
from collections.abc import Iterable, Sequence
from typing import TextIO

_COLLECTIONS = (list, tuple, dict)
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def safe_cell(value: object) -> object:
    """An apostrophe marks would-be formulas as text. Numbers stay numbers; lists become JSON."""
    if isinstance(value, str):
        return f"'{value}" if not value[:1].isalpha() and _is_formula(value) else value
    if isinstance(value, _COLLECTIONS):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value


def reversible_cell(text: str) -> str:
    """Like `safe_cell`, and `original_text` undoes it even for text that has its own apostrophe."""
    return f"'{text}" if _is_formula(text.lstrip("'")) else text


def original_text(cell: str) -> str:
    return cell.removeprefix("'") if _is_formula(cell.lstrip("'")) else cell


def _is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _SIGNED_NUMBER.fullmatch(text)


def typed_columns(spelt_out: str) -> dict[str, str]:
    """Of `name seq:BIGINT`, each name with its SQL type, which is text unless it is given."""
    pairs = (column.partition(":") for column in spelt_out.split())
    return {name: type or "VARCHAR" for name, _, type in pairs}


def write_csv(
    file: TextIO | StreamWriter, header: Sequence[str], rows: Iterable[Iterable[object]]
) -> None:
    """`file` must have been opened with `newline=""`."""
    writer = csv.writer(file)
    writer.writerow(map(safe_cell, header))
    writer.writerows(map(safe_cell, row) for row in rows)


def csv_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO(newline="")
    write_csv(text, header, rows)
    return text.getvalue()
