"""Labs and models side by side over the whole archive, and any two runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from terra_site.analysis.catalogue import headline_measures, main_measures
from terra_site.analysis.comparing.observations import independent_runs
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.facts import why_not_compared
from terra_site.bundle.names import slug
from terra_site.derived import tables
from terra_site.derived.collections import fallbacks_of, observations_of
from terra_site.search.segments import packed
from terra_site.site.figures.charts import CHART_ASSETS, Chart, csv_files, figures_file
from terra_site.site.figures.findings import GlancePanel, at_a_glance
from terra_site.site.figures.observation_charts import (
    by_lab_and_model,
    group_means,
    observation_chart,
)
from terra_site.site.section import Output, Page, Section, data_script, sections_of_run
from terra_site.site.views import Link, SiteView

FIGURES = "compare/figures.js"
_Glance = tuple[str, list[GlancePanel]]


def _shelf_name(bundle: Bundle) -> str:
    """Variants of a scenario do not compare, nor does an imported world with ours."""
    manifest = bundle.manifest
    variants = (section.variant(manifest) for section in sections_of_run(Run(bundle)))
    name = manifest.scenario.capitalize() + (", imported" if manifest.source else "")
    name = manifest.collection or name
    name += "".join(f": {variant}" for variant in variants if variant)
    name += ", with a person" if any(player.human for player in manifest.players) else ""
    is_pretend = any(player.scripted or player.mock for player in manifest.players)
    return name + (" (scripted or mock)" if is_pretend else "")


def _shelf(name: str, number: int, runs: Sequence[Run]) -> tuple[list[Chart], _Glance]:
    """Its charts, and a glance at its labs or, where one lab played, at its models."""
    views, charted = by_lab_and_model(observations_of(runs)), []
    for measure in headline_measures(*runs):
        address = f"compare/{number}-{slug(name)[:30]}-{measure.name}.csv"
        if chart := observation_chart(measure, address, views):
            charted.append((measure, chart))
    noun = "lab" if len(views["By lab"]) > 1 else "model"
    groups = views[f"By {noun}"]
    found = ((measure, group_means(measure, groups), chart.anchor) for measure, chart in charted)
    glance = at_a_glance(found, {group: own[0].lab for group, own in groups.items()})
    return [chart for _, chart in charted], (noun, glance)


def _whole_run(run: Run) -> dict[str, float]:
    return {
        name: value.value
        for name, values in tables.measure_values(run).items()
        for value in values
        if value.agent is None and value.value is not None
    }


def _pages(site: SiteView) -> Iterator[Output]:
    counted, shelves = independent_runs(site.bundles), defaultdict(list)
    for bundle in counted:
        shelves[_shelf_name(bundle)].append(bundle)
    names = sorted(shelves, key=lambda name: (name.endswith("mock)"), name))
    charts, glances = {}, {}
    for number, name in enumerate(names, 1):
        charts[name], glances[name] = _shelf(name, number, site.runs(shelves[name]))
        yield from csv_files(charts[name])
    shown = sorted(names, key=lambda name: (name.endswith("mock)"), -len(glances[name][1])))
    runs = [
        {
            "id": bundle.id,
            "title": bundle.manifest.title,
            "about": f"{bundle.manifest.scenario}, {bundle.manifest.status}",
            "models": sorted({player.model_label for player in bundle.manifest.players}),
            "values": _whole_run(Run(bundle, site.rubrics)),
        }
        for bundle in site.bundles
        if not why_not_compared(bundle.manifest)
    ]
    measures = [
        (m.name, m.title, m.unit, m.reliability) for m in main_measures(*site.runs()).values()
    ]
    yield data_script("compare/runs.js", packed({"runs": runs, "measures": measures}))
    yield figures_file(FIGURES, (chart for own in charts.values() for chart in own))
    outlines = {name: [chart.outline() for chart in own] for name, own in charts.items()}
    yield Page(
        address="compare.html",
        title="Compare",
        template="compare.html",
        description="Labs and models side by side over the whole archive.",
        assets=(*CHART_ASSETS, "compare.js"),
        context={
            "shelves": [(n, len(shelves[n]), outlines[n]) for n in shown if charts[n]],
            "figures": FIGURES,
            "glances": glances,
            "fallbacks": fallbacks_of(site.runs()),
            "left_out": len(site.bundles) - len(counted),
        },
    )


SECTION = Section(
    name="compare",
    site_pages=_pages,
    links=lambda site: [Link("Compare", "compare.html", 10, "Labs, models, or any two runs.")],
)
