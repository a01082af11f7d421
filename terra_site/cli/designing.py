"""Commands that help to write a config, and to check its models before a run."""

import json
from pathlib import Path

import click

from terra_site.cli.options import trust_option
from terra_site.cli.output import show, tell
from terra_site.errors import TerraError


@click.command()
@click.argument("scenario")
@click.argument(
    "folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), default="prompts"
)
def prompts(scenario: str, folder: Path) -> None:
    """Write a scenario's prompt templates out, to edit. By default into ./prompts."""
    from terra_site.runner.plan import write_templates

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
    from terra_site.studies.design import config_schema

    show(json.dumps(config_schema(), indent=1))


@click.command()
@click.argument("config", metavar="CONFIG|PRESET")
@trust_option
def doctor(config: str, trust: bool) -> None:
    """Make one tiny call to each model of a config or a study, and print what works."""
    from terra_site.runner.plan import find_config
    from terra_site.runner.preflight.doctor import check_models, report
    from terra_site.runner.trust import check_config_trusted
    from terra_site.studies.design import read_study

    # A plain config is a study of one run.
    plans = read_study(config, id="doctor").plans.values()
    if not trust:
        groups = [group for plan in plans for group in plan.config.groups]
        check_config_trusted(find_config(config), groups)
    checkups = check_models(plans)
    show("\n\n".join(map(report, checkups)))
    if failed := sum(bool(checkup.problems) for checkup in checkups):
        raise TerraError(f"Not ready to run: {failed} of {len(checkups)} checks failed.")
