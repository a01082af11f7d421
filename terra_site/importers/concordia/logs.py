"""Each form in which Concordia saves a log, read as the steps of its raw log."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from terra_site.errors import BadInput
from terra_site.importers.files import head_text, text_lines
from terra_site.importers.json_outline import json_records, members
from terra_site.importers.reading import json_items, load_json

Step = dict[str, Any]
"""`Entity [Name]` with that entity's components, and a game master's name with its own."""

_CONSTANTS = {"const CONTENT_STORE = ": "content_store", "const ENTRIES = ": "entries"}


def steps_in(path: Path) -> Iterator[Step]:
    head = head_text(path).lstrip()
    if head.startswith("<"):
        yield from _of_entries(path, _constants_of_page(path))
    elif '"Step"' in head[:40]:
        yield from (_checked(step, f"{path}:{line}") for line, step in json_items(path))
    else:
        log = _checked(next(iter(json_records(path)), None), str(path))
        if isinstance(log.get("raw_log"), list):
            yield from (_checked(step, str(path)) for step in _entries_of(log["raw_log"]))
        else:
            yield from _of_entries(path, log)


def _constants_of_page(path: Path) -> dict[str, Any]:
    log = {}
    for line in text_lines(path):
        for start, name in _CONSTANTS.items():
            if line.startswith(start):
                source = line.removeprefix(start).rstrip().removesuffix(";")
                log[name] = load_json(io.StringIO(source), f"{path}, {start.split()[1]}")
    return log


def _of_entries(path: Path, log: dict[str, Any]) -> Iterator[Step]:
    if not (isinstance(log.get("content_store"), dict) and isinstance(log.get("entries"), list)):
        raise BadInput(f"{path}: not as Concordia writes it: it has no entries.")
    store = dict(members(log["content_store"]))
    entries = (_checked(entry, str(path)) for entry in _entries_of(log["entries"]))
    step: Step = {}
    latest = None
    for entry in entries:
        data = _checked(_whole(entry.get("deduplicated_data", {}), store), str(path))
        # The asynchronous engine counts steps for each entity, in a thread of its own.
        turn, key = (entry.get("step"), data.get("thread")), str(data.get("key"))
        if step and (turn != latest or key in step):
            yield step
            step = {}
        if "key" in data:
            step[key] = data.get("value")
        latest = turn
    yield step


def _entries_of(collection: list[Any]) -> Iterable[Any]:
    return (entry for _, entry in members(collection))


def _whole(value: Any, store: dict[Any, Any]) -> Any:
    """Long texts are stored once, and referred to."""
    if isinstance(value, list):
        return [_whole(inner, store) for inner in _entries_of(value)]
    if isinstance(value, dict) and list(value) == ["_ref"]:
        return store.get(str(value["_ref"]), "")
    if isinstance(value, dict):
        return {key: _whole(inner, store) for key, inner in members(value)}
    return value


def _checked(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(f"{place}: not as Concordia writes it: a step should be a JSON object.")
    return value
