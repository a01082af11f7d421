"""Count what an import leaves unused, so that nothing is lost without a word."""

from collections import Counter
from typing import Any

from terra_site.bundle.manifest import UnusedRows
from terra_site.importers.shape.expressions import FieldPath, Used, is_blank
from terra_site.importers.shape.walking import Row, Steps, label

MOST_FIELDS_NAMED = 300
OTHER_FIELDS = "(other fields)"

_UPWARDS = ("_parent", "_root")
_MOST_FIELDS_OPENED = 30


class Leftovers:
    """Those of one run."""

    def __init__(self) -> None:
        self.rows = 0
        self._in_rows: Counter[FieldPath] = Counter()
        self._outside_rows: Counter[Steps] = Counter()
        self._used_outside: set[Steps] = set()
        self._unused_rows: dict[str, tuple[int, int]] = {}

    def note_entry(self, entry: Row, used: Used) -> None:
        """A row within a row, whose other fields are counted with that row."""
        self._note_fields(entry.fields, (), used)

    def note_row(self, row: Row, used: Used) -> None:
        self.rows += 1
        # A log's own field called `_key` is not the one that a map gets by that name.
        own = {path for path in used if row.scope.get(path[0]) is row.fields.get(path[0])}
        self._note_fields(row.fields, (), own)
        for path in used:
            if path[0] in _UPWARDS and len(path) > 1:
                self._used_outside.add(_from_the_top(row.scope, path))

    def note_passed(self, steps: Steps, value: Any) -> None:
        """A value that lies outside the rows. A row may yet turn out to use it, or a part of it."""
        if isinstance(value, dict) and len(value) <= _MOST_FIELDS_OPENED:
            for key, inner in value.items():
                _count(self._outside_rows, (*steps, key), inner)
        else:
            _count(self._outside_rows, steps, value)

    def note_unused(self, cause: str, line: int, rows: int = 1) -> None:
        count, first = self._unused_rows.get(cause, (0, line))
        self._unused_rows[cause] = (count + rows, first)

    def note_within(self, whole: str, part: str) -> None:
        """A part of a field that was otherwise used."""
        _count(self._in_rows, (f"(within {whole}) {part[:40]}",), True)

    def take_from(self, other: "Leftovers") -> None:
        if other._outside_rows:
            self._outside_rows += other._outside_rows
            other._outside_rows.clear()
        if other.rows:
            self.rows += other.rows
            self._in_rows += other._in_rows
            for cause, (count, line) in other._unused_rows.items():
                self.note_unused(cause, line, count)

    def unused_rows(self) -> tuple[UnusedRows, ...]:
        return tuple(
            UnusedRows(cause=cause, count=count, first=f"line {first}")
            for cause, (count, first) in self._unused_rows.items()
        )

    def unused_fields(self) -> dict[str, int]:
        unused = Counter({label(path): count for path, count in self._in_rows.items()})
        for steps, count in self._outside_rows.items():
            if not any(steps[: len(used)] == used for used in self._used_outside):
                in_part = any(used[: len(steps)] == steps for used in self._used_outside)
                unused[f"{label(steps)} (in part)" if in_part else label(steps)] += count
        return dict(unused)

    def _note_fields(self, fields: dict[str, Any], above: FieldPath, used: Used) -> None:
        for key, value in fields.items():
            path = (*above, key)
            if path in used:
                continue
            if isinstance(value, dict) and any(each[: len(path)] == path for each in used):
                self._note_fields(value, path, used)
            else:
                _count(self._in_rows, path, value)


def _count(counts: Counter[FieldPath], path: FieldPath, value: Any) -> None:
    if not is_blank(value):
        counts[path if path in counts or len(counts) < MOST_FIELDS_NAMED else (OTHER_FIELDS,)] += 1


def _from_the_top(scope: dict[str, Any], path: FieldPath) -> Steps:
    while len(path) > 1 and path[0] in _UPWARDS and scope[path[0]]:
        scope, path = scope[path[0]], path[1:]
    return (*scope["_steps"], *path)
