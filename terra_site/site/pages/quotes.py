"""A run's quotes, and the archive's best."""

import re
from collections.abc import Iterator

import msgspec

from terra_site.analysis.social.context import lines_after, lines_before
from terra_site.bundle import Event
from terra_site.derived.curation import QUOTES_PER_RUN, curated_exchanges
from terra_site.site.collections import collections_of
from terra_site.site.rendering.quote_cards import QuoteCard, best_across, quote_cards, stored_quotes
from terra_site.site.section import Page, Panel, Section
from terra_site.site.views import Link, RunView, SiteView

ON_OVERVIEW = 3
IN_DIGEST = 3
PER_COLLECTION = 12
NEIGHBOUR_CHARACTERS = 250
ADDRESS = "across/quotes.html"
ASSETS = ("quotes.css",)


def _context(view: RunView, card: QuoteCard) -> list[Event]:
    event = view.run.events[card.seq]
    before = (_shortened(line, keep_end=True) for line in lines_before(view.run, event, 2))
    return [*before, event, *map(_shortened, lines_after(view.run, event, 1))]


def _shortened(event: Event, keep_end: bool = False) -> Event:
    """The part of a long neighbour that is nearest to the quote. Its link leads to the whole."""
    if len(event.text) <= 2 * NEIGHBOUR_CHARACTERS:
        return event
    if keep_end:
        text = "… " + re.sub(r"^\S{,30}\s", "", event.text[-NEIGHBOUR_CHARACTERS:])
    else:
        text = re.sub(r"\s\S{,30}$", "", event.text[:NEIGHBOUR_CHARACTERS]) + " …"
    return msgspec.structs.replace(event, text=text)


def _pages(view: RunView) -> Iterator[Page]:
    cards = quote_cards(view, QUOTES_PER_RUN + len(view.publishing.quotes.pin))
    hidden = view.publishing.for_run(view.run.id).quotes.hide
    yield Page(
        address=view.address("quotes.html"),
        title="Quotes",
        template="quotes.html",
        context={
            "entries": [(card, _context(view, card)) for card in cards],
            "exchanges": curated_exchanges(view.run, hidden),
        },
        description=f"{cards[0].speaker}: “{cards[0].text}”" if cards else "",
        assets=ASSETS,
    )


def _panels(view: RunView) -> Iterator[Panel]:
    if cards := quote_cards(view, ON_OVERVIEW):
        yield Panel("panels/quotes.html", {"cards": cards}, order=15, assets=ASSETS)


def _site_pages(site: SiteView) -> Iterator[Page]:
    by_run = stored_quotes(site)
    shelves = [
        (each, best_across(by_run[bundle.id] for bundle in each.bundles)[:PER_COLLECTION])
        for each in collections_of(site)
    ]
    yield Page(
        address=ADDRESS,
        title="Quotes",
        template="across/quotes.html",
        description="The best lines of every collection, verbatim.",
        context={"shelves": [(each, cards) for each, cards in shelves if cards]},
        assets=ASSETS,
    )


SECTION = Section(
    name="quotes",
    tabs=lambda view: [Link("Quotes", view.address("quotes.html"), order=40)],
    panels=_panels,
    run_pages=_pages,
    digest=lambda view: quote_cards(view, IN_DIGEST),
    site_pages=_site_pages,
    links=lambda site: [Link("Quotes", ADDRESS, 4, "The best lines of every collection.")],
)
