"""Read who was what in a game and how each fared, as people and programs write it."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from terra_site.bundle import Agent
from terra_site.bundle.manifest import Result
from terra_site.bundle.results import Best, completed, with_results
from terra_site.importers.names import name_key
from terra_site.importers.shape.expressions import Used, as_text, entries_of, evaluate, holds
from terra_site.importers.shape.labelling import RowLabels, label_of
from terra_site.importers.shape.logmap import LogMap, ResultFields, ResultRule
from terra_site.importers.shape.vocabulary import WON, is_missing
from terra_site.importers.shape.walking import Row, entry_rows

Cells = dict[str, Any]
"""Fields of a `Result`, as the log spells them."""
Levels = dict[str, dict[str, float]]
"""By agent, the values of its quantities."""

_RANK = re.compile(r"[#=]?\s*(\d{1,9})(?:[.,]0*|st|nd|rd|th)?=?", re.IGNORECASE)
_GROUPING = re.compile(r"(?<=\d)[\s'’](?=\d{3})")
_WITH_MARK = {
    ".": re.compile(r"[+-]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?([eE][+-]?\d+)?"),
    ",": re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][+-]?\d+)?"),
}
_EXPECTED = {
    "won": "neither yes nor no",
    "rank": "no whole number from 1",
    "score": "no number, or its comma may mark either decimals or thousands",
}


def read_won(cell: Any) -> bool | None:
    return WON.get(as_text(cell).strip().casefold())


def read_rank(cell: Any) -> int | None:
    found = _RANK.fullmatch(as_text(cell).strip())
    return (int(found[1]) or None) if found else None


def readings_of(cell: Any) -> dict[str, float]:
    """The number in a cell, by each decimal mark with which it is one."""
    text, found = _GROUPING.sub("", as_text(cell).strip()).replace("\N{MINUS SIGN}", "-"), {}
    for mark, grouping in (".,", ",."):
        with suppress(ValueError):
            if _WITH_MARK[mark].fullmatch(text) and (mark == "." or isinstance(cell, str)):
                found[mark] = float(text.replace(grouping, "").replace(mark, "."))
    return {mark: number for mark, number in found.items() if math.isfinite(number)}


class Numbers:
    """Those of one log. Its other cells tell whether `1,250` is more than a thousand."""

    def __init__(self) -> None:
        self._marks: set[str] = set()

    def note(self, cell: Any) -> None:
        if isinstance(cell, str) and len(found := readings_of(cell)) == 1:
            self._marks.update(found)

    def read(self, cell: Any) -> float | None:
        if type(cell) is int and abs(cell) < 2**53:
            return cell
        found = readings_of(cell)
        if len(set(found.values())) < 2:
            return next(iter(found.values()), None)
        if len(self._marks) == 1:
            return found[min(self._marks)]
        return None if "," in cell else found["."]


def cells_of(fields: ResultFields, scope: Mapping[str, Any], used: Used) -> Cells:
    named = ((name, getattr(fields, name)) for name in Result.__struct_fields__)
    cells = {name: evaluate(value, scope, used) for name, value in named if value}
    # `false` is an answer only to whether it won. Elsewhere it is what a failed `&&` leaves.
    return {
        name: cell
        for name, cell in cells.items()
        if (label := label_of(cell)) and not is_missing(label)
        if cell is not False or name == "won"
    }


@dataclass
class LoggedResults:
    """Those of one run, by the log's own labels for its agents. The last value counts."""

    numbers: Numbers = field(default_factory=Numbers)
    cells: dict[tuple[str, str], Any] = field(default_factory=dict)
    """By label and field, the latest last."""
    winners: list[str] = field(default_factory=list)
    levels: Levels = field(default_factory=dict)
    """Those that wait for a line to hold them."""
    warnings: list[str] = field(default_factory=list)

    def note(self, who: str, cells: Cells) -> None:
        self.numbers.note(cells.get("score"))
        for name, cell in cells.items():
            self.cells.pop((who, name), None)
            self.cells[who, name] = cell

    def note_row(self, log_map: LogMap, row: Row, speaker: str, used: Used) -> None:
        if holds(evaluate(log_map.winners, row.scope, used)):
            self.winners = RowLabels(row, used).people(log_map.winners)
        for rule in log_map.results:
            if rule.when and not holds(evaluate(rule.when, row.scope, used)):
                continue
            if not rule.each:
                self._note_entry(rule, row, speaker, used)
            elif holds(entries := entries_of(rule.each, row.scope, used)):
                for entry in entry_rows(entries, row):
                    self._note_entry(rule, entry, as_text(entry.scope["_key"]), set())

    def _note_entry(self, rule: ResultRule, row: Row, otherwise: str, used: Used) -> None:
        if not (who := RowLabels(row, used).text(rule.of) if rule.of else otherwise):
            return
        self.note(who, cells_of(rule, row.scope, used))
        for name, value in rule.quantities.items():
            self.numbers.note(cell := evaluate(value, row.scope, used))
            if (level := self.numbers.read(cell)) is not None:
                self.levels.setdefault(who, {})[name] = level

    def applied_to(
        self, cast: Sequence[Agent], ids_of: Callable[[str], list[str]], best: Best | None
    ) -> tuple[Agent, ...]:
        """`ids_of` gives the members of the cast that a label names."""
        fields: dict[str, Cells] = {agent.id: {} for agent in cast if not agent.narrator}
        for (who, name), cell in self.cells.items():
            if not (ids := ids_of(who)):
                self._warn(f"A result is given for {who[:40]!r}, who is not in the cast.")
            for id in fields.keys() & ids:
                fields[id][name] = self._read(name, cell)
        results = {id: Result(**own) for id, own in fields.items()}
        winners = [id for label in self.winners for id in self._named(label, results, ids_of)]
        return with_results(cast, completed(results, winners, best))

    def _read(self, name: str, cell: Any) -> Any:
        readers: dict[str, Callable[[Any], Any]] = {"won": read_won, "rank": read_rank}
        readers["score"] = self.numbers.read
        value = readers[name](cell) if name in readers else label_of(cell)
        if value is None:
            self._warn(
                f"'{name}' is not kept where it is {label_of(cell)[:40]!r}: {_EXPECTED[name]}."
            )
        return float(value) if name == "score" and value is not None else value

    def _named(
        self, label: str, results: Mapping[str, Result], ids_of: Callable[[str], list[str]]
    ) -> list[str]:
        """The agents of that name, or else of that team, or else in that role."""
        singular = name_key(label).removesuffix("s")

        def having(name: str) -> Iterator[str]:
            for id, result in results.items():
                if (own := getattr(result, name)) and name_key(own).removesuffix("s") == singular:
                    yield id

        named = [id for id in ids_of(label) if id in results]
        if not (found := named or list(having("team")) or list(having("role"))):
            self._warn(f"The winner {label[:40]!r} is no agent, team or role of this run.")
        return found

    def _warn(self, warning: str) -> None:
        if len(self.warnings) < 5 and warning not in self.warnings:
            self.warnings.append(warning)
