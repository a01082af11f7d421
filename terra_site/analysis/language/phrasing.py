"""The words from which a card's summary is made."""

from collections.abc import Sequence

import regex

from terra_site.analysis.language.terms import term_of
from terra_site.analysis.language.text import line_words, sentences
from terra_site.analysis.language.verbatim import quoted
from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Event
from terra_site.tokens import Words, words

MIN_OPENING_WORDS = 5
MIN_REFRAIN_WORDS = 3
MAX_REFRAIN_WORDS = 18
WORDS_SEARCHED = 150

_MARKUP = regex.compile(r"\*\*|__|^\s*(?:#+|[-•*>]|\d+[.)])\s+")


def plain_sentences(text: str) -> list[str]:
    """Less the marks of bold type, lists and headings."""
    return [plain for piece in sentences(text) if (plain := _MARKUP.sub("", piece).strip())]


def opening(event: Event) -> str:
    """The line's first sentence of any substance, in quotation marks."""
    pieces = plain_sentences(event.text[:2000])
    full = (piece for piece in pieces if len(words(piece)) >= MIN_OPENING_WORDS)
    return quoted(next(full, event.text))


def refrain(run: Run, lines: Sequence[Event]) -> Words:
    """The longest stretch of the first line's words that all the lines hold."""
    spoken = line_words(run)
    first = spoken[lines[0].seq][:WORDS_SEARCHED]
    texts = {f" {' '.join(spoken[line.seq])} " for line in lines[1:]}
    best: Words = ()
    for start in range(len(first)):
        for end in range(start + len(best) + 1, min(len(first), start + MAX_REFRAIN_WORDS) + 1):
            phrase = f" {' '.join(first[start:end])} "
            if not all(phrase in text for text in texts):
                break
            best = first[start:end]
    if best == first:
        return best
    content = [place for place, word in enumerate(best) if term_of(word)]
    if len(content) < 2 or content[-1] - content[0] + 1 < MIN_REFRAIN_WORDS:
        return ()
    return best[: content[-1] + 1]


def when(run: Run, event: Event) -> str:
    return f"on day {event.day}" if event.day and spans_days(run) else f"at line {event.seq}"


@once_per_run
def spans_days(run: Run) -> bool:
    return len({event.day for event in run.events} - {None}) > 1


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def ended(sentence: str) -> str:
    """With a full stop, unless it closes on a quotation that has its own."""
    return sentence if regex.search(r"[.!?…。！？]\W?”\Z", sentence) else f"{sentence}."
