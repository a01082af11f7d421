"""The tables of a Parquet file or an SQLite database, read a few rows at a time and never changed.

A cell is what JSON would hold, so a nested column is a list or an object.
"""

import glob
import json
import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from terra_site.errors import BadInput
from terra_site.importers.files import MAX_RECORD, too_long
from terra_site.importers.json_stream import Located

DATABASES = (".parquet", ".db", ".sqlite", ".sqlite3")
"""Their usual suffixes. A file is known by how it starts."""

_SQLITE = b"SQLite format 3\0"
_PARQUET = b"PAR1\x15"
_ROWS_AT_ONCE = 64
_DUCKDB: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,
    "temp_directory": "",
    "threads": 1,
}
_TABLES = """
    SELECT name FROM sqlite_master
    WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'
"""


def is_database(path: Path) -> bool:
    return _starts_with(path, _SQLITE) or is_parquet(path)


def table_columns(path: Path) -> dict[str, list[str]]:
    """Each table's name, and the names of its columns. A Parquet file's one table is `rows`."""
    if is_parquet(path):
        with _parquet(path, "*") as cursor:
            return {"rows": _columns(cursor)}
    with _sqlite(path) as database:
        names = [name for (name,) in database.execute(_TABLES)]
        if not names:
            raise BadInput(f"{path}: there are no tables in it.")
        return {name: _columns(_select(database, name)) for name in names}


def table_rows(path: Path, table: str) -> Iterator[Located]:
    """In the order in which they are stored. A row's `line` is its number, from 1."""
    rows = _parquet_rows(path) if is_parquet(path) else _sqlite_rows(path, table)
    for number, cells in enumerate(rows, 1):
        row = Located(cells)
        row.line = number
        yield row


def is_parquet(path: Path) -> bool:
    return _starts_with(path, _PARQUET[:4] if path.suffix.lower() == ".parquet" else _PARQUET)


def _starts_with(path: Path, mark: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(mark)) == mark


def _columns(cursor: Any) -> list[str]:
    return [column[0] for column in cursor.description]


def _parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    with _parquet(path, "to_json(parquet_row)") as cursor:
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            for (row,) in rows:
                if len(row) > MAX_RECORD:
                    raise too_long(str(path))
                yield json.loads(row, parse_constant=lambda not_a_number: None)


@contextmanager
def _parquet(path: Path, selected: str) -> Iterator[Any]:
    import duckdb

    query = f"SELECT {selected} FROM read_parquet(?, hive_partitioning = false) AS parquet_row"
    try:
        with duckdb.connect(config=_DUCKDB) as database:
            yield database.execute(query, [glob.escape(str(path.resolve()))])
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0].replace(str(path.resolve()), path.name)
        raise BadInput(f"{path}: not a Parquet file that can be read: {cause}.") from None


def _sqlite_rows(path: Path, table: str) -> Iterator[dict[str, Any]]:
    with _sqlite(path) as database:
        cursor = _select(database, table)
        names = _columns(cursor)
        for row in cursor:
            yield dict(zip(names, map(_as_json, row), strict=True))


def _select(database: sqlite3.Connection, table: str) -> sqlite3.Cursor:
    quoted = table.replace('"', '""')
    return database.execute(f'SELECT * FROM "{quoted}" NOT INDEXED')


@contextmanager
def _sqlite(path: Path) -> Iterator[sqlite3.Connection]:
    """`immutable` leaves no files beside the database, but would miss what a journal holds."""
    real = path.resolve()
    has_journal = any(Path(f"{real}-{ending}").exists() for ending in ("wal", "journal"))
    address = f"{real.as_uri()}?{'mode=ro' if has_journal else 'immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_RECORD)
            yield database
    except sqlite3.Error as error:
        raise BadInput(f"{path}: not a database that can be read: {error}.") from None


def _as_json(cell: object) -> object:
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeError:
            return f"[{len(cell):,} bytes]"
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
