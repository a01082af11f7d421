"""Apply the owner's pinned and hidden quotes to a run's ranking."""

from collections.abc import Iterable
from typing import NamedTuple

from terra_site.analysis.quotes.passages import passages
from terra_site.analysis.quotes.ranking import Quote, find_quotes
from terra_site.analysis.run import Run
from terra_site.analysis.text import line_words
from terra_site.analysis.verbatim import verbatim_span
from terra_site.errors import BadInput

PINNED_REASON = "Chosen by the site's owner"


class Pick(NamedTuple):
    run: str
    seq: int
    words: str | None = None
    """Of a pin, the words to show. A line is hidden whatever its words."""


def curated_quotes(run: Run, pinned: Iterable[Pick], hidden: Iterable[Pick]) -> list[Quote]:
    """The pins in their given order, then the ranking. Hiding a line wins over pinning it."""
    pins = {pick.seq: _pinned(run, pick) for pick in pinned if pick.run == run.id}
    ranked = (quote for quote in find_quotes(run) if quote.seq not in pins)
    unwanted = {pick.seq for pick in hidden if pick.run == run.id}
    return [quote for quote in (*pins.values(), *ranked) if quote.seq not in unwanted]


def _pinned(run: Run, pick: Pick) -> Quote:
    fault = f"publish.yml: the pinned quote {pick.seq} of run {run.id}"
    if pick.seq not in line_words(run):
        raise BadInput(f"{fault} is not a line in an agent's own words.")
    event = run.events[pick.seq]
    if pick.words:
        text = verbatim_span(event.text, pick.words)
        if text is None:
            raise BadInput(f"{fault} does not hold the words '{pick.words}'.")
    else:
        ranked = (quote.text for quote in find_quotes(run) if quote.seq == pick.seq)
        text = next(ranked, None) or next((p.text for p in passages(event, set())), event.text)
    return Quote(pick.seq, event.actor or "", text, PINNED_REASON, pinned=True)
