"""Read the calls of all the files together, since a conversation or a trace may span many."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from terra_site.errors import BadInput
from terra_site.importers.calls.grouping import Conversations, input_of
from terra_site.importers.calls.messages import Unreadable, first, is_response
from terra_site.importers.calls.records import ModelCall, call_in
from terra_site.importers.calls.spans import Span, holds_spans, spans_in
from terra_site.importers.calls.traces import calls_in_trace
from terra_site.importers.calls.transcript import write_calls
from terra_site.importers.importer import MAX_RUNS_IN_A_FILE, ForeignRun, PassedOver
from terra_site.importers.naming import Naming
from terra_site.importers.reading import json_items
from terra_site.importers.spool import Spool

_NO_REPLY = (
    "no reply of a model is recorded. A tracer or proxy must be set to capture the content of "
    "messages, and a batch needs its file of results"
)


class _Entry(NamedTuple):
    """What is held in memory of a call, whose words are in the spool."""

    file: int
    start: float | None
    length: int
    is_call: bool
    has_reply: bool
    is_score: bool


def records_of(value: Any) -> list[Any]:
    """OpenAI lists its stored completions a page at a time."""
    return value["data"] if first(value, "object") == "list" and "data" in value else [value]


def find_runs(files: list[Path], skip: Callable[[str], None]) -> Iterator[ForeignRun]:
    log = _Log(sorted(files, key=_natural), skip)
    runs = [(tuple(log.files_of(numbers)), numbers) for numbers in log.conversations()]
    origins = [paths[0] if len(paths) == 1 else _folder_of(paths) for paths, _ in runs]
    naming, totals, met = Naming(list(set(origins))), Counter(origins), Counter[Path]()
    for origin, (paths, numbers) in zip(origins, runs, strict=True):
        met[origin] += 1
        if totals[origin] <= MAX_RUNS_IN_A_FILE:
            name, about = naming.of_run(origin, str(met[origin]) if totals[origin] > 1 else None)
            write = partial(write_calls, partial(log.calls, numbers), about)
            yield ForeignRun(name=name, files=paths, write=write)
        elif met[origin] == 1:
            skip(f"{origin}: holds more than the limit of {MAX_RUNS_IN_A_FILE:,} runs. Split it.")


class _Log:
    def __init__(self, files: list[Path], skip: Callable[[str], None]) -> None:
        self._files, self._skip = files, skip
        self._calls, self._spans = Spool(ModelCall), Spool(Span)
        self._entries: dict[int, _Entry] = {}
        self._count = 0
        self._traces: dict[str, int] = {}
        self._by_id: dict[tuple[str, int, Path], int] = {}
        self._batches: dict[tuple[Path, str], list[int]] = defaultdict(list)
        self._also_from: dict[int, set[int]] = defaultdict(set)
        """For a call, the other files that have a part of it."""
        self._used: set[int] = set()
        self._refused: set[int] = set()
        self._place = ""

    def conversations(self) -> list[list[int]]:
        for file in range(len(self._files)):
            with self._refusing(file):
                self._read(file)
        for trace in self._traces.values():
            self._read_trace([s for s in self._spans.records(trace) if s.file not in self._refused])
        for numbers in self._batches.values():
            with self._refusing(self._entries[numbers[0]].file):
                self._join_batch(numbers)
        conversations = Conversations()
        for number in self._in_order():
            (call,) = self.calls([number])
            conversations.add(number, call, str(self._files[call.file].parent))
        found = self._answered(conversations.grouped())
        for file, path in enumerate(self._files):
            if file not in self._used and file not in self._refused:
                self._skip(PassedOver(path, f"{path}: there is no call of a model in it."))
        return found

    def calls(self, numbers: list[int]) -> Iterator[ModelCall]:
        return (call for number in numbers for call in self._calls.records(number))

    def files_of(self, numbers: list[int]) -> list[Path]:
        return [self._files[file] for file in sorted(self._sources(numbers))]

    def _sources(self, numbers: list[int]) -> set[int]:
        own = {self._entries[number].file for number in numbers}
        return own.union(*(self._also_from.get(number, ()) for number in numbers))

    def _read(self, file: int) -> None:
        path = self._files[file]
        for line, value in json_items(path):
            self._place, place = f"{path}:{line}", f"{path.name}:{line}"
            for record in records_of(value):
                if holds_spans(record) and not is_response(record):
                    for span in spans_in(record):
                        span.file, span.place, span.trace = file, place, span.trace or f"#{file}"
                        self._spans.add(
                            self._traces.setdefault(span.trace, len(self._traces)), span
                        )
                elif call := call_in(record):
                    call.file, call.place = file, place
                    self._add(call)

    def _read_trace(self, spans: list[Span]) -> None:
        if spans:
            self._place = f"{self._files[spans[0].file].parent / spans[0].place}"
            with self._refusing(spans[0].file):
                for call in list(calls_in_trace(spans)):
                    self._also_from[self._count] = {span.file for span in spans}
                    self._add(call)

    def _add(self, call: ModelCall) -> None:
        """Of several records of one call, as before and after it was made, the last is kept."""
        number, self._count = self._count, self._count + 1
        if call.id and not call.batch_id:
            key = (call.id, input_of(call), self._files[call.file].parent)
            if earlier := self._entries.get(self._by_id.get(key, -1)):
                self._used.update((earlier.file, call.file))
                if earlier.has_reply and call.reply is None:
                    return
                del self._entries[self._by_id[key]]
            self._by_id[key] = number
        if call.batch_id:
            self._batches[self._files[call.file].parent, call.batch_id].append(number)
        is_call, has_reply = not (call.tool or call.score), call.reply is not None
        entry = _Entry(call.file, call.start, len(call.sent), is_call, has_reply, bool(call.score))
        self._entries[number] = entry
        self._calls.add(number, call)

    def _join_batch(self, numbers: list[int]) -> None:
        """A batch has its requests in one file and their results in another."""
        calls = dict(zip(numbers, self.calls(numbers), strict=True))
        asked = [n for n, call in calls.items() if call.reply is None and not call.error]
        results = [n for n, call in calls.items() if not call.sent and n not in asked]
        if len(asked) > 1 and results:
            self._place = str(self._files[calls[asked[0]].file])
            self._refused.update(call.file for call in calls.values())
            raise Unreadable("several requests have one custom_id. Import one batch at a time")
        for number in results if asked else ():
            request = calls[asked[0]]
            self._also_from[self._count] = {request.file}
            given = {"sent": request.sent, "model": request.model, "settings": request.settings}
            self._add(msgspec.structs.replace(calls[number], **given, batch_id="", id=""))
            del self._entries[number]
            self._entries.pop(asked[0], None)

    def _in_order(self) -> list[int]:
        """By time. Where a folder lacks times, a file's calls keep their order, and files of one
        call each go from the shortest history to the longest."""
        entries = {n: each for n, each in self._entries.items() if each.file not in self._refused}
        folders = [path.parent for path in self._files]
        untimed = {e.file for e in entries.values() if e.start is None and not e.is_score}
        calls_in = Counter(entry.file for entry in entries.values())

        def order(number: int) -> tuple[Any, ...]:
            entry = entries[number]
            if entry.file not in untimed:
                return entry.is_score, 0, entry.start or 0, number
            length = entry.length if calls_in[entry.file] == 1 else 0
            return entry.is_score, 1, length, folders[entry.file], entry.file, number

        return sorted(entries, key=order)

    def _answered(self, groups: list[list[int]]) -> list[list[int]]:
        """The conversations that have a reply. Each file's others are reported together."""
        answered: list[list[int]] = []
        silent: dict[int, list[int]] = defaultdict(list)
        for numbers in groups:
            calls = [number for number in numbers if self._entries[number].is_call]
            self._used |= self._sources(numbers) if calls else set()
            if any(self._entries[number].has_reply for number in calls):
                answered.append(numbers)
            elif calls:
                silent[self._entries[calls[0]].file] += calls
        for file, numbers in silent.items():
            call = next(self.calls(numbers))
            cause = f"the call failed with {call.error}" if call.error else _NO_REPLY
            more = f" {len(numbers) - 1:,} more have no reply." if len(numbers) > 1 else ""
            self._skip(f"{self._files[file].parent / call.place}: {cause}.{more}")
        return answered

    @contextmanager
    def _refusing(self, file: int) -> Iterator[None]:
        """Leave out a whole file if any of it cannot be read."""
        try:
            yield
        except BadInput as fault:
            cause = str(fault)
        except Unreadable as fault:
            cause = f"{self._place}: {fault}."
        # The adapters take each field to be of the type that its specification gives it.
        except (AttributeError, LookupError, TypeError, RecursionError):
            cause = f"{self._place}: a field is not of the type that its format gives it."
        else:
            return
        self._refused.add(file)
        self._skip(cause)


def _natural(path: Path) -> list[Any]:
    """Sorts `episode-2` before `episode-10`."""
    pieces = re.split(r"([0-9]+)", str(path))
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _folder_of(paths: tuple[Path, ...]) -> Path:
    whole = [path.absolute() for path in paths]
    return next(up for up in whole[0].parents if all(path.is_relative_to(up) for path in whole))
