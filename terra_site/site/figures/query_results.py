"""The answer to an essay's query, as a value in a sentence or as a table."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any, NamedTuple

from terra_site.bundle import Bundle, Player
from terra_site.bundle.addresses import line_address, model_address, run_address
from terra_site.english import counted, listed
from terra_site.errors import BadInput

Cell = int | float | str | list[Any] | None
UNDEFINED = "undefined"
"""Stands for an infinity, and for what is not a number."""
_MOST_DECIMALS = 4
# Numbers that name something, and so take no separator of thousands.
_NAMING_COLUMNS = ("seq", "seqs", "seed", "year")


class Answer(NamedTuple):
    columns: list[str]
    rows: list[list[Cell]]


class Shown(NamedTuple):
    text: str
    address: str = ""


class Table(NamedTuple):
    header: list[str]
    numeric: list[bool]
    rows: list[tuple[Shown, ...]]
    caveat: str


class Names:
    """What a cell may name. SQL gives a model's name without the label that a stand-in needs."""

    def __init__(self, bundles: Iterable[Bundle]) -> None:
        self.runs = set[str]()
        self._players: dict[str, set[Player]] = defaultdict(set)
        self._casts: dict[str, set[Player]] = defaultdict(set)
        for bundle in bundles:
            self.runs.add(bundle.id)
            for player in (each.alone for each in bundle.manifest.players):
                model = player.model or ""
                short = "" if player.scripted else model.rpartition("/")[2]
                for name in filter(None, (model, short, player.lab)):
                    self._players[name.lower()].add(player)
                self._casts[bundle.id].add(player)
            for agent in bundle.manifest.cast:
                for name in (agent.id, agent.name):
                    self._casts[name].add(agent.alone)
        self._labelled = {p.model_label: p for own in self._casts.values() for p in own}

    def labelled(self, text: str) -> str:
        """A model's or a lab's name, with its label if a stand-in bears it."""
        players = self._players.get(text.lower(), set())
        labels = sorted({label for label in map(_label, players) if label not in text.lower()})
        if not labels:
            return text
        partly = "" if all(map(_label, players)) else " in some runs"
        return f"{text} ({' or '.join(labels)}{partly})"

    def stand_ins(self, texts: Iterable[str], *, by_cast: bool = True) -> list[str]:
        """Those named within longer texts too and, `by_cast`, by a run or an agent of theirs."""
        texts, found = set(texts), set[Player]()
        whole = "\n".join(texts).lower()
        for name, players in self._players.items():
            named = {p for p in players if _label(p) and name != (p.lab or "").lower()}
            if named and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-]|\.\d)", whole):
                found |= named
        for text in texts & self._casts.keys() if by_cast else ():
            if text in self.runs or all(map(_label, self._casts[text])):
                found.update(filter(_label, self._casts[text]))
        return sorted({player.model_label for player in found})

    def lab(self, name: Cell) -> str | None:
        labs = {player.lab for player in self._named(name)}
        return labs.pop() if len(labs) == 1 else None

    def address(self, name: Cell) -> str:
        """Of the model's page, where it names just one model."""
        players = self._named(name)
        labels = {p.model_label for p in players if p.has_page}
        is_lab = any(str(name).lower() == (player.lab or "").lower() for player in players)
        return model_address(labels.pop()) if len(labels) == 1 and not is_lab else ""

    def _named(self, name: Cell) -> set[Player]:
        if not isinstance(name, str):
            return set()
        labelled = {self._labelled[name]} if name in self._labelled else set()
        return self._players.get(name.lower(), labelled)


def _label(player: Player) -> str:
    return "scripted" if player.scripted else "mock server" if player.mock else ""


def value_of(answer: Answer, names: Names) -> str:
    columns, rows = answer
    if len(rows) != 1 or len(columns) != 1:
        size = ("no row", "one row", "several rows")[min(len(rows), 2)]
        raise BadInput(
            f"a value is one cell, and this query gives {size} of "
            f"{counted(len(columns), 'column')}. For more, use table(...)."
        )
    (text,) = texts_of(columns[0], rows[0], names)
    within = names.stand_ins([text], by_cast=False)
    if within and not re.search("scripted|mock server", text):
        return f"{text} [{listed(within)}]"
    return text


def table_of(answer: Answer, names: Names) -> Table:
    """A run, a line of it and a model lead to their pages."""
    columns = by_column(answer)
    runs = columns.get("run", [None] * len(answer.rows))

    def address(column: str, cell: Cell, run: Cell) -> str:
        if isinstance(run, str) and run in names.runs:
            if column == "run":
                return run_address(run, "index.html")
            if column == "seq" and isinstance(cell, int):
                return line_address(run, cell)
        return names.address(cell)

    shown = [
        [
            Shown(text, address(column, cell, run))
            for text, cell, run in zip(texts_of(column, cells, names), cells, runs, strict=True)
        ]
        for column, cells in columns.items()
    ]
    return Table(
        header=[heading_of(column, names) for column in columns],
        numeric=list(map(is_numeric, columns.values())),
        rows=list(zip(*shown, strict=True)),
        caveat=caveat_of(answer, names),
    )


def by_column(answer: Answer) -> dict[str, list[Cell]]:
    return {name: [row[at] for row in answer.rows] for at, name in enumerate(answer.columns)}


def heading_of(column: str, names: Names) -> str:
    """A pivot's columns may be models, whose names stay as they are."""
    if names.lab(column) or names.address(column) or not re.fullmatch("[a-z_]+", column):
        return names.labelled(column)
    return column.replace("_", " ").capitalize()


def caveat_of(answer: Answer, names: Names) -> str:
    cells = (cell for row in answer.rows for cell in row if isinstance(cell, str | list))
    found = names.stand_ins([*answer.columns, *map(str, cells)])
    return f"Played by stand-ins, not by language models: {listed(found)}." if found else ""


def is_number(cell: Cell) -> bool:
    return isinstance(cell, int | float)


def is_numeric(cells: Sequence[Cell]) -> bool:
    known = [cell for cell in cells if cell not in (None, UNDEFINED)]
    return bool(known) and all(map(is_number, known))


def texts_of(column: str, cells: Sequence[Cell], names: Names) -> list[str]:
    """A column's numbers all have the same number of decimals."""
    decimals = _decimals([cell for cell in cells if isinstance(cell, float)])

    def text(cell: Cell) -> str:
        match cell:
            case None:
                return "not recorded"
            case str():
                return names.labelled(cell)
            case list():
                return ", ".join(texts_of(column, cell, names))
            case int():
                return str(cell) if column.lower() in _NAMING_COLUMNS else f"{cell:,}"
        return f"{cell:z,.{decimals}f}" if round(cell, decimals) or not cell else f"{cell:.2g}"

    return list(map(text, cells))


def _decimals(numbers: Sequence[float]) -> int:
    """As many as the query rounded to, or else enough for three figures in a usual number."""
    for decimals in range(_MOST_DECIMALS + 1):
        if all(round(number, decimals) == number for number in numbers):
            return decimals
    usual = median(abs(number) for number in numbers if number)
    return min(max(2 - math.floor(math.log10(usual)), 0), _MOST_DECIMALS + 2)
