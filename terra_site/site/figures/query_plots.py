"""The answer to an essay's query, as bars, lines or points."""

import html
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from terra_site.bundle.names import slug
from terra_site.derived.store import stamp
from terra_site.english import counted
from terra_site.errors import BadInput, suggest
from terra_site.site.figures.charts import Chart, Figure
from terra_site.site.figures.query_results import (
    Answer,
    Cell,
    Names,
    by_column,
    caveat_of,
    heading_of,
    is_number,
    is_numeric,
    texts_of,
)
from terra_site.site.rendering.labs import STYLES, lab_class

KINDS = ("bar", "line", "scatter")
MOST_BARS = 500
# For series that are no lab's. These read on light and dark, and a pattern tells repeats apart.
_HUES = [style.light for style in reversed(STYLES[:5])]
_PATTERNS = ("", "/", ".", "x")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


class ChartInPage(Chart):
    """A chart in an essay, which holds its CSV too."""

    @property
    def is_csv_in_link(self) -> bool:
        return True


def plot_of(answer: Answer, names: Names, x: str, y: str, kind: str, by: str, title: str) -> Chart:
    """`by` is the column, if any, whose values each get a series."""
    if kind not in KINDS:
        raise BadInput(f"there is no kind '{kind}'. {suggest(kind, KINDS)}")
    columns = by_column(answer)
    x, y, by = _column(x, columns), _column(y, columns), by and _column(by, columns)
    if not answer.rows:
        raise BadInput("the query gives no row, so there is nothing to plot.")
    if kind == "bar" and is_numeric(columns[x]) and not is_numeric(columns[y]):
        x, y = y, x
    if not is_numeric(columns[y]):
        raise BadInput(f"the column '{y}' is to be plotted, and so should hold numbers.")
    plot = _Plot(columns, names, x, y, by)
    figure = plot.bars() if kind == "bar" else plot.points(joined=kind == "line")
    missing = len(answer.rows) - sum(map(len, plot.series.values()))
    left_out = f"Not drawn, for want of a number: {counted(missing, 'row')}." if missing else ""
    cells = [
        [c if isinstance(c, int | float | None) else t for c, t in zip(own, texts, strict=True)]
        for own, texts in zip(columns.values(), plot.texts.values(), strict=True)
    ]
    title = title or f"{heading_of(y, names)} by {x.replace('_', ' ')}"
    return ChartInPage(
        address=f"{slug(title)[:40]}-{stamp(answer, kind, by)[:6]}.csv",
        title=title,
        caption=f"{caveat_of(answer, names)} {left_out}".strip(),
        definition="The rows that the query gives.",
        figures={kind: figure},
        header=[heading_of(column, names) for column in columns],
        rows=list(zip(*cells, strict=True)),
    )


class _Plot:
    """Plotly reads some HTML in its labels, so every text is escaped."""

    def __init__(
        self, columns: dict[str, list[Cell]], names: Names, x: str, y: str, by: str
    ) -> None:
        self.texts = {name: texts_of(name, cells, names) for name, cells in columns.items()}
        self._columns, self._names, self._x, self._y, self._by = columns, names, x, y, by
        self._has_scale = is_numeric(columns[x])
        self.series: dict[str, list[int]] = defaultdict(list)
        """The numbers of the rows that can be drawn, by their text in the column `by`."""
        for row, (across, value) in enumerate(zip(columns[x], columns[y], strict=True)):
            if is_number(value) and (is_number(across) or not self._has_scale):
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
        look: Figure = {"type": "bar", "textposition": "outside", "showlegend": bool(self._by)}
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
            {"title": {"text": _escaped(heading_of(name, self._names))}}
            for name in (self._x, self._y)
        )
        order = list(dict.fromkeys(map(_escaped, self.texts[self._x])))
        named = {} if self._has_scale else {"type": "category", "categoryarray": order}
        return {"height": 340, "xaxis": across | named, "yaxis": up | {"rangemode": "tozero"}}


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)


def _column(name: str, columns: Iterable[str]) -> str:
    """In any letter case, as in SQL."""
    known = {column.lower(): column for column in columns}
    if name.lower() not in known:
        raise BadInput(f"the query gives no column '{name}'. It gives: {', '.join(columns)}.")
    return known[name.lower()]
