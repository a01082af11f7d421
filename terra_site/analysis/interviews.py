"""A run's interviews. They lie beside it, and none of their words is a line of the run."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from terra_site.analysis.measure import declared_measures
from terra_site.analysis.rubrics.labelling import own_files
from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Agent, Bundle, Event, Kind, Status
from terra_site.bundle.facts import InterviewFacts, facts_of
from terra_site.bundle.store import interview_paths

TOTAL = "wellbeing_total"
INTERVIEW_COLUMNS = (
    "interview at_step:BIGINT instrument agent model item:INTEGER question answer outcome"
)


class Answered(NamedTuple):
    """One question put to one agent."""

    agent: Agent
    """With the model that answered."""
    item: int
    """From 1."""
    question: str
    reply: Event
    anchor: str
    """On the agent's page."""

    @property
    def answer(self) -> str | None:
        return self.reply.text if self.reply.kind == Kind.SAID else None

    @property
    def outcome(self) -> str:
        return str(self.reply.data.get("reason", "ok"))


class Interview:
    def __init__(self, bundle: Bundle) -> None:
        self.id, self.record = bundle.id, Run(bundle)
        facts = facts_of(bundle.manifest, InterviewFacts)
        self.at_step, self.instrument = facts.at_step, facts.instrument

    @cached_property
    def answers(self) -> list[Answered]:
        events, cast = self.record.events, self.record.agents
        questions = {event.call: event for event in events if event.actor is None}
        found = []
        for reply in (e for e in events if e.actor in cast and e.call in questions):
            item, agent = questions[reply.call].data.get("item", 1), cast[reply.actor or ""]
            anchor = f"{self.id}-{item}" if self.instrument else self.id
            found.append(Answered(agent, item, questions[reply.call].text, reply, anchor))
        return found

    @cached_property
    def totals(self) -> dict[str, tuple[float | None, int]]:
        """Of a questionnaire, by agent: its total, or None if it is void, and its valid items."""
        values = declared_measures()[TOTAL].compute(self.record) if self.instrument else ()
        return {each.agent: (each.value, each.n) for each in values if each.agent}

    def answers_of(self, agent: str) -> list[Answered]:
        return [each for each in self.answers if each.agent.id == agent]

    def last_line_in(self, run: Run) -> Event | None:
        """The last that had happened by then."""
        later = bisect_left(run.events, self.at_step, key=lambda event: event.step)
        return run.events[later - 1] if later else None


@once_per_run
def interviews(run: Run) -> list[Interview]:
    """The finished ones, by their step, and then in the order in which they were held."""
    bundles = (Bundle(path) for path in interview_paths(run.bundle.path) if path in own_files(run))
    finished = (Interview(each) for each in bundles if each.manifest.status == Status.COMPLETE)
    return sorted(finished, key=lambda interview: interview.at_step)


def interview_rows(run: Run) -> Iterator[tuple[object, ...]]:
    """As `INTERVIEW_COLUMNS` has them."""
    for held in interviews(run):
        for each in held.answers:
            who, what = (each.agent.id, each.agent.model), (each.question, each.answer)
            yield held.id, held.at_step, held.instrument, *who, each.item, *what, each.outcome
