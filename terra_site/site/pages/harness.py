"""Was the harness fair? What each model was asked, and what became of its replies."""

from collections.abc import Iterable, Iterator

from terra_site.analysis.episode import sound_episodes
from terra_site.analysis.providers.fallbacks import FallbackMet, fallbacks_met, pooled
from terra_site.analysis.providers.harness import treatments
from terra_site.bundle import Kind
from terra_site.site.section import Page, Panel, Section
from terra_site.site.views import Link, RunView, SiteView


def _outage_deaths(view: RunView) -> list[object]:
    return [episode for episode in sound_episodes(view.run) if episode.kind == "outage_death"]


def stored_fallbacks(site: SiteView, runs: Iterable[str]) -> list[FallbackMet]:
    by_run = site.digests("harness", list[FallbackMet])
    return pooled(met for run in runs for met in by_run.get(run, ()))


def _pages(view: RunView) -> Iterator[Page]:
    yield Page(
        address=view.address("harness.html"),
        title="Was the harness fair?",
        template="harness.html",
        description="For each model: settings, retries, refusals, repairs, tokens and cost.",
        context={
            "treatments": treatments(view.run),
            "deaths": _outage_deaths(view),
            "fallbacks": fallbacks_met(view.run),
        },
    )


def _panels(view: RunView) -> Iterator[Panel]:
    if missed := view.run.of_kind(Kind.TURN_MISSED):
        context = {"missed": len(missed), "deaths": _outage_deaths(view)}
        yield Panel("panels/missed.html", context, order=1)


SECTION = Section(
    name="harness",
    tabs=lambda view: [Link("Harness", view.address("harness.html"), order=80)],
    panels=_panels,
    digest=lambda view: fallbacks_met(view.run) or None,
    run_pages=_pages,
)
