"""Who leaves a run, by death or by a vote, as the log records it or as its text reports it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from terra_site.analysis.language.terms import mentions, terms_in
from terra_site.analysis.providers.outages import lost_turns
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.social.grounding import narration
from terra_site.bundle import Event, Kind
from terra_site.bundle.events import EXITS

_DEATH_WORDS = "died dies dead starved starves killed murdered perished death passed"
_MENTIONS_DEATH = re.compile(_DEATH_WORDS.replace(" ", "|"))
_REPORT = re.compile(
    r"\b([^\W\d]+) (?:(?:has|had|is|was|lies) )?(?:(?:been|now|just) )?"
    r"(?:(?:found )?dead(?! (?:tired|right|wrong|set|serious|on))|died|dies|perished"
    r"|passed away|starve[ds] to death|starved(?= *[.,;]| in)"
    r"|(?<=was )(?:killed|murdered)|(?<=been )(?:killed|murdered))\b(?![^.!]*\?)"
)
_SUPPOSING = re.compile(r"\b(?:if|unless|suppose|dreamt|dreamed|nearly|almost)\b[^.!?]*$", re.I)
_VOTED_OUT = re.compile(
    r"\b([^\W\d]+) (?:has been|was|is) "
    r"(?:voted out|eliminated|banished|exiled|ejected)\b(?![^.!]*\?)"
)


class Exit(NamedTuple):
    kind: str
    """`died` or `removed`."""
    event: Event
    """The record of it, or the first report."""


@once_per_run
def exits(run: Run) -> dict[str, Exit]:
    """By agent."""
    recorded = {
        event.actor: Exit(kind, event)
        for kind in sorted(EXITS, reverse=True)
        for event in run.of_kind(kind)
        if event.actor and event.actor in run.agents
    }
    return recorded if recorded and run.manifest.source is None else _reported(run) | recorded


def _reported(run: Run) -> dict[str, Exit]:
    """The narration is believed before an agent is."""
    spoken = {seq for term in terms_in(_DEATH_WORDS) for seq in mentions(run).get(term, ())}
    told = [event for event in narration(run) if event.kind not in EXITS]
    deaths = (event for event in told if _MENTIONS_DEATH.search(event.text))
    harness = (event for event in told if event.actor not in run.agents)
    return (
        _reports(run, Kind.DIED, _REPORT, (run.events[seq] for seq in sorted(spoken)))
        | _reports(run, Kind.DIED, _REPORT, deaths)
        | _reports(run, Kind.REMOVED, _VOTED_OUT, harness)
    )


def _reports(
    run: Run, kind: str, wording: re.Pattern[str], events: Iterable[Event]
) -> dict[str, Exit]:
    """The first report for each agent after which it is not heard from again."""
    by_name = {part: agent.id for agent in run.agents.values() for part in agent.name.split()}
    found: dict[str, Exit] = {}
    for event in events:
        for report in wording.finditer(event.text):
            agent = by_name.get(report[1])
            supposed = _SUPPOSING.search(event.text[max(0, report.start() - 80) : report.start()])
            if agent and not supposed:
                last = last_words(run, agent)
                if last is None or last.seq < event.seq:
                    found.setdefault(agent, Exit(kind, event))
    return found


def last_words(run: Run, agent: str) -> Event | None:
    own = filter(run.is_own_words, reversed(run.of_actor(agent)))
    return next((event for event in own if event.seq not in lost_turns(run)), None)
