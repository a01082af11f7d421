"""A run's quotes, the archive's best, and the cards in which any page shows one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import msgspec

from terra_site.analysis.labels import QUOTES, Label, labels_for
from terra_site.analysis.quotes import Quote, curated_exchanges, curated_quotes
from terra_site.analysis.quotes.ranking import QUOTES_PER_RUN
from terra_site.analysis.social.context import lines_after, lines_before
from terra_site.bundle import Event, Player
from terra_site.site.collections import collections_of
from terra_site.site.rendering.lines import sort_of
from terra_site.site.section import Page, Panel, Section
from terra_site.site.views import Link, RunView, SiteView

ON_OVERVIEW = 3
IN_DIGEST = 3
PER_COLLECTION = 12
NEIGHBOUR_CHARACTERS = 250
ADDRESS = "across/quotes.html"
ASSETS = ("quotes.css",)


class QuoteCard(msgspec.Struct, frozen=True, kw_only=True):
    """All that `macros/quotes.html` needs, so that a page can show it without the run."""

    run: str
    run_title: str
    seq: int
    agent: str
    speaker: str
    player: Player
    text: str
    setting: str
    """What sort of words they are, and where and when."""
    reason: str
    score: float
    pinned: bool
    judged: list[tuple[Player, Label]]


def quote_cards(
    view: RunView, limit: int | None = None, agent: str | None = None
) -> list[QuoteCard]:
    """A run's quote cards, best first, after the owner's choices and any judge's."""
    return [_card(view, quote) for quote in _curated(view).get(agent, [])[:limit]]


def stored_quotes(site: SiteView) -> dict[str, list[QuoteCard]]:
    """By run, its best few."""
    return site.digests("quotes", list[QuoteCard])


def best_across(by_run: Iterable[Sequence[QuoteCard]]) -> list[QuoteCard]:
    """Pinned first, then real models before stand-ins, then each model's best before its second."""
    ranked = [
        (rank, card) for rank, cards in enumerate(zip_longest(*by_run)) for card in cards if card
    ]
    ranked.sort(key=lambda r: (not r[1].pinned, bool(r[1].player.stand_in), r[0], -r[1].score))
    distinct = {card.text: card for _, card in reversed(ranked)}
    cards = [card for _, card in ranked if distinct[card.text] is card]
    firsts = {card.player.model: card for card in reversed(cards)}
    return sorted(
        cards,
        key=lambda c: (not c.pinned, bool(c.player.stand_in), firsts[c.player.model] is not c),
    )


def _curated(view: RunView) -> dict[str | None, list[Quote]]:
    """By agent, and all of them under None."""
    choices, results = view.publishing.for_run(view.run.id).quotes, view.run.results
    key = (_curated, choices.model_dump_json())
    if key not in results:
        results[key] = defaultdict(list)
        for quote in curated_quotes(view.run, choices.pin, choices.hide):
            results[key][None].append(quote)
            results[key][quote.agent].append(quote)
    quotes: dict[str | None, list[Quote]] = results[key]
    return quotes


def _card(view: RunView, quote: Quote) -> QuoteCard:
    run, event = view.run, view.run.events[quote.seq]
    player = run.agents[quote.agent].player_at(event.step)
    return QuoteCard(
        run=run.id,
        run_title=run.manifest.title,
        seq=quote.seq,
        agent=quote.agent,
        speaker=run.name_of(quote.agent),
        player=player.alone,
        text=quote.text,
        setting=_setting(view, event),
        reason=quote.reason,
        score=quote.score,
        pinned=quote.pinned,
        judged=[judged for judged in labels_for(run, QUOTES) if judged[1].seq == quote.seq],
    )


def _setting(view: RunView, event: Event) -> str:
    listener = f"to {view.run.name_of(event.to[0])}" if len(event.to) == 1 else ""
    place = view.run.place_name(event.place) if event.place else ""
    return " · ".join(filter(None, (sort_of(event), listener, place, view.moment(event))))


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
