"""The charts of a collection's measures, by lab and by model."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from terra_site.analysis.measure import Measure
from terra_site.analysis.run import Run
from terra_site.bundle.addresses import collection_address
from terra_site.derived.collections import observations_of
from terra_site.site.figures.charts import Chart
from terra_site.site.figures.findings import GlancePanel, at_a_glance
from terra_site.site.figures.observation_charts import (
    by_lab_and_model,
    group_means,
    observation_chart,
)


class ShelfCharts(NamedTuple):
    charts: list[Chart]
    """One for each measure that the runs record."""
    noun: str
    """What the glance sets side by side: `lab` or, where one lab played, `model`."""
    glance: list[GlancePanel]


def shelf_charts(runs: Sequence[Run], measures: Iterable[Measure], prefix: str = "") -> ShelfCharts:
    """`runs` are those of one shelf. `prefix` keeps its files and anchors from another shelf's."""
    views, charted = by_lab_and_model(observations_of(runs)), []
    for measure in measures:
        file = f"{prefix}{measure.name}.csv"
        address = collection_address(runs[0].manifest.collection_name, f"charts/{file}")
        if chart := observation_chart(measure, address, views):
            charted.append((measure, chart))
    noun = "lab" if len(views["By lab"]) > 1 else "model"
    groups = views[f"By {noun}"]
    found = ((measure, group_means(measure, groups), chart.anchor) for measure, chart in charted)
    glance = at_a_glance(found, {group: own[0].lab for group, own in groups.items()})
    return ShelfCharts([chart for _, chart in charted], noun, glance)
