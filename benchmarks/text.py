"""What a benchmark's agents say. None of it is credited to a model.

Natural text is every distinct sentence of the public logs, drawn at random, one or two to a line.
Synthetic text stands in where those logs are absent. Its words are drawn one by one from 60,000 by
Zipf's law: common English words first, then made-up words with English endings.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.real_logs import DATA, real_runs
from terra_site.analysis.language.text import sentences
from terra_site.search.words import words_in

VOCABULARY_SIZE = 60_000

_BATCH = 1000
_STOPS = list("......??!")
_COMMON = """the and to of I a you it in that is we for was have not with on be this but at my are
so what do they if as there all can me about will your no one just from he she our had would out
up like know it's don't think some more when here by them time how now an or been then good day
could who see were go well get need today any us back bread work has come want should still
before after too much very only last down over little something said home why where help right
morning night water make way again enough never take tell than because around people first other
food market field mill river winter keep long thing everyone find tomorrow might feel asked three
old ever coins house together left found give heard child hungry tired remember looks maybe
thank friend cold warm rain harvest share door fire sleep walk garden village neighbour jar
cracked starve starved times promise worry story honest quiet early late flour apples fence"""
_ONSETS = "b bl br c ch cl cr d dr f fl g gr h j k l m n p pl pr r s sh sp st t th tr v w a e i o"
_RIMES = "a e i o u an en in on ar er or al el ol ast est ock ea ou ai am et ump"
_ENDINGS = ("", "", "", "", "", "s", "s", "ed", "ing", "ly", "er")


class Text(NamedTuple):
    name: str
    lines: Callable[[np.random.Generator], Iterator[str]]
    vocabulary: Callable[[], Sequence[str]]
    """Commonest first."""


def best_text(scratch: Path) -> Text:
    if not DATA.is_dir():
        return SYNTHETIC
    said = (event.text for real in real_runs(scratch) for event in real.run.own_words)
    pool = list(dict.fromkeys(sentence for text in said for sentence in sentences(text)))
    counts = Counter(word for sentence in pool for word in words_in(sentence))
    ranked = [word for word, _ in counts.most_common()]
    return Text("natural", partial(_natural_lines, pool), lambda: ranked)


def _natural_lines(pool: Sequence[str], chance: np.random.Generator) -> Iterator[str]:
    while True:
        pairs = chance.integers(len(pool), size=(_BATCH, 2)).tolist()
        for pair, count in zip(pairs, chance.integers(1, 3, _BATCH).tolist(), strict=True):
            yield " ".join(pool[number] for number in pair[:count])


@cache
def _vocabulary() -> list[str]:
    chance = random.Random(0)
    onsets, rimes = _ONSETS.split(), _RIMES.split()
    words = dict.fromkeys(_COMMON.split())
    while len(words) < VOCABULARY_SIZE:
        syllables = (chance.choice(onsets) + chance.choice(rimes) for _ in range(2))
        words["".join(syllables) + chance.choice(_ENDINGS)] = None
    return list(words)


def _synthetic_lines(chance: np.random.Generator) -> Iterator[str]:
    sentences = _sentences(chance)
    while True:
        for count in chance.integers(1, 4, _BATCH).tolist():
            yield " ".join(islice(sentences, count))


def _sentences(chance: np.random.Generator) -> Iterator[str]:
    while True:
        lengths = chance.integers(4, 17, _BATCH).tolist()
        ranks = np.searchsorted(_zipf(), chance.random(sum(lengths)) * _zipf()[-1])
        words = map(_vocabulary().__getitem__, ranks.tolist())
        for length, stop in zip(lengths, chance.choice(_STOPS, _BATCH).tolist(), strict=True):
            sentence = " ".join(islice(words, length))
            yield sentence[0].upper() + sentence[1:] + stop


@cache
def _zipf() -> NDArray[np.float64]:
    """As in English, "the" is one word in twenty, and a hundred words make half of the text."""
    return np.cumsum((np.arange(1, VOCABULARY_SIZE + 1) + 1.7) ** -1.1)


SYNTHETIC = Text("synthetic", _synthetic_lines, _vocabulary)
