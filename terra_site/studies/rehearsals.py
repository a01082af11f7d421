"""Rehearse a study, to learn what it costs and which comparisons its page will make."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace

from terra_site.analysis.catalogue import all_measures
from terra_site.analysis.comparing.claims import Claim, Placed, claims, missing_measures
from terra_site.analysis.comparing.observations import Observation, observe
from terra_site.analysis.comparing.statistics import FEWEST
from terra_site.analysis.measure import Measure
from terra_site.analysis.measures import measure_run
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Status
from terra_site.bundle.study import PlannedRun
from terra_site.runner.preflight.estimate import Estimate, estimate
from terra_site.runner.start import bundle_for
from terra_site.studies.design import Study

# A scripted study of up to this many calls is rehearsed whole.
MOST_CALLS = 20_000
_OF_EVERY_SPEAKER = "words_per_line"


class Rehearsed(NamedTuple):
    estimate: Estimate
    observations: list[Observation]
    measures: dict[str, Measure]


def rehearse(study: Study, run: PlannedRun) -> Rehearsed:
    """Measures read bundles, so the rehearsal gets one for a moment."""
    plan = study.plan(run)
    with TemporaryDirectory() as folder:
        path = Path(folder) / run.id
        with bundle_for(plan, path) as writer:
            estimated = estimate(plan, writer)
            cast, steps = tuple(estimated.cast), estimated.steps
            writer.update_manifest(status=Status.COMPLETE, cast=cast, steps=steps)
        rehearsed = Run(Bundle(path))
        values = {name: each.values for name, each in measure_run(rehearsed).items()}
        return Rehearsed(estimated, observe(rehearsed, values), all_measures(rehearsed))


def expected_claims(study: Study, firsts: Mapping[str | None, Rehearsed]) -> list[Claim]:
    """The claims that the study's page will make, from each condition's first rehearsal."""
    tallies = [item for each in firsts.values() for item in each.estimate.tallies.items()]
    calls = sum(tally.calls for _, tally in tallies) * study.design.replicates
    if calls <= MOST_CALLS and all(group.scripted for group, _ in tallies):
        runs = study.runs
        each_run = (firsts[r.condition] if r.replicate == 1 else rehearse(study, r) for r in runs)
        found = [each for rehearsed in each_run for each in rehearsed.observations]
    else:
        runs = [run for run in study.runs if run.replicate <= FEWEST]  # More add no comparison.
        full = {name: _without_gaps(first.observations) for name, first in firsts.items()}
        found = [replace(each, run=run.id) for run in runs for each in full[run.condition]]
    placed = {run.id: Placed(run.condition, run.replicate) for run in runs}
    # A rehearsal has no labels, so a rubric is taken to measure whoever speaks.
    known = {name: measure for each in firsts.values() for name, measure in each.measures.items()}
    unlabelled = missing_measures(study.design, (), known)
    spoken = known[_OF_EVERY_SPEAKER]
    known |= {name: dataclasses.replace(spoken, name=name) for name in unlabelled}
    return claims(study.design, placed, [_as_labelled(each, unlabelled) for each in found], known)


def _as_labelled(each: Observation, rubrics: Sequence[str]) -> Observation:
    spoken = each.values.get(_OF_EVERY_SPEAKER)
    return replace(each, values=each.values | dict.fromkeys(rubrics, spoken)) if spoken else each


def _without_gaps(found: Sequence[Observation]) -> list[Observation]:
    """A group that happened to be silent in one rehearsal will not be in every run."""
    by_facet: defaultdict[str, dict[str, tuple[float, int]]] = defaultdict(dict)
    for each in found:
        by_facet[each.facet] |= each.values
    return [replace(each, values=by_facet[each.facet]) for each in found]
