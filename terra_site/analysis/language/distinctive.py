"""The words and phrases that set each lab's talk apart.

The score is the z-score of a log-odds ratio with an informative Dirichlet prior (Monroe, Colaresi
and Quinn, 2008). It ranks terms. Lines are not independent, so it is no test.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import cache
from itertools import chain, islice, pairwise
from math import ceil, log, sqrt
from typing import NamedTuple

from terra_site.analysis.language.text import content_words, line_words
from terra_site.analysis.run import Run, once_per_run
from terra_site.tokens import Words, words

TERMS_PER_LAB = 12
EXAMPLES_PER_TERM = 3
MOST_WORDS_PER_LAB = 20_000
WORDS_KEPT = 150
LEAST_LINES = 2
PRIOR_STRENGTH = 500

Lines = Mapping[Words, int]
"""The seq at which each distinct line was first said."""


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
    terms = {lab: list(map(_terms, spoken[lab])) for lab in spoken}
    counts = {lab: Counter(chain.from_iterable(terms[lab])) for lab in spoken}
    overall = Counter(chain.from_iterable(chain.from_iterable(terms.values())))
    names = _names(run)
    return {
        lab: list(islice(_best(spoken[lab], counts[lab], overall, names), TERMS_PER_LAB))
        for lab in sorted(spoken)
    }


def commonest_words(run: Run) -> dict[str, dict[str, int]]:
    """By model: in how many of its distinct lines each of its commonest telling words stands."""
    said, names = line_words(run), _names(run)
    by_model: defaultdict[str, dict[Words, int]] = defaultdict(dict)
    for event in run.own_words:
        if (player := run.player_of(event)) and said[event.seq]:
            by_model[player.model_label].setdefault(said[event.seq], event.seq)
    counts = {
        model: Counter(
            word
            for line in _evenly_sampled(lines)
            for word in sorted(content_words(line) - names)
            if word.isalpha() and len(word) > 2
        )
        for model, lines in by_model.items()
    }
    return {model: dict(own.most_common(WORDS_KEPT)) for model, own in counts.items()}


def favourite_words(own: Mapping[str, int], others: Mapping[str, int]) -> list[str]:
    """The words that one speaker uses most beyond the others, from sums of `commonest_words`."""
    ours, theirs = (Counter[Words]({(w,): n for w, n in each.items()}) for each in (own, others))
    scores = _scores(ours, ours + theirs) if theirs else {}
    best = sorted((term for term in scores if scores[term] > 0), key=lambda t: (-scores[t], t))
    return [term[0] for term in best[:TERMS_PER_LAB]]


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


def _terms(line: Words) -> set[Words]:
    return {*zip(line), *pairwise(line), *zip(line, line[1:], line[2:], strict=False)}


def _best(
    lines: Lines, own: Counter[Words], overall: Counter[Words], names: Set[str]
) -> Iterator[Term]:
    """Best first, less any term that names an agent or shares its subject with a better one."""
    taken = set(names)
    scores = _scores(own, overall)
    for term in sorted(scores, key=lambda term: (-scores[term], -len(term), term)):
        if scores[term] > 0 and (subject := content_words(term)) and taken.isdisjoint(term):
            taken |= subject
            uses = (seq for line, seq in lines.items() if _holds(line, term))
            examples = list(islice(uses, EXAMPLES_PER_TERM))
            yield Term(" ".join(term), scores[term], own[term], overall[term] - own[term], examples)


def _holds(line: Words, term: Words) -> bool:
    return term[0] in line and term in _terms(line)


def _scores(own: Counter[Words], overall: Counter[Words]) -> dict[Words, float]:
    own_size, size = own.total(), overall.total()

    @cache
    def score(here: int, everywhere: int) -> float:
        prior = PRIOR_STRENGTH * everywhere / size
        ours, theirs = here + prior, everywhere - here + prior
        our_odds = ours / (own_size + PRIOR_STRENGTH - ours)
        their_odds = theirs / (size - own_size + PRIOR_STRENGTH - theirs)
        return log(our_odds / their_odds) / sqrt(1 / ours + 1 / theirs)

    common = (item for item in own.items() if item[1] >= LEAST_LINES and overall[item[0]] < size)
    return {term: score(here, overall[term]) for term, here in common}
