"""Anyone's transcript, as a table with a row for each line."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from terra_site.bundle import Agent, Kind, Place, Player
from terra_site.bundle.events import day_of
from terra_site.bundle.labs import lab_of
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput
from terra_site.importers.cast import PLAYER_COLUMNS, SPEAKER_NAMES
from terra_site.importers.eventlog import EventLog
from terra_site.importers.importer import ForeignRun, Importer
from terra_site.importers.names import Names
from terra_site.importers.rows import Columns, has_columns, read_rows
from terra_site.importers.times import BadTime, Times

_COLUMNS = Columns(
    {
        "speaker": (*SPEAKER_NAMES, "author", "actor", "character"),
        "text": ("text", "content", "message", "utterance", "line", "body", "msg"),
        "time": ("time", "timestamp", "datetime", "date", "seconds", "createdat"),
        "place": ("place", "location", "room", "channel"),
        "to": ("to", "recipient", "recipients", "addressee"),
        "kind": ("kind",),
        "scene": ("scene", "conversation", "conversationid"),
        "stand_in": ("standin",),
        **PLAYER_COLUMNS,
    },
    required=("speaker", "text"),
)
_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson")


class _Table:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._people, self._places = Names(), Names()
        self._players: dict[str, list[Player]] = {}
        with self._at(None):
            self._times = Times(cells.get("time", "") for _, cells in self._rows())
        self._times.begin_at(min(0, min(self._all_times(), default=0)))

    def write(self, writer: BundleWriter) -> dict[str, Any]:
        with EventLog(writer) as log:
            for line, cells in self._rows():
                with self._at(line, cells.get("time", "")):
                    log.add(step=log.count, **self._event(cells, log.count))
        return {
            "title": self._path.stem.replace("_", " "),
            "clock": self._times.clock,
            "created": self._times.created,
            "cast": tuple(self._cast()),
            "places": tuple(Place(id=id, name=name) for id, name in self._places.by_id.items()),
            "notes": ("A table holds the lines, but not what each model was shown.",),
        }

    def _rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        for line, cells, _ in read_rows(self._path, _COLUMNS):
            yield line, {column: _as_text(column, cell) for column, cell in cells.items()}

    def _all_times(self) -> Iterator[float]:
        for line, cells in self._rows():
            with self._at(line, cells.get("time", "")):
                seconds = self._times.seconds(cells.get("time", ""))
            if seconds is not None and self._times.clock == "days":
                yield seconds

    def _event(self, cells: dict[str, str], step: int) -> dict[str, Any]:
        actor = self._people.id_of(cells["speaker"])
        if actor:
            self._note_player(actor, cells, step)
        time = self._times.seconds(cells.get("time", ""))
        to = filter(None, map(self._people.id_of, cells.get("to", "").split("|")))
        return {
            "time": time,
            "day": day_of(time) if time is not None and self._times.clock == "days" else None,
            "kind": re.sub(r"[\s-]+", "_", cells.get("kind", "").lower()) or Kind.SAID.value,
            "actor": actor,
            "place": self._places.id_of(cells.get("place", "")),
            "to": tuple(dict.fromkeys(to)),
            "scene": cells.get("scene") or None,
            "text": cells["text"],
        }

    def _note_player(self, actor: str, cells: dict[str, str], step: int) -> None:
        """A speaker whose model changes keeps each model's lines under that model."""
        players = self._players.setdefault(actor, [])
        model, lab, tier = (cells.get(column) or None for column in PLAYER_COLUMNS)
        if players and (model or "").casefold() in ("", (players[-1].model or "").casefold()):
            return
        if players and players[-1].model:
            players[-1] = msgspec.structs.replace(players[-1], until_step=step)
        else:
            players.clear()
        scripted = cells.get("stand_in") == "scripted" or (model or "").startswith("scripted/")
        lab, mock = lab or (model and lab_of(model)), cells.get("stand_in") == "mock"
        players.append(Player(model=model, lab=lab, tier=tier, scripted=scripted, mock=mock))

    def _cast(self) -> Iterator[Agent]:
        has_models = any(players[-1].model for players in self._players.values())
        for id, name in self._people.by_id.items():
            *earlier, latest = self._players.get(id, [Player()])
            narrator = id not in self._players or (has_models and not (latest.model or latest.lab))
            fields = msgspec.structs.asdict(latest)
            yield Agent(**fields, id=id, name=name, narrator=narrator, earlier=tuple(earlier))

    @contextmanager
    def _at(self, line: int | None, time: str = "") -> Iterator[None]:
        try:
            yield
        except BadTime as fault:
            subject = f":{line}: the time {time[:40]!r}" if line else ": the time column"
            raise BadInput(f"{self._path}{subject} {fault}.") from None
        except BadInput as fault:
            raise BadInput(f"{self._path}:{line}: {fault}" if line else str(fault)) from None


def _as_text(column: str, cell: Any) -> str:
    if column == "to" and isinstance(cell, list):
        return "|".join(map(str, cell))
    text = (
        cell
        if isinstance(cell, str)
        else ""
        if cell is None
        else json.dumps(cell, ensure_ascii=False)
    )
    return text.replace("\r\n", "\n") if column == "text" else text.strip()


def _write(path: Path, writer: BundleWriter) -> dict[str, Any]:
    return _Table(path).write(writer)


def _find_runs(files: list[Path], skip: Callable[[str], None]) -> Iterator[ForeignRun]:
    return (ForeignRun(name=f.stem, files=(f,), write=partial(_write, f)) for f in files)


IMPORTER = Importer(
    format="table",
    description="A transcript as CSV, TSV, JSON Lines or a JSON list, with a row for each line.",
    recognises=lambda path, head: path.suffix.lower() in _SUFFIXES and has_columns(head, _COLUMNS),
    find_runs=_find_runs,
    fallback=True,
)
