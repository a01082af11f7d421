"""`terra ask`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from terra_site.cli.options import runs_option, trust_option
from terra_site.cli.output import show, show_table, tell
from terra_site.cli.progress import showing_progress
from terra_site.errors import TerraError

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
    from terra_site.interviews.holding import hold_interview
    from terra_site.interviews.questions import InstrumentItems, OneQuestion

    if len(words) != (not everyone) + (not instrument):
        raise click.UsageError(
            "Give an AGENT or --all, and a QUESTION or --instrument. Put the question in quotes."
        )
    questions = InstrumentItems(instrument) if instrument else OneQuestion(words[-1])
    bundle, agent = open_run(run_name, runs), None if everyone else words[0]
    with showing_progress():
        interview = hold_interview(bundle, agent, questions, **options)
    _show_scores(interview) if instrument else _show_answers(interview, named=everyone)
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


COMMANDS = [ask]
