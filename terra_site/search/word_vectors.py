"""Meaning with no model at hand: a text's vector is the weighted sum of its words' vectors.

Passages are sorted into cells of like meaning, so that a query need read only the nearest cells.
`assets/search/meaning.js` makes a query's vector in the same way.
"""

import hashlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from terra_site.bundle import Bundle
from terra_site.search.meaning import DIMENSIONS, Vectors, passages_of
from terra_site.search.words import words_in

MOST_OWN_WORDS = 40_000
PASSAGES_PER_CELL = 128
MOST_CELLS = 1024
_SAMPLE, _ROUNDS, _BLOCK = 50_000, 6, 20_000

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Bags:
    """A run's passages, as counts of words."""

    words: list[str]
    counts: csr_matrix
    """A row for each passage, and a column for each word."""
    places: Numbers
    """Each passage's seq and first word."""
    digests: Numbers
    """Equal for passages of the same words."""


def bags_of(bundle: Bundle) -> Bags:
    columns: dict[str, int] = defaultdict(count().__next__)
    tokens, ends, places, digests = array("i"), [0], [], bytearray()
    for passage in passages_of(bundle):
        if words := words_in(passage.text):
            tokens.extend(map(columns.__getitem__, words))
            ends.append(len(tokens))
            places.append((passage.seq, passage.first_word))
            digests += hashlib.blake2b(" ".join(words).encode(), digest_size=8).digest()
    counts = csr_matrix((np.ones(len(tokens), np.uint8), tokens, ends), (len(places), len(columns)))
    counts.sum_duplicates()
    placed = np.array(places, np.int64).reshape(-1, 2)
    return Bags(list(columns), counts, placed, np.frombuffer(digests, np.int64))


def own_words(bags: Sequence[Bags], known: Sequence[str]) -> list[str]:
    """The archive's commonest words that are not `known`, of those that it has twice or more."""
    uses: Counter[str] = Counter()
    for each in bags:
        uses.update(dict(zip(each.words, each.counts.getnnz(axis=0).tolist(), strict=True)))
    for word in known:
        del uses[word]
    return [word for word, times in uses.most_common(MOST_OWN_WORDS) if times > 1]


def distinct_passages(bags: Sequence[Bags], words: Sequence[str]) -> tuple[csr_matrix, Numbers]:
    """The counts of `words` in each distinct passage, and for each passage its row in them."""
    columns = {word: number for number, word in enumerate(words)}
    counts = vstack([each.counts @ _renumbering(each.words, columns) for each in bags], "csr")
    digests = np.concatenate([each.digests for each in bags])
    _, firsts, rows = np.unique(digests, return_index=True, return_inverse=True)
    return counts[firsts], rows


def rarities(counts: csr_matrix) -> Vectors:
    """Never quite zero, so that a word counts in an archive whose every passage has it."""
    return np.asarray(np.log((counts.shape[0] + 2) / (counts.getnnz(axis=0) + 1)), np.float32)


class WeightedWords:
    """Each word's vector, as long as the word is rare."""

    def __init__(self, vectors: Vectors, weights: Vectors) -> None:
        self._vectors = vectors * weights[:, None]
        self._rarest = weights.max() ** 2

    def vectors_of(self, counts: csr_matrix) -> Vectors:
        """Each as if it had one more word, rare and unrelated, or a word would beat a sentence."""
        sums = counts.astype(np.float32).sqrt() @ self._vectors
        return np.asarray(sums / np.sqrt((sums**2).sum(axis=1, keepdims=True) + self._rarest))


def centres_of(counts: csr_matrix, words: WeightedWords) -> Vectors:
    """By k-means on a sample. The same passages always give the same centres."""
    chance, total = np.random.default_rng(0), counts.shape[0]
    sample = words.vectors_of(counts[chance.permutation(total)[:_SAMPLE]])
    centres = sample[: min(MOST_CELLS, 1 + total // PASSAGES_PER_CELL)]
    for _ in range(_ROUNDS):
        cells = nearest_cells(sample, centres)
        members = csr_matrix((np.ones(len(cells), np.float32), (cells, np.arange(len(cells)))))
        sizes = members.getnnz(axis=1)
        centres = ((members @ sample)[sizes > 0] / sizes[sizes > 0, None]).astype(np.float32)
    return centres


def nearest_cells(vectors: Vectors, centres: Vectors) -> Numbers:
    return np.asarray((vectors @ unit(centres).T).argmax(axis=1))


def in_blocks(counts: csr_matrix) -> Iterator[csr_matrix]:
    """All of an archive's vectors at once would take gigabytes."""
    return (counts[start : start + _BLOCK] for start in range(0, counts.shape[0], _BLOCK))


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32).reshape(-1, DIMENSIONS)


def _renumbering(words: Sequence[str], columns: dict[str, int]) -> csr_matrix:
    kept = [(own, columns[word]) for own, word in enumerate(words) if word in columns]
    pairs = np.array(kept, np.int64).reshape(-1, 2).T
    return csr_matrix((np.ones(len(kept), np.uint8), tuple(pairs)), (len(words), len(columns)))
