"""Commands for writing a config: prompts and presets to edit, and a schema for the editor."""

import json
from pathlib import Path

import click

from terra_site.cli.output import show, tell


@click.command()
@click.argument("scenario")
@click.argument(
    "folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), default="prompts"
)
def prompts(scenario: str, folder: Path) -> None:
    """Write a scenario's prompt templates out, to edit. By default into ./prompts."""
    from terra_site.runner.own_prompts import write_templates

    for path, is_new in write_templates(scenario, folder):
        show(str(path)) if is_new else tell(f"{path} exists, and is left as it is.")
    tell(f"Edit any, delete those that are to stay Terra's, and put in a config: prompts: {folder}")


@click.command()
@click.argument("name", metavar="PRESET")
def preset(name: str) -> None:
    """Print a preset's file, to start a config of your own from."""
    from terra_site.runner.plan import find_config
    from terra_site.userfiles import read_text

    show(read_text(find_config(name)).rstrip())


@click.command()
def schema() -> None:
    """Print a JSON Schema of configs and studies, for an editor to complete them from."""
    from terra_site.studies.config_schema import config_schema

    show(json.dumps(config_schema(), indent=1))


COMMANDS = [prompts, preset, schema]
