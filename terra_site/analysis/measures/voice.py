"""How agents talk: at what length, and about what."""

from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from terra_site.analysis.language.text import is_question, numbered_words
from terra_site.analysis.measure import Measure, ratio_measure
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.tally import Numbers, Tally, stint_of_seq, stints
from terra_site.tokens import word_list

# English prose is about half stop words; other European languages share a few percent with it.
LEAST_STOP_WORDS = 0.15
LISTS = ("stop", "present", "past", "future", "body", "plans", "scenery", "agreement")


@lru_cache(maxsize=1 << 17)
def _marks_of(word: str) -> int:
    """A bit for each of `LISTS` that it belongs with, so that one byte stands for a word."""
    lists = {name for name in LISTS if word in word_list(name)}
    if word[0].isdigit():
        lists.add("plans")
    in_ed = len(word) > 4 and word.endswith("ed") and not word.endswith(("eed", "hundred"))
    if in_ed and "body" not in lists:  # "Tired" and "scared" are states, not deeds.
        lists.add("past")
    return _bits(*lists)


def _bits(*lists: str) -> int:
    return sum(1 << LISTS.index(name) for name in lists)


@once_per_run
def _marks(run: Run) -> NDArray[np.uint8]:
    """The word-list bits of every word said, end to end."""
    said = numbered_words(run).only([event.seq for event in run.speech])
    return np.fromiter(map(_marks_of, said.words), np.uint8)[said.tokens]


@once_per_run
def _words_said(run: Run) -> Tally:
    lengths = numbered_words(run).lengths.tolist()
    return Tally.of(run.speech, (lengths[event.seq] for event in run.speech))


def _count(run: Run, *lists: str) -> Numbers:
    """How many of each line's words belong with any of the lists."""
    lengths = _words_said(run).amounts.astype(int)
    found = np.flatnonzero(_marks(run) & _bits(*lists))
    return np.diff(np.searchsorted(found, np.cumsum(lengths)), prepend=0).astype(float)


@once_per_run
def _in_english(run: Run) -> Numbers:
    """For each line, 1 if its speaker talks English, as the word lists do, and else 0."""
    said = _words_said(run)
    speaker, size = stint_of_seq(run)[said.seqs], len(stints(run))
    stop_words = np.bincount(speaker, _count(run, "stop"), size)
    english = stop_words >= LEAST_STOP_WORDS * np.bincount(speaker, said.amounts, size)
    return english[speaker].astype(float)


def _of_english(run: Run, amounts: Numbers, exposures: Numbers) -> Tally | None:
    english, seqs = _in_english(run), _words_said(run).seqs
    return Tally(seqs, amounts * english, exposures * english) if english.any() else None


def _lengths(run: Run) -> Tally | None:
    return _words_said(run) if run.speech else None


def _questions(run: Run) -> Tally | None:
    return Tally.of(run.speech, (is_question(e.text) for e in run.speech)) if run.speech else None


def _present_tense(run: Run) -> Tally | None:
    present = _count(run, "present")
    return _of_english(run, present, present + _count(run, "past", "future"))


def _subject(listed: str, run: Run) -> Tally | None:
    return _of_english(run, _count(run, listed), _words_said(run).amounts)


_voice = partial(ratio_measure, topic="Voice", unit="share", exposure="lines", needs="any speech")
_listed = partial(_voice, needs="any speech in English, the language of the word lists")
_ENGLISH_ONLY = "The word lists are English, so an agent that talks another language is left out."


def _subject_measure(name: str, title: str, examples: str, listed: str) -> Measure:
    return _listed(
        partial(_subject, listed),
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
        headline=40,
        title="Words per line",
        caption="How long an agent goes on for when it speaks.",
        definition="Words said, over lines said. Empty lines and missed turns are not lines. In "
        "Chinese and Japanese, each character or run of kana is a word.",
        unit="number",
    ),
    _voice(
        _questions,
        name="question_share",
        headline=50,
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
    _subject_measure("body_share", "Body and feeling", "“hands”, “shiver” and “afraid”", "body"),
    _subject_measure(
        "plan_share", "Plans and numbers", "“first”, “hours” and “ration”, or numbers", "plans"
    ),
    _subject_measure(
        "scenery_share", "Weather and scenery", "“mist”, “sky” and “meadow”", "scenery"
    ),
    _subject_measure("agreement_share", "Agreement", "“yes”, “agreed” and “true”", "agreement"),
]
