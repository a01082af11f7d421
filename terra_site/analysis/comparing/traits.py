"""Traits: what marks a lab or a model on half of a collection's runs, and holds on the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from terra_site.analysis.comparing.contrasts import (
    FEWEST_UNITS,
    Contrast,
    Flags,
    Giveaway,
    contrast,
    giveaway,
    holm,
)
from terra_site.analysis.comparing.habits import Habit, Habits
from terra_site.analysis.comparing.halves import Half, Row, Unit, halves, split, stretches_of
from terra_site.analysis.language.text import content_words
from terra_site.analysis.measure import declared_measures
from terra_site.analysis.run import Run
from terra_site.analysis.tally import Indexes, Numbers
from terra_site.bundle import Player

FEWEST_RUNS = 2 * FEWEST_UNITS
PROPOSED_AT = 0.01
"""The p-value, in the first half, under which a habit is worth a test in the second."""
PHRASES_SCREENED = 60
MOST_PROPOSED = {"phrase": 6, "measure": 3, "deed": 3, "amount": 1}
LEAST_SHARE = 0.05
PHRASE_RATIO = 1.5
LEAST_GAP = 0.1
"""Between the two rates of a measure or a deed, as a share of the larger."""
EXAMPLES = 3

Grouping = Literal["lab", "model"]
GROUPINGS: tuple[Grouping, ...] = ("lab", "model")


class Example(NamedTuple):
    """A line that shows a trait. The words are filled in once the trait has held."""

    run: str
    seq: int
    player: Player
    before: str = ""
    phrase: str = ""
    after: str = ""


@dataclass(frozen=True)
class Trait:
    grouping: Grouping
    name: str
    """The lab's or the model's label."""
    player: Player
    """One of the group."""
    habit: Habit
    title: str
    is_share: bool
    share: float
    """The group's rate in the second half, which had no say in the choice of the trait."""
    others: float
    p: float
    held: bool = False
    examples: Sequence[Example] = ()


@dataclass(frozen=True)
class Traits:
    basis: Literal["runs", "one run", "too few", "no others"]
    runs: int
    """How many independent runs there are."""
    used: tuple[int, int] = (0, 0)
    """How many proposed traits, and how many tested them."""
    tested: Sequence[Trait] = ()
    giveaway: Giveaway | None = None
    untested: dict[tuple[Grouping, str], Literal["too few", "own part"]] = field(
        default_factory=dict
    )
    """The groups that could not be compared, and why."""

    def is_confirmed(self, trait: Trait) -> bool:
        """What holds in both halves of a single run only describes that run."""
        return trait.held and self.basis == "runs"

    def of(self, grouping: Grouping, name: str | None = None) -> list[Trait]:
        """Those that held, of one lab or model, or of all."""
        held = (trait for trait in self.tested if trait.held and trait.grouping == grouping)
        return [trait for trait in held if name in (None, trait.name)]

    def left_out(self, grouping: Grouping, reason: str) -> list[str]:
        return [
            name for (by, name), why in self.untested.items() if (by, why) == (grouping, reason)
        ]


def find_traits(runs: Sequence[Run], habits_of: Callable[[Run], Habits]) -> Traits:
    """`runs` are independent. Only those that are used are asked for their habits."""
    players = [player for run in runs for player in run.manifest.players]
    if runs and not any(len({_label(p, by) for p in players} - {""}) > 1 for by in GROUPINGS):
        return Traits("no others", len(runs))
    if len(runs) == 1 and len((habits := habits_of(runs[0])).deeds) > 1:
        return compare_halves(*halves(*stretches_of(runs[0].id, habits)), runs=1)
    if len(runs) < FEWEST_RUNS:
        return Traits("too few", len(runs))
    first, second = ([Unit(run.id, habits_of(run)) for run in half] for half in split(runs))
    found = compare_halves(*halves(first, second), runs=len(runs))
    return replace(found, used=(len(first), len(second)))


def compare_halves(first: Half, second: Half, runs: int) -> Traits:
    found, tested = Traits("runs" if runs > 1 else "one run", runs), list[Trait]()
    for grouping in GROUPINGS:
        labels = [[_label(row.seat.player, grouping) for row in h.rows] for h in (first, second)]
        names = sorted({*labels[0], *labels[1]} - {""})
        numbers = {name: number for number, name in enumerate(names)}
        one, two = (np.array([numbers.get(label, -1) for label in own]) for own in labels)
        if grouping == "lab":
            found = replace(found, giveaway=giveaway(first, second, (one, two)))
        for name, number in numbers.items() if len(names) > 1 else ():
            finding, testing = _Group(first, one, number), _Group(second, two, number)
            if obstacle := finding.obstacle() or testing.obstacle():
                found.untested[grouping, name] = obstacle
            else:
                tested += testing.tested(finding.proposed(), grouping, name)
    p_values = [trait.p for trait in tested]
    passes = holm(p_values) if runs > 1 else [p <= PROPOSED_AT for p in p_values]
    judged = zip(tested, passes, strict=True)
    return replace(found, tested=[replace(trait, held=held) for trait, held in judged])


def _label(player: Player, grouping: Grouping) -> str:
    """Empty for a person, and where it is not recorded. Such a seat is on neither side."""
    if grouping == "lab":
        return player.lab_label if player.lab and not player.human else ""
    return player.model_label if player.has_page else ""


class _Proposal(NamedTuple):
    habit: Habit
    column: int
    """Among the half's phrases, or among what it counted."""
    is_more: bool


class _Group:
    """One lab or model in one half."""

    def __init__(self, half: Half, groups: Indexes, number: int) -> None:
        self.half = half
        self.own: Flags = groups == number
        self.others: Flags = (groups >= 0) & ~self.own

    def obstacle(self) -> Literal["too few", "own part"] | None:
        half, sides = self.half, (self.own, self.others)
        if any(len(set(half.units[side])) < FEWEST_UNITS for side in sides):
            return "too few"
        shared = np.isin(half.parts, np.intersect1d(half.parts[self.own], half.parts[self.others]))
        if any(len(set(half.units[side & shared])) < FEWEST_UNITS for side in sides):
            return "own part"
        personas = {self.half.rows[row].seat.persona for row in np.flatnonzero(self.own)}
        return "own part" if self._is_one_run and len(personas) == 1 and all(personas) else None

    def proposed(self) -> list[_Proposal]:
        half = self.half
        habits = [(half.phrases[column], column) for column in self._likely_phrases()]
        habits += [(habit, column) for column, habit in enumerate(half.counted)]
        found, chosen = self._contrast(habits), list[_Proposal]()
        gaps = np.abs(found.share - found.others)
        marks = gaps * gaps / (np.abs(found.share) + np.abs(found.others) + 1e-9)
        # "Trust" tells a reader more than "is the".
        marks *= [1 if content_words(tuple(habit.name.split())) else 0.5 for habit, _ in habits]
        for at in np.argsort(-marks, kind="stable").tolist():
            habit, column = habits[at]
            alike = [each.habit for each in chosen if each.habit.kind == habit.kind]
            has_room = len(alike) < MOST_PROPOSED[habit.kind]
            if found.p[at] <= PROPOSED_AT and has_room and not _repeats(habit, alike):
                chosen.append(_Proposal(habit, column, found.share[at] > found.others[at]))
        return sorted(chosen, key=lambda each: list(MOST_PROPOSED).index(each.habit.kind))

    def tested(self, chosen: list[_Proposal], grouping: Grouping, name: str) -> Iterator[Trait]:
        found = self._contrast([(each.habit, each.column) for each in chosen])
        player = self.half.rows[self.own.argmax()].seat.player
        for each, share, others, p in zip(chosen, *(row.tolist() for row in found), strict=True):
            p = p if (share > others) == each.is_more else 1
            examples = list(islice(self._examples(each), EXAMPLES)) if p < 1 else []
            title, is_share = _title(each.habit)
            figures = (share, others, p)
            yield Trait(
                grouping, name, player, each.habit, title, is_share, *figures, False, examples
            )

    @property
    def _is_one_run(self) -> bool:
        return self.half.rows[0].unit.stretch is not None

    def _likely_phrases(self) -> list[int]:
        """Those that look most marked when lines are pooled, which is quick, and no test."""
        half = self.half
        share, others = (
            side @ half.uses / max(half.lines[side].sum(), 1) for side in (self.own, self.others)
        )
        marks = (share - others) ** 2 / (share + others + 1e-9)
        marked = np.flatnonzero(self._is_marked_phrase(share, others))
        best = marked[np.argsort(-marks[marked], kind="stable")[:PHRASES_SCREENED]]
        return list(map(int, best))

    def _is_marked_phrase(self, share: Numbers, others: Numbers) -> Flags:
        """Longer lines hold more of every phrase, so theirs must stand out by that much more."""
        lengths, rows = self.half.line_lengths, self.half.line_rows
        own, rest = lengths[self.own[rows]], lengths[self.others[rows]]
        longer = max(own.mean() / rest.mean(), 1) if len(own) and len(rest) else 1
        return np.asarray((share >= LEAST_SHARE) & (share >= PHRASE_RATIO * longer * others))

    def _contrast(self, habits: Sequence[tuple[Habit, int]]) -> Contrast:
        """`habits` come with their columns, phrases first. One too slight to tell has a p of 1."""
        half = self.half
        phrases = [column for habit, column in habits if habit.kind == "phrase"]
        uses = half.uses[:, phrases].toarray()
        said = np.stack(np.broadcast_arrays(uses, half.lines[:, None]), axis=-1)
        sums = np.hstack([said, half.sums[:, [column for _, column in habits[len(phrases) :]]]])
        share, others, p = contrast(half, sums, self.own, self.others)
        marked = np.abs(share - others) >= LEAST_GAP * np.maximum(np.abs(share), np.abs(others))
        marked[: len(phrases)] = self._is_marked_phrase(share, others)[: len(phrases)]
        if self._is_one_run:
            marked &= self._outlasts_any_persona(sums, share, others)
        return Contrast(share, others, np.where(marked, p, 1))

    def _outlasts_any_persona(self, sums: Numbers, share: Numbers, others: Numbers) -> Flags:
        """In one run each persona has one model, so half the gap must stay without any one."""
        personas = np.array([row.seat.persona for row in self.half.rows])
        stays = np.ones(len(share), bool)
        for persona in set(personas[self.own]) - {""}:
            amounts, exposures = sums[self.own & (personas != persona)].sum(axis=0).T
            stays &= (amounts - exposures * (share + others) / 2) * (share - others) > 0
        return stays

    def _examples(self, proposal: _Proposal) -> Iterator[Example]:
        """One from each of the group's runs that has any."""
        half, seen = self.half, set[object]()
        for row, seq in self._showing(proposal):
            example = Example(half.rows[row].unit.run, int(seq), half.rows[row].seat.player)
            if seq >= 0 and seen.isdisjoint([half.units[row], example]):
                seen |= {half.units[row], example}
                yield example

    def _showing(self, proposal: _Proposal) -> Iterator[tuple[int, int]]:
        """Rows and seqs. For a measure of which the group has less, any of its lines will do."""
        half, (habit, column, is_more) = self.half, proposal
        lines = self.own[half.line_rows]
        if habit.kind == "phrase":
            lines &= half.holds_by_phrase[:, [column]].toarray().ravel() > 0
        elif habit.kind != "measure" or is_more:
            rows = np.flatnonzero(self.own).tolist()
            return ((row, _example(half.rows[row], habit)) for row in rows)
        return zip(half.line_rows[lines], half.line_seqs[lines], strict=True)


def _example(row: Row, habit: Habit) -> int:
    habits = row.unit.habits
    if habit not in habits.counted:
        return -1
    return int(habits.examples[habits.counted.index(habit), row.number])


def _repeats(habit: Habit, chosen: Sequence[Habit]) -> bool:
    """Whether it is a phrase that shares a word with a better one."""
    taken = {word for each in chosen for word in each.name.split()}
    return habit.kind == "phrase" and not taken.isdisjoint(habit.name.split())


def _title(habit: Habit) -> tuple[str, bool]:
    """What to call it, and whether its rates are shares."""
    if habit.kind == "measure":
        measure = declared_measures()[habit.name]
        return measure.title, measure.unit == "share"
    if habit.kind == "amount":
        return f"mean amount {habit.name and 'of '}{habit.name}".strip(), False
    return (f"chooses {habit.name}" if habit.kind == "deed" else habit.name), True
