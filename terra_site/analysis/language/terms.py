"""What lines are about: the stems of their content words, where each occurs, and how rare it is."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import count, pairwise

import numpy as np
import Stemmer

from terra_site.analysis.language.text import numbered_words
from terra_site.analysis.run import Run, once_per_run
from terra_site.numbered import NumberedLines, SpeltOnDemand
from terra_site.tokens import listed_words, word_list, words

Terms = tuple[str, ...]

# Past this, memory counts for more than speed.
MOST_LINES_SPELT = 200_000
UNLISTED_RANK = 30_000

# `term_of` caches stems, so the stemmer need not.
_STEMMER = Stemmer.Stemmer("english", maxCacheSize=0)


@lru_cache(maxsize=1 << 17)
def term_of(word: str) -> str:
    """The word's stem; empty for a stop word."""
    return "" if word in word_list("stop") else str(_STEMMER.stemWord(word))


def terms(line: Iterable[str]) -> Terms:
    """The line's terms, each once, in order. A million sets would not fit in memory."""
    return tuple(dict.fromkeys(filter(None, map(term_of, line))))


def terms_in(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(term_of, words(text))))


@cache
def term_list(name: str) -> frozenset[str]:
    return frozenset(terms(word_list(name)))


@once_per_run
def _numbered_terms(run: Run) -> NumberedLines:
    """What `terms` gives for each line."""
    said = numbered_words(run)
    numbers: dict[str, int] = defaultdict(count().__next__)
    stems = list(map(term_of, said.words))
    is_content = np.fromiter(map(bool, stems), bool)
    of_word = np.array([numbers[stem] if stem else 0 for stem in stems], np.uint32)
    batches = []
    for batch in said.batches():
        kept = is_content[batch.tokens]
        lines, found = batch.token_lines()[kept], of_word[batch.tokens[kept]]
        codes = lines.astype(np.int64) * len(numbers) + found
        firsts = np.sort(np.unique(codes, return_index=True)[1])
        batches.append((found[firsts], np.bincount(lines[firsts], minlength=len(batch.lengths))))
    return NumberedLines.joined(list(numbers), batches)


@once_per_run
def line_terms(run: Run) -> Sequence[Terms]:
    """By seq, the terms of each of `run.own_words`."""
    held = _numbered_terms(run)
    return held.spelt() if len(run.events) <= MOST_LINES_SPELT else SpeltOnDemand(held)


@once_per_run
def mentions(run: Run) -> Mapping[str, Sequence[int]]:
    """For each term, the seqs of the agents' lines that hold it, in order."""
    held = _numbered_terms(run)
    found = {term: array("I") for term in held.words}
    lists, first_seq = list(found.values()), 0
    for batch in held.batches():
        # Numbers of 16 bits are sorted in one pass.
        order = np.argsort(batch.tokens.astype(np.min_scalar_type(len(lists))), kind="stable")
        seqs = array("I", (batch.token_lines()[order] + first_seq).tobytes())
        present, counts = np.unique(batch.tokens, return_counts=True)
        spans = pairwise([0, *np.cumsum(counts).tolist()])
        for term, (start, stop) in zip(present.tolist(), spans, strict=True):
            lists[term] += seqs[start:stop]
        first_seq += len(batch.lengths)
    return found


@once_per_run
def small_talk(run: Run) -> frozenset[str]:
    """Terms that give a line no subject: pleasantries, and the names of the cast."""
    return term_list("pleasantries") | name_terms(run)


@once_per_run
def name_terms(run: Run) -> frozenset[str]:
    return terms_in(" ".join(agent.name for agent in run.cast.values()))


@cache
def english_ranks() -> dict[str, int]:
    """Each listed term's place among English words, commonest first."""
    ranks: dict[str, int] = {}
    for rank, term in enumerate(map(term_of, listed_words("by_frequency")), 1):
        ranks.setdefault(term, rank)
    return ranks


def english_rank(term: str) -> int:
    return english_ranks().get(term, UNLISTED_RANK)


def lines_with(run: Run, term: str) -> int:
    return len(mentions(run).get(term, ()))
