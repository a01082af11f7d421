"""Where a line stops being language. Rare words alone would rank token salad first."""

from collections.abc import Collection

import regex

from terra_site.analysis.language.terms import UNLISTED_RANK, english_rank, mentions, term_of
from terra_site.analysis.language.text import line_words
from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Event

MIN_WORDS_JUDGED = 50
# About half the words of English prose only carry its grammar. Salad has next to none.
MIN_GRAMMAR_SHARE = 0.18
MAX_GLITCHES = 1
MAX_LOOSE_MARKS = 3

_OTHER_ALPHABET = r"[\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Thai}\p{Devanagari}]"
_GLITCH = regex.compile(
    rf"\p{{Latin}}{_OTHER_ALPHABET}|{_OTHER_ALPHABET}\p{{Latin}}|[a-z]{{2}}\p{{Greek}}{{2}}|\uFFFD"
)
# Only in a Latin text: Chinese, Japanese and Korean set Latin names against their own letters.
_GLITCH_AMONG_LATIN = regex.compile(r"[a-z][\p{Han}\p{Katakana}\p{Hangul}]|\p{Han}[a-z]")
_LOOSE_MARK = regex.compile(r"[a-z] [,.](?: |$)")
_STUTTER = regex.compile(r"\b(\w+(?:\W+\w+){0,2}?)(?:\W+\1\b){3}")


def is_garbled(run: Run, event: Event) -> bool:
    """A model that has begun to babble is not quoted from that line at all."""
    text = event.text
    if _glitches(text) > MAX_GLITCHES or text.count(" , ") + text.count(" . ") > MAX_LOOSE_MARKS:
        return True
    return _lacks_grammar([word for word in line_words(run)[event.seq] if word.isalpha()])


def has_a_glitch(text: str) -> bool:
    return bool(_glitches(text) or _LOOSE_MARK.search(text) or _STUTTER.search(text))


def _glitches(text: str) -> int:
    if text.isascii():
        return 0
    mostly_latin = len(text.encode("ascii", "ignore")) > 0.7 * len(text)
    return len(_GLITCH.findall(text)) + mostly_latin * len(_GLITCH_AMONG_LATIN.findall(text))


def _lacks_grammar(spoken: list[str]) -> bool:
    """Of English only: a line of words that English lacks is in another language."""
    terms = list(filter(None, map(term_of, spoken)))
    if len(spoken) < MIN_WORDS_JUDGED or len(terms) <= (1 - MIN_GRAMMAR_SHARE) * len(spoken):
        return False
    return _are_english(terms)


def is_in_another_language(run: Run, terms: Collection[str]) -> bool:
    """Than an English run's. All its words are then rare, which says nothing for it."""
    return _is_english(run) and not _are_english(terms)


def _are_english(terms: Collection[str]) -> bool:
    return sum(english_rank(term) < UNLISTED_RANK for term in terms) >= len(terms) / 2


@once_per_run
def _is_english(run: Run) -> bool:
    uses = [(english_rank(term) < UNLISTED_RANK, len(seqs)) for term, seqs in mentions(run).items()]
    return sum(count for known, count in uses if known) > sum(count for _, count in uses) / 2
