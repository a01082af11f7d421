"""Exchanges: two to four lines in a row, each of which answers the one before."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from terra_site.analysis.language.terms import english_rank, line_terms, lines_with, name_terms
from terra_site.analysis.language.text import is_question, likeness
from terra_site.analysis.quotes.fitness import is_fit_to_quote
from terra_site.analysis.quotes.passages import Passage
from terra_site.analysis.quotes.ranking import shortlisted
from terra_site.analysis.quotes.scoring import UNCOMMON_RANK, Candidate, candidates_of
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.social.talk import next_in_talk
from terra_site.bundle import Event, Kind

EXCHANGES_PER_RUN = 5
OPENINGS_TRIED = 120
MAX_LINES = 4
# A word ties two lines together if it is in no more of the run's lines than this.
TYING_SHARE = 0.05
TYING_LINES = 4
# A further line joins an exchange if its score is no further below the mean so far.
MAX_DROP = 1.5
# An answer as alike as this only repeats.
ECHO = 0.45


@dataclass(frozen=True)
class ExchangeLine:
    seq: int
    agent: str
    text: str
    """A verbatim span of the line."""


@dataclass(frozen=True)
class Exchange:
    lines: tuple[ExchangeLine, ...]
    score: float


@once_per_run
def find_exchanges(run: Run) -> list[Exchange]:
    """The best first. No two share a line."""
    spoken = (each for each in shortlisted(run) if each.passage.event.kind == Kind.SAID)
    openings = sorted(spoken, key=lambda each: -each.score)[:OPENINGS_TRIED]
    chains = (chain for opening in openings if len(chain := _chain(run, opening)) > 1)
    used: set[int] = set()
    exchanges: list[Exchange] = []
    for chain in sorted(chains, key=lambda chain: -_score(chain)):
        passages = [each.passage for each in chain]
        seqs = {passage.event.seq for passage in passages}
        if used.isdisjoint(seqs) and all(is_fit_to_quote(run, each) for each in passages):
            used |= seqs
            lines = (ExchangeLine(p.event.seq, p.event.actor or "", p.text) for p in passages)
            exchanges.append(Exchange(tuple(lines), round(_score(chain), 3)))
        if len(exchanges) == EXCHANGES_PER_RUN:
            break
    return exchanges


def _score(chain: list[Candidate]) -> float:
    """An exchange is little better than its weakest line."""
    scores = [each.score for each in chain]
    return (fmean(scores) + min(scores)) / 2 + 0.5 * len(chain)


def _chain(run: Run, opening: Candidate) -> list[Candidate]:
    chain = [opening]
    while len(chain) < MAX_LINES and (line := next_in_talk(run, chain[-1].passage.event)):
        answers = _answers(run, chain[-1].passage, line)
        best = max(answers, key=lambda each: each.score, default=None)
        if best is None or (len(chain) > 1 and best.score < _mean(chain) - MAX_DROP):
            break
        chain.append(best)
    return chain


def _mean(chain: list[Candidate]) -> float:
    return fmean(each.score for each in chain)


def _answers(run: Run, said: Passage, line: Event) -> Iterator[Candidate]:
    """The passages of the next line that take up what was said, and do not just repeat it."""
    most_lines = max(TYING_LINES, TYING_SHARE * len(run.speech))
    # Without stems and stop words for a language, any two of its lines would seem tied.
    subjects = (term for term in said.terms - name_terms(run) if term.isalpha() and term.isascii())
    rare = {term for term in subjects if lines_with(run, term) <= most_lines}
    direct = _is_put_to(run, said, line.actor) and said.ends_line
    if not direct and not _ties(rare.intersection(line_terms(run)[line.seq])):
        return
    for answer in candidates_of(run, line):
        reply = answer.passage
        follows = direct and reply.opens_line and (is_question(said.text) or said.opens_line)
        if (follows or _ties(rare & reply.terms)) and likeness(said.terms, reply.terms) < ECHO:
            yield answer


def _ties(shared: set[str]) -> bool:
    """One everyday word in common may be chance."""
    return len(shared) > 1 or any(english_rank(term) > UNCOMMON_RANK for term in shared)


def _is_put_to(run: Run, said: Passage, agent: str | None) -> bool:
    return said.event.to == (agent,) or len(run.agents) == 2
