"""The answer to an essay's query, as a value in a sentence, a table or a plot."""

import html
import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

from terra_site.bundle import Bundle, Player
from terra_site.bundle.addresses import line_address, model_address, run_address
from terra_site.bundle.names import slug
from terra_site.derived.store import stamp
from terra_site.english import counted, listed
from terra_site.errors import BadInput, suggest
from terra_site.site.figures.charts import Chart, Figure
from terra_site.site.rendering.labs import STYLES, lab_class

Cell = int | float | str | list[Any] | None
UNDEFINED = "undefined"
"""Stands for an infinity, and for what is not a number."""
KINDS = ("bar", "line", "scatter")
MOST_BARS = 500
_MOST_DECIMALS = 4
# Numbers that name something, and so take no separator of thousands.
_NAMING_COLUMNS = ("seq", "seqs", "seed", "year")
# For series that are no lab's. These read on light and dark, and a pattern tells repeats apart.
_HUES = [style.light for style in reversed(STYLES[:5])]
_PATTERNS = ("", "/", ".", "x")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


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


class ChartInPage(Chart):
    """A chart in an essay, which holds its CSV too."""

    @property
    def is_csv_in_link(self) -> bool:
        return True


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
    (text,) = _texts(columns[0], rows[0], names)
    within = names.stand_ins([text], by_cast=False)
    if within and not re.search("scripted|mock server", text):
        return f"{text} [{listed(within)}]"
    return text


def table_of(answer: Answer, names: Names) -> Table:
    """A run, a line of it and a model lead to their pages."""
    columns = _by_column(answer)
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
            for text, cell, run in zip(_texts(column, cells, names), cells, runs, strict=True)
        ]
        for column, cells in columns.items()
    ]
    return Table(
        header=[_heading(column, names) for column in columns],
        numeric=list(map(_is_numeric, columns.values())),
        rows=list(zip(*shown, strict=True)),
        caveat=_caveat(answer, names),
    )


def plot_of(answer: Answer, names: Names, x: str, y: str, kind: str, by: str, title: str) -> Chart:
    """`by` is the column, if any, whose values each get a series."""
    if kind not in KINDS:
        raise BadInput(f"there is no kind '{kind}'. {suggest(kind, KINDS)}")
    columns = _by_column(answer)
    x, y, by = _column(x, columns), _column(y, columns), by and _column(by, columns)
    if not answer.rows:
        raise BadInput("the query gives no row, so there is nothing to plot.")
    if kind == "bar" and _is_numeric(columns[x]) and not _is_numeric(columns[y]):
        x, y = y, x
    if not _is_numeric(columns[y]):
        raise BadInput(f"the column '{y}' is to be plotted, and so should hold numbers.")
    plot = _Plot(columns, names, x, y, by)
    figure = plot.bars() if kind == "bar" else plot.points(joined=kind == "line")
    missing = len(answer.rows) - sum(map(len, plot.series.values()))
    left_out = f"Not drawn, for want of a number: {counted(missing, 'row')}." if missing else ""
    cells = [
        [c if isinstance(c, int | float | None) else t for c, t in zip(own, texts, strict=True)]
        for own, texts in zip(columns.values(), plot.texts.values(), strict=True)
    ]
    title = title or f"{_heading(y, names)} by {x.replace('_', ' ')}"
    return ChartInPage(
        address=f"{slug(title)[:40]}-{stamp(answer, kind, by)[:6]}.csv",
        title=title,
        caption=f"{_caveat(answer, names)} {left_out}".strip(),
        definition="The rows that the query gives.",
        figures={kind: figure},
        header=[_heading(column, names) for column in columns],
        rows=list(zip(*cells, strict=True)),
    )


class _Plot:
    """Plotly reads some HTML in its labels, so every text is escaped."""

    def __init__(
        self, columns: dict[str, list[Cell]], names: Names, x: str, y: str, by: str
    ) -> None:
        self.texts = {name: _texts(name, cells, names) for name, cells in columns.items()}
        self._columns, self._names, self._x, self._y, self._by = columns, names, x, y, by
        self._has_scale = _is_numeric(columns[x])
        self.series: dict[str, list[int]] = defaultdict(list)
        """The numbers of the rows that can be drawn, by their text in the column `by`."""
        for row, (across, value) in enumerate(zip(columns[x], columns[y], strict=True)):
            if _is_number(value) and (_is_number(across) or not self._has_scale):
                self.series[self.texts[by][row] if by else ""].append(row)

    def bars(self) -> Figure:
        """Bars that have names lie on their sides, in the query's order."""
        labels = self.texts[self._x]
        if len(labels) > MOST_BARS:
            raise BadInput(f"the query gives over {MOST_BARS} bars. Group them, or add a limit.")
        for rows in self.series.values():
            label, count = Counter(labels[row] for row in rows).most_common(1)[0]
            if count > 1:
                raise BadInput(
                    f"{count} rows have '{label}' as their {self._x}, and would share a bar. "
                    'Group them, or name the column that tells them apart: by="COLUMN".'
                )
        look = {"type": "bar", "textposition": "outside", "showlegend": bool(self._by)}
        traces = [trace | look for trace in self._traces(coloured_by=self._x)]
        for number, trace in enumerate(traces if self._by else ()):
            trace["marker"]["pattern"] = {"shape": _PATTERNS[number // len(_HUES) % len(_PATTERNS)]}
        layout: Figure = self._layout() | {"barmode": "group" if self._by else "overlay"}
        if self._has_scale:
            return {"data": traces, "layout": layout}
        order = layout["xaxis"]["categoryarray"]
        short = [textwrap.wrap(label, 26, max_lines=2, placeholder="…") for label in labels]
        ticks = dict(zip(map(_escaped, labels), short, strict=True))
        row_height = max(14 * max(map(len, short)) + 8, 15 * len(self.series) + 10)
        for trace in traces:
            trace |= {"x": trace["y"], "y": trace["x"], "orientation": "h"}
        names_axis = layout["xaxis"] | {
            "title": None,
            "range": [len(order) - 0.5, -0.5],
            "tickvals": order,
            "ticktext": ["<br>".join(map(_escaped, ticks[label])) for label in order],
            "ticklabelstandoff": 8,
        }
        turned = {"xaxis": layout["yaxis"], "yaxis": names_axis}
        return {
            "data": traces,
            "layout": layout | turned | {"height": 90 + row_height * len(order)},
        }

    def points(self, *, joined: bool) -> Figure:
        if joined and self._has_scale:
            across: list[Any] = self._columns[self._x]
            for rows in self.series.values():
                rows.sort(key=across.__getitem__)
        named = (name for name, cells in self._columns.items() if any(map(self._names.lab, cells)))
        traces = list(self._traces(coloured_by="" if joined else next(named, "")))
        for number, trace in enumerate(traces):
            trace |= {"mode": "lines+markers" if joined else "markers"}
            trace["marker"]["size"] = 6 if joined else 9
            trace["line"]["dash"] = _DASHES[number % len(_DASHES)]
        return {"data": traces, "layout": self._layout()}

    def _traces(self, coloured_by: str) -> Iterator[Figure]:
        """One for each series or, where there is but one, for each lab in `coloured_by`."""
        labs = list(map(self._names.lab, self._columns.get(self._by or coloured_by, ())))
        groups = defaultdict(list)
        for name, rows in self.series.items():
            for row in rows:
                groups[name, labs[row] if labs else None].append(row)
        labels = list(map(_escaped, self.texts[self._x]))
        across = self._columns[self._x] if self._has_scale else labels
        for number, ((name, lab), rows) in enumerate(groups.items()):
            hue = {"color": _HUES[number % len(_HUES)]} if name and not any(labs) else {}
            yield {
                "name": _escaped(name or self._names.labelled(lab or "")),
                "showlegend": bool(name or lab),
                "marker": dict(hue),
                "line": dict(hue),
                "cliponaxis": False,
                "text": [self.texts[self._y][row] for row in rows],
                "meta": lab_class(lab),
                "x": [across[row] for row in rows],
                "y": [self._columns[self._y][row] for row in rows],
                "hovertext": list(map(self._described, rows)),
                "hoverinfo": "text",
            }

    def _described(self, row: int) -> str:
        cells = (f"{name}: {texts[row][:60]}" for name, texts in self.texts.items())
        return "<br>".join(map(_escaped, cells))

    def _layout(self) -> Figure:
        across, up = (
            {"title": {"text": _escaped(_heading(name, self._names))}}
            for name in (self._x, self._y)
        )
        order = list(dict.fromkeys(map(_escaped, self.texts[self._x])))
        named = {} if self._has_scale else {"type": "category", "categoryarray": order}
        return {"height": 340, "xaxis": across | named, "yaxis": up | {"rangemode": "tozero"}}


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)


def _by_column(answer: Answer) -> dict[str, list[Cell]]:
    return {name: [row[at] for row in answer.rows] for at, name in enumerate(answer.columns)}


def _column(name: str, columns: Iterable[str]) -> str:
    """In any letter case, as in SQL."""
    known = {column.lower(): column for column in columns}
    if name.lower() not in known:
        raise BadInput(f"the query gives no column '{name}'. It gives: {', '.join(columns)}.")
    return known[name.lower()]


def _heading(column: str, names: Names) -> str:
    """A pivot's columns may be models, whose names stay as they are."""
    if names.lab(column) or names.address(column) or not re.fullmatch("[a-z_]+", column):
        return names.labelled(column)
    return column.replace("_", " ").capitalize()


def _caveat(answer: Answer, names: Names) -> str:
    cells = (cell for row in answer.rows for cell in row if isinstance(cell, str | list))
    found = names.stand_ins([*answer.columns, *map(str, cells)])
    return f"Played by stand-ins, not by language models: {listed(found)}." if found else ""


def _is_number(cell: Cell) -> bool:
    return isinstance(cell, int | float)


def _is_numeric(cells: Sequence[Cell]) -> bool:
    known = [cell for cell in cells if cell not in (None, UNDEFINED)]
    return bool(known) and all(map(_is_number, known))


def _texts(column: str, cells: Sequence[Cell], names: Names) -> list[str]:
    """A column's numbers all have the same number of decimals."""
    decimals = _decimals([cell for cell in cells if isinstance(cell, float)])

    def text(cell: Cell) -> str:
        match cell:
            case None:
                return "not recorded"
            case str():
                return names.labelled(cell)
            case list():
                return ", ".join(_texts(column, cell, names))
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
