"""Commands that execute runs and studies, and interview their agents."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from terra_site.cli.options import budget_option, runs_option, trust_option
from terra_site.cli.output import show, show_table, showing_progress, tell
from terra_site.errors import TerraError

_run_argument = click.argument("run_name", metavar="RUN")
_steps_option = click.option(
    "--steps", type=click.IntRange(min=1), metavar="N", help="End, complete, after N steps."
)


@click.command()
@click.argument("config", metavar="CONFIG|PRESET|RUN|PACK")
@click.option("--id", "run_id", metavar="ID", help="The run's id. By default, the config's name.")
@click.option("--seed", type=int, metavar="N", help="In place of the config's seed.")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="[OLD=]NEW",
    help="Another model for every seat, or for those of OLD: an id, or `{model: ..., ...}`.",
)
@_steps_option
@click.option(
    "--dry-run", is_flag=True, help="Print the cast, the first prompt and a range of cost."
)
@trust_option
@runs_option
def run(config: str, run_id: str | None, dry_run: bool, trust: bool, **choices: Any) -> None:
    """Run a config file or a preset, or repeat the design of a run or a pack."""
    from terra_site.runner import start

    if dry_run:
        _show_estimate(config, **choices)
        return
    with showing_progress() as watch:
        bundle = start.run(config, id=run_id, watch=watch, trust=trust, **choices)
    show(str(bundle.path))


def _show_estimate(config: str, runs: Path, models: Sequence[str], **overrides: int | None) -> None:
    from terra_site.runner.preflight.dry_run import estimate, report
    from terra_site.runner.start import plan_from

    # A dry run sends no key anywhere.
    plan, _ = plan_from(config, runs, overrides, models, trust=True)
    estimated = estimate(plan)
    show(report(estimated, plan.config.budget_usd))
    for fault in estimated.missing_keys:
        tell(f"Before a real run: {fault}")


@click.command()
@_run_argument
@budget_option
@trust_option
@runs_option
def resume(run_name: str, budget: float | None, trust: bool, runs: Path) -> None:
    """Carry on a run that was paused, failed or killed. No recorded call is made again."""
    from terra_site.bundle.store import open_run

    _execute(open_run(run_name, runs).path, budget, trust)


@click.command()
@_run_argument
@runs_option
def replay(run_name: str, runs: Path) -> None:
    """Execute a run again from its recorded replies, and check that the events are identical."""
    from terra_site.bundle.store import open_run
    from terra_site.runner import replay

    bundle = open_run(run_name, runs)
    replayed = replay.replay(bundle)
    status = bundle.manifest.status
    show(f"{bundle.id} ({status}): all {replayed.events:,} recorded events are identical.")


@click.command()
@_run_argument
@click.option(
    "--at",
    type=click.IntRange(min=0),
    metavar="STEP",
    help="The first new step. Without it, a finished run is carried on.",
)
@click.option("--days", type=click.IntRange(min=1), metavar="N", help="Run to N days in all.")
@click.option("--id", "run_id", metavar="ID", help="The fork's id. By default, RUN-fork.")
@click.option(
    "--swap",
    "swaps",
    multiple=True,
    metavar="AGENT=MODEL",
    help="Give an agent, by id or name, to another model. May be repeated.",
)
@click.option(
    "--intervene",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="YAML with one intervention, or a list.",
)
@_steps_option
@budget_option
@trust_option
@runs_option
def fork(run_name: str, run_id: str | None, runs: Path, **changes: Any) -> None:
    """Start a new run that shares RUN's past up to a step, and differs or goes on from there."""
    from terra_site.bundle.store import open_run
    from terra_site.runner.fork import create_fork
    from terra_site.runner.start import new_path

    parent = open_run(run_name, runs)
    path = new_path(runs, run_id, f"{parent.id}-fork")
    create_fork(parent, path, **changes)
    _execute(path)


def _execute(path: Path, budget: float | None = None, trust: bool = False) -> None:
    from terra_site.runner.execute import execute

    with showing_progress() as watch:
        execute(path, budget=budget, watch=watch, trust=trust)
    show(str(path))


@click.command()
@click.argument("config", metavar="CONFIG|PRESET")
@click.option("--id", metavar="ID", help="The study's id. By default, the config's name.")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Runs at once. By default 1, or on a cluster as many as it has threads.",
)
@click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler. Needs the extra `cluster`.")
@budget_option
@click.option("--dry-run", is_flag=True, help="Print the design, its cost and its strength.")
@runs_option
def study(config: str, dry_run: bool, **options: Any) -> None:
    """Run a study, or finish what is unfinished of it."""
    if dry_run:
        from terra_site.studies.design import read_study
        from terra_site.studies.dry_run import report

        return show(report(read_study(config, options["id"], options["budget"], options["runs"])))
    from terra_site.studies.execution import run_study

    with showing_progress() as watch:
        bundles = run_study(config, watch=watch, **options)
    return show("\n".join(str(bundle.path) for bundle in bundles))


if TYPE_CHECKING:
    from terra_site.analysis.interviews import Interview


@click.command()
@click.argument("run_name", metavar="RUN")
@click.argument("words", metavar="[AGENT] [QUESTION]", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Every agent who is still there.")
@click.option(
    "--instrument",
    metavar="ryff|FILE",
    help="A questionnaire in place of a question: Terra's 42 items on wellbeing, or your own.",
)
@click.option(
    "--at",
    type=click.IntRange(min=0),
    metavar="STEP",
    help="Agents remember what came before this step. By default, the whole run.",
)
@click.option(
    "--budget",
    type=click.FloatRange(min=0),
    metavar="USD",
    help="A cap on all of this run's interviews. By default as large as the run's own, or else $2.",
)
@trust_option
@runs_option
def ask(
    run_name: str,
    words: tuple[str, ...],
    everyone: bool,
    instrument: str | None,
    runs: Path,
    **options: Any,
) -> None:
    """Interview an agent, or all. It is recorded beside the run, which does not change."""
    from terra_site.bundle.store import open_run
    from terra_site.interviews.holding import InstrumentItems, OneQuestion, hold_interview

    if len(words) != (not everyone) + (not instrument):
        raise click.UsageError(
            "Give an AGENT or --all, and a QUESTION or --instrument. Put the question in quotes."
        )
    questions = InstrumentItems(instrument) if instrument else OneQuestion(words[-1])
    bundle, agent = open_run(run_name, runs), None if everyone else words[0]
    with showing_progress():
        interview = hold_interview(bundle, agent, questions, **options)
    if instrument:
        _show_scores(interview)
    else:
        _show_answers(interview, named=everyone)
    if not any(each.answer for each in interview.answers):
        raise TerraError(f"There was no answer. The calls are in {interview.record.bundle.path}.")


def _show_answers(interview: "Interview", named: bool) -> None:
    for each in interview.answers:
        who = f"{each.agent.name} ({each.agent.model_label})"
        if each.answer is None:
            tell(f"{who} gave no answer: {each.outcome}.")
        else:
            show(f"{who}:\n{each.answer.strip()}\n" if named else each.answer.strip())


def _show_scores(interview: "Interview") -> None:
    tell(f"{interview.instrument}, with memories up to step {interview.at_step}.")
    rows = []
    for id, (total, valid) in interview.totals.items():
        agent = interview.record.agents[id]
        rows.append(
            (agent.name, agent.model_label, "void" if total is None else f"{total:g}", valid)
        )
    show_table(("Agent", "Model", "Total", "Valid items"), rows)
