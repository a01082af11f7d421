"""The map: a run played back, place by place."""

from collections.abc import Iterator
from math import ceil, sqrt
from typing import Any

from terra_site.analysis.run import Run
from terra_site.bundle import Event, Kind, Place
from terra_site.bundle.addresses import LINES_PER_PAGE
from terra_site.bundle.events import EXITS
from terra_site.site.rendering.labs import lab_class
from terra_site.site.rendering.lines import is_routine
from terra_site.site.section import Output, Page, Section, data_script
from terra_site.site.views import Link, RunView

LINES_PER_CHUNK = 5000
LONGEST_TEXT = 100
WIDTH, HEIGHT, MARGIN = 1000, 640, 70


def _places(run: Run) -> list[Place]:
    """In the picture's units. Without coordinates, they stand in a grid in order of first use."""
    known = {place.id: place for place in run.manifest.places}
    used = dict.fromkeys(event.place for event in run.events if event.place)
    places = list(({id: known.get(id, Place(id=id, name=id)) for id in used} | known).values())
    points = [(place.x or 0, place.y or 0) for place in places]
    if any(place.x is None or place.y is None for place in places):
        columns = ceil(sqrt(len(places) * 1.2))
        points = [(number % columns, number // columns) for number in range(len(places))]
    xs, ys = _fitted([x for x, _ in points], WIDTH), _fitted([y for _, y in points], HEIGHT)
    return [
        Place(id=place.id, name=place.name, description=place.description, x=x, y=y)
        for place, x, y in zip(places, xs, ys, strict=True)
    ]


def _fitted(values: list[float], size: int) -> list[int]:
    low, span = min(values, default=0), max(values, default=0) - min(values, default=0)
    room = size - 2 * MARGIN
    return [round(MARGIN + room * ((value - low) / span if span else 0.5)) for value in values]


def _chunks(view: RunView, places: list[Place]) -> Iterator[dict[str, Any]]:
    """Each starts with where everyone is, so that the slider can jump to it."""
    run = view.run
    agents = {id: number for number, id in enumerate(run.agents)}
    sites: dict[str | None, int] = {place.id: number for number, place in enumerate(places)}
    where = [sites.get(str(agent.traits.get("home")), -1) for agent in run.agents.values()]
    for start in range(0, len(run.events), LINES_PER_CHUNK):
        chunk: dict[str, Any] = {"where": list(where), "moments": [], "lines": []}
        for event in run.events[start : start + LINES_PER_CHUNK]:
            actor, place = agents.get(event.actor or "", -1), sites.get(event.place, -1)
            gone = event.kind in EXITS
            if actor >= 0 and (gone or place >= 0):
                where[actor] = -1 if gone else place
            moment = view.moment(event) or f"Line {event.seq}"
            now_at = where[actor] if actor >= 0 else place
            said = int(event.kind == Kind.SAID)
            chunk["moments"] += [moment] if [moment] != chunk["moments"][-1:] else []
            chunk["lines"].append((actor, now_at, len(chunk["moments"]) - 1, said, _shown(event)))
        yield chunk


def _shown(event: Event) -> str:
    if not (event.kind in (Kind.SAID, Kind.DIED) or event.data.get("notable")) or is_routine(event):
        return ""
    return event.text if len(event.text) <= LONGEST_TEXT else f"{event.text[:LONGEST_TEXT]}…"


def _pages(view: RunView) -> Iterator[Output]:
    run, places = view.run, _places(view.run)
    for number, chunk in enumerate(_chunks(view, places) if places else ()):
        yield data_script(view.address(f"map/{number}.js"), chunk)
    agents = [
        {"name": agent.name, "model": agent.model_label, "lab": lab_class(agent.lab)}
        for agent in run.agents.values()
    ]
    yield Page(
        address=view.address("map.html"),
        title="Map",
        template="map.html",
        description="The run played back: who was where, and what was said.",
        assets=("map.css", "map.js"),
        context={
            "places": places,
            "size": (WIDTH, HEIGHT),
            "setup": {
                "folder": view.address("map/"),
                "agents": agents,
                "places": [(place.x, place.y, place.name) for place in places],
                "linesPerChunk": LINES_PER_CHUNK,
                "linesPerPage": LINES_PER_PAGE,
            },
        },
    )


def _tabs(view: RunView) -> list[Link]:
    has_places = any(event.place for event in view.run.events)
    return [Link("Map", view.address("map.html"), order=60)] if has_places else []


SECTION = Section(name="map", tabs=_tabs, run_pages=_pages)
