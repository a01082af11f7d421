"""The data with which `assets/transcript.js` jumps in a run, and follows an agent or a place."""

from collections import defaultdict
from collections.abc import Sequence

from terra_site.analysis.shape import hour_starts
from terra_site.bundle import Event
from terra_site.bundle.addresses import transcript_page
from terra_site.site.section import File, data_script
from terra_site.site.views import RunView

# Without days, a run is offered in this many stretches.
STRETCHES = 12


class ReadingAids:
    def __init__(self, view: RunView) -> None:
        self._view, self._run = view, view.run
        places = dict.fromkeys(event.place for event in view.run.events if event.place)
        names = [*(("agent", id) for id in view.run.cast), *(("place", id) for id in places)]
        self._numbers = {name: number for number, name in enumerate(names)}
        self._agents, self._places = (
            dict[str | None, int]((id, n) for (own, id), n in self._numbers.items() if own == sort)
            for sort in ("agent", "place")
        )

    def involved(self, events: Sequence[Event]) -> list[list[int]]:
        """For each line, the numbers in `contents` of its actor, its addressees and its place."""
        return list(map(self._involved, events))

    def contents(self) -> File:
        """The moments to jump to, and all that can be followed, with the pages that it is on."""
        run, pages = self._run, defaultdict[int, dict[int, None]](dict)
        for event in run.events:
            for number in self._involved(event):
                pages[number][transcript_page(event.seq)] = None
        name_of = {"agent": run.name_of, "place": run.place_name}
        subjects = [
            {"sort": sort, "id": id, "name": name_of[sort](id), "pages": list(pages[number])}
            for (sort, id), number in self._numbers.items()
        ]
        contents = {"moments": self._moments(), "subjects": subjects}
        return data_script(self._view.address("contents.js"), contents)

    def _involved(self, event: Event) -> list[int]:
        place, agents = self._places.get(event.place), self._agents
        others = [agents[id] for id in (event.actor, *event.to) if id in agents]
        return others if place is None else [place, *others]

    def _moments(self) -> list[tuple[int, str]]:
        view, events = self._view, self._run.events
        if len(starts := hour_starts(self._run)) > 1:
            return [(event.seq, view.moment(event)) for event in starts]
        stretches = events[:: len(events) // STRETCHES + 1]
        return [(event.seq, view.time(event) or f"Line {event.seq}") for event in stretches]
