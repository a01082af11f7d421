"""What the fields of some sample rows are called, and what they hold."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from terra_site.importers.shape.expressions import FieldPath, as_text, is_blank, spelt
from terra_site.importers.shape.vocabulary import FIELDS, HINTS, folded, words_of

_DEEPEST = 3
_MOST_KEYS = 60
_ENDS_OF_SENTENCES = tuple(".!?。！？")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
# Thai, Japanese and Chinese put no spaces between words, so two of their letters count as one.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{2}|(?<!\S)[^\w\s]*[^\W\d_]")


@dataclass(eq=False)
class Field:
    path: FieldPath
    by_row: dict[int, Any] = field(default_factory=dict)
    """Its value in each row that has one."""

    def __str__(self) -> str:
        return spelt(self.path)

    @property
    def name(self) -> str:
        return folded(self.path[-1])

    @property
    def words(self) -> frozenset[str]:
        return words_of(self.path[-1])

    @property
    def noun(self) -> str:
        """What it names or numbers: `game` for `game_id`."""
        return " ".join(self.words - HINTS["numbering"]) if self.is_own else ""

    @property
    def first(self) -> Any:
        return next(iter(self.by_row.values()))

    @property
    def is_own(self) -> bool:
        """Whether it describes the row itself, as `data.text` does and `judge.text` does not."""
        return all(key[0] == "_" or folded(key) in HINTS["wrappers"] for key in self.path[:-1])

    @cached_property
    def labels(self) -> set[str]:
        """Its values, if they are short like names or types."""
        if any(isinstance(value, list | dict) for value in self.by_row.values()):
            return set()
        labels = {as_text(value).strip() for value in self.by_row.values()}
        short = sum(len(label) <= 120 and label.count(" ") < 6 for label in labels)
        return labels if short > 0.8 * len(labels) else set()

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.labels) and all(map(_NUMBER.fullmatch, self.labels))

    @cached_property
    def is_flag(self) -> bool:
        return bool(self.labels) and {label.lower() for label in self.labels} <= {"true", "false"}

    @cached_property
    def prose(self) -> set[str]:
        return {
            value for value in self.by_row.values() if isinstance(value, str) and is_prose(value)
        }

    def overlaps(self, other: "Field") -> bool:
        """Whether they often stand in the same row."""
        both = len(self.by_row.keys() & other.by_row.keys())
        return both * 2 > min(len(self.by_row), len(other.by_row))


class FieldSet:
    """The fields of some rows. Each can be taken for one key of a map."""

    def __init__(self, rows: Sequence[dict[str, Any]], prefix: FieldPath = ()) -> None:
        by_path: dict[FieldPath, Field] = {}
        distinct = {id(row): row for row in rows}
        flat = {key: list(_flattened(row, prefix, _DEEPEST)) for key, row in distinct.items()}
        for number, row in enumerate(rows):
            for path, value in flat[id(row)]:
                (by_path.get(path) or by_path.setdefault(path, Field(path))).by_row[number] = value
        self.free = list(by_path.values())

    def named(self, key: str, fits: Callable[[Field], Any] = lambda f: f.labels) -> list[Field]:
        """The free fields that have a usual name for `key`, best first."""
        ranks = {field: rank for field in self.free if (rank := _rank(field, FIELDS[key]))}
        return sorted(filter(fits, ranks), key=ranks.__getitem__)

    def speakers(self) -> list[Field]:
        """Those with a usual name for a speaker, and then the likes of `current_player_idx`."""
        alike = [f for f in self.free if f.noun in HINTS["of_a_speaker"] and len(f.path) == 1]
        named = dict.fromkeys([*self.named("speaker"), *alike])
        return [field for field in named if field.labels and not field.is_flag]

    def take(self, fields: Iterable[Field]) -> list[Field]:
        """The first, and those that stand in for it in rows of other sorts."""
        taken: list[Field] = []
        for each in fields:
            if each in self.free and not any(map(each.overlaps, taken)):
                taken.append(each)
                self.free = [f for f in self.free if f.path[: len(each.path)] != each.path]
        return taken


def either(fields: Iterable[Field]) -> str:
    return " || ".join(map(str, fields))


def is_prose(text: str) -> bool:
    """Four words, or a sentence of two."""
    return len(_WORD.findall(text, 0, 200)) >= (2 if text.endswith(_ENDS_OF_SENTENCES) else 4)


def _rank(field: Field, names: list[str]) -> tuple[int, int] | None:
    """`author.name` is read as `author_name`, and `data.speaker` as `speaker`."""
    if len(field.path) > 1 and (joined := folded("".join(field.path[-2:]))) in names:
        return (len(field.path) - 1, names.index(joined)) if len(field.path) < 4 else None
    is_usual = field.name in names and field.is_own
    return (len(field.path), names.index(field.name)) if is_usual else None


def _flattened(
    row: dict[str, Any], above: FieldPath, levels: int
) -> Iterator[tuple[FieldPath, Any]]:
    for key, value in row.items():
        if key and not is_blank(value):
            yield (*above, key), value
            if isinstance(value, dict) and levels > 1 and len(value) <= _MOST_KEYS:
                yield from _flattened(value, (*above, key), levels - 1)
