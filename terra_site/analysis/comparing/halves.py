"""Two halves of a collection, each as arrays with a row for each seat and a column for each habit.

One half proposes traits, and the other tests them. So the columns are chosen from the first alone.
SciPy is slow to import, so it is imported only where there is something to count.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from terra_site.analysis.comparing.habits import STRETCHES, Habit, Habits, Seat
from terra_site.analysis.run import Run
from terra_site.analysis.tally import Indexes, Numbers
from terra_site.bundle import layout
from terra_site.tokens import words

ENOUGH_RUNS = 400
RUNS_FOR_EACH_MODEL = 100
MOST_WORDS = 3_000_000
LONGEST_PHRASE = 3
PHRASES_OF_EACH_LENGTH = 6000
LEAST_USES = 3
MOST_COUNTED = 200
# A phrase is one number, with this many bits for each word. Word 0 may be in no phrase.
_BITS = 21

Sparse = Any
"""A `scipy.sparse.csr_array`."""


class Unit(NamedTuple):
    """What counts as one observation: a run, or one stretch of a run that is described alone."""

    run: str
    habits: Habits
    stretch: int | None = None


class Row(NamedTuple):
    unit: Unit
    number: int
    """Of the seat, in its run."""

    @property
    def seat(self) -> Seat:
        return self.unit.habits.seats[self.number]


class _Said(NamedTuple):
    tokens: Indexes
    lengths: Indexes
    rows: Indexes
    seqs: Indexes


@dataclass(frozen=True)
class Half:
    rows: list[Row]
    units: Indexes
    parts: Indexes
    """By row, a number for its role and persona, which means the same in both halves."""
    phrases: list[Habit]
    holds: Sparse
    """By line and phrase, 1 if the line holds it."""
    line_rows: Indexes
    line_seqs: Indexes
    line_lengths: Indexes
    counted: list[Habit]
    sums: Numbers
    """By row and each of `counted`: the amount and the exposure."""

    @cached_property
    def lines(self) -> Indexes:
        return np.bincount(self.line_rows, minlength=len(self.rows))

    @cached_property
    def holds_by_phrase(self) -> Sparse:
        return self.holds.tocsc()

    @cached_property
    def uses(self) -> Sparse:
        """By row and phrase, how many lines hold it."""
        return (summing(self.line_rows, len(self.rows)) @ self.holds).tocsc()


def summing(groups: Indexes, size: int) -> Sparse:
    """The matrix that adds up another's rows, given the group of each."""
    from scipy.sparse import csr_array

    ones = np.ones(len(groups), np.float32)
    return csr_array((ones, (groups, np.arange(len(groups)))), (size, len(groups)))


def split(runs: Sequence[Run]) -> tuple[list[Run], list[Run]]:
    """Runs are dealt out cast by cast, in the order of their checksums, never of their arrival.

    Past `ENOUGH_RUNS`, a run is taken only if one of its models still lacks runs.
    """
    taken, played = list[tuple[list[str], Run]](), Counter[str]()
    for run in sorted(runs, key=lambda r: (r.manifest.checksums.get(layout.EVENTS, ""), r.id)):
        models = sorted({player.model_label for player in run.manifest.players})
        if len(taken) < ENOUGH_RUNS or any(played[each] < RUNS_FOR_EACH_MODEL for each in models):
            taken.append((models, run))
            played.update(models)
    dealt = [run for _, run in sorted(taken, key=lambda each: each[0])]
    return dealt[::2], dealt[1::2]


def stretches_of(run: str, habits: Habits) -> tuple[list[Unit], list[Unit]]:
    units = [Unit(run, habits, stretch) for stretch in range(STRETCHES)]
    return units[: STRETCHES // 2], units[STRETCHES // 2 :]


def halves(first: Sequence[Unit], second: Sequence[Unit]) -> tuple[Half, Half]:
    names = {name for unit in (*first, *second) for name in unit.habits.names}
    numbers, allowance = _WordNumbers(names), MOST_WORDS // (len(first) + len(second))
    both = [(units, _said(units, numbers, allowance)) for units in (first, second)]
    codes, counted = _common_phrases(both[0][1]), _common_habits(first, names)
    phrases = [Habit("phrase", numbers.spelt(code)) for code in codes.tolist()]
    recurring, parts = _casting(first) & _casting(second), defaultdict[Any, int](count().__next__)

    def half(units: Sequence[Unit], said: _Said) -> Half:
        rows = [Row(unit, number) for unit in units for number in range(len(unit.habits.seats))]
        return Half(
            rows,
            np.repeat(np.arange(len(units)), [len(unit.habits.seats) for unit in units]),
            np.array([parts[_part(row, recurring)] for row in rows], int),
            phrases,
            _holds(said, codes),
            said.rows,
            said.seqs,
            said.lengths,
            counted,
            np.concatenate([_sums(unit, counted) for unit in units]),
        )

    return half(*both[0]), half(*both[1])


def _casting(units: Sequence[Unit]) -> set[str]:
    seats = (seat for unit in units for seat in unit.habits.seats if seat.persona)
    return {mark for seat in seats for mark in (seat.persona, seat.name)}


def _part(row: Row, recurring: Set[str]) -> tuple[str, str]:
    """A persona is known by its text or else its name. One in a single half can mislead no test."""
    seat = row.seat
    marks = (seat.persona, seat.name) if seat.persona and row.unit.stretch is None else ()
    return seat.role, next((mark for mark in marks if mark in recurring), "")


class _WordNumbers(dict[str, int]):
    """A number for each word. Names have 0, and so has any word with a digit, such as "P2"."""

    def __init__(self, names: Set[str]) -> None:
        self._names, self._words = names, [""]
        # In Korean and many other languages, a name takes an ending.
        self._stems = tuple(name for name in names if not name.isascii())

    def __missing__(self, word: str) -> int:
        is_name = word.startswith(self._stems) or self._names & {word, *re.split("['-]", word)}
        if is_name or re.search(r"\d", word) or len(self._words) >> _BITS:
            return self.setdefault(word, 0)
        self._words.append(word)
        return self.setdefault(word, len(self._words) - 1)

    def spelt(self, code: int) -> str:
        shifts = range(_BITS * (LONGEST_PHRASE - 1), -1, -_BITS)
        return " ".join(self._words[(code >> shift) % (1 << _BITS)] for shift in shifts).strip()


def _said(units: Sequence[Unit], numbers: Mapping[str, int], allowance: int) -> _Said:
    """The units' lines end to end, with about `allowance` words from each at most."""
    pieces, first_row = [], 0
    for unit in units:
        lines = unit.habits.lines
        if unit.stretch is None:
            kept = np.cumsum(lines.lengths) - lines.lengths < allowance
        else:
            kept = lines.stretches == unit.stretch
        known = np.fromiter(map(numbers.__getitem__, lines.vocabulary.split()), np.int32)
        tokens = known[lines.tokens[np.repeat(kept, lines.lengths)]]
        pieces.append(
            (tokens, lines.lengths[kept], lines.seats[kept] + first_row, lines.seqs[kept])
        )
        first_row += len(unit.habits.seats)
    return _Said(*map(np.concatenate, zip(*pieces, strict=True)))


def _phrases(said: _Said) -> Iterator[tuple[Indexes, Indexes]]:
    """For each length of phrase: the code of every one that was said, and its line."""
    line_at = np.repeat(np.arange(len(said.lengths), dtype=np.int32), said.lengths)
    codes, fits = said.tokens.astype(np.int64), said.tokens > 0
    for extra in range(LONGEST_PHRASE):
        if extra:
            codes = codes[:-1] << _BITS | said.tokens[extra:]
            fits = fits[:-1] & (said.tokens[extra:] > 0) & (line_at[extra:] == line_at[:-extra])
        yield codes[fits], line_at[extra:][fits]


def _common_phrases(said: _Said) -> Indexes:
    kept = []
    for codes, _ in _phrases(said):
        distinct, uses = np.unique(codes, return_counts=True)
        commonest = np.argsort(-uses, kind="stable")[:PHRASES_OF_EACH_LENGTH]
        kept.append(distinct[commonest[uses[commonest] >= LEAST_USES]])
    return np.sort(np.concatenate(kept))


def _holds(said: _Said, known: Indexes) -> Sparse:
    from scipy.sparse import csr_array

    lines, columns, padded = [], [], np.append(known, 0)
    for codes, line_at in _phrases(said):
        places = np.searchsorted(known, codes).astype(np.int32)
        is_known = padded[places] == codes
        lines.append(line_at[is_known])
        columns.append(places[is_known])
    cells = np.concatenate(lines), np.concatenate(columns)
    held = csr_array((np.ones(len(cells[0]), bool), cells), (len(said.lengths), len(known)))
    return held.astype(np.float32)


def _common_habits(units: Sequence[Unit], names: Set[str]) -> list[Habit]:
    """Less any deed that names somebody, since nobody votes for themselves."""
    found = Counter(habit for unit in units for habit in unit.habits.counted)
    return [
        habit
        for habit, _ in found.most_common(MOST_COUNTED)
        if habit.kind == "measure" or not any(map(str.isalpha, names & set(words(habit.name))))
    ]


def _sums(unit: Unit, counted: Sequence[Habit]) -> Numbers:
    """A deed is a share of all the seat's deeds, so one that it never chose counts as 0."""
    habits = unit.habits
    within = slice(None) if unit.stretch is None else slice(unit.stretch, unit.stretch + 1)
    own = dict(zip(habits.counted, habits.sums[:, within].sum(axis=1), strict=True))
    sums, deeds = np.zeros((len(habits.seats), len(counted), 2)), habits.deeds[within].sum(axis=0)
    for column, habit in enumerate(counted):
        sums[:, column] = own.get(habit, 0)
        if habit.kind == "deed":
            sums[:, column, 1] = deeds
    return sums
