"""Labs and models side by side over the whole archive, and any two runs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from terra_site.analysis.comparing.observations import Observation, independent_runs, observations
from terra_site.analysis.measure import headline_measures, main_measures, measure_values
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.facts import why_not_compared
from terra_site.bundle.names import slug
from terra_site.site.figures.charts import CHART_ASSETS, Chart
from terra_site.site.figures.glance import GlancePanel, at_a_glance
from terra_site.site.figures.observation_charts import (
    by_lab_and_model,
    group_means,
    observation_chart,
)
from terra_site.site.pages.harness import stored_fallbacks
from terra_site.site.section import Output, Page, Section, sections_of_run
from terra_site.site.views import Link, RunView, SiteView


class Digest(NamedTuple):
    """The figures of one run that the compare page needs."""

    whole_run: dict[str, float]
    observations: list[Observation]


def _digest(view: RunView) -> Digest:
    whole = {
        name: value.value
        for name, values in measure_values(view.run).items()
        for value in values
        if value.agent is None and value.value is not None
    }
    return Digest(whole, observations(view.run))


def stored_observations(site: SiteView) -> dict[str, list[Observation]]:
    return {run: found for run, (_, found) in site.digests("compare", Digest).items()}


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


def _charts(
    shelf: str, number: int, bundles: Sequence[Bundle], digests: Mapping[str, Digest]
) -> Iterator[Chart]:
    views = by_lab_and_model([each for b in bundles for each in digests[b.id].observations])
    for measure in headline_measures(*(bundle.manifest for bundle in bundles)):
        address = f"compare/{number}-{slug(shelf)[:30]}-{measure.name}.csv"
        if chart := observation_chart(measure, address, views):
            yield chart


def _glance(
    charts: Sequence[Chart], bundles: Sequence[Bundle], digests: Mapping[str, Digest]
) -> tuple[str, list[GlancePanel]]:
    """Of labs or, where one lab played, of its models; and which of the two."""
    views = by_lab_and_model([each for b in bundles for each in digests[b.id].observations])
    noun = "lab" if len(views["By lab"]) > 1 else "model"
    groups, anchors = views[f"By {noun}"], {chart.title: chart.anchor for chart in charts}
    found = (
        (measure, group_means(measure, groups), anchors[measure.title])
        for measure in headline_measures(*(bundle.manifest for bundle in bundles))
        if measure.title in anchors
    )
    return noun, at_a_glance(found, {group: own[0].lab for group, own in groups.items()})


def _pages(site: SiteView) -> Iterator[Output]:
    digests, counted, shelves = (
        site.digests("compare", Digest),
        independent_runs(site.bundles),
        defaultdict(list),
    )
    for bundle in counted:
        shelves[_shelf_name(bundle)].append(bundle)
    names = sorted(shelves, key=lambda name: (name.endswith("mock)"), name))
    charts = {
        name: list(_charts(name, n, shelves[name], digests)) for n, name in enumerate(names, 1)
    }
    yield from (chart.csv() for own in charts.values() for chart in own)
    glances = {name: _glance(own, shelves[name], digests) for name, own in charts.items()}
    shown = sorted(names, key=lambda name: (name.endswith("mock)"), -len(glances[name][1])))
    runs = [
        {
            "id": bundle.id,
            "title": bundle.manifest.title,
            "about": f"{bundle.manifest.scenario}, {bundle.manifest.status}",
            "models": sorted({player.model_label for player in bundle.manifest.players}),
            "values": digests[bundle.id].whole_run,
        }
        for bundle in site.bundles
        if not why_not_compared(bundle.manifest)
    ]
    known = main_measures(*(bundle.manifest for bundle in site.bundles))
    measures = [(m.name, m.title, m.unit, m.reliability) for m in known.values()]
    yield Page(
        address="compare.html",
        title="Compare",
        template="compare.html",
        description="Labs and models side by side over the whole archive.",
        assets=(*CHART_ASSETS, "compare.js"),
        context={
            "shelves": [(name, len(shelves[name]), charts[name]) for name in shown if charts[name]],
            "glances": glances,
            "fallbacks": stored_fallbacks(site, (bundle.id for bundle in site.bundles)),
            "left_out": len(site.bundles) - len(counted),
            "picker": {"runs": runs, "measures": measures},
        },
    )


SECTION = Section(
    name="compare",
    stands_apart=True,
    digest=_digest,
    site_pages=_pages,
    links=lambda site: [Link("Compare", "compare.html", 10, "Labs, models, or any two runs.")],
)
