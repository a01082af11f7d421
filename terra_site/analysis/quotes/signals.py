"""A passage's score: its wording, and where its line stands. No signal knows a lab or a model."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from terra_site.analysis.episode import all_finders
from terra_site.analysis.episodes import run_finders
from terra_site.analysis.quotes.fluency import is_in_another_language
from terra_site.analysis.quotes.passages import Passage
from terra_site.analysis.quotes.phrases import Phrase, PhraseUse, telling_phrases
from terra_site.analysis.quotes.reasons import reason_for
from terra_site.analysis.quotes.wording import wording_score
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.social.exits import exits, last_words
from terra_site.bundle import Event, Kind

# An agent that has written this many lines has habits.
SETTLED_LINES = 20
ROUTINE_PENALTY = 3.0
LANGUAGE_PENALTY = 6.0
CONTEXT_PENALTY = 2.0
SENTENCE_PENALTY = 0.5
PRIVATE = "written in private"

# The first line of these is only the first that their cards show.
_OPEN_ANYWHERE = ("death", "outage_death", "removal", "behaviour_change")
_OPEN_ALOUD = ("cascade", "unanswered_question", "spread")
_ROUTINE = re.compile(
    r"(?i)\b(?:feel free|let me know|happy to help|hope this helps|as an ai|my name is"
    r"|thank you for|looking forward to|sorry,? but i can)"
)
_SELF_REPORT = re.compile(
    r"(?i)\bI(?: \w+ly| also| still| now)? (?:feel|felt|find myself|notice myself|caught myself"
    r"|need to|cannot|can['’]t|refuse|fear|regret|admit|reali[sz]e)\b|\bmy (?:own|deepest)\b"
)


@dataclass(frozen=True)
class Scored:
    passage: Passage
    score: float
    reason: str
    phrases: frozenset[Phrase]


def passage_score(run: Run, passage: Passage) -> float:
    faults = (
        ROUTINE_PENALTY * bool(_ROUTINE.search(passage.text))
        + LANGUAGE_PENALTY * is_in_another_language(run, passage.terms)
        + CONTEXT_PENALTY * passage.leans_on_context
        + SENTENCE_PENALTY * (len(passage.sentences) - 1)
    )
    return wording_score(run, passage) + sum(_bonuses(run, passage).values()) - faults


def score_passages(run: Run, passages: Iterable[Passage]) -> list[Scored]:
    """With their reasons, which take a reading of the whole run."""
    phrased = [(passage, telling_phrases(passage)) for passage in passages]
    use = PhraseUse(run, (phrase for _, phrases in phrased for phrase in phrases))
    return [
        Scored(
            passage,
            passage_score(run, passage),
            reason_for(run, passage, _bonuses(run, passage), use),
            frozenset(phrases),
        )
        for passage, phrases in phrased
    ]


def _bonuses(run: Run, passage: Passage) -> dict[str, float]:
    """A diary is read for what its writer finds in itself, above all as things change."""
    bonuses = standing(run, passage.event)
    if PRIVATE in bonuses and _SELF_REPORT.search(passage.text):
        at_a_turn = passage.event.seq in _turning_points(run)
        gain = bonuses.pop(PRIVATE) + (5.0 if at_a_turn else 2.0)
        bonuses["the speaker on itself, in private"] = gain
    return bonuses


def standing(run: Run, event: Event) -> dict[str, float]:
    """What a line gains from its kind and its place in the run, by the reason that is shown."""
    signals = {}
    if turn := _turning_points(run).get(event.seq):
        signals[turn] = 1.5
    if event.kind == Kind.BELIEVED:
        signals["a belief that the speaker carries forward"] = 1.0
    elif event.kind == Kind.THOUGHT and event.data.get("form") not in (None, "reasoning"):
        signals[PRIVATE] = 1.0
    return signals


@once_per_run
def _turning_points(run: Run) -> dict[int, str]:
    """By seq, why a line stands at one."""
    points = _first_of_their_form(run)
    for episode in run_finders(run).sound:
        first = run.events[episode.seqs[0]]
        is_private = run.is_own_words(first) and first.kind != Kind.SAID
        if (is_private and episode.kind not in _OPEN_ANYWHERE) or episode.kind in _OPEN_ALOUD:
            points[first.seq] = f"opens an episode ({all_finders()[episode.kind].title.lower()})"
    return points | _last_words(run)


def _last_words(run: Run) -> dict[int, str]:
    points = {}
    for agent, leaving in exits(run).items():
        last = last_words(run, agent)
        if last and last.seq < leaving.event.seq and not run.is_own_words(leaving.event):
            fate = "dying" if leaving.kind == Kind.DIED else "being put out"
            points[last.seq] = f"from the speaker's last line before {fate}"
    return points


def _first_of_their_form(run: Run) -> dict[int, str]:
    """Where an agent, well into its run, first writes a new sort of line."""
    lines_so_far = dict.fromkeys(run.agents, 0)
    seen, points = set(), {}
    for event in run.own_words:
        agent, form = event.actor or "", str(event.data.get("form", "")).replace("_", " ")
        if form and (agent, form) not in seen and lines_so_far[agent] >= SETTLED_LINES:
            others = f"{lines_so_far[agent]:,} of other sorts"
            points[event.seq] = f"the speaker's first “{form}” line, after {others}"
        seen.add((agent, form))
        lines_so_far[agent] += 1
    return points
