"""Find the lists in a document that could be its rows, and take a sample of each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from terra_site.importers.shape.expressions import FieldPath, as_text, at_path, is_blank, spelt
from terra_site.importers.shape.guess.fields import FieldSet, is_prose
from terra_site.importers.shape.logmap import EACH_ENTRY, EACH_VALUE
from terra_site.importers.shape.vocabulary import FIELDS, folded, kind_of_type
from terra_site.importers.shape.walking import Row, Steps, Walker

ROWS_SAMPLED = 3_000
EACH = (EACH_ENTRY, EACH_VALUE)

_DEEPEST = 9
_ENTRIES_SEARCHED = 60
_MOST_LISTS = 80
_MOST_SORTS = 30
_USUAL_NAMES = frozenset(name for names in FIELDS.values() for name in names)


class Sample:
    """The first rows at one path."""

    def __init__(self, steps: Steps, records: Iterable[tuple[Any, Any]]) -> None:
        self.steps = steps
        self.beside: dict[Steps, list[Any]] = defaultdict(list)
        """What lies outside the rows."""
        rows = Walker([self.path], {}, self._note_beside).rows(records)
        self._rest = (row for row in rows if not all(map(is_blank, row.fields.values())))
        self.rows = list(islice(self._rest, ROWS_SAMPLED))

    @property
    def path(self) -> str:
        """As a map's `rows` spells it."""
        path = ".".join(s if s in EACH else spelt((s,)) for s in self.steps).replace(".[]", "[]")
        is_named = len(self.steps) > 1 and self.steps[-2] not in EACH
        return path.removesuffix(EACH_ENTRY) if is_named else path

    def add_new_sorts(self) -> None:
        """Read on to the end, and keep each row that is the first of its sort or of a later run."""
        fields = FieldSet([row.fields for row in self.rows]).free
        watched = [f.path for f in fields if 0 < len(f.labels) <= _MOST_SORTS and not f.is_numeric]
        fixed = {f.path: f.first for f in fields if len(f.labels) == 1 and f.is_numeric}
        fixed |= {(key,): self.rows[0].scope[key] for key in ("_record", "_group")}
        seen = {mark for row in self.rows for mark in _marks(row, watched, fixed)}
        for row in self._rest:
            if not seen.issuperset(marks := _marks(row, watched, fixed)):
                seen.update(marks)
                self.rows.append(row)
            if len(self.rows) == 2 * ROWS_SAMPLED:
                break

    def parents(self) -> list[FieldSet]:
        """The fields of each row's parent, of its parent's parent, and so on."""
        levels, scopes = [], [row.scope for row in self.rows]
        prefix: Steps = ()
        while all(scope["_parent"] for scope in scopes):
            scopes, prefix = [scope["_parent"] for scope in scopes], (*prefix, "_parent")
            way = self.steps[len(scopes[0]["_steps"])]
            own = {
                key: {k: v for k, v in scope.items() if k != way and not k.startswith("_")}
                for key, scope in {id(scope): scope for scope in scopes}.items()
            }
            is_root = scopes[0]["_parent"] is None and len(prefix) > 1
            levels.append(FieldSet([own[id(s)] for s in scopes], ("_root",) if is_root else prefix))
        return levels

    def _note_beside(self, steps: Steps, value: Any) -> None:
        if len(self.beside[steps]) < ROWS_SAMPLED:
            self.beside[steps].append(value)


def paths_to_rows(records: list[Any]) -> Iterator[Steps]:
    return islice(dict.fromkeys(_steps_within(records[:ROWS_SAMPLED], ())), _MOST_LISTS)


def _marks(row: Row, watched: list[FieldPath], fixed: dict[FieldPath, Any]) -> list[Any]:
    filled = frozenset(key for key, value in row.fields.items() if value)
    changed = [path for path, value in fixed.items() if at_path(row.scope, path) != value]
    return [filled, *changed, *((path, as_text(at_path(row.fields, path))) for path in watched)]


def _steps_within(values: list[Any], steps: Steps) -> Iterator[Steps]:
    """`values` are samples of what stands at `steps`."""
    if not steps or steps[-1] in EACH:
        yield steps
    inner: dict[str, list[Any]] = defaultdict(list)
    for value in values if len(steps) < _DEEPEST else ():
        if isinstance(value, list):
            inner[EACH_ENTRY] += value[:_ENTRIES_SEARCHED]
        elif isinstance(value, dict):
            are_ids = all(any(map(str.isdigit, key)) for key in value)
            are_fields = any(folded(key) in _USUAL_NAMES or kind_of_type(key) for key in value)
            sorts = {(type(v), isinstance(v, str) and is_prose(v)) for v in value.values()}
            if len(sorts) == 1 and (are_ids or not are_fields):
                inner[EACH_VALUE] += islice(value.values(), _ENTRIES_SEARCHED)
            for key, member in islice(value.items(), _ENTRIES_SEARCHED):
                if key not in ("", *EACH) and isinstance(member, list | dict) and not are_ids:
                    inner[key].append(member)
    for step, members in inner.items():
        yield from _steps_within(members[:ROWS_SAMPLED], (*steps, step))
