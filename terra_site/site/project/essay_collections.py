"""A collection's charts and standings for an essay, in the same parts as on its own page."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Generic, NamedTuple, TypeVar

from terra_site.analysis.catalogue import main_measures
from terra_site.analysis.comparing.standings import Standings
from terra_site.bundle import Bundle, Player
from terra_site.bundle.addresses import collection_address
from terra_site.bundle.names import slug
from terra_site.derived.standings import standings
from terra_site.derived.tables import measure_values
from terra_site.errors import BadInput, suggest
from terra_site.site.collections import RunCollection, variants_of
from terra_site.site.figures.charts import Chart
from terra_site.site.figures.collection_charts import shelf_charts
from terra_site.site.figures.query_plots import ChartInPage
from terra_site.site.views import SiteView

T = TypeVar("T")


class Part(NamedTuple, Generic[T]):
    """What is shown of those of a collection's runs that may be pooled."""

    name: str
    """What sets these runs apart. Often empty."""
    bundles: Sequence[Bundle]
    shown: T

    @property
    def players(self) -> list[Player]:
        return [player for bundle in self.bundles for player in bundle.manifest.players]


def named_collection(name: str, collections: Sequence[RunCollection]) -> RunCollection | None:
    """By its name or its ID, or else by its title or the id of its study."""
    for each in collections:
        if collection_address(name) == collection_address(each.name) and name.strip():
            return each
    for each in collections:
        study = each.bundles[0].manifest.study
        if name.casefold() == each.title.casefold() or (study and study.id == name):
            return each
    return None


def standings_of(site: SiteView, collection: RunCollection) -> list[Part[Standings]]:
    parts = [
        Part(variant.name, variant.bundles, found)
        for variant in variants_of(collection)
        if (found := standings(site.runs(variant.bundles)))
    ]
    if not parts:
        raise BadInput(f"'{collection.name}' has no standings, for want of runs with results.")
    return parts


def charts_of(site: SiteView, collection: RunCollection, measure: str) -> list[Part[Chart]]:
    parts, known = list[Part[Chart]](), set[str]()
    for variant in variants_of(collection):
        for shelf in variant.shelves:
            runs = site.runs(shelf.bundles)
            name = ". ".join(filter(None, (variant.name, shelf.name)))
            measures = main_measures(*runs)
            known.update(
                each for each in measures if any(measure_values(r).get(each) for r in runs)
            )
            wanted = [measures[measure]] if measure in measures else []
            for chart in shelf_charts(runs, wanted, f"{slug(f'{collection.name} {name}')}-").charts:
                own = {field.name: getattr(chart, field.name) for field in fields(chart)}
                parts.append(Part(name, shelf.bundles, ChartInPage(**own)))
    if not known:
        raise BadInput(f"'{collection.name}' has no run that comparisons count, and so no chart.")
    if not parts:
        hint = suggest(measure, sorted(known - {measure}))
        raise BadInput(f"'{collection.name}' has no measure '{measure}' by lab or model. {hint}")
    return parts
