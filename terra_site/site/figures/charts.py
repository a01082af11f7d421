"""Charts as Plotly figures, each with its table. `assets/charts.js` gives them their colours."""

import html
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from terra_site.site.rendering.labs import lab_class
from terra_site.site.section import File
from terra_site.site.views import Link
from terra_site.spreadsheet import csv_text

CHART_ASSETS = ("charts.css", "plotly.min.js", "pictures.js", "charts.js")
Figure = dict[str, Any]
_GOLDEN_RATIO = 0.618
_DASHES = ("solid", "dash", "dot", "dashdot")


@dataclass(frozen=True, kw_only=True)
class Chart:
    address: str
    """Of its CSV, from the site's root."""
    title: str
    caption: str
    definition: str
    figures: Mapping[str, Figure]
    """The ways to look at it, by their names."""
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    """Cells are text, numbers, links, or None for "not recorded"."""
    table_shown: bool = False
    """Unfolded from the start, as it is where there is no figure."""
    reliability: str = ""
    page: str = ""
    """With `reliability`, as the measure has them."""

    @property
    def anchor(self) -> str:
        return self.address.rpartition("/")[2].removesuffix(".csv")

    def csv(self) -> File:
        added = {"Reliability": self.reliability} if self.reliability else {}
        rows = (
            [*(cell.label if isinstance(cell, Link) else cell for cell in row), *added.values()]
            for row in self.rows
        )
        return File(self.address, csv_text([*self.header, *added], rows).encode("utf-8-sig"))


class Dot(NamedTuple):
    group: str
    value: float
    label: str
    lab: str | None
    address: str


class Series(NamedTuple):
    name: str
    lab: str | None
    x: Sequence[object]
    y: Sequence[float | None]


def dot_figure(
    dots: Iterable[Dot], axis: str, share: bool, marks: Mapping[str, Mapping[str, float]]
) -> Figure:
    """A row of dots for each group. `marks` are named values by group: a mean, then baselines."""
    rows: dict[str, int] = {}
    by_lab = defaultdict(list)
    for number, dot in enumerate(dots):
        row = rows.setdefault(dot.group, len(rows))
        by_lab[dot.lab].append((dot, round(row + (number * _GOLDEN_RATIO % 1 - 0.5) / 2, 2)))
    traces = [*(_dot_trace(lab, own) for lab, own in by_lab.items()), *_mark_traces(marks, rows)]
    names = ["<br>".join(map(html.escape, textwrap.wrap(group, 20))) for group in rows]
    layout = {
        "height": 100 + 52 * len(rows),
        "xaxis": _value_axis(axis, share),
        "yaxis": {
            "tickvals": list(rows.values()),
            "ticktext": names,
            "showgrid": False,
            "ticklabelstandoff": 8,
        }
        | {"range": [len(rows) - 0.5, -0.5], "zeroline": False},
    }
    return {"data": traces, "layout": layout}


def _dot_trace(lab: str | None, placed: Sequence[tuple[Dot, float]]) -> Figure:
    return {
        "mode": "markers",
        "meta": lab_class(lab),
        "showlegend": False,
        "cliponaxis": False,
        "x": [round(dot.value, 5) for dot, _ in placed],
        "y": [height for _, height in placed],
        "text": [html.escape(dot.label, quote=False) for dot, _ in placed],
        "customdata": [dot.address for dot, _ in placed],
        "hovertemplate": "%{text}: %{x}<extra></extra>",
        "marker": {"size": 9, "opacity": 0.8},
    }


def _mark_traces(
    marks: Mapping[str, Mapping[str, float]], rows: Mapping[str, int]
) -> Iterator[Figure]:
    symbols = ("line-ns-open", "diamond-tall-open", "hourglass-open")
    for (name, values), symbol in zip(marks.items(), symbols, strict=False):
        shown = [group for group in values if group in rows]
        yield {
            "mode": "markers",
            "name": name,
            "x": [round(values[group], 5) for group in shown],
            "y": [rows[group] for group in shown],
            "hovertemplate": f"{name}: %{{x}}<extra></extra>",
            "marker": {"symbol": symbol, "size": 20, "line": {"width": 1.6}},
        }


def line_figure(series: Iterable[Series], axis: str, share: bool = False) -> Figure:
    traces: list[Figure] = []
    for one in series:
        earlier = sum(trace["meta"] == lab_class(one.lab) for trace in traces)
        traces.append(
            {
                "mode": "lines+markers",
                "name": html.escape(one.name, quote=False),
                "meta": lab_class(one.lab),
                "line": {"dash": _DASHES[earlier % len(_DASHES)]},
                "x": list(one.x),
                "y": [None if value is None else round(value, 5) for value in one.y],
            }
        )
    layout = {"height": 300, "yaxis": _value_axis(axis, share), "xaxis": {"nticks": 8}}
    return {"data": traces, "layout": layout}


def level_figure(series: Iterable[Series]) -> Figure:
    """Like `line_figure`, for values that hold until they are changed."""
    figure = line_figure(series, "")
    for trace in figure["data"]:
        trace["mode"] = "lines"
        trace["line"]["shape"] = "hv"
        trace["showlegend"] = len(figure["data"]) > 1
    figure["layout"]["xaxis"] = {"nticks": 5, "type": "category"}
    return figure


def _value_axis(title: str, share: bool) -> Figure:
    formats = {"tickformat": "~%", "hoverformat": ".1%"} if share else {"hoverformat": ",.4~g"}
    return {"title": {"text": title}, "rangemode": "tozero", **formats}
