"""An event as a search shows it."""

from collections.abc import Iterable

import msgspec

from terra_site.analysis.lines import NamedLine
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Event
from terra_site.bundle.addresses import line_address


class SearchLine(msgspec.Struct, kw_only=True, gc=False):
    """An event as a search shows it."""

    run: str
    seq: int
    agent: str | None
    name: str | None
    model: str | None
    lab: str | None
    player: str | None
    """`scripted`, `mock` or `human` where the words are no model's."""
    kind: str
    place: str | None
    time: str
    text: str
    url: str


def line_of(run: Run, event: Event) -> SearchLine:
    line = NamedLine(run, event)
    return SearchLine(
        run=run.id,
        seq=event.seq,
        agent=event.actor,
        name=line.name,
        model=line.player.model,
        lab=line.player.lab,
        player=line.player.stand_in,
        kind=event.kind,
        place=line.place,
        time=line.time,
        text=event.text,
        url=line_address(run.id, event.seq),
    )


def in_archive_order(bundles: Iterable[Bundle]) -> list[Bundle]:
    return sorted(bundles, key=lambda bundle: (bundle.manifest.created or "", bundle.id))
