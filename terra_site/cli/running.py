"""Commands that execute a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from terra_site.cli.options import budget_option, runs_option, trust_option
from terra_site.cli.output import show, tell
from terra_site.cli.progress import showing_progress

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
    from terra_site.runner.preflight.dry_run import report
    from terra_site.runner.preflight.estimate import estimate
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


COMMANDS = [run, resume, replay, fork]
