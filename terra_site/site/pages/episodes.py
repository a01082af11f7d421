"""A run's episodes, by kind, each as a card with its evidence."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from terra_site.analysis.episode import (
    Episode,
    Finder,
    all_finders,
    count_found,
    find_episodes,
    telling_episodes,
)
from terra_site.analysis.labels import EPISODES, labels_for
from terra_site.analysis.run import Run
from terra_site.site.rendering.episode_cards import LANE_WIDTH, beats, spread
from terra_site.site.section import Page, Panel, Section
from terra_site.site.views import Link, RunView

# Of each kind. Weaker episodes get a card with links to their lines.
SHOWN_IN_FULL = 20
STRIP_CELLS = 200
ASSETS = ("episodes.css",)


@dataclass(frozen=True)
class EpisodeGroup:
    """The episodes of one kind."""

    finder: Finder
    episodes: list[Episode]
    """The strongest first."""
    found: int
    cells: list[int]
    """Where in the run their lines fall, from 0 to `STRIP_CELLS`."""


def _shelves(run: Run, weak_leads: bool = False) -> list[EpisodeGroup]:
    """The episodes by kind. The most telling kind comes first."""
    by_kind = defaultdict(list)
    for episode in sorted(find_episodes(run), key=lambda episode: -episode.weight):
        if episode.weak_lead == weak_leads:
            by_kind[episode.kind].append(episode)
    shelves = (
        EpisodeGroup(
            all_finders()[kind], episodes, count_found(run, kind, weak_leads), _cells(run, episodes)
        )
        for kind, episodes in by_kind.items()
    )
    return sorted(shelves, key=lambda shelf: (-shelf.finder.interest, shelf.finder.title))


def _cells(run: Run, episodes: list[Episode]) -> list[int]:
    return sorted({seq * STRIP_CELLS // len(run.events) for e in episodes for seq in e.seqs})


def _pages(view: RunView) -> Iterator[Page]:
    run, verdicts = view.run, defaultdict(list)
    for judge, label in labels_for(run, EPISODES):
        verdicts[label.episode].append((judge, label))
    telling = telling_episodes(run, 1)
    yield Page(
        address=view.address("episodes.html"),
        title="Episodes",
        template="episodes.html",
        context={
            "shelves": _shelves(run),
            "weak_shelves": _shelves(run, weak_leads=True),
            "finders": all_finders().values(),
            "verdicts": verdicts,
            "beats": partial(beats, run),
            "spread": partial(spread, run),
            "in_full": SHOWN_IN_FULL,
            "cells": STRIP_CELLS,
            "lane_width": LANE_WIDTH,
        },
        description=telling[0].summary if telling else "What rules found in this run.",
        assets=ASSETS,
    )


def _panels(view: RunView) -> Iterator[Panel]:
    if shelves := _shelves(view.run):
        telling = [(all_finders()[each.kind], each) for each in telling_episodes(view.run)]
        context = {"telling": telling, "shelves": shelves, "cells": STRIP_CELLS}
        yield Panel("panels/episodes.html", context, order=12, assets=ASSETS)


SECTION = Section(
    name="episodes",
    tabs=lambda view: [Link("Episodes", view.address("episodes.html"), order=45)],
    panels=_panels,
    run_pages=_pages,
)
