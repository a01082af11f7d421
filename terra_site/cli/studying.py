"""Commands that ask more of a model than one run: studies and the judge."""

from pathlib import Path
from typing import Any

import click

from terra_site.cli.options import budget_option, runs_option
from terra_site.cli.output import show, tell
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

        return show(report(read_study(config, options["id"], options["budget"])))
    from terra_site.studies.execution import run_study

    with showing_progress() as watch:
        bundles = run_study(config, watch=watch, **options)
    return show("\n".join(str(bundle.path) for bundle in bundles))


@click.command()
@click.argument("run_name", metavar="RUN")
@click.option("--model", required=True, metavar="M", help="A model id, or `{model: ..., ...}`.")
@click.option(
    "--task",
    "tasks",
    multiple=True,
    type=click.Choice(["quotes", "episodes", "days", "story", "deception"]),
    help="May be repeated. By default: quotes, episodes and days.",
)
@click.option("--question", metavar="TEXT", help="Your own question, asked of each scene.")
@click.option("--api-base", metavar="URL", help="A server other than the provider's own.")
@click.option("--api-key-env", metavar="NAME", help="The variable that holds the key.")
@click.option("--limit", type=click.IntRange(min=1), default=200, help="Items for each task.")
@click.option(
    "--budget",
    type=click.FloatRange(min=0),
    metavar="USD",
    help="A cap on all judging of this run. By default $2, unless the model is at --api-base.",
)
@runs_option
def annotate(run_name: str, model: str, runs: Path, **options: Any) -> None:
    """Ask a model, blind to labs, to judge a run. The site shows its labels as model-labelled."""
    from terra_site.bundle.store import open_run
    from terra_site.judge.annotate import annotate, judge_group

    group = judge_group(model, options.pop("api_base"), options.pop("api_key_env"))
    for path, annotation in annotate(open_run(run_name, runs), group, **options):
        tell(
            f"{annotation.title}: {len(annotation.labels)} of {annotation.asked} labelled; "
            f"{annotation.dropped_citations} citations dropped as not verbatim."
        )
        show(str(path))


COMMANDS = [study, annotate]
