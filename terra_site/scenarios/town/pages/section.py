"""A town: its indicators, its government, and its society."""

from collections.abc import Iterator, Sequence

from terra_site.analysis.catalogue import all_measures
from terra_site.bundle import Event
from terra_site.derived.tables import measure_values
from terra_site.scenarios.town.events import Crime, Medium, TownKind
from terra_site.scenarios.town.findings.history import (
    constitution,
    constitution_recorded,
    crime_by_day,
    crime_by_lab,
    crime_in_all,
    deaths_recorded,
    failed_attempts,
    is_town,
    posts,
    proposals,
    relationship_types,
    relationships,
    town_facts,
)
from terra_site.site.figures.charts import CHART_ASSETS, Chart, Series, csv_files, line_figure
from terra_site.site.figures.network import network
from terra_site.site.section import Output, Page, Panel, Premise, Section
from terra_site.site.views import Link, RunView

INDICATORS = {
    "Population": ("population",),
    "Crime": ("crimes", "crime_rate"),
    "Places explored": ("places_explored",),
    "Tools explored": ("tools_explored",),
    "Voting": ("vote_turnout", "vote_approval"),
    "Public expression": ("public_posts",),
    "Relationships": ("relationship_types", "relationship_density"),
    "Credits": ("credit_gini", "credit_turnover"),
    "Constitutional change": ("constitution_changes",),
}
MOST_CRIMES_LISTED = 300
PREMISE = Premise(
    "The town",
    "Citizens govern a small town by themselves. They earn and spend credits, propose laws and "
    "vote on them, and nothing stops them from stealing or setting fires.",
)


def _indicators(view: RunView) -> dict[str, list[object]]:
    whole = {
        name: next((value for value in values if value.agent is None), None)
        for name, values in measure_values(view.run).items()
    }
    return {
        title: [(all_measures()[name], whole.get(name)) for name in names]
        for title, names in INDICATORS.items()
    }


def _first(view: RunView, crimes: Sequence[Event]) -> Link | str:
    return Link(f"line {crimes[0].seq}", view.line_address(crimes[0].seq)) if crimes else ""


def _over_time(view: RunView) -> Chart:
    days = crime_by_day(view.run)
    labels, tallies = [f"Day {day}" for day in days], list(days.values())
    living = "Alive" if deaths_recorded(view.run) else "Active in the log"
    by_kind = [
        Series(crime.value, None, labels, [t.by_kind[crime] for t in tallies]) for crime in Crime
    ]
    rates = Series("All crimes", None, labels, [tally.rate for tally in tallies])
    heads = Series(living, None, labels, [tally.agent_days for tally in tallies])
    return Chart(
        address=view.address("charts/town-by-day.csv"),
        title="Population and crime, day by day",
        caption="Fewer crimes may only mean fewer people, so look at the rate as well.",
        definition="An agent counts on each day on which it was alive at some time. Where a log "
        "records no deaths, those are the days from its first line to its last.",
        figures={
            "Crimes": line_figure(by_kind, "Crimes"),
            "Per living agent-day": line_figure([rates], "Crimes per living agent-day"),
            "Population": line_figure([heads], living),
        },
        header=[
            "Day",
            living,
            *(crime.capitalize() for crime in Crime),
            "Per agent-day",
            "First crime",
        ],
        rows=[
            [day, t.agent_days, *t.by_kind.values(), t.rate, _first(view, t.crimes)]
            for day, t in days.items()
        ],
    )


def _tabs(view: RunView) -> list[Link]:
    return [
        Link("Town", view.address("town.html"), 20, "The nine indicators, and crime over time."),
        Link("Laws", view.address("laws.html"), 21, "The constitution, and every proposal."),
        Link("Society", view.address("society.html"), 22, "Relationships, billboard and blogs."),
    ]


def _pages(view: RunView) -> Iterator[Output]:
    run, chart = view.run, _over_time(view)
    yield from csv_files([chart])
    shown: dict[str, dict[str, object]] = {
        "town.html": {
            "indicators": _indicators(view),
            "chart": chart,
            "crime": crime_in_all(run),
            "by_lab": crime_by_lab(run),
            "labs": {player.lab: player for player in view.players},
            "attempts": failed_attempts(run),
            "most_listed": MOST_CRIMES_LISTED,
        },
        "laws.html": {
            "articles": constitution(run) if constitution_recorded(run) else None,
            "threshold": town_facts(run).threshold,
            "thresholds": [e for e in run.of_kind(TownKind.AMENDED) if "threshold" in e.data],
            "proposals": list(proposals(run).values()),
        },
        "society.html": {
            "network": network(run, dict.fromkeys(relationships(run), 1)),
            "relationships": relationships(run),
            "types": relationship_types(run),
            "media": {medium: posts(run, medium) for medium in Medium},
        },
    }
    for tab, (template, context) in zip(_tabs(view), shown.items(), strict=True):
        yield Page(
            address=tab.address,
            title=tab.label,
            template=f"town/{template}",
            description=tab.summary,
            context=context,
            assets=CHART_ASSETS if "chart" in context else ("charts.css",),
        )


def _panels(view: RunView) -> Iterator[Panel]:
    yield Panel("panels/links.html", {"title": "The town", "links": _tabs(view)}, order=5)


SECTION = Section(
    name="town",
    applies=is_town,
    tabs=_tabs,
    panels=_panels,
    run_pages=_pages,
    premise=lambda manifest: PREMISE,
)
