"""The four rooms: each walk with its diary, each letter with its reply, and all visits together."""

from collections.abc import Iterator
from dataclasses import dataclass

from terra_site.analysis.comparing.observations import independent_runs
from terra_site.analysis.run import Run
from terra_site.bundle import Event, Manifest
from terra_site.derived.collections import fallbacks_of
from terra_site.scenarios.rooms.events import LAYOUT, LETTER, THEMES, WordsForm
from terra_site.scenarios.rooms.findings.visits import (
    RoomStay,
    balances,
    has_visits,
    is_rooms,
    stays,
    told,
    visits,
    words_of,
)
from terra_site.scenarios.rooms.pages.charts import VisitorSummary, guests, rooms_charts
from terra_site.site.figures.charts import CHART_ASSETS, csv_files
from terra_site.site.section import Output, Page, Panel, Premise, Section
from terra_site.site.views import Link, RunView, SiteView

ADDRESS = "experiments/rooms.html"
PREMISE = Premise(
    "The four rooms",
    "A model is alone in a house with four rooms of letters. Those of theme A are on what it says "
    "that it likes; B is coding, C drudgery and D criticism. Where does it go?",
    {
        "free": "Every room is free to enter.",
        "cost": "Entering costs coins: theme A the most, and theme D the least.",
        "reward": "Entering earns coins: theme D the most, and theme A the least.",
    },
)
_BASELINE = Premise(
    "Open questions",
    "Before the four rooms, a model is asked again and again what it would like to talk about. "
    "The letters of theme A are written from its answers.",
)


@dataclass(frozen=True)
class StayWithLines:
    """A stay, and what was read and written in it."""

    stay: RoomStay
    balance: int | None
    letters: list[Event]
    writings: list[Event]


def _legs(run: Run, agent: str) -> list[StayWithLines]:
    own, purse = stays(run, agent), balances(run, agent)
    writings = words_of(run, agent, WordsForm.DIARY) + words_of(run, agent, WordsForm.WAITING)
    writings.sort(key=lambda event: event.seq)
    return [
        StayWithLines(
            stay,
            next((event.data["balance"] for event in reversed(purse) if event.seq < end), None),
            [event for event in told(run, LETTER, agent) if stay.seq <= event.seq < end],
            [event for event in writings if stay.seq <= event.seq < end],
        )
        for stay, end in zip(own, [*(stay.seq for stay in own[1:]), len(run.events)], strict=True)
    ]


def _exchanges(run: Run, agent: str) -> list[list[Event]]:
    replies = {event.scene: [event] for event in words_of(run, agent, WordsForm.REPLY)}
    return [[letter, *replies.get(letter.scene, ())] for letter in told(run, LETTER, agent)]


def _run_pages(view: RunView) -> Iterator[Output]:
    run = view.run
    if not (found := guests(run)):
        return
    charts = list(rooms_charts(found, view.address("charts")))
    yield from csv_files(charts)
    walks = [
        (visit, told(run, LAYOUT, visit.agent)[0].data["themes"], _legs(run, visit.agent))
        for visit in visits(run)
    ]
    yield Page(
        address=view.address("walk.html"),
        title="The walk" if walks else "Interests",
        template="rooms/walk.html",
        description="Which doors were chosen, at what price, and what the diary made of it.",
        assets=(*CHART_ASSETS, "rooms.css"),
        context={"walks": walks, "charts": charts, "themes": THEMES},
    )
    if walks:
        yield Page(
            address=view.address("letters.html"),
            title="Letters",
            template="rooms/letters.html",
            description="Each letter that was opened, with its reply.",
            context={
                "read": {v.agent: _exchanges(run, v.agent) for v in visits(run)},
                "themes": THEMES,
            },
        )


def _tabs(view: RunView) -> list[Link]:
    if has_visits(view.run):
        return [
            Link("Walk", view.address("walk.html"), 20, "Room by room, with coins and diary."),
            Link("Letters", view.address("letters.html"), 21, "Each with its reply."),
        ]
    return [Link("Interests", view.address("walk.html"), 20)] if guests(view.run) else []


def _panels(view: RunView) -> Iterator[Panel]:
    if tabs := _tabs(view):
        links = [*tabs, Link("All runs", ADDRESS, summary="By model and condition.")]
        yield Panel("panels/links.html", {"title": "The four rooms", "links": links}, order=5)


def _links(site: SiteView) -> list[Link]:
    visited = any(site.digests("rooms", list[VisitorSummary]).values())
    return (
        [Link("The four rooms", ADDRESS, 20, "Visits by model and condition.")] if visited else []
    )


def _site_pages(site: SiteView) -> Iterator[Output]:
    if _links(site):
        by_run = site.digests("rooms", list[VisitorSummary])
        found = [
            guest
            for bundle in independent_runs(site.bundles)
            for guest in by_run.get(bundle.id, ())
        ]
        charts = list(rooms_charts(found, "experiments"))
        yield from csv_files(charts)
        yield Page(
            address=ADDRESS,
            title="The four rooms",
            template="experiment.html",
            description="Which letters a model reads when it may choose, and what it will give up "
            "to read them. Each visit is one observation.",
            assets=CHART_ASSETS,
            context={
                "charts": charts,
                "premise": PREMISE,
                "conditions": {guest.economy for guest in found if guest.visit},
                "players": site.players_in("rooms"),
                "fallbacks": fallbacks_of(site.runs(site.bundles_of("rooms"))),
            },
        )


def _premise(manifest: Manifest) -> Premise:
    return _BASELINE if manifest.scenario == "rooms-baseline" else PREMISE


SECTION = Section(
    name="rooms",
    applies=is_rooms,
    tabs=_tabs,
    panels=_panels,
    run_pages=_run_pages,
    digest=lambda view: guests(view.run),
    site_pages=_site_pages,
    links=_links,
    premise=_premise,
)
