"""A run's episodes, by kind, each as a card with its evidence; and the archive's strongest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import msgspec

from terra_site.analysis.episode import Episode, Finder, all_finders
from terra_site.analysis.rubrics.notes import EPISODES, labels_for
from terra_site.analysis.run import Run
from terra_site.derived import tables
from terra_site.site.rendering.episode_cards import LANE_WIDTH, beats, spread
from terra_site.site.section import Page, Panel, Section
from terra_site.site.views import Link, RunView, SiteView

# Of each kind. Weaker episodes get a card with links to their lines.
SHOWN_IN_FULL = 20
STRIP_CELLS = 200
ASSETS = ("episodes.css",)
ADDRESS = "across/episodes.html"
# Of each kind, on the page over the archive.
RUNS_SHOWN = 8


@dataclass(frozen=True)
class EpisodeGroup:
    """The episodes of one kind."""

    finder: Finder
    episodes: list[Episode]
    """The strongest first."""
    found: int
    cells: list[int]
    """Where in the run their lines fall, from 0 to `STRIP_CELLS`."""


class StrongestOfKind(msgspec.Struct, array_like=True):
    """What the page over the archive needs of one kind in one run."""

    kind: str
    found: int
    weight: float
    summary: str
    anchor: str


def _shelves(run: Run, weak_leads: bool = False) -> list[EpisodeGroup]:
    """The episodes by kind. The most telling kind comes first."""
    found, by_kind = tables.episodes(run), defaultdict(list)
    for episode in sorted(found.kept, key=lambda episode: -episode.weight):
        if episode.weak_lead == weak_leads:
            by_kind[episode.kind].append(episode)
    shelves = (
        EpisodeGroup(
            all_finders()[kind], episodes, found.counts[kind, weak_leads], _cells(run, episodes)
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
    telling = tables.telling_episodes(run, 1)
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
        telling = [(all_finders()[each.kind], each) for each in tables.telling_episodes(view.run)]
        context = {"telling": telling, "shelves": shelves, "cells": STRIP_CELLS}
        yield Panel("panels/episodes.html", context, order=1, assets=ASSETS)


def _digest(view: RunView) -> list[StrongestOfKind]:
    return [
        StrongestOfKind(best.kind, shelf.found, best.weight, best.summary, best.anchor)
        for shelf in _shelves(view.run)
        for best in shelf.episodes[:1]
    ]


def _site_pages(site: SiteView) -> Iterator[Page]:
    digests, by_kind = site.digests("episodes", list[StrongestOfKind]), defaultdict(list)
    for bundle in site.bundles:
        is_pretend = any(player.stand_in for player in bundle.manifest.players)
        for each in digests[bundle.id]:
            by_kind[each.kind].append((is_pretend, bundle, each))
    finders = sorted(map(all_finders().__getitem__, by_kind), key=lambda f: (-f.interest, f.title))
    for own in by_kind.values():
        own.sort(key=lambda entry: (entry[0], -entry[2].weight))
    yield Page(
        address=ADDRESS,
        title="Episodes",
        template="across/episodes.html",
        description="Lies, loops, deaths and ideas that spread, found by rule in every run.",
        context={
            "kinds": [(f, [entry[1:] for entry in by_kind[f.kind]]) for f in finders],
            "runs_shown": RUNS_SHOWN,
        },
        assets=ASSETS,
    )


SECTION = Section(
    name="episodes",
    tabs=lambda view: [Link("Episodes", view.address("episodes.html"), order=45)],
    panels=_panels,
    run_pages=_pages,
    digest=_digest,
    site_pages=_site_pages,
    links=lambda site: [Link("Episodes", ADDRESS, 6, "What happened, kind by kind, in every run.")],
)
