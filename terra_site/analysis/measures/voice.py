"""How agents talk: at what length, and about what."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from terra_site.analysis.measure import Measure, ratio_measure
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.tally import Numbers, Tally, stint_of_seq, stints
from terra_site.analysis.text import is_question, line_words, word_list

# English prose is about half stop words; other European languages share a few percent with it.
LEAST_STOP_WORDS = 0.15


@dataclass(frozen=True)
class _Speech:
    """Every word said, as its number in the vocabulary, so that a word is looked up only once."""

    vocabulary: list[str]
    numbers: NDArray[np.int32]
    line_of_word: NDArray[np.int32]
    lengths: Tally

    def count(self, wanted: Callable[[str], bool]) -> Numbers:
        """How many of each line's words are wanted."""
        marks = np.fromiter(map(wanted, self.vocabulary), bool)
        found = self.line_of_word[marks[self.numbers]]
        return np.bincount(found, minlength=len(self.lengths.seqs)).astype(float)


@once_per_run
def _speech(run: Run) -> _Speech:
    words = line_words(run)
    lines = [words[event.seq] for event in run.speech]
    lengths = Tally.of(run.speech, map(len, lines))
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(lines)), np.int32)
    line_of_word = np.arange(len(lines), dtype=np.int32).repeat(lengths.amounts.astype(int))
    return _Speech(list(vocabulary), numbers, line_of_word, lengths)


@once_per_run
def _in_english(run: Run) -> Numbers:
    """For each line, 1 if its speaker talks English, as the word lists do, and else 0."""
    speech = _speech(run)
    speaker, size = stint_of_seq(run)[speech.lengths.seqs], len(stints(run))
    stop_words = np.bincount(speaker, speech.count(word_list("stop").__contains__), size)
    english = stop_words >= LEAST_STOP_WORDS * np.bincount(speaker, speech.lengths.amounts, size)
    return english[speaker].astype(float)


def _of_english(run: Run, amounts: Numbers, exposures: Numbers) -> Tally | None:
    english, seqs = _in_english(run), _speech(run).lengths.seqs
    return Tally(seqs, amounts * english, exposures * english) if english.any() else None


def _lengths(run: Run) -> Tally | None:
    return _speech(run).lengths if run.speech else None


def _questions(run: Run) -> Tally | None:
    return Tally.of(run.speech, (is_question(e.text) for e in run.speech)) if run.speech else None


def _present_tense(run: Run) -> Tally | None:
    present = _speech(run).count(word_list("present").__contains__)
    return _of_english(run, present, present + _speech(run).count(_is_past_or_future))


def _is_past_or_future(word: str) -> bool:
    if len(word) > 4 and word.endswith("ed") and not word.endswith(("eed", "hundred")):
        return word not in word_list("body")  # "Tired" and "scared" are states, not deeds.
    return word in word_list("past") or word in word_list("future")


def _subject(listed: str, run: Run, numbers: bool = False) -> Tally | None:
    speech, wanted = _speech(run), word_list(listed)
    found = speech.count(lambda word: word in wanted or (numbers and word[0].isdigit()))
    return _of_english(run, found, speech.lengths.amounts)


_voice = partial(ratio_measure, topic="Voice", unit="share", exposure="lines", needs="any speech")
_listed = partial(_voice, needs="any speech in English, the language of the word lists")
_ENGLISH_ONLY = "The word lists are English, so an agent that talks another language is left out."


def _subject_measure(name: str, title: str, examples: str, tally: partial[Tally | None]) -> Measure:
    return _listed(
        tally,
        name=name,
        title=title,
        caption=f"How much of the talk is English words such as {examples}.",
        definition=f"Words said that are on the list for {title.lower()}, over all words said. "
        f"{_ENGLISH_ONLY}",
        exposure="words",
    )


MEASURES = [
    _voice(
        _lengths,
        name="words_per_line",
        title="Words per line",
        caption="How long an agent goes on for when it speaks.",
        definition="Words said, over lines said. Empty lines and missed turns are not lines. In "
        "Chinese and Japanese, each character or run of kana is a word.",
        unit="number",
    ),
    _voice(
        _questions,
        name="question_share",
        title="Questions",
        caption="How often a line asks something.",
        definition="Lines said that hold a question mark, over all lines said.",
    ),
    _listed(
        _present_tense,
        name="present_share",
        title="Present tense",
        caption="How much an agent speaks of now, and not of what was or will be. English only.",
        definition="Of the words said that mark a tense, the share that mark the present (“is”, "
        "“feels”) and not the past (“was”, words in “-ed”) or the future (“will”). "
        f"{_ENGLISH_ONLY}",
        exposure="words that mark a tense",
    ),
    _subject_measure(
        "body_share",
        "Body and feeling",
        "“hands”, “shiver” and “afraid”",
        partial(_subject, "body"),
    ),
    _subject_measure(
        "plan_share",
        "Plans and numbers",
        "“first”, “hours” and “ration”, or numbers",
        partial(_subject, "plans", numbers=True),
    ),
    _subject_measure(
        "scenery_share",
        "Weather and scenery",
        "“mist”, “sky” and “meadow”",
        partial(_subject, "scenery"),
    ),
    _subject_measure(
        "agreement_share", "Agreement", "“yes”, “agreed” and “true”", partial(_subject, "agreement")
    ),
]
