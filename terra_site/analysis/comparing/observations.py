"""Observations: what a comparison counts. One is a run, or an agent that met no other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec

from terra_site.analysis.catalogue import all_measures
from terra_site.analysis.measure import Measure, Value, pooled
from terra_site.analysis.run import Run
from terra_site.analysis.social.contacts import shares_a_world
from terra_site.bundle import Agent, Bundle, Status, layout
from terra_site.bundle.facts import why_not_compared

EVERYONE = "everyone"
FACETS = (EVERYONE, "lab", "tier", "model")


class Observation(msgspec.Struct, frozen=True, array_like=True):
    """One group's share of one run."""

    run: str
    agent: str | None
    """Set where each agent counts on its own."""
    facet: str
    group: str
    lab: str | None
    """Where all the group's agents have the same."""
    stand_in: bool
    values: dict[str, tuple[float, int]]
    """By measure, with its exposure."""


def observe(run: Run, measured: Mapping[str, Sequence[Value]]) -> list[Observation]:
    by_agent: dict[str | None, dict[str, Value]] = defaultdict(dict)
    for name, values in measured.items():
        for value in values:
            by_agent[value.agent][name] = value
    alone, measures = not shares_a_world(run), all_measures(run).values()
    quantities = [measure for measure in measures if measure.history]
    found = []
    for (facet, group, id), agents in _groups(run, alone).items():
        whole = facet == EVERYONE and not alone
        rows = [by_agent[agent.id] for agent in agents]
        figures = dict(_pooled(measures, [by_agent[None]] if whole else rows))
        if whole:
            # A quantity that only agents have is their mean.
            figures = dict(_pooled(quantities, rows)) | figures
        labs = {agent.lab for agent in agents}
        lab, stand_in = labs.pop() if len(labs) == 1 else None, any(a.stand_in for a in agents)
        found.append(Observation(run.id, id, facet, group, lab, stand_in, figures))
    return found


def _groups(run: Run, alone: bool) -> dict[tuple[str, str, str | None], list[Agent]]:
    groups = defaultdict(list)
    for agent in run.agents.values():
        names = (EVERYONE, agent.lab_label, agent.tier, agent.model_label)
        for facet, name in zip(FACETS, names, strict=True):
            if name:
                groups[facet, name, agent.id if alone else None].append(agent)
    return groups


def _pooled(
    measures: Iterable[Measure], rows: Sequence[dict[str, Value]]
) -> Iterator[tuple[str, tuple[float, int]]]:
    for measure in measures:
        values = [row[measure.name] for row in rows if measure.name in row]
        if values and (value := pooled(measure, values)) is not None:
            yield measure.name, (value, sum(each.n for each in values))


def is_compared(bundle: Bundle) -> bool:
    """Whether it counts in a comparison: it is complete, and nothing speaks against its record."""
    return bundle.manifest.status == Status.COMPLETE and not why_not_compared(bundle.manifest)


def independent_runs(bundles: Sequence[Bundle]) -> list[Bundle]:
    """The runs that are compared, less copies, and with one run for a parent and all its forks."""
    parents = {b.id: b.manifest.lineage.parent for b in bundles if b.manifest.lineage}
    kept: dict[str, Bundle] = {}
    seen = set()
    for bundle in sorted(bundles, key=lambda bundle: bundle.id in parents):
        manifest = bundle.manifest
        models = tuple(player.model for player in manifest.players)
        content = (manifest.checksums.get(layout.EVENTS), manifest.seed, manifest.condition, models)
        if is_compared(bundle) and content not in seen:
            seen.add(content)
            kept.setdefault(_founder(bundle.id, parents), bundle)
    return list(kept.values())


def _founder(run: str, parents: dict[str, str]) -> str:
    for _ in parents:
        if run not in parents:
            break
        run = parents[run]
    return run


def values_of(some: Iterable[Observation], measure: str) -> list[float]:
    return [each.values[measure][0] for each in some if measure in each.values]
