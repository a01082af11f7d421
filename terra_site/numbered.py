"""Many lines' words as arrays of numbers, which search and analysis count without a loop."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.uint32]

# Working arrays are made for this many lines at a time, so that they stay small.
LINES_AT_ONCE = 10_000


@dataclass(frozen=True)
class NumberedLines:
    words: list[str]
    """In the order in which they first come."""
    tokens: Numbers
    """Every line's words, end to end, as indexes into `words`."""
    lengths: Numbers

    @classmethod
    def joined(cls, words: list[str], batches: Sequence[tuple[Any, Any]]) -> "NumberedLines":
        """From the tokens and the lengths of each batch of lines."""
        tokens, lengths = (
            np.concatenate([np.zeros(0, np.uint32), *(batch[n] for batch in batches)])
            for n in (0, 1)
        )
        return cls(words, tokens, lengths.astype(np.uint32))

    def batches(self) -> Iterator["NumberedLines"]:
        start = 0
        for first in range(0, len(self.lengths), LINES_AT_ONCE):
            lengths = self.lengths[first : first + LINES_AT_ONCE]
            stop = start + int(lengths.sum())
            yield NumberedLines(self.words, self.tokens[start:stop], lengths)
            start = stop

    def token_lines(self) -> Numbers:
        return np.repeat(np.arange(len(self.lengths), dtype=np.uint32), self.lengths)

    def only(self, lines: Sequence[int]) -> "NumberedLines":
        """Those lines, which are given in order."""
        is_wanted = np.zeros(len(self.lengths), bool)
        is_wanted[list(lines)] = True
        tokens = self.tokens[np.repeat(is_wanted, self.lengths)]
        return NumberedLines(self.words, tokens, self.lengths[is_wanted])

    def cut(self, into_words: Callable[[str], Sequence[str]]) -> "NumberedLines":
        """With each chunk cut into words. A chunk is cut once, and only if some line holds it."""
        used = self._in_order_of_first_use()
        cuts = [into_words(self.words[chunk]) for chunk in used.tolist()]
        words: dict[str, int] = defaultdict(count().__next__)
        of_chunks = np.fromiter(map(words.__getitem__, chain.from_iterable(cuts)), np.uint32)
        sizes, stops = np.zeros((2, len(self.words)), np.int64)
        sizes[used] = list(map(len, cuts))
        stops[used] = np.cumsum(sizes[used])
        batches = []
        for batch in self.batches():
            own = sizes[batch.tokens]
            ends = np.cumsum(np.append(0, own))
            places = np.arange(ends[-1]) + np.repeat(stops[batch.tokens] - ends[1:], own)
            batches.append((of_chunks[places], np.diff(ends[np.cumsum(batch.lengths)], prepend=0)))
        return NumberedLines.joined(list(words), batches)

    def _in_order_of_first_use(self) -> NDArray[np.intp]:
        firsts = np.full(len(self.words), len(self.tokens), np.uint32)
        np.minimum.at(firsts, self.tokens, np.arange(len(self.tokens), dtype=np.uint32))
        return np.argsort(firsts)[: np.count_nonzero(firsts < len(self.tokens))]

    def spelt(self) -> list[tuple[str, ...]]:
        words, lines = np.array(self.words, object), list[tuple[str, ...]]()
        for batch in self.batches():
            said, ends = tuple(words[batch.tokens].tolist()), np.cumsum(batch.lengths).tolist()
            lines += [said[start:end] for start, end in pairwise([0, *ends])]
        return lines


class SpeltOnDemand(Sequence[tuple[str, ...]]):
    """Like `NumberedLines.spelt`, but slower to read, and it takes almost no memory."""

    def __init__(self, lines: NumberedLines) -> None:
        self._words, self._tokens = lines.words, lines.tokens.data
        self._starts = np.cumsum(np.append(0, lines.lengths), dtype=np.int64).data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, line: Any) -> Any:
        if isinstance(chosen := range(len(self))[line], range):
            return [self[number] for number in chosen]
        own = self._tokens[self._starts[chosen] : self._starts[chosen + 1]]
        return tuple(map(self._words.__getitem__, own))


def chunked(texts: Iterable[str]) -> NumberedLines:
    """Each text split at its spaces. `NumberedLines.cut` makes words of the chunks."""
    chunks: dict[str, int] = defaultdict(count().__next__)
    batches, rest = [], map(str.split, texts)
    while batch := list(islice(rest, LINES_AT_ONCE)):
        said = np.fromiter(map(chunks.__getitem__, chain.from_iterable(batch)), np.uint32)
        batches.append((said, np.fromiter(map(len, batch), np.uint32)))
    return NumberedLines.joined(list(chunks), batches)
