"""Options that several commands share."""

from pathlib import Path

import click

runs_option = click.option(
    "--runs",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs",
    metavar="DIR",
    help="The archive: a folder of bundles.",
)
budget_option = click.option(
    "--budget",
    type=click.FloatRange(min=0),
    metavar="USD",
    help="A new cap on the total spending.",
)
trust_option = click.option(
    "--trust",
    is_flag=True,
    help="Send keys to the addresses that somebody else's run names.",
)
published_option = click.option(
    "--published", is_flag=True, help="Write what the site shows, less what publish.yml withholds."
)
as_recorded_option = click.option(
    "--as-recorded", is_flag=True, help="Write everything, also what publish.yml withholds."
)
