"""Propose a map from a sample of a log.

Names are trusted before values. A guess from values alone is said to be one, and where two readings
are about as likely, the file is refused with the map to edit.
"""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from terra_site.bundle import Kind
from terra_site.errors import BadInput
from terra_site.importers.files import plain_suffix
from terra_site.importers.importer import NotALog
from terra_site.importers.rows import JSON_SUFFIXES, Table, has_columns
from terra_site.importers.shape.columns import is_by_column, rows_of_columns
from terra_site.importers.shape.expressions import Used, evaluate
from terra_site.importers.shape.guess.casts import cast_and_models
from terra_site.importers.shape.guess.fields import either
from terra_site.importers.shape.guess.labels import plain_map
from terra_site.importers.shape.guess.lists import (
    LABELLED_WORDS,
    ROWS_SAMPLED,
    RowList,
    transcript_lists,
)
from terra_site.importers.shape.guess.structure import structure_of
from terra_site.importers.shape.labelling import label_of
from terra_site.importers.shape.logfile import USUAL_COLUMNS, LogFile
from terra_site.importers.shape.logmap import SKIP, LogMap
from terra_site.importers.shape.vocabulary import WORDS, kind_of_type, words_of
from terra_site.importers.shape.walking import list_name
from terra_site.importers.sheets import WORKBOOKS

TABLES = (".csv", ".tsv", *WORKBOOKS)

_ONE_FIELD = (
    *("speaker", "name", "role", "text", "deed", "tools", "private", "to", "audience"),
    *("place", "scene", "day", "model", "lab", "tier", "stand_in", "kind", "type"),
)
_NAMES_LISTED = 12
# A list with such a name, as `votes`, tells what its rows are.
_TELLING_KINDS = (Kind.THOUGHT, Kind.VOTED, Kind.REMOVED, Kind.DIED)


@dataclass(frozen=True)
class Guess:
    map: LogMap
    doubts: tuple[str, ...] = ()
    """One sentence each. With none, the log is plain."""


def guess_map(file: LogFile) -> Guess:
    """Raises `NotALog` if nobody speaks in it."""
    if file.is_json and is_by_column(file.outline):
        rows = list(islice(rows_of_columns(file.outline[0]), ROWS_SAMPLED))
        return _from_records(file, rows, {"by_column": True})
    if file.is_json:
        return _from_records(file, file.outline, {})
    is_table = plain_suffix(file.path) in TABLES or has_columns(file.head, USUAL_COLUMNS)
    if not is_table and (found := plain_map(file.lines)):
        listed = ", ".join(map(repr, found[1][:_NAMES_LISTED]))
        warnings = [f"Taken as part of a line, not as speakers: {listed}."] if listed else []
        return Guess(LogMap.model_validate(found[0]), tuple(warnings))
    try:
        return _from_table(file)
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


def _from_table(file: LogFile) -> Guess:
    table = Table(file.path, USUAL_COLUMNS)
    rows = list(islice(table.rows(), ROWS_SAMPLED))
    layout: dict[str, Any] = {"sheet": table.header.source} if len(table.sheets) > 1 else {}
    is_named = not USUAL_COLUMNS.missing(table.header.names)
    if not is_named and any(row.get(name) == name for row in rows for name in row):
        # What passed for a column's name comes up in the column, so it was a row like the others.
        rows = list(islice(Table(file.path, USUAL_COLUMNS, headed=False).rows(), ROWS_SAMPLED))
        layout["header"] = False
    if not rows and is_named:
        raise BadInput(f"{file.path}: there are no lines in it.")
    try:
        return _from_records(file, rows, layout)
    except NotALog:
        if is_named:
            return Guess(LogMap.model_validate(USUAL_COLUMNS.meanings(rows[0]) | layout))
        fault = USUAL_COLUMNS.fault(f"{file.path}:{table.header.line}", table.header.names)
        raise NotALog(f"{fault} --map says which column is what.") from None


def _from_records(file: LogFile, records: list[Any], layout: dict[str, Any]) -> Guess:
    lists = transcript_lists(records)
    if not lists:
        raise NotALog(
            f"{file.path}: no rows with a speaker and words were found in it."
            f"{_fields_seen(records)} --map says which field is what."
        )
    main = lists[0]
    found = layout | _row_fields(lists)
    found = structure_of(main) | found
    speakers = _speakers(main, found)
    found |= cast_and_models(main, speakers, found.get("runs", []))
    log_map = LogMap.model_validate(found)
    warnings = [
        f"No field has a usual name for the {role}, so '{found[role]}' was chosen by its values."
        for role in main.roles.by_values
        if isinstance(found[role], str)
    ]
    if log_map.speaker in ("_key", "_owner"):
        warnings.append("No field names a speaker, so the keys over the words were taken as names.")
    warnings += [f"{doubt[0].upper()}{doubt[1:]}." for doubt in main.roles.doubts]
    return Guess(log_map, tuple(warnings))


def _row_fields(lists: list[RowList]) -> dict[str, Any]:
    main = lists[0]
    found: dict[str, Any] = {"rows": [each.path for each in lists]} if main.steps else {}
    for role in _ONE_FIELD:
        fields = [field for each in lists for field in each.roles.found.get(role, ())]
        found[role] = either(list({field.path: field for field in fields}.values()))
    thoughts = (field.expression for each in lists for field in each.roles.found.get("thought", ()))
    found["thought"] = list(dict.fromkeys(thoughts))
    found["time"] = [either(main.roles.found.get(role, ())) for role in ("date", "time")]
    found["time"] = list(filter(None, found["time"]))
    if success := main.roles.first("success"):
        found["failed"] = f"{success.expression} == `false`"
    if main.is_labelled:
        found["speaker"] = {"from": "_value", "pattern": LABELLED_WORDS}
        found["text"] = {"from": "_value", "pattern": r"(?s)^(?:[^:\n]{1,44}:\W{0,2}\s)?(.*)"}
    elif not found["speaker"] and not found["role"]:
        found["speaker"] = main.outside_speaker
    elif not found["speaker"] and main.owner_of_a_chat:
        found["speaker"] = f"{found['role']} == 'assistant' && {main.owner_of_a_chat} || `null`"
    if found["speaker"] == "_key":
        others = {str(row.scope["_key"]) for row in main.rows} - main.speaking_keys
        found["types"] = dict.fromkeys(sorted(others), SKIP)
        found["type"] = found["type"] or (others and "_key")
    found["private"] = found["private"] or _private_channels(main)
    if any(kind_of_type(list_name(each.steps) or "") in _TELLING_KINDS for each in lists):
        found["type"] = " || ".join(filter(None, [found["type"], "_list"]))
    return {key: value for key, value in found.items() if value}


def _private_channels(main: RowList) -> str | None:
    channel = main.roles.first("place")
    if channel and "channel" in words_of(channel.name):
        names = [name for name in channel.counts if name.lower() in WORDS["thought"]]
        return " || ".join(f"{channel.expression} == '{name}'" for name in names)
    return None


def _speakers(main: RowList, found: dict[str, Any]) -> set[str]:
    log_map = LogMap.model_validate(found)
    unused: Used = set()
    names = set()
    for row in main.rows:
        labels = (evaluate(value, row.scope, unused) for value in (log_map.speaker, log_map.role))
        names.add(next(filter(None, map(label_of, labels)), ""))
    return names - {""}


def _fields_seen(records: list[Any]) -> str:
    names = dict.fromkeys(
        name for record in records[:50] if isinstance(record, dict) for name in record
    )
    listed = ", ".join(repr(name[:30]) for name in islice(names, _NAMES_LISTED))
    return f" Its fields: {listed}." if listed else ""
