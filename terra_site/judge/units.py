"""The units that a rubric is asked of, and the random order in which they are taken."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from terra_site.analysis.labels import fingerprint_of
from terra_site.analysis.rubrics.labelling import Labeller, LabelsHeading, UnitLabel, labelling_by
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Kind
from terra_site.errors import BadInput
from terra_site.search.keywords import matching_seqs
from terra_site.search.query import parse
from terra_site.search.scenes import events_by_scene

Unit = tuple[int, ...]
"""The seqs of its lines."""


class Drawn(NamedTuple):
    """A unit's place in the one random order of all units, and the unit."""

    rank: bytes
    run: str
    unit: Unit


def units_of(run: Run, rubric: Rubric) -> list[Unit]:
    """Without `where`, those in which an agent puts something in its own words."""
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


def _scenes(run: Run) -> Iterator[Unit]:
    """Conversations. A deed outside any is no scene."""
    for events in events_by_scene(run.events).values():
        if any(event.kind == Kind.SAID and event.actor in run.agents for event in events):
            yield tuple(event.seq for event in events)


def _agent_days(run: Run) -> Iterable[Unit]:
    """A run without days is one day."""
    days = defaultdict(list)
    for event in run.events:
        if event.actor in run.agents:
            days[event.actor, event.day].append(event.seq)
    return map(tuple, days.values())


def drawn(run: Run, units: Iterable[Unit]) -> Iterator[Drawn]:
    """Every labeller meets units in this order, so their samples overlap, and any start is fair."""
    for unit in units:
        yield Drawn(hashlib.sha256(f"{run.id} {unit[0]}".encode()).digest()[:8], run.id, unit)


def sample(bundles: Sequence[Bundle], rubric: Rubric, size: int) -> dict[str, set[Unit]]:
    """By run, the first `size` units of the random order."""
    every = (each for run in map(Run, bundles) for each in drawn(run, units_of(run, rubric)))
    chosen = defaultdict(set)
    for each in heapq.nsmallest(size, every):
        chosen[each.run].add(each.unit)
    return chosen


def label_of(unit: Unit, rubric: Rubric, value: str | None, reason: str = "") -> UnitLabel:
    seqs = () if rubric.unit == "line" else unit
    return UnitLabel(seq=unit[0], seqs=seqs, value=value, reason=reason)


def heading_for(run: Run, rubric: Rubric, labeller: Labeller, units: int) -> LabelsHeading:
    return LabelsHeading(
        rubric=rubric,
        labeller=labeller,
        events=len(run.events),
        fingerprint=fingerprint_of(run, len(run.events)),
        units=units,
    )


def kept_labels(
    run: Run, rubric: Rubric, labeller: Labeller, units: Iterable[Unit]
) -> dict[Unit, UnitLabel]:
    """What the labeller has given already, less labels of units that have grown since."""
    earlier = labelling_by(run, rubric, labeller.name)
    if earlier and earlier.labeller.key != labeller.key:
        settings = "".join(f", {key}: {value}" for key, value in earlier.labeller.settings.items())
        raise BadInput(
            f"{run.id} has labels under this name already, by {earlier.labeller.described}"
            f"{settings}. This labeller differs, so give it another name with --as."
        )
    current = set(units)
    return {x.lines: x for x in (earlier.labels if earlier else ()) if x.lines in current}
