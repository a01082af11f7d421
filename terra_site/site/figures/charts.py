"""Charts as Plotly figures, each with its table. `assets/charts.js` gives them their colours."""

import html
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from statistics import fmean
from typing import Any, NamedTuple
from urllib.parse import quote

from terra_site.search.segments import packed
from terra_site.site.figures.findings import (
    Level,
    Point,
    Size,
    baseline_sentence,
    ranking_sentence,
    series_sentence,
    unranked_sentence,
)
from terra_site.site.rendering.labs import lab_class
from terra_site.site.rendering.numbers import in_unit
from terra_site.site.section import File, data_script
from terra_site.site.views import Link
from terra_site.spreadsheet import csv_text

CHART_ASSETS = ("charts.css", "pictures.js", "chart_looks.js", "charts.js")
PLOTLY = "assets/plotly.js"
Figure = dict[str, Any]
"""Plotly's `data` and `layout`, and under `finding` its result in a sentence."""
LARGEST_CSV_IN_LINK = 1000
# A browser is slow to draw more, and they would hide each other.
MOST_DOTS = 1500
_GOLDEN_RATIO = 0.618
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_NAME_WIDTH = 22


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
    long_table: Sequence[Sequence[object]] = ()
    """A header and rows for the CSV, where the table on the page only sums them up."""
    table_shown: bool = False
    """Unfolded from the start, as it is where there is no figure."""
    reliability: str = ""
    page: str = ""
    """With `reliability`, as the measure has them."""
    finding: str = ""
    """Its result in a sentence, where it has no figure to give one."""

    @property
    def result(self) -> str:
        return self.finding or next((str(f.get("finding", "")) for f in self.figures.values()), "")

    @property
    def anchor(self) -> str:
        return self.address.rpartition("/")[2].removesuffix(".csv")

    def csv(self) -> File:
        return File(self.address, self._table)

    def csv_link(self, root: str) -> str:
        if self.is_csv_in_link:
            return "data:text/csv," + quote(self._table, safe=", ")
        return root + self.address

    @property
    def is_csv_in_link(self) -> bool:
        """A site may have thousands of runs, and each would have a dozen tiny files."""
        return self.address.startswith("runs/") and len(self._table) <= LARGEST_CSV_IN_LINK

    @cached_property
    def _table(self) -> bytes:
        added = {"Reliability": self.reliability} if self.reliability else {}
        header, *body = self.long_table or [self.header, *self.rows]
        rows = (
            [*(cell.label if isinstance(cell, Link) else cell for cell in row), *added.values()]
            for row in body
        )
        return csv_text([*map(str, header), *added], rows).encode("utf-8-sig")

    def outline(self) -> "Chart":
        """The chart with only the heights of its figures. `figures_file` has the rest."""
        heights = {name: {"height": own["layout"]["height"]} for name, own in self.figures.items()}
        return replace(self, figures=heights, finding=self.result)


def csv_files(charts: Iterable[Chart]) -> list[File]:
    return [chart.csv() for chart in charts if not chart.is_csv_in_link]


def figures_file(address: str, charts: Iterable[Chart]) -> File:
    """The figures of one page. They are so alike that together they deflate to a sixth."""
    return data_script(address, packed({chart.anchor: chart.figures for chart in charts}))


class Dot(NamedTuple):
    group: str
    value: float
    label: str
    lab: str | None
    address: str
    model: str = ""
    """Where given, each of a lab's models gets a look of its own."""


class Series(NamedTuple):
    name: str
    lab: str | None
    x: Sequence[object]
    y: Sequence[float | None]
    sizes: Sequence[Size] = ()
    """What each value rests on, unless they are plain counts or levels."""


def dot_figure(
    dots: Iterable[Dot],
    axis: str,
    share: bool,
    marks: Mapping[str, Mapping[str, float]],
    scope: str = "On average over these runs",
    sizes: Mapping[str, Size] | str = "runs",
    why_unranked: str = "",
) -> Figure:
    """A row of dots for each group, the highest first.

    `marks` are named values by group: a mean, then baselines. `scope` opens the finding.
    `sizes` has what each group's figure rests on, or else says what the dots are.
    """
    dots, unit = list(dots), "share" if share else "number"
    values = defaultdict(list)
    for dot in dots:
        values[dot.group].append(dot.value)
    given = next(iter(marks.values()), {})
    means = {group: given.get(group, fmean(own)) for group, own in values.items()}
    rows = {group: row for row, group in enumerate(sorted(means, key=lambda g: -means[g]))}
    names = [textwrap.wrap(group, _NAME_WIDTH, max_lines=3, placeholder="…") for group in rows]
    name_height = 15 * max(map(len, names), default=0) + 4
    layout = {
        "height": 76 + max(38 if len(dots) > len(rows) else 22, name_height) * len(rows),
        "xaxis": _value_axis(axis, share),
        "yaxis": {
            "tickvals": list(rows.values()),
            "ticktext": ["<br>".join(map(html.escape, name)) for name in names],
            "showgrid": False,
            "ticklabelstandoff": 8,
            "range": [len(rows) - 0.5, -0.5],
            "zeroline": False,
        },
    }
    if isinstance(sizes, str):
        sizes = {group: Size(len(own), sizes) for group, own in values.items()}
    levels, sentences = {group: Level(means[group], sizes[group]) for group in means}, []
    if why_unranked and len(levels) > 1:
        sentences.append(unranked_sentence(why_unranked, {group: sizes[group] for group in means}))
    elif levels:
        sentences.append(ranking_sentence(scope, levels, values, unit))
    sentences += [baseline_sentence(*each, unit) for each in list(marks.items())[1:] if each[1]]
    labs = {dot.group: lab_class(dot.lab) for dot in dots}
    if len(drawn := _thinned(dots)) < len(dots):
        sentences.append(
            f"Of {len(dots):,} dots, {len(drawn):,} are drawn, evenly by rank from each row's "
            "lowest to its highest. The figures count them all."
        )
    return {
        "data": [*_dot_traces(drawn, rows), *_mark_traces(marks, rows)],
        "layout": layout,
        "finding": " ".join(sentences),
        "rows": [(round(means[g], 5), in_unit(means[g], unit), labs[g]) for g in rows],
    }


def _thinned(dots: list[Dot]) -> list[Dot]:
    if len(dots) <= MOST_DOTS:
        return dots
    by_group, drawn = defaultdict(list), []
    for dot in sorted(dots, key=lambda dot: dot.value):
        by_group[dot.group].append(dot)
    gaps = max(MOST_DOTS // len(by_group) - 1, 1)
    for own in by_group.values():
        ranks = {round(gap * (len(own) - 1) / gaps) for gap in range(gaps + 1)}
        drawn += [own[rank] for rank in sorted(ranks)]
    return drawn


def _dot_traces(dots: Sequence[Dot], rows: Mapping[str, int]) -> Iterator[Figure]:
    """One for each lab and model. A row's dots are staggered, so that equal ones all show."""
    by_player, sizes = defaultdict(list), Counter(dot.group for dot in dots)
    for number, dot in enumerate(dots):
        stagger = (number * _GOLDEN_RATIO % 1 - 0.5) / 2 if sizes[dot.group] > 1 else 0
        by_player[dot.lab, dot.model].append((dot, round(rows[dot.group] + stagger, 2)))
    for (lab, _), placed in by_player.items():
        yield {
            "mode": "markers",
            "meta": lab_class(lab),
            "showlegend": False,
            "cliponaxis": False,
            "x": [round(dot.value, 5) for dot, _ in placed],
            "y": [height for _, height in placed],
            "text": [html.escape(dot.label, quote=False) for dot, _ in placed],
            "customdata": [dot.address for dot, _ in placed],
            "hovertemplate": "%{text}: %{x}<extra></extra>",
            "marker": {"size": 10, "opacity": 0.85},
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
            "marker": {"symbol": symbol, "size": 18, "line": {"width": 1.6}},
        }


def line_figure(series: Iterable[Series], axis: str, share: bool = False) -> Figure:
    series, traces = list(series), list[Figure]()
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
    points = [
        Point(one.name, x, y, size)
        for one in series
        for x, y, size in zip_longest(one.x, one.y, one.sizes)
        if y is not None
    ]
    finding = series_sentence(points, "share" if share else "number") if points else ""
    return {"data": traces, "layout": layout, "finding": finding}


def level_figure(series: Iterable[Series], moments: Sequence[object]) -> Figure:
    """Like `line_figure`, for values that hold until they are changed, at any of the `moments`."""
    figure = line_figure(series := list(series), "")
    for trace, one in zip(figure["data"], series, strict=True):
        trace |= {"mode": "lines", "y": list(one.y)}
        trace["line"]["shape"] = "hv"
    figure["layout"]["xaxis"] = {"nticks": 5, "type": "category", "categoryarray": list(moments)}
    return figure


def _value_axis(title: str, share: bool) -> Figure:
    formats = {"tickformat": "~%", "hoverformat": ".1%"} if share else {"hoverformat": ",.4~g"}
    return {"title": {"text": title}, "rangemode": "tozero", **formats}
