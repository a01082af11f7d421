"""The command that hands runs to other tools."""

from pathlib import Path

import click

from terra_site.cli.options import as_recorded_option, published_option, runs_option
from terra_site.cli.output import show, tell


@click.command()
@click.argument("names", metavar="[RUN|STUDY]...", nargs=-1)
@click.option("--all", "every_run", is_flag=True, help="Every run in the archive.")
@click.option(
    "--format",
    type=click.Choice(["inspect", "messages", "table"], case_sensitive=False),
    required=True,
    help="A log of Inspect, chat messages as JSON, or a CSV table that terra import reads back.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default=".",
    metavar="PATH",
    help="A folder, which gets a file for each run, or one file for them all.",
)
@click.option("--force", is_flag=True, help="Overwrite files that are there.")
@published_option
@as_recorded_option
@runs_option
def export(
    names: tuple[str, ...],
    every_run: bool,
    format: str,
    out: Path,
    force: bool,
    runs: Path,
    **sharing: bool,
) -> None:
    """Write runs for other tools. Prints each file's path."""
    from terra_site.bundle.store import chosen_runs
    from terra_site.export.files import export_runs

    chosen = [*names, *(bundle.id for bundle in (chosen_runs(runs) if every_run else ()))]
    for path in export_runs(chosen, format, out, runs=runs, overwrite=force, tell=tell, **sharing):
        show(str(path))


COMMANDS = [export]
