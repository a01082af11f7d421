"""What a judge said of a run. Its scores of quotes and episodes stand with those instead."""

from collections.abc import Iterator

from msgspec.structs import replace

from terra_site.analysis.labels import EPISODES, QUOTES, Annotation, Label, annotations
from terra_site.analysis.run import Run
from terra_site.derived import tables
from terra_site.derived.curation import QUOTES_PER_RUN
from terra_site.site.section import Page, Section
from terra_site.site.views import Link, RunView


def _shown(view: RunView) -> list[Annotation]:
    shown = []
    for each in annotations(view.run):
        if each.task not in (QUOTES, EPISODES):
            shown.append(each)
        elif labels := _without_a_card(view.run, each):
            title = f"{each.title} that Terra's rules no longer pick"
            shown.append(replace(each, title=title, labels=labels, asked=len(labels)))
    return shown


def _without_a_card(run: Run, annotation: Annotation) -> tuple[Label, ...]:
    """Labels that were made under an earlier Terra, whose rules differed."""
    if annotation.task == QUOTES:
        quoted = {quote.seq for quote in tables.quotes(run)[:QUOTES_PER_RUN]}
        left = [label for label in annotation.labels if label.seq not in quoted]
    else:
        anchors = {episode.anchor for episode in tables.episodes(run).kept}
        left = [label for label in annotation.labels if label.episode not in anchors]
    return tuple(replace(label, heading=f"Line {label.seq}") for label in left)


def _pages(view: RunView) -> Iterator[Page]:
    if shown := _shown(view):
        yield Page(
            address=view.address("judge.html"),
            title="Model-labelled",
            template="judge.html",
            description="A language model's reading of this run, with verbatim evidence.",
            context={"annotations": shown},
        )


SECTION = Section(
    name="judge",
    tabs=lambda view: [Link("Judge", view.address("judge.html"), 55)] if _shown(view) else [],
    run_pages=_pages,
)
