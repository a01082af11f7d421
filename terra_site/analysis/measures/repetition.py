"""How often agents say again what was just said."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from random import Random

import numpy as np
from numpy.typing import NDArray

from terra_site.analysis.language.text import NEARLY_SAME, line_words, nearly_same, numbered_words
from terra_site.analysis.measure import ratio_measure
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.social.contacts import shares_a_world
from terra_site.analysis.tally import Tally, stint_of_seq
from terra_site.bundle import Event

FINGERPRINT_BITS = 256


@once_per_run
def _lines_by_stint(run: Run) -> list[list[Event]]:
    stint_of = stint_of_seq(run).tolist()
    lines = defaultdict(list)
    for event in run.speech:
        lines[stint_of[event.seq]].append(event)
    return list(lines.values())


@once_per_run
def _fingerprints(run: Run) -> NDArray[np.uint64]:
    """A bit for each of a line's words. Lines that differ in n bits differ in n words or more."""
    prints = [np.zeros((0, FINGERPRINT_BITS // 64), np.uint64)]
    for batch in numbered_words(run).batches():
        bits = np.zeros((len(batch.lengths), FINGERPRINT_BITS), bool)
        bits[batch.token_lines(), batch.tokens % FINGERPRINT_BITS] = True
        prints.append(np.packbits(bits, axis=1).view(np.uint64))
    return np.concatenate(prints)


def _repeats(run: Run, threads: Iterable[Sequence[Event]], of_others: bool = False) -> Tally | None:
    """Whether each line nearly repeats the one before it in its thread."""
    pairs = [
        (first, second)
        for thread in threads
        for first, second in pairwise(thread)
        if (first.actor != second.actor) == of_others
    ]
    seqs = np.array([line.seq for pair in pairs for line in pair], int).reshape(-1, 2)
    prints, lengths = _fingerprints(run), numbered_words(run).lengths
    differences = np.bitwise_count(prints[seqs[:, 0]] ^ prints[seqs[:, 1]]).sum(axis=1)
    may_repeat = differences <= (1 - NEARLY_SAME) * lengths[seqs].sum(axis=1)
    words = line_words(run)
    repeated = (
        may and (a.text == b.text or nearly_same(set(words[a.seq]), set(words[b.seq])))
        for (a, b), may in zip(pairs, may_repeat.tolist(), strict=True)
    )
    return Tally.of([second for _, second in pairs], repeated) if run.speech else None


def _own_repeats(run: Run) -> Tally | None:
    return _repeats(run, _lines_by_stint(run))


def _shuffled_repeats(run: Run) -> Tally | None:
    threads = _lines_by_stint(run)
    return _repeats(run, (Random(lines[0].seq).sample(lines, len(lines)) for lines in threads))


def _echoes(run: Run) -> Tally | None:
    conversations = defaultdict(list)
    for event in run.speech:
        conversations[event.scene or event.place].append(event)
    return _repeats(run, conversations.values(), of_others=True)


_repetition = partial(ratio_measure, topic="Repetition", unit="share", needs="any speech")
_NEARLY = f"Two lines are nearly the same if they share {NEARLY_SAME:.0%} of their distinct words."

MEASURES = [
    _repetition(
        _own_repeats,
        name="repeat_share",
        headline=60,
        title="Repeating oneself",
        caption="How often an agent says nearly what it said last. Well above the shuffled level, "
        "it gets stuck; near that level, it merely has few things to say.",
        definition="Lines that are nearly the same as the agent's own previous line, over its "
        f"lines that have a previous one. {_NEARLY}",
        exposure="lines after the first",
        baselines=("repeat_share_shuffled",),
    ),
    _repetition(
        _shuffled_repeats,
        name="repeat_share_shuffled",
        title="Shuffled",
        caption="How often an agent would repeat itself if its lines came in any order.",
        definition="The same share, after one seeded shuffle of each agent's own lines.",
        exposure="lines after the first",
    ),
    _repetition(
        _echoes,
        name="echo_share",
        title="Repeating others",
        caption="How often an agent answers with nearly the words that it has just heard.",
        definition="Of an agent's lines that follow another's in the same conversation, or else "
        f"the same place, the share that are nearly the same as that line. {_NEARLY}",
        exposure="replies",
        applies=shares_a_world,
    ),
]
