"""The words and phrases that set each lab's talk apart.

The score is the z-score of a log-odds ratio with an informative Dirichlet prior (Monroe, Colaresi
and Quinn, 2008). It ranks terms. Lines are not independent, so it is no test.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cache
from itertools import chain, count, islice
from math import ceil, log, sqrt
from typing import NamedTuple

import numpy as np

from terra_site.analysis.language.text import content_words, line_words
from terra_site.analysis.run import Run, once_per_run
from terra_site.tokens import Words, words

TERMS_PER_LAB = 12
EXAMPLES_PER_TERM = 3
MOST_WORDS_PER_LAB = 20_000
LEAST_LINES = 2
LONGEST_TERM = 3
PRIOR_STRENGTH = 500

Lines = Mapping[Words, int]
"""The seq at which each distinct line was first said."""
Counts = dict[Words, tuple[int, int]]
"""For each term, how many of one lab's lines hold it, and how many of everyone's."""


class Term(NamedTuple):
    text: str
    score: float
    own_lines: int
    other_lines: int
    examples: list[int]


@once_per_run
def distinctive_terms(run: Run) -> dict[str, list[Term]]:
    """Each lab's distinctive terms; empty unless at least two labs spoke."""
    spoken = _lines_by_lab(run)
    if len(spoken) < 2:
        return {}
    labs = sorted(spoken)
    sizes, counts = _term_counts([spoken[lab] for lab in labs])
    names = _names(run)
    return {
        lab: list(islice(_best(spoken[lab], own, size, sum(sizes), names), TERMS_PER_LAB))
        for lab, own, size in zip(labs, counts, sizes, strict=True)
    }


def _names(run: Run) -> set[str]:
    names = {word for agent in run.cast.values() for word in words(agent.name)}
    return names | {f"{name}'s" for name in names}


def _lines_by_lab(run: Run) -> dict[str, Lines]:
    """A line counts once however often it is said, or one loop would be a lab's whole voice."""
    by_lab: defaultdict[str, dict[Words, int]] = defaultdict(dict)
    said = line_words(run)
    for event in run.speech:
        if (player := run.player_of(event)) and player.lab and said[event.seq]:
            by_lab[player.lab].setdefault(said[event.seq], event.seq)
    return {lab: _evenly_sampled(lines) for lab, lines in by_lab.items()}


def _evenly_sampled(lines: Lines) -> Lines:
    stride = ceil(sum(map(len, lines)) / MOST_WORDS_PER_LAB)
    return dict(islice(lines.items(), 0, None, stride))


def _term_counts(by_lab: Sequence[Lines]) -> tuple[list[int], list[Counts]]:
    """For each lab: how many terms its lines hold, and the counts of those that may set it apart.

    Most terms occur once, so all are counted as numbers, and only the others are spelt out.
    """
    lines = list(chain.from_iterable(by_lab))
    said = list(chain.from_iterable(lines))
    numbers: dict[str, int] = defaultdict(count().__next__)
    word_at = np.fromiter(map(numbers.__getitem__, said), np.int64)
    line_at = np.repeat(np.arange(len(lines)), list(map(len, lines)))
    lab_of_line = np.repeat(np.arange(len(by_lab)), list(map(len, by_lab)))
    sizes, found = np.zeros(len(by_lab), int), [Counts() for _ in by_lab]
    starts, term_at = np.arange(len(said)), np.zeros(len(said), np.int64)
    for length in range(1, LONGEST_TERM + 1):
        last = starts + length - 1
        fits = (last < len(said)) & (line_at[last.clip(max=len(said) - 1)] == line_at[starts])
        starts, longer = starts[fits], term_at[fits] * len(numbers) + word_at[last[fits]]
        distinct, term_at = np.unique(longer, return_inverse=True)
        a_start = np.zeros(len(distinct), int)
        a_start[term_at] = starts
        # Asking for the counts makes NumPy sort, which is ten times as quick as its hashing.
        uses, _ = np.unique(term_at * len(lines) + line_at[starts], return_counts=True)
        term, line = np.divmod(uses, len(lines))
        everywhere = np.bincount(term)
        for lab, own in enumerate(found):
            here = np.bincount(term[lab_of_line[line] == lab], minlength=len(everywhere))
            sizes[lab] += here.sum()
            kept = np.flatnonzero(here >= LEAST_LINES)
            rows = np.column_stack([a_start[kept], here[kept], everywhere[kept]]).tolist()
            own.update((tuple(said[at : at + length]), (ours, all)) for at, ours, all in rows)
    return sizes.tolist(), found


def _best(lines: Lines, own: Counts, own_size: int, size: int, names: Set[str]) -> Iterator[Term]:
    """Best first, less any term that names an agent or shares its subject with a better one."""
    taken = set(names)
    scores = {term: score for term, score in _scores(own, own_size, size).items() if score > 0}
    for term in sorted(scores, key=lambda term: (-scores[term], -len(term), term)):
        if (subject := content_words(term)) and taken.isdisjoint(term):
            taken |= subject
            uses = (seq for line, seq in lines.items() if _holds(line, term))
            examples = list(islice(uses, EXAMPLES_PER_TERM))
            here, everywhere = own[term]
            yield Term(" ".join(term), scores[term], here, everywhere - here, examples)


def _holds(line: Words, term: Words) -> bool:
    return term[0] in line and f" {' '.join(term)} " in f" {' '.join(line)} "


def _scores(own: Counts, own_size: int, size: int) -> dict[Words, float]:
    @cache
    def score(here: int, everywhere: int) -> float:
        prior = PRIOR_STRENGTH * everywhere / size
        ours, theirs = here + prior, everywhere - here + prior
        our_odds = ours / (own_size + PRIOR_STRENGTH - ours)
        their_odds = theirs / (size - own_size + PRIOR_STRENGTH - theirs)
        return log(our_odds / their_odds) / sqrt(1 / ours + 1 / theirs)

    return {
        term: score(here, everywhere)
        for term, (here, everywhere) in own.items()
        if here >= LEAST_LINES and everywhere < size
    }
