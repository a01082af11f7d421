"""A throwaway DuckDB database over bundles. It holds only the views that a query names."""

import glob
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from terra_site.analysis.run import Run
from terra_site.archive.views import VIEWS, View
from terra_site.bundle import Bundle
from terra_site.bundle.names import unused
from terra_site.errors import BadInput
from terra_site.search.cache import kept

_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)
_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_USUAL_ROW_BYTES = 1 << 20


@contextmanager
def answer(
    bundles: Sequence[Bundle], query: str
) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    """The query's column names, and its rows as they come."""
    with tempfile.TemporaryDirectory() as scratch, connect(Path(scratch)) as database:
        try:
            statements = database.extract_statements(query)
            if len(statements) != 1 or statements[0].type not in _READING:
                raise BadInput("Give one query that only reads, such as: select * from runs")
            for name, view in VIEWS.items():
                named = re.search(rf"\b{name}\b", query, re.IGNORECASE)
                rows = chain.from_iterable(_rows(b, name, view) for b in bundles if named)
                source = staged(rows, view.columns, Path(scratch, name))
                database.execute(f"create table {name} as from {source}")
            database.execute("set enable_external_access = false; set lock_configuration = true")
            result = database.execute(query)
            columns: list[str] = []
            for column in result.description:
                columns.append(unused(column[0], columns))
            yield columns, chain.from_iterable(iter(partial(result.fetchmany, 10_000), []))
        except duckdb.Error as error:
            raise BadInput(f"{error}\nThe views are: {', '.join(VIEWS)}.") from None


def connect(scratch: Path, **settings: Any) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=_OFFLINE | settings | {"temp_directory": str(scratch / "spill")})


def staged(rows: Iterable[Sequence[Any]], columns: dict[str, str], file: Path) -> str:
    """Write the rows to `file`, and give the SQL that reads them back."""
    encode, longest = msgspec.json.Encoder().encode, _USUAL_ROW_BYTES
    with file.open("wb") as lines:
        for row in rows:
            longest = max(
                longest, lines.write(encode(dict(zip(columns, row, strict=True))) + b"\n")
            )
    return (
        f"read_json({literal(glob.escape(str(file)))}, format = 'newline_delimited', "
        f"columns = {columns}, maximum_object_size = {2 * longest})"
    )


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _rows(bundle: Bundle, name: str, view: View) -> Iterator[tuple[Any, ...]]:
    run = Run(bundle)
    rows = kept(bundle, name, lambda: list(view.rows(run))) if view.derived else view.rows(run)
    return ((bundle.id, *row) for row in rows)
