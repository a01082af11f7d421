"""A log file as a series of records, whether it is JSON, a table or plain text."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import click

from terra_site.importers.databases import is_database, is_parquet
from terra_site.importers.files import head_text, plain_name, plain_suffix, text_lines
from terra_site.importers.importer import NotALog
from terra_site.importers.json_outline import CutList, json_records, members
from terra_site.importers.json_stream import Key
from terra_site.importers.rows import Columns, Table, folded, is_json
from terra_site.importers.shape.columns import rows_of_columns
from terra_site.importers.shape.expressions import at_path, paths_of
from terra_site.importers.shape.logmap import LogMap, steps_of
from terra_site.importers.shape.plaintext import plain_rows, top_of
from terra_site.importers.shape.vocabulary import FIELDS
from terra_site.importers.sheets import WORKBOOKS
from terra_site.userfiles import YamlFile

USUAL_COLUMNS = Columns(
    {"speaker": FIELDS["speaker"] + FIELDS["role"], "text": FIELDS["text"]}, ("speaker", "text")
)

_REFERENCE = re.compile(r"\$\{([\w.]+)\}")


class LogFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.head = head_text(path)
        self.is_json = is_json(self.head)
        self.table: Table | None = None
        """Once a table's records have been asked for."""

    @cached_property
    def outline(self) -> list[Any]:
        """Of JSON: its first records, with long lists cut short."""
        return json_records(self.path)

    def lines(self) -> Iterator[str]:
        """Of plain text, less a terminal's colours."""
        return map(click.unstyle, text_lines(self.path))

    def records(self, log_map: LogMap) -> Iterable[tuple[Key, Any]]:
        if log_map.turns:
            return enumerate(plain_rows(self.lines(), log_map))
        if self.is_json and log_map.by_column:
            return enumerate(row for table in self.outline for row in rows_of_columns(table))
        if self.is_json:
            return members(self.outline)
        if self._has_sheets and log_map.rows and not log_map.sheet:
            return [(0, self._sheets_named([steps_of(path)[0] for path in log_map.rows]))]
        self.table = Table(self.path, _columns_of(log_map), log_map.sheet, log_map.header)
        return enumerate(_with_names_as_mapped(self.table, log_map))

    def beside(self, log_map: LogMap) -> Path | None:
        path = self.path.parent / (log_map.beside or "")
        return path if path.is_file() else None

    def outside(self, log_map: LogMap) -> dict[str, Any]:
        """What a map can name that is not in the file."""
        beside = self.beside(log_map)
        settings = beside and YamlFile.read(beside).data
        outside = {
            "_file": plain_name(self.path).stem,
            "_folder": self.path.resolve().parent.name,
            "_beside": _resolved(settings, settings),
        }
        if log_map.top:
            outside["_top"] = top_of(click.unstyle(self.head), log_map.top)
        paths = [
            *log_map.paths(),
            *(path for each in log_map.cast for path in paths_of(each.source)),
        ]
        if names := [path[1] for path in paths if path[:1] == ("_sheets",) and path[1:]]:
            outside["_sheets"] = {name: list(self._rows_of(name)) for name in set(names)}
        return outside

    @property
    def _has_sheets(self) -> bool:
        """A Parquet file is one table, so a map's `rows` lead into its nested columns."""
        has_tables = plain_suffix(self.path) in WORKBOOKS or is_database(self.path)
        return has_tables and not is_parquet(self.path)

    def _sheets_named(self, names: list[str]) -> dict[str, CutList]:
        """Those that the file has, each read only when its turn comes."""
        present = Table(self.path, USUAL_COLUMNS).sheets
        sheets = {name: CutList() for name in names if name in present}
        for name, rows in sheets.items():
            rows.rest = partial(lambda name: enumerate(self._rows_of(name)), name)
        return sheets

    def _rows_of(self, sheet: str) -> Iterator[dict[str, Any]]:
        return Table(self.path, Columns({}, ()), sheet).rows()


def _columns_of(log_map: LogMap) -> Columns:
    named = {"speaker": paths_of(log_map.speaker or log_map.role), "text": paths_of(log_map.text)}
    names = {role: [folded(".".join(path)) for path in paths] for role, paths in named.items()}
    return Columns(names, [role for role in names if names[role]])


def _with_names_as_mapped(table: Table, log_map: LogMap) -> Iterator[dict[str, Any]]:
    """One map then fits tables whose headers differ in case or spacing."""
    wanted = {folded(path[0]): path[0] for path in log_map.paths() if len(path) == 1}
    present = {name.strip() for name in table.header.names}
    renamed = {name: wanted[folded(name)] for name in present if folded(name) in wanted}
    renamed = {name: new for name, new in renamed.items() if new not in present}
    columns = _columns_of(log_map)
    if log_map.header and not log_map.rows and "text" in columns.missing(present):
        found = ", ".join(repr(name.strip()[:30]) for name in table.header.names[:12])
        place = f"{table.path}:{table.header.line}"
        raise NotALog(f"{place}: the map's text, {log_map.text!r}, is no column. Found: {found}.")
    for row in table.rows():
        for name, new in renamed.items():
            row[new] = row.pop(name, "")
        yield row


def _resolved(value: Any, settings: Any) -> Any:
    """Hydra saves a config with references, such as `${strong_model}`, to its other keys."""
    if isinstance(value, dict):
        return {str(key): _resolved(inner, settings) for key, inner in value.items()}
    if isinstance(value, list):
        return [_resolved(inner, settings) for inner in value]
    reference = _REFERENCE.fullmatch(value) if isinstance(value, str) else None
    return at_path(settings, tuple(reference[1].split("."))) if reference else value
