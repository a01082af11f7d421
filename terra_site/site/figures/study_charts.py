"""The chart of one measure over a study's runs."""

from collections import defaultdict
from dataclasses import replace

from terra_site.analysis.comparing.observations import EVERYONE, Observation
from terra_site.analysis.comparing.results import StudyResult
from terra_site.site.figures.charts import Chart
from terra_site.site.figures.observation_charts import observation_chart


def study_charts(result: StudyResult) -> dict[str, Chart]:
    """By the name of each measure that the runs record, the primary ones first."""
    views, measures, charts = _views(result), result.measures, {}
    for name in dict.fromkeys((*result.study.design.primary_measures, *measures)):
        address = f"studies/{result.study.id}/{name}.csv"
        if name in measures and (chart := observation_chart(measures[name], address, views)):
            charts[name] = replace(chart, reliability=result.reliability(name))
    return charts


def _views(result: StudyResult) -> dict[str, dict[str, list[Observation]]]:
    views, several = {}, len(result.study.design.conditions) > 1
    for facet in ("lab", "model", "tier", EVERYONE):
        groups = defaultdict(list)
        for each in (each for each in result.found if each.facet == facet):
            condition = result.placed[each.run].condition or ""
            name = f"{each.group}, {condition}" if several else each.group
            groups[condition if facet == EVERYONE else name].append(each)
        if len(groups) > 1 or facet == "lab":
            title = f"By {'condition' if facet == EVERYONE else facet}"
            views[title] = dict(sorted(groups.items()))
    return views
