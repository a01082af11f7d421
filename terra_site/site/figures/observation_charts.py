"""Charts over many runs, as of a collection or a study, in which each observation is a dot."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev

from terra_site.analysis.comparing.observations import EVERYONE, Observation, values_of
from terra_site.analysis.comparing.results import StudyResult
from terra_site.analysis.measure import Measure
from terra_site.bundle.addresses import agent_address, run_address
from terra_site.site.figures.charts import Chart, Dot, dot_figure
from terra_site.site.figures.findings import Level, Size, why_not_ranked

Groups = Mapping[str, Sequence[Observation]]


def by_lab_and_model(found: Sequence[Observation]) -> dict[str, Groups]:
    views: dict[str, Groups] = {}
    for facet in ("lab", "model"):
        groups = defaultdict(list)
        for each in sorted((o for o in found if o.facet == facet), key=lambda each: each.group):
            groups[each.group].append(each)
        views[f"By {facet}"] = groups
    return views


def group_means(measure: Measure, groups: Groups) -> dict[str, Level]:
    values = {group: values_of(own, measure.name) for group, own in groups.items()}
    are_runs = all(each.agent is None for own in groups.values() for each in own)
    noun = "runs" if are_runs else "observations"
    return {group: Level(fmean(own), Size(len(own), noun)) for group, own in values.items() if own}


def observation_chart(measure: Measure, address: str, views: Mapping[str, Groups]) -> Chart | None:
    """`views` are the ways to group the observations, by name."""
    figures, rows = {}, list[Sequence[object]]()
    for view, groups in views.items():
        values = {group: values_of(own, measure.name) for group, own in groups.items()}
        levels = group_means(measure, groups)
        means = {group: level.value for group, level in levels.items()}
        dots = [
            Dot(
                group,
                each.values[measure.name][0],
                each.run,
                each.lab,
                _evidence(each, measure),
                each.group if each.facet == "model" else "",
            )
            for group, own in groups.items()
            for each in own
            if measure.name in each.values
        ]
        if dots:
            figures[view] = dot_figure(
                dots,
                "",
                measure.unit == "share",
                {"Mean": means},
                sizes={group: level.size for group, level in levels.items()},
                why_unranked=why_not_ranked(measure),
            )
        for group, mean in means.items():
            own = values[group]
            exposure = sum(each.values.get(measure.name, (0, 0))[1] for each in groups[group])
            spread = stdev(own) if len(set(own)) > 1 else "–"
            rows.append([view, group, len(own), mean, spread, exposure])
    chart = Chart(
        address=address,
        title=measure.title,
        caption=measure.caption,
        definition=measure.definition,
        reliability=measure.reliability,
        page=measure.page,
        figures=figures,
        header=["View", "Group", "Observations", "Mean", "SD", measure.exposure.capitalize()],
        rows=rows,
    )
    return chart if figures else None


def _evidence(each: Observation, measure: Measure) -> str:
    if each.agent:
        return agent_address(each.run, each.agent)
    return run_address(each.run, f"charts.html#{measure.name}")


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
