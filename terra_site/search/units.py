"""The lines, scenes or days of a run that a rubric is asked of."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run
from terra_site.bundle import Kind
from terra_site.errors import BadInput
from terra_site.search.keywords import matching_seqs
from terra_site.search.query import parse
from terra_site.search.scenes import events_by_scene


def units_of(run: Run, rubric: Rubric) -> list[tuple[int, ...]]:
    """Each as the seqs of its lines. Without `where`, those that hold an agent's own words."""
    picked = _picked(run, rubric)
    if rubric.unit == "line":
        return [(seq,) for seq in sorted(picked) if run.events[seq].actor in run.agents]
    groups = _scenes(run) if rubric.unit == "scene" else _agent_days(run)
    return [unit for unit in groups if not picked.isdisjoint(unit)]


def _picked(run: Run, rubric: Rubric) -> set[int]:
    if not rubric.where:
        return {event.seq for event in run.own_words}
    if not parse(rubric.where):
        raise BadInput(f"The rubric '{rubric.name}' has a `where` with no word and no filter.")
    return matching_seqs(run.bundle, rubric.where)


def _scenes(run: Run) -> Iterator[tuple[int, ...]]:
    """Conversations. A deed outside any is no scene."""
    for events in events_by_scene(run.events).values():
        if any(event.kind == Kind.SAID and event.actor in run.agents for event in events):
            yield tuple(event.seq for event in events)


def _agent_days(run: Run) -> Iterable[tuple[int, ...]]:
    """A run without days is one day."""
    days = defaultdict(list)
    for event in run.events:
        if event.actor in run.agents:
            days[event.actor, event.day].append(event.seq)
    return map(tuple, days.values())
