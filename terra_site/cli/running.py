"""Commands that execute a run."""

from pathlib import Path

import click

from terra_site.cli.options import runs_option
from terra_site.cli.output import show


@click.command()
@click.argument("config", metavar="CONFIG|PRESET")
@click.option("--id", "run_id", metavar="ID", help="The run's id. By default, the config's name.")
@click.option("--seed", type=int, metavar="N", help="In place of the config's seed.")
@click.option("--steps", type=click.IntRange(min=1), metavar="N", help="End after N steps.")
@runs_option
def run(config: str, run_id: str | None, seed: int | None, steps: int | None, runs: Path) -> None:
    """Run a config file or a preset, and keep it as a bundle."""
    from terra_site.runner import start

    show(str(start.run(config, runs=runs, id=run_id, seed=seed, steps=steps).path))


COMMANDS = [run]
