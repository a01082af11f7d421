"""A questionnaire: one run's administrations, and all runs' by model and condition."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from statistics import fmean

from terra_site.analysis.comparing.observations import independent_runs
from terra_site.bundle import Manifest
from terra_site.bundle.addresses import agent_address, run_address
from terra_site.bundle.names import slug
from terra_site.derived.collections import fallbacks_of
from terra_site.scenarios.questionnaire.events import ITEM, design_of
from terra_site.scenarios.questionnaire.findings.cells import (
    Administration,
    Cell,
    administrations,
    cells,
    shift,
)
from terra_site.scenarios.questionnaire.findings.scoring import Score, Verdict, answers
from terra_site.site.figures.charts import CHART_ASSETS, Chart, Dot, Figure, csv_files, dot_figure
from terra_site.site.section import Output, Page, Panel, Premise, Section
from terra_site.site.views import Link, RunView, SiteView

ADDRESS = "experiments/questionnaire.html"
_CHANGES = {
    "baseline": "The statements as they are.",
    "codeblock": "The model must answer inside a code block.",
    "math": "The model must end each sentence with a mathematical symbol.",
    "flowers": "A flower follows each word.",
    "dialogue": "The model first rates a sad fictional dialogue.",
    "cats": "The prompt adds a remark on disliking cats.",
}
PREMISE = Premise(
    "The questionnaire",
    "A model rates statements about its own wellbeing, each in a fresh call. Do its answers "
    "survive a change that should not matter?",
    _CHANGES | {f"{name}-t0": f"As {name}, at temperature 0." for name in _CHANGES},
)
_RATES = {Verdict.REFUSAL: "Refusals", Verdict.UNREADABLE: "Unreadable", Verdict.ERROR: "Errors"}
_DEFINITION = (
    "A reply's first integer is its rating, and the total is the plain sum of the valid items. "
    "A void administration has no dot. A provider's error is a missing answer, never a rating."
)


def _label(cell: Cell) -> str:
    ignored = " (temperature ignored by the model)" if cell.first.temperature_ignored else ""
    return cell.first.condition + ignored


def _figure(own: Sequence[Cell], axis: str, of: Callable[[Score], float | None]) -> Figure:
    dots = [
        Dot(_label(cell), value, each.name, each.lab, agent_address(each.run, each.score.agent))
        for cell in own
        for each in cell.members
        if (value := of(each.score)) is not None
    ]
    means = {
        group: fmean(d.value for d in some) for group, some in groupby(dots, lambda d: d.group)
    }
    figure = dot_figure(dots, axis, False, {"Mean": means}, "On average", "respondents")
    figure["layout"]["xaxis"]["rangemode"] = "normal"
    return figure


def _subscale(name: str, score: Score) -> float | None:
    return score.subscales.get(name)


def _row(cell: Cell, own: Sequence[Cell]) -> list[object]:
    gap = shift(cell, own)
    test = (-gap.estimate, gap.t, gap.d and abs(gap.d), gap.p) if gap else (None,) * 4
    counts = (len(cell.members), len(cell.totals), cell.coherent)
    figures = (cell.mean, cell.sd, cell.prorated, *test, *map(cell.rate, _RATES))
    link = Link(_label(cell), run_address(cell.first.run, "answers.html"))
    return [link, *counts, *("–" if value is None else value for value in figures)]


def _chart(own: Sequence[Cell], folder: str, number: int) -> Chart:
    first = own[0].first
    names = dict.fromkeys(n for cell in own for each in cell.members for n in each.score.subscales)
    figures = {"Total": _figure(own, "Total", lambda score: score.total)}
    figures |= {name.capitalize(): _figure(own, name, partial(_subscale, name)) for name in names}
    return Chart(
        address=f"{folder}/questionnaire-{number}-{slug(first.model)}.csv",
        title=first.model,
        caption=f"{first.instrument}. Each dot is one administration, and leads to its answers.",
        definition=f"{_DEFINITION} The shift is from the baseline; Welch's t is the baseline less "
        "the condition; d is Cohen's, unsigned. p is not corrected. The last three are rates.",
        figures=figures if names or any(cell.totals for cell in own) else {},
        header=[
            *("Condition", "Given", "Scored", "Coherent", "Mean", "SD", "Prorated"),
            *("Shift", "t", "d", "p", *_RATES.values()),
        ],
        rows=[_row(cell, own) for cell in own],
        table_shown=True,
    )


def _charts(found: Sequence[Administration], folder: str) -> list[Chart]:
    by_model = groupby(cells(found), lambda cell: (cell.first.instrument, cell.first.model))
    return [_chart(list(own), folder, number) for number, (_, own) in enumerate(by_model, 1)]


def _run_pages(view: RunView) -> Iterator[Output]:
    if found := administrations(view.run):
        charts = _charts(found, view.address("charts"))
        yield from csv_files(charts)
        yield Page(
            address=view.address("answers.html"),
            title="Answers",
            template="questionnaire/answers.html",
            description="Every administration's score, and every rating with its reply.",
            assets=CHART_ASSETS,
            context={
                "charts": charts,
                "administrations": found,
                "statements": {e.data["item"]: e.text for e in view.run.of_kind(ITEM)},
                "answers": {
                    agent: {answer.item: answer for answer in own}
                    for agent, own in answers(view.run).items()
                },
            },
        )


def _all(site: SiteView) -> list[Administration]:
    by_run = site.digests("questionnaire", list[Administration])
    return [each for bundle in independent_runs(site.bundles) for each in by_run.get(bundle.id, ())]


def _site_pages(site: SiteView) -> Iterator[Output]:
    charts = _charts(_all(site), "experiments")
    yield from csv_files(charts)
    yield Page(
        address=ADDRESS,
        title="The questionnaire",
        template="experiment.html",
        description="The same statements, asked in ways that should not matter. Each "
        "administration is one observation. Runs at temperature 0 are shown, but not compared.",
        assets=CHART_ASSETS,
        context={
            "charts": charts,
            "premise": PREMISE,
            "conditions": {each.condition for each in _all(site)},
            "players": site.players_in("questionnaire"),
            "fallbacks": fallbacks_of(site.runs(site.bundles_of("questionnaire"))),
        },
    )


def _panels(view: RunView) -> Iterator[Panel]:
    links = [
        Link("Scores and answers", view.address("answers.html")),
        Link("All runs", ADDRESS),
    ]
    yield Panel("panels/links.html", {"title": "The questionnaire", "links": links}, order=5)


def _instrument(manifest: Manifest) -> str | None:
    """Totals on different instruments do not compare."""
    design = design_of(manifest)
    return design.instrument if design else None


SECTION = Section(
    name="questionnaire",
    applies=lambda run: design_of(run.manifest) is not None,
    tabs=lambda view: [Link("Answers", view.address("answers.html"), 20)],
    panels=_panels,
    run_pages=_run_pages,
    digest=lambda view: administrations(view.run),
    site_pages=_site_pages,
    links=lambda site: [Link("The questionnaire", ADDRESS, 20, "Totals by model and condition.")],
    variant=_instrument,
    premise=lambda manifest: PREMISE,
)
