"""Draft a map from a sample of a log, and say what is in doubt. `plain.py` defines a plain log."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from terra_site.errors import BadInput
from terra_site.importers.files import plain_suffix
from terra_site.importers.importer import NotALog
from terra_site.importers.json_outline import members
from terra_site.importers.rows import JSON_SUFFIXES, Table, has_columns
from terra_site.importers.shape.columns import is_by_column, rows_of_columns
from terra_site.importers.shape.guess.draft import Draft
from terra_site.importers.shape.guess.labels import draft_for_text
from terra_site.importers.shape.guess.lists import ROWS_SAMPLED, Sample, paths_to_rows
from terra_site.importers.shape.guess.plain import Reading, listed
from terra_site.importers.shape.logfile import USUAL_COLUMNS, LogFile
from terra_site.importers.shape.logmap import LogMap
from terra_site.importers.sheets import WORKBOOKS

TABLES = (".csv", ".tsv", *WORKBOOKS)

Records = Callable[[], Iterable[tuple[Any, Any]]]


@dataclass(frozen=True)
class Guess:
    map: LogMap
    doubts: tuple[str, ...] = ()
    """One sentence each. With none, the log is plain."""


def guess_map(file: LogFile) -> Guess:
    """Raises `NotALog` if nobody speaks in it."""
    if file.is_json:
        return _from_json(file)
    is_table = plain_suffix(file.path) in TABLES or has_columns(file.head, USUAL_COLUMNS)
    if not is_table and (found := draft_for_text(file.lines)):
        return _guess(*found)
    try:
        if (guess := _from_table(file)).map.speaker or guess.map.role or is_table:
            return guess
    except BadInput:
        if is_table:
            raise
    if plain_suffix(file.path) in JSON_SUFFIXES:
        start = file.head.lstrip().partition("\n")[0][:30]
        raise NotALog(f"{file.path}:1: not valid JSON: it starts with {start!r}, not with {{ or [.")
    raise NotALog(
        f"{file.path}: no speakers were found in it. Terra looks for a table, for JSON, and for "
        "text with 'Name:' or a heading for each speaker. --map reads any other layout."
    )


def _from_json(file: LogFile) -> Guess:
    outline = file.outline
    if is_by_column(outline):
        guess = _from_records([], lambda: enumerate(rows_of_columns(outline[0])), by_column=True)
    else:
        guess = _from_records(outline, lambda: members(outline))
    if guess:
        return guess
    names = {name for record in outline[:50] if isinstance(record, dict) for name in record}
    raise NotALog(
        f"{file.path}: no rows with a speaker and words were found in it."
        f"{f' Its fields: {listed(names)}.' if names else ''} --map says which field is what."
    )


def _from_table(file: LogFile) -> Guess:
    table = Table(file.path, USUAL_COLUMNS)
    header, rows = table.header, list(islice(table.rows(), 100))
    layout: dict[str, Any] = {"sheet": header.source} if len(table.sheets) > 1 else {}
    is_named = not USUAL_COLUMNS.missing(header.names)
    if not is_named and any(row.get(name) == name for row in rows for name in row):
        # What passed for a column's name comes up in the column, so it was a row like the others.
        table, layout["header"] = Table(file.path, USUAL_COLUMNS, headed=False), False
    if not rows and is_named:
        raise BadInput(f"{file.path}: there are no lines in it.")
    nested = [row for row in rows if any(isinstance(cell, list | dict) for cell in row.values())]
    if guess := _from_records(nested, lambda: enumerate(table.rows()), **layout):
        return Guess(guess.map, (*guess.doubts, *_other_sheets(table)))
    if is_named:
        doubt = "The column for the words holds none, or only numbers, so check 'text'."
        return _guess(USUAL_COLUMNS.meanings(rows[0]) | layout, [doubt])
    fault = USUAL_COLUMNS.fault(f"{file.path}:{header.line}", header.names)
    raise NotALog(f"{fault} --map says which column is what.")


def _other_sheets(table: Table) -> list[str]:
    others = set(table.sheets) - {table.header.source}
    filled = [name for name in others if any(Table(table.path, USUAL_COLUMNS, name, False).rows())]
    return [f"The rows of {listed(filled)} are not read: see 'sheet'."] if filled else []


def _from_records(outline: list[Any], records: Records, **layout: Any) -> Guess | None:
    """Rows within the records are sought in `outline`, which a flat table does without."""
    samples = (
        Sample(steps, islice(records(), 10 * ROWS_SAMPLED) if steps else records())
        for steps in paths_to_rows(outline)
    )
    draft = max((Draft(each) for each in samples if each.rows), key=Draft.rank, default=None)
    if not (draft and draft.rank()[0]):
        return None
    if not draft.doubts and len(draft.rows) == ROWS_SAMPLED:
        sample = Sample(draft.sample.steps, records())
        sample.add_new_sorts()
        draft = Draft(sample)
    draft.finish()
    doubts = Reading(draft).doubts()
    return _guess(layout | draft.map, doubts)


def _guess(keys: dict[str, Any], doubts: list[str]) -> Guess:
    given = {key: value for key, value in keys.items() if value or key == "header"}
    return Guess(LogMap.model_validate(given), tuple(doubts))
