"""The passages of a line, each with its score, and whether one is fit to quote."""

from bisect import bisect_left
from itertools import accumulate
from typing import NamedTuple

from terra_site.analysis.providers.outages import lost_turns
from terra_site.analysis.quotes.fluency import has_a_glitch, is_garbled
from terra_site.analysis.quotes.passages import Passage, standalone_passages
from terra_site.analysis.quotes.signals import passage_score
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.social.grounding import narration
from terra_site.bundle import Event, layout


class Candidate(NamedTuple):
    passage: Passage
    score: float


def candidates_of(run: Run, event: Event) -> list[Candidate]:
    return [Candidate(each, passage_score(run, each)) for each in standalone_passages(event)]


def is_fit_to_quote(run: Run, passage: Passage) -> bool:
    """Asked only of a passage that is about to be taken, since it is slow."""
    if passage.event.seq in lost_turns(run) or is_garbled(run, passage.event):
        return False
    return not has_a_glitch(passage.text) and not _is_the_harness_words(run, passage)


def _is_the_harness_words(run: Run, passage: Passage) -> bool:
    """Whether the agent only repeats its prompt, its persona or what the world told it."""
    told, seqs, ends = _told(run)
    before = ends[bisect_left(seqs, passage.event.seq)]
    return told.find(passage.text.strip("\"“”'*.!? "), 0, before) >= 0


@once_per_run
def _told(run: Run) -> tuple[str, list[int], list[int]]:
    """All that the harness wrote as one text; the seq of each piece, and where each one starts."""
    personas = (agent.persona for agent in run.cast.values())
    given = "\n".join([run.bundle.inputs().get(layout.SHARED_PROMPT, ""), *personas])
    firsts: dict[str, int] = {}
    for event in narration(run):
        firsts.setdefault(event.text, event.seq)
    pieces = [given, *firsts]
    return "".join(pieces), list(firsts.values()), list(accumulate(map(len, pieces)))
