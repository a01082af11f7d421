"""Commands that label runs, and check the labels."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from terra_site.cli.options import runs_option
from terra_site.cli.output import show, tell
from terra_site.cli.progress import showing_progress
from terra_site.english import counted, listed
from terra_site.errors import BadInput, TerraError

if TYPE_CHECKING:
    from terra_site.analysis.rubrics.rubric import Rubric
    from terra_site.bundle import Bundle
    from terra_site.gateway.groups import Group

USUAL_TASK_LIMIT = 200
_OF_A_MODEL = ("model", "api_base", "api_key_env", "budget", "limit")
_OF_A_RUBRIC = ("labeller", "dry_run", "retry_failed", "limits")
_OF_TASKS = ("tasks", "question")

_study_option = click.option("--study", metavar="ID", help="The runs of this study.")


def _a_name(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    name = given and " ".join(given.split())
    if name is not None and not (0 < len(name) <= 200 and name.isprintable()):
        raise click.BadParameter("give a name of up to 200 characters.")
    return name


@click.command()
@click.argument("run_names", metavar="[RUN]...", nargs=-1)
@_study_option
@click.option("--all", "everything", is_flag=True, help="Every run of the archive.")
@click.option("--rubric", metavar="NAME", help="The file rubrics/NAME.yml, or one of Terra's.")
@click.option("--model", metavar="M", help="The judge: a model id, or `{model: ..., ...}`.")
@click.option("--dry-run", is_flag=True, help="Print a rubric's first prompt, and its cost.")
@click.option(
    "--labels",
    "table",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Take a rubric's labels from a table of run, seq and value.",
)
@click.option("--as", "labeller", metavar="LABELLER", callback=_a_name, help="The labeller's name.")
@click.option(
    "--by",
    "given_by",
    type=click.Choice(["person", "model", "log"]),
    help="Who gave a table's labels. By default a person, unless --as names a model.",
)
@click.option("--retry-failed", is_flag=True, help="Ask again where the judge gave no answer.")
@click.option(
    "--task",
    "tasks",
    multiple=True,
    type=click.Choice(["quotes", "episodes", "days", "story", "deception"]),
    help="Without a rubric. May be repeated. By default: quotes, episodes and days.",
)
@click.option("--question", metavar="TEXT", help="Without a rubric: a free question of each scene.")
@click.option("--api-base", metavar="URL", help="A server other than the provider's own.")
@click.option("--api-key-env", metavar="NAME", help="The variable that holds the key.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="A random sample of N units for a rubric. For each task, N items: by default 200.",
)
@click.option("--limits", metavar="YAML", help="As in a config, such as `{concurrency: 4}`.")
@click.option(
    "--budget",
    type=click.FloatRange(min=0),
    metavar="USD",
    help="A cap on all that this judge spends on the rubric over these runs; for tasks, on all "
    "judging of each run. By default $2, unless the model is at --api-base.",
)
@runs_option
def annotate(
    run_names: tuple[str, ...], study: str | None, everything: bool, runs: Path, **options: Any
) -> None:
    """Label runs by a rubric or by Terra's own tasks, with a model that is blind to labs."""
    from terra_site.analysis.rubrics.catalogue import rubric_named
    from terra_site.bundle.store import chosen_runs
    from terra_site.judge.annotate import judge_group

    _check_combination(options)
    if not (run_names or study or everything or options["table"]):
        raise BadInput("Name the runs to label, or give --study ID or --all.")
    if everything and (run_names or study):
        raise BadInput("--all takes every run. Leave it out, or name no run and no study.")
    rubric = rubric_named(options["rubric"]) if options["rubric"] else None
    bundles = chosen_runs(runs, run_names, study)
    if rubric and options["table"]:
        return _take_table(bundles, rubric, options)
    group = judge_group(options["model"], options["api_base"], options["api_key_env"])
    return _scan(bundles, rubric, group, options) if rubric else _do_tasks(bundles, group, options)


def _check_combination(options: dict[str, Any]) -> None:
    if options["table"]:
        _refuse((*_OF_A_MODEL, *_OF_TASKS, *_OF_A_RUBRIC[1:]), "does not go with --labels")
        if not (options["rubric"] and options["labeller"]):
            raise BadInput("--labels needs --rubric NAME, and --as with the labeller's name.")
        return
    _refuse(["given_by"], "is for --labels")
    if options["rubric"]:
        _refuse(_OF_TASKS, "does not go with --rubric")
    else:
        _refuse(_OF_A_RUBRIC, "needs --rubric")
    if not options["model"]:
        raise BadInput("Name the judge with --model, or give a table with --labels.")


def _refuse(names: Collection[str], why: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if option.name in names and source != ParameterSource.DEFAULT:
            raise BadInput(f"{option.opts[0]} {why}.")


def _do_tasks(bundles: list["Bundle"], group: "Group", options: dict[str, Any]) -> None:
    from terra_site.judge.annotate import annotate

    given = {name: options[name] for name in (*_OF_TASKS, "budget")}
    for bundle in bundles:
        limit = options["limit"] or USUAL_TASK_LIMIT
        for path, annotation in annotate(bundle, group, limit=limit, **given):
            tell(
                f"{annotation.title}: {len(annotation.labels)} of {annotation.asked} labelled; "
                f"{annotation.dropped_citations} citations dropped as not verbatim."
            )
            show(str(path))


def _scan(
    bundles: list["Bundle"], rubric: "Rubric", group: "Group", options: dict[str, Any]
) -> None:
    from terra_site.gateway.pacing.limits import Limits
    from terra_site.judge.annotate import budget_for
    from terra_site.judge.dry_run import report
    from terra_site.judge.rubric_judge import RubricJudge
    from terra_site.judge.scanning import Scan
    from terra_site.userfiles import YamlFile

    limits = YamlFile.parse(options["limits"] or "{}", "--limits").validate(Limits)
    judge, budget = RubricJudge(rubric, group, options["labeller"]), options["budget"]
    scan = Scan(
        bundles, judge, budget_for(group, budget), options["limit"], options["retry_failed"]
    )
    if scan.judges_own_lab:
        tell(
            f"Warning: the judge and some of the judged are from the same lab, {group.player.lab}, "
            "and a model may favour its own kind. `terra agreement` gives its error by lab."
        )
    if options["dry_run"]:
        return show(report(scan))
    with showing_progress(last_line=False) as watch:
        done = scan.run(limits, watch)
    show(str(done))
    if failed := done.failed + done.failed_before:
        tell(f"{counted(failed, rubric.noun)} got no answer. --retry-failed asks again.")
    if failed and not done.has_answered:
        raise TerraError("The judge gave no usable reply. Its replies are beside the runs.")
    if not done.has_answered:
        tell(f"Warning: these runs have no {rubric.noun} for this rubric. Check its `where`.")
    return None


def _take_table(bundles: list["Bundle"], rubric: "Rubric", options: dict[str, Any]) -> None:
    from terra_site.judge.tables import named_labeller, take_table

    labeller = named_labeller(options["labeller"], options["given_by"])
    report = take_table(options["table"], bundles, rubric, labeller)
    changed = f", {report.changed:,} in place of another value" if report.changed else ""
    show(f"Stored {counted(report.stored, 'label')} by {labeller.described}{changed}.")
    for lines, why in (
        (report.blank, "with no value"),
        (report.outside, f"for no {rubric.noun} that the rubric is asked of"),
    ):
        if lines:
            first = listed([str(line) for line in lines[:5]])
            tell(f"Left out: {counted(len(lines), 'row')} {why}, first at line {first}.")


@click.command()
@click.argument("name")
@click.argument("run_names", metavar="[RUN]...", nargs=-1)
@_study_option
@click.option("--count", type=click.IntRange(1, 10_000), default=50, help="Units to deal.")
@click.option(
    "--as", "labeller", default="owner", metavar="LABELLER", callback=_a_name, help="Your name."
)
@runs_option
def label(
    name: str, run_names: tuple[str, ...], study: str | None, count: int, labeller: str, runs: Path
) -> None:
    """Label a random sample for a rubric yourself, blind to labs and to the judge's answers."""
    from terra_site.analysis.rubrics.catalogue import rubric_named
    from terra_site.bundle.store import chosen_runs
    from terra_site.cli.keyboard import label_by_keyboard
    from terra_site.judge.dealing import Deal
    from terra_site.judge.tables import named_labeller

    rubric, bundles = rubric_named(name), chosen_runs(runs, run_names, study)
    deal = Deal(bundles, rubric, named_labeller(labeller, "person"), count)
    if not deal.hand:
        return tell(f"No {rubric.noun} is left for {labeller} to label.")
    label_by_keyboard(deal, rubric)
    stored = f"Stored {counted(deal.answered, 'label')} by {labeller}."
    return tell(f"{stored} To compare: terra agreement {rubric.name}")


@click.command()
@click.argument("name")
@click.argument("run_names", metavar="[RUN]...", nargs=-1)
@_study_option
@click.option("--disputes", type=click.IntRange(min=0), default=20, help="How many to print.")
@click.option("--json", "as_json", is_flag=True, help="Print an object for each pair of labellers.")
@runs_option
def agreement(
    name: str,
    run_names: tuple[str, ...],
    study: str | None,
    disputes: int,
    as_json: bool,
    runs: Path,
) -> None:
    """Show how far a rubric's labellers agree: kappa, the confusion table and the disputes."""
    from terra_site.analysis.rubrics.standing import standing_named
    from terra_site.bundle.store import chosen_runs
    from terra_site.judge.agreement_report import as_objects, as_text

    bundles = {bundle.id: bundle for bundle in chosen_runs(runs, run_names, study)}
    standing = standing_named(name, list(bundles.values()))
    for warning in standing.warnings():
        tell(f"Warning: {warning}")
    for each in standing.contributions.values():
        if each.judged_own_lab:
            tell(f"Warning: {each.labeller.name} shares a lab with some of those it judged.")
    if as_json:
        show(json.dumps(as_objects(standing), indent=2))
    elif standing.contributions:
        show(as_text(standing, bundles, disputes))
    else:
        tell(f"Nothing is labelled yet: terra annotate --all --rubric {name} --model M")


COMMANDS = [annotate, label, agreement]
