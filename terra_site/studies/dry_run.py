"""A study's dry run: rehearse it, and report its design, its cost and its statistical power."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace

from terra_site.analysis.catalogue import all_measures
from terra_site.analysis.comparing.claims import (
    Claim,
    Placed,
    claims,
    family_size,
    missing_measures,
)
from terra_site.analysis.comparing.observations import Observation, observe
from terra_site.analysis.comparing.statistics import ALPHA, FEWEST
from terra_site.analysis.measure import Measure
from terra_site.analysis.measures import measure_run
from terra_site.analysis.rubrics.standing import FEWEST_TO_GO_BY
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Status
from terra_site.bundle.manifest import PlannedRun
from terra_site.runner.preflight.dry_run import (
    Estimate,
    GroupEstimate,
    calls_range,
    cost_range,
    estimate,
    range_method,
    range_verdict,
    settings_section,
    table,
)
from terra_site.runner.start import bundle_for
from terra_site.studies.design import Study

POWER = 0.8
# A scripted study of up to this many calls is rehearsed whole.
MOST_CALLS = 20_000
_OF_EVERY_SPEAKER = "words_per_line"


def report(study: Study) -> str:
    replicates = study.design.replicates
    rehearsed = {run.condition: rehearse(study, run) for run in study.runs if run.replicate == 1}
    rows, tallies = [("Condition", "Runs", "Calls", "Cost", "Models")], list[GroupEstimate]()
    for name, plan in study.plans.items():
        own = list(rehearsed[name].estimate.tallies.values()) * replicates
        models = ", ".join(f"{group.agents} × {group.model}" for group in plan.config.models)
        rows.append((name or "(one)", str(replicates), calls_range(own), cost_range(own), models))
        tallies += own
    rows.append(("Total", str(len(study.runs)), calls_range(tallies), cost_range(tallies), ""))
    sections = [
        f"# {study.title}: {len(study.runs)} runs\n\n{table(rows)}",
        range_method(tallies),
        range_verdict(tallies, study.common.config.budget_usd),
        _rotation(study),
        _strength(study, expected_claims(study, rehearsed)),
        _checking(study),
        settings_section(pair for each in rehearsed.values() for pair in each.estimate.settings),
    ]
    return "\n\n".join(filter(None, sections))


def _alone(study: Study) -> bool:
    return study.common.facts().independent_agents


def _rotation(study: Study) -> str:
    period, replicates = study.design.rotation_period, study.design.replicates
    if _alone(study) or all(len(plan.config.models) == 1 for plan in study.plans.values()):
        return ""
    if period == 1:
        return "No rotation, so labs cannot be told from their personas. Add rotate: true."
    if replicates % period:
        return f"Rotation is uneven: it takes a multiple of {period} replicates to balance."
    return (
        f"Rotation is balanced: each model plays each persona equally often, every {period} runs."
    )


def _checking(study: Study) -> str:
    if not study.design.rubrics:
        return ""
    return (
        f"If a model labels a rubric, a claim on it also needs a person to check {FEWEST_TO_GO_BY} "
        "labels or more in each group, with terra label. A small check widens the intervals."
    )


def _strength(study: Study, made: Sequence[Claim]) -> str:
    from scipy.stats import t

    size = study.design.replicates
    size *= max(g.agents for g in study.common.config.models) if _alone(study) else 1
    if size < FEWEST:
        return f"Too few runs to support any claim: that takes at least {FEWEST} replicates."
    tests = family_size(made)
    if not tests:
        return (
            "Enough runs, but the rehearsal left nothing to compare. Add a condition or another "
            "lab, make the runs longer, or name primary_measures that this scenario records."
        )
    effect = (t.isf(ALPHA / tests / 2, size - 1) + t.ppf(POWER, size - 1)) / size**0.5
    noun = "comparison" if tests == 1 else "comparisons"
    advice = "" if study.design.primary_measures else " Naming primary_measures would lower that."
    return (
        f"Enough runs to test a claim. With {size} observations and {tests} {noun}, a "
        f"difference is likely to be found if it is over about {effect:.1f} times its own standard "
        f"deviation from run to run.{advice}"
    )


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
