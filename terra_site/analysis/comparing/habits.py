"""The small table that a run gives to the search for traits: who said what, and who did what."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from terra_site.analysis.catalogue import without_baselines
from terra_site.analysis.comparing.choices import deed_of
from terra_site.analysis.language.text import numbered_words
from terra_site.analysis.measure import declared_measures
from terra_site.analysis.run import Run
from terra_site.analysis.social.pledges import amount_of
from terra_site.analysis.tally import Indexes, Stint, Tally, stint_of_seq, stints
from terra_site.bundle import Event, Kind, Player
from terra_site.tokens import word_list, words

MOST_WORDS = 40_000
MOST_DEEDS = 100
LONG_RUN = 200
"""In lines. A run of this length is cut into stretches, so that its halves can be compared."""
STRETCHES = 24


class Habit(NamedTuple):
    """Something of which a seat can have more or less."""

    kind: Literal["phrase", "measure", "deed", "amount"]
    name: str


class Seat(NamedTuple):
    """An agent while one model played it."""

    player: Player
    name: str
    role: str
    persona: str
    """A digest of its text, or empty if it has none."""


class SampledLines(NamedTuple):
    """Lines in an order in which any first part is a fair sample of every seat."""

    vocabulary: str
    """The words that `tokens` index, with spaces between. One text is far smaller than a list."""
    tokens: Indexes
    lengths: Indexes
    seqs: Indexes
    seats: Indexes
    stretches: Indexes


class Habits(NamedTuple):
    seats: list[Seat]
    names: frozenset[str]
    """The words that name an agent, a lab or a family of models."""
    lines: SampledLines
    counted: list[Habit]
    """Its measures and deeds."""
    sums: NDArray[np.float32]
    """By each of `counted`, stretch and seat: the amount and the exposure."""
    deeds: Indexes
    """By stretch and seat, how many deeds were chosen."""
    examples: Indexes
    """By each of `counted` and seat, the seq of a line that shows it, or -1."""


def habits_of(run: Run) -> Habits:
    seats, spoken = list(map(_seat, stints(run))), run.speech or run.own_words
    deeds = [e for e in run.of_kind(Kind.ACTED) if e.actor in run.agents and _choices(e)]
    stretches = STRETCHES if len(spoken) + len(deeds) >= LONG_RUN else 1
    stretch_of = np.arange(len(run.events)) * stretches // max(len(run.events), 1)
    cell_of, shape = stretch_of * len(seats) + stint_of_seq(run), (stretches, len(seats))

    def summed(seqs: Indexes, weights: NDArray[np.float64] | None = None) -> Indexes:
        return np.bincount(cell_of[seqs], weights, stretches * len(seats)).reshape(shape)

    tallies = dict([*_measures(run), *_deeds(deeds)])
    sums = np.zeros((len(tallies), *shape, 2), np.float32)
    examples = np.full((len(tallies), len(seats)), -1, np.int32)
    for index, tally in enumerate(tallies.values()):
        sums[index, ..., 0] = summed(tally.seqs, tally.amounts)
        sums[index, ..., 1] = summed(tally.seqs, tally.exposures)
        examples[index] = [seqs[0] if seqs else -1 for seqs in tally.strongest(run, 1)]
    lines, done = _sampled(run, spoken, stretch_of), summed(np.array([e.seq for e in deeds], int))
    return Habits(seats, _names(run), lines, list(tallies), sums, done, examples)


def _seat(stint: Stint) -> Seat:
    agent = stint.agent
    persona = agent.persona and sha256(agent.persona.encode(errors="replace")).hexdigest()[:16]
    role = agent.result.role or agent.result.team or ""
    return Seat(stint.player.alone, agent.name, role, persona)


def _names(run: Run) -> frozenset[str]:
    names = [agent.name for agent in run.cast.values()]
    for player in (stint.player for stint in stints(run)):
        names += [player.lab or "", player.model_label.partition("-")[0] if player.model else ""]
    cut = [set(words(name.replace("-", " "))) for name in names]
    # "The Judge" does not make "the" a name, but an agent may be called Will.
    return frozenset(word for name in cut for word in name - word_list("stop") or name)


def _measures(run: Run) -> Iterator[tuple[Habit, Tally]]:
    for name, measure in without_baselines(declared_measures()).items():
        counts = not measure.only_against_chance and measure.applies(run)
        if counts and measure.tally and (tally := measure.tally(run)):
            yield Habit("measure", name), tally


def _choices(event: Event) -> list[Habit]:
    if event.data.get("unchosen"):
        return []
    deed, amount = deed_of(event), amount_of(event)
    found = [Habit("deed", deed)] if deed else []
    if amount is not None:
        found += [Habit("deed", f"{deed} {amount:.10g}".strip()), Habit("amount", deed)]
    return found


def _deeds(deeds: list[Event]) -> Iterator[tuple[Habit, Tally]]:
    by_habit = defaultdict(list)
    for event in deeds:
        for habit in _choices(event):
            by_habit[habit].append(event)
    for habit, own in sorted(by_habit.items(), key=lambda item: -len(item[1]))[:MOST_DEEDS]:
        amounts = ((amount_of(event) or 0) if habit.kind == "amount" else 1 for event in own)
        yield habit, Tally.of(own, amounts)


def _sampled(run: Run, spoken: list[Event], stretch_of: Indexes) -> SampledLines:
    said = numbered_words(run)
    lengths = said.lengths.astype(int)
    seqs = np.array([event.seq for event in spoken if lengths[event.seq]], int)
    # At random and not at even steps, which could keep time with the turns.
    seqs = np.random.default_rng(0).permutation(seqs)
    seqs = seqs[np.argsort(stint_of_seq(run)[seqs], kind="stable")]
    seats = stint_of_seq(run)[seqs]
    seqs = seqs[np.argsort(np.arange(len(seqs)) - np.searchsorted(seats, seats), kind="stable")]
    seqs = seqs[np.cumsum(lengths[seqs]) <= MOST_WORDS]
    own = lengths[seqs]
    places = np.arange(own.sum()) + np.repeat(np.cumsum(lengths)[seqs] - np.cumsum(own), own)
    used, tokens = np.unique(said.tokens[places], return_inverse=True)
    vocabulary = " ".join(map(said.words.__getitem__, used.tolist()))
    columns = (own, seqs, stint_of_seq(run)[seqs], stretch_of[seqs])
    return SampledLines(
        vocabulary, tokens.astype(np.uint16), *(column.astype(np.int32) for column in columns)
    )
