"""A study's design, cost and strength, as `--dry-run` prints them."""

from collections.abc import Sequence

from terra_site.analysis.comparing.claims import Claim, family_size
from terra_site.analysis.comparing.statistics import ALPHA, FEWEST
from terra_site.runner.preflight.dry_run import (
    calls_range,
    cost_range,
    range_method,
    range_verdict,
    settings_section,
    table,
)
from terra_site.runner.preflight.estimate import GroupEstimate
from terra_site.studies.design import Study
from terra_site.studies.rehearsals import expected_claims, rehearse

POWER = 0.8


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
