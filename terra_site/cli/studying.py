"""`terra study`."""

from typing import Any

import click

from terra_site.cli.options import budget_option, runs_option
from terra_site.cli.output import show
from terra_site.cli.progress import showing_progress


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


COMMANDS = [study]
