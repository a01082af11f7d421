"""Why a quote was picked. Each reason is a fact of the run that a reader can check."""

from collections.abc import Iterable

from terra_site.analysis.language.terms import (
    english_rank,
    lines_with,
    mentions,
    small_talk,
    term_of,
)
from terra_site.analysis.language.text import line_words
from terra_site.analysis.language.verbatim import quoted
from terra_site.analysis.quotes.passages import Passage
from terra_site.analysis.quotes.phrases import PhraseUse, telling_phrases
from terra_site.analysis.run import Run
from terra_site.english import listed

PLAIN_REASON = "stands on its own"
MOST_REASONS = 2
MOST_WORDS_NAMED = 3
MIN_REFRAIN = 3
MIN_ECHOES = 2
# A word in more of the lines than this is not unusual.
UNUSUAL_SHARE = 0.1
EVERYDAY_RANK = 1200


def reason_for(run: Run, passage: Passage, standing: Iterable[str], use: PhraseUse) -> str:
    reasons = [*standing, _taken_up(passage, use), _unusual_words(run, passage)]
    reason = "; ".join([reason for reason in reasons if reason][:MOST_REASONS]) or PLAIN_REASON
    return reason[0].upper() + reason[1:]


def _taken_up(passage: Passage, use: PhraseUse) -> str:
    event = passage.event
    coined = sorted(
        phrase
        for phrase in telling_phrases(passage)
        if use.first_seq.get(phrase) == event.seq and term_of(phrase[0]) and term_of(phrase[-1])
    )
    if not coined:
        return ""
    phrase = max(coined, key=use.by_all.__getitem__)
    first_use = f"the first use of {quoted(passage.text, phrase)}"
    others = use.users[phrase] - 1
    if others >= MIN_ECHOES:
        return f"{first_use}, which {others:,} others use later"
    own = use.by_agent[event.actor][phrase]
    return f"{first_use}, which the speaker keeps returning to" if own >= MIN_REFRAIN else ""


def _unusual_words(run: Run, passage: Passage) -> str:
    subjects = passage.terms - small_talk(run)
    spoken = line_words(run)
    uses = {
        word: sum(word in spoken[seq] for seq in mentions(run).get(term, ()))
        for word in passage.words
        if (term := term_of(word)) in subjects
        and word.isalpha()
        and len(word) > 1
        and english_rank(term) > EVERYDAY_RANK
        and lines_with(run, term) <= max(1, UNUSUAL_SHARE * len(run.own_words))
    }
    if len(run.own_words) == 1 or not uses:
        return ""
    if only := [word for word in uses if uses[word] <= 1]:
        return f"no other line of the run has {listed(_named(passage, only), 'or')}"
    word = min(uses, key=uses.__getitem__)
    return f"{_named(passage, [word])[0]} is in only {uses[word]:,} of {len(run.own_words):,} lines"


def _named(passage: Passage, words: list[str]) -> list[str]:
    return [quoted(passage.text, (word,)) for word in words[:MOST_WORDS_NAMED]]
