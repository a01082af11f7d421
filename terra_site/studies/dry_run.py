"""A study's design, cost and strength, as `--dry-run` prints them."""

from terra_site.analysis.measure import main_measures
from terra_site.analysis.statistics import ALPHA, FEWEST
from terra_site.runner.dry_run import budget_verdict, table, total_cost
from terra_site.runner.estimate import estimate
from terra_site.studies.design import Study

POWER = 0.8


def report(study: Study) -> str:
    replicates = study.design.replicates
    rows, costs = [("Condition", "Runs", "Calls", "Likely cost", "Models")], list[float | None]()
    for name, plan in study.plans.items():
        tallies = estimate(plan).tallies.values()
        own = [tally.likely_cost and tally.likely_cost * replicates for tally in tallies]
        models = ", ".join(f"{group.agents} × {group.model}" for group in plan.config.models)
        calls = sum(tally.calls for tally in tallies) * replicates
        rows.append((name or "(one)", str(replicates), f"{calls:,}", total_cost(own), models))
        costs += own
    budget = study.common.config.budget_usd
    sections = [
        f"# {study.title}: {len(study.runs)} runs\n\n{table(rows)}",
        f"Likely cost in all: {total_cost(costs)}, counted by playing "
        f"each condition with a scripted model. {budget_verdict(costs, budget)}",
        _rotation(study),
        _strength(study),
    ]
    return "\n\n".join(filter(None, sections))


def _alone(study: Study) -> bool:
    return bool(study.common.stage().facts.get("independent_agents"))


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


def _strength(study: Study) -> str:
    from scipy.stats import t

    size = study.design.replicates
    size *= max(g.agents for g in study.common.config.models) if _alone(study) else 1
    if size < FEWEST:
        return f"Too few runs to support any claim: that takes at least {FEWEST} replicates."
    labs = len({group.player.lab for plan in study.plans.values() for group in plan.config.models})
    contrasts = max(1, labs * (labs - 1) // 2 + len(study.plans) - 1)
    tests = contrasts * len(study.design.primary_measures or main_measures())
    effect = (t.isf(ALPHA / tests / 2, size - 1) + t.ppf(POWER, size - 1)) / size**0.5
    advice = "" if study.design.primary_measures else " Naming primary_measures would lower that."
    return (
        f"Enough runs to test a claim. With {size} observations and roughly {tests} comparisons, a "
        f"difference is likely to be found if it is over about {effect:.1f} times its own standard "
        f"deviation from run to run.{advice}"
    )
