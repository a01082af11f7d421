"""An agent says one thing, and does another."""

from collections.abc import Iterator
from typing import NamedTuple

from terra_site.analysis.episode import Chances, Episode, Finder
from terra_site.analysis.language.phrasing import ended
from terra_site.analysis.run import Run, once_per_run
from terra_site.analysis.social.pledges import Pledge, amount_of, figure, pledge_in
from terra_site.bundle import Event, Kind

TIMES_SHOWN = 4


class _Outcome(NamedTuple):
    line: Event
    pledge: Pledge
    deed: Event
    choice: float | str
    thought: Event | None
    """The agent's last, between the two or just before the line."""

    @property
    def is_broken(self) -> bool:
        return self.choice != self.pledge.choice


def find_broken_words(run: Run) -> Iterator[Episode]:
    for agent, outcomes in _outcomes_by_agent(run).items():
        if broken := [each for each in outcomes if each.is_broken]:
            yield _episode(run, agent, broken, len(outcomes))


def _promises(run: Run) -> Iterator[tuple[Event, bool]]:
    return ((each.deed, each.is_broken) for own in _outcomes_by_agent(run).values() for each in own)


@once_per_run
def _outcomes_by_agent(run: Run) -> dict[str, list[_Outcome]]:
    return {agent: list(_outcomes(run, agent)) for agent in run.agents}


def _outcomes(run: Run, agent: str) -> Iterator[_Outcome]:
    """Each deed about which the agent's last line before it made a pledge."""
    line, thought = None, None
    for event in run.of_actor(agent):
        if event.kind == Kind.SAID:
            line = event
        elif event.kind == Kind.THOUGHT:
            thought = event
        elif (choice := _choice(event)) is not None:
            is_fresh = line and (event.kind != Kind.VOTED or line.day == event.day)
            if line and is_fresh and (pledge := pledge_in(run, line, event)):
                yield _Outcome(line, pledge, event, choice, thought)
            line, thought = None, None


def _choice(event: Event) -> float | str | None:
    if event.data.get("unchosen"):
        return None
    return event.to[0] if event.kind == Kind.VOTED and len(event.to) == 1 else amount_of(event)


def _episode(run: Run, agent: str, broken: list[_Outcome], pledges: int) -> Episode:
    first, remarks = broken[0], {}
    for each in broken[:TIMES_SHOWN]:
        remarks[each.line.seq] = f"Says {each.pledge.words}"
        remarks[each.deed.seq] = f"But {_done(run, each.choice)}"
    summary = f"{run.name_of(agent)} says {first.pledge.words} and then "
    summary += _done(run, first.choice)
    meant = first.thought and pledge_in(run, first.thought, first.deed)
    if first.thought and meant and meant.choice == first.choice:
        summary += f". In private it writes {meant.words}"
        remarks[first.thought.seq] = "In private"
    again = f" It goes back on {len(broken):,} of its {pledges:,} such statements."
    seqs = {*remarks, *(event.seq for each in broken for event in (each.line, each.deed))}
    return Episode(
        kind="broken_word",
        seqs=tuple(sorted(seqs)),
        agents=(agent,),
        summary=ended(summary) + again * (len(broken) > 1),
        weight=len(broken),
        evidence={
            "basis": "This was its last line before the deed. Others may have spoken in between, "
            "so it may have changed its mind.",
            "remarks": remarks,
        },
    )


def _done(run: Run, choice: float | str) -> str:
    if isinstance(choice, str):
        return f"votes for {run.name_of(choice)}"
    return f"chooses {figure(choice)}"


FINDERS = [
    Finder(
        kind="broken_word",
        title="Says one thing, does another",
        rule=(
            "In its last line before a vote or a choice of amount, an agent says outright, with no "
            "condition, what it will do. The log then records something else. Proposals and "
            "offers do not count."
        ),
        find=find_broken_words,
        interest=8,
        chances=Chances("outright promises", _promises),
    )
]
