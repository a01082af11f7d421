"""How unusual a word is: in English at large, and in one run."""

import math
from functools import cache

from terra_site.analysis.language.terms import mentions, term_of
from terra_site.analysis.run import Run
from terra_site.tokens import listed_words

UNLISTED_RANK = 30_000


@cache
def _ranks() -> dict[str, int]:
    ranks: dict[str, int] = {}
    for rank, word in enumerate(listed_words("by_frequency"), 1):
        ranks.setdefault(term_of(word), rank)
    return ranks


def english_rank(term: str) -> int:
    """The term's place among English words, commonest first."""
    return _ranks().get(term, UNLISTED_RANK)


def lines_with(run: Run, term: str) -> int:
    return len(mentions(run).get(term, ()))


def rarity_in(run: Run, term: str) -> float:
    """From 0, if every line has the term, to 1, if no other has."""
    lines = len(run.own_words) + 1
    return math.log(lines / (lines_with(run, term) or 1), lines)
