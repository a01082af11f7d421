"""Read a log through once, and sort what it holds into runs."""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from terra_site.errors import BadInput, nearest
from terra_site.importers.files import plain_name
from terra_site.importers.importer import MAX_RUNS_IN_A_FILE, NotALog
from terra_site.importers.progress import advance
from terra_site.importers.shape.casting import Listed, note_listed
from terra_site.importers.shape.content import plain_text
from terra_site.importers.shape.expressions import (
    FieldPath,
    Used,
    as_text,
    evaluate,
    is_blank,
    paths_of,
)
from terra_site.importers.shape.labelling import RowLabels
from terra_site.importers.shape.leftovers import Leftovers
from terra_site.importers.shape.logfile import LogFile
from terra_site.importers.shape.logmap import LogMap
from terra_site.importers.shape.results import LoggedResults, Numbers
from terra_site.importers.shape.turns import LoggedTurn, ReadLine, SkippedRow, TurnReader
from terra_site.importers.shape.walking import Row, Walker
from terra_site.importers.spool import Spool

_WHOLE_NUMBER = re.compile(r"(?<![.\d])\d+")
_MOST_NAMES_KEPT = 500


@dataclass(eq=False)
class LoggedRun:
    """One run of a log, read but not yet written."""

    key: str
    """What `runs` gave for its rows."""
    number: int
    spool: Spool[LoggedTurn]
    leftovers: Leftovers = field(default_factory=Leftovers)
    listed: dict[str, Listed] = field(default_factory=dict)
    results: LoggedResults = field(default_factory=LoggedResults)
    title: str = ""
    description: str = ""
    has_turns: bool = False
    seen: set[int] = field(default_factory=set)
    """A hash of what `once` gave for each line so far."""
    rank: bytes = b""
    """That of the latest line, by the map's `order`."""

    def add(self, line: ReadLine) -> None:
        if line.order and not is_blank(line.order[0]):
            self.rank = _rank(line.order)
        line.turn.levels, self.results.levels = self.results.levels, {}
        self.spool.add(self.number, line.turn, self.rank)
        self.has_turns = True
        for sort in line.turn.unshown:
            self.leftovers.note_within("a row", sort)

    def turns(self) -> Iterator[LoggedTurn]:
        return self.spool.records(self.number)


def joined(files: Iterable[Path], log_map: LogMap | None) -> list[tuple[Path, list[Path]]]:
    """The files of each log, and a path by which to name it. Without `join`, each is a log."""
    if not (log_map and log_map.join):
        return [(path, [path]) for path in files]
    logs: dict[Path, list[Path]] = {}
    spans_folders = ("_path",) in paths_of(log_map.join)
    for path in sorted(files, key=lambda path: _rank([path.as_posix()])):
        full = path.parent.resolve() / path.name
        names = {"_file": plain_name(path).stem, "_folder": full.parent.name}
        key = as_text(evaluate(log_map.join, names | {"_path": full.as_posix()}, set()))
        folder = Path() if spans_folders else full.parent
        logs.setdefault(folder / f"{key.rstrip('/')}.log" if key else path, []).append(path)
    return list(logs.items())


class Sorter:
    """`later_files` go on with the same log."""

    def __init__(self, file: LogFile, log_map: LogMap, later_files: Sequence[Path] = ()) -> None:
        self._file, self._map, self._later_files = file, log_map, later_files
        self._spool, self._numbers = Spool(LoggedTurn), Numbers()
        self._runs: dict[str, LoggedRun] = {}
        self._run = LoggedRun("", 0, self._spool)
        self._latest_lists: dict[int, tuple[int, Any]] = {}
        self._passed = Leftovers()
        self._absent = {path for path in log_map.paths() if path}
        self._absent |= {path for each in log_map.cast for path in paths_of(each.source) if path}
        self._present: set[str] = set()
        # A heading's pattern may fit, and still give no row.
        self._empty_sources = {
            source for source in log_map.sources if not log_map.turns or "<speaker>" in source
        }

    @property
    def absent_fields(self) -> set[str]:
        """Those that the map names for a row, and no row so far has had."""
        return {path[0] for path in self._map.paths() if path} - self._present

    def warnings(self) -> Iterator[str]:
        """What the map names in vain, once the runs are read."""
        if self._absent:
            names = sorted(".".join(path) for path in self._absent)
            slips = (nearest(path[-1], self._present - {path[-1]}) for path in self._absent)
            meant = " or ".join(sorted({f"'{name}'" for name in slips if name}))
            advice = f"Did you mean {meant}?" if meant else "Fixed words are written {text: ...}."
            yield f"The map names what no row has: {', '.join(names)}. {advice}"
        for source in sorted(self._empty_sources):
            yield f"Nothing in the log fits the map's '{source}'."

    def runs(self) -> list[LoggedRun]:
        self._read(self._file)
        for path in self._later_files:
            self._read(LogFile(path))
        runs = [run for run in self._runs.values() if run.has_turns]
        if not runs:
            causes = "".join(
                f" At {r.first}, {r.cause}." for r in self._run.leftovers.unused_rows()
            )
            raise NotALog(f"{self._file.path}: there are no lines in it.{causes}{self._advice()}")
        wordless = [run.leftovers for run in self._runs.values() if not run.has_turns]
        for leftovers in (self._passed, *wordless):
            runs[-1].leftovers.take_from(leftovers)
        for line in self._file.table.lines_outside if self._file.table else ():
            runs[0].leftovers.note_unused("it stands outside the table", line)
        return runs

    def _read(self, file: LogFile) -> None:
        # Kept on the sorter, it would make a cycle that holds the file in memory.
        reader = TurnReader(self._map, self._note_entry, self._is_repeat)
        walker = Walker(self._map.rows, file.outside(self._map), self._passed.note_passed)
        for row in walker.rows(file.records(self._map)):
            try:
                self._take(row, reader)
            except BadInput as fault:
                raise BadInput(f"{file.path}:{row.line}: {fault}") from None
            advance(rows_read=1)

    def _advice(self) -> str:
        if self._present or not self._map.rows:
            return "".join(f" {warning}" for warning in self.warnings() if self._present)
        found = ", ".join(list(self._passed.unused_fields())[:12]) or "nothing"
        return f" The map's 'rows' lead to none. The log has: {found}."

    def _note_present(self, row: Row) -> None:
        if len(self._present) < _MOST_NAMES_KEPT:
            self._present.update(row.scope)
        if found := [path for path in self._absent if self._has(row.scope, path)]:
            self._absent.difference_update(found)
            self._present.update(path[0] for path in found)

    def _has(self, value: Any, path: FieldPath) -> bool:
        for depth, key in enumerate(path):
            if not isinstance(value, dict):
                return value is not None
            if key not in value:
                if depth and len(self._present) < _MOST_NAMES_KEPT:
                    self._present.update(value)
                return ".".join(path[depth:]) in value
            value = value[key]
        return True

    def _note_entry(self, entry: Row, used: Used) -> None:
        self._note_present(entry)
        self._run.leftovers.note_entry(entry, used)

    def _is_repeat(self, key: int) -> bool:
        was_seen = key in self._run.seen
        self._run.seen.add(key)
        return was_seen

    def _take(self, row: Row, reader: TurnReader) -> None:
        self._empty_sources.discard(row.source)
        if all(map(is_blank, row.fields.values())) and not (self._map.turns and row.source):
            return
        self._note_present(row)
        used: Used = set()
        run = self._run = self._run_of(row, used)
        run.leftovers.take_from(self._passed)
        self._note_about(run, row, used)
        lines = reader.read(row, used)
        try:
            first = [next(lines)]
        except SkippedRow as cause:
            first = []
            run.leftovers.note_unused(str(cause), row.line)
        if self._map.results or self._map.winners:
            speaker = (
                first[0].turn.speaker if first else RowLabels(row, used).text(self._map.speaker)
            )
            run.results.note_row(self._map, row, speaker, used)
        for line in chain(first, lines):
            run.add(line)
        run.leftovers.note_row(row, used)

    def _run_of(self, row: Row, used: Used) -> LoggedRun:
        """A row that names no run belongs with the rows round it."""
        values = (as_text(evaluate(value, row.scope, used)).strip() for value in self._map.runs)
        key = " ".join(filter(None, values)) or self._run.key
        if key not in self._runs:
            if len(self._runs) == MAX_RUNS_IN_A_FILE:
                raise BadInput(
                    f"past the limit of {MAX_RUNS_IN_A_FILE:,} runs in a file. In its map, use "
                    "'scene' in place of 'runs' to keep them as the conversations of one run."
                )
            unnamed = self._runs.pop("", None)
            self._runs[key] = unnamed or LoggedRun(key, len(self._runs), self._spool)
            self._runs[key].key, self._runs[key].results.numbers = key, self._numbers
        return self._runs[key]

    def _note_about(self, run: LoggedRun, row: Row, used: Used) -> None:
        if self._map.title and not run.title:
            run.title = as_text(evaluate(self._map.title, row.scope, used)).strip()
        if self._map.description and not run.description:
            run.description = plain_text(evaluate(self._map.description, row.scope, used)).strip()
        for position, cast_list in enumerate(self._map.cast):
            entries = evaluate(cast_list.source, row.scope, used)
            if entries and self._latest_lists.get(position) != (run.number, entries):
                self._latest_lists[position] = (run.number, entries)
                for name in sorted(note_listed(run.listed, entries, cast_list, row.scope)):
                    run.leftovers.note_within("the cast list", name)
                for who, member in run.listed.items():
                    run.results.note(who, member.result)
                    member.result = {}


def _rank(values: list[Any]) -> bytes:
    """Bytes that sort as the values do: blanks, numbers, and then texts, with `r2` before `r10`."""
    return b"".join(map(_sortable, values))


def _sortable(value: Any) -> bytes:
    if is_blank(value):
        return b"\0"
    text = as_text(value).strip()
    with suppress(ValueError):
        number = float(text)
        bits = int.from_bytes(struct.pack(">d", abs(number)))
        return b"\1" + ((1 << 63) + (bits if number >= 0 else -bits)).to_bytes(8)
    padded = _WHOLE_NUMBER.sub(lambda digits: digits[0].zfill(20), text)
    return b"\2" + padded.encode(errors="replace") + b"\0"
