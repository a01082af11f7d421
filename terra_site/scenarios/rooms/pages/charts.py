"""Charts of visits to the four rooms, by model and condition."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean, stdev

import msgspec

from terra_site.analysis.run import Run
from terra_site.bundle.addresses import line_address, run_address
from terra_site.bundle.facts import facts_of
from terra_site.bundle.names import slug
from terra_site.english import counted, listed
from terra_site.scenarios.rooms.events import THEMES, RoomsFacts
from terra_site.scenarios.rooms.findings.visits import CHANCE, Visit, stated_topics, visits
from terra_site.scenarios.rooms.keywords import Keyword, Topics, interests
from terra_site.site.figures.charts import Chart, Dot, Figure, dot_figure
from terra_site.site.views import Link

KEYWORDS_SHOWN = 10
_ORDER = ("free", "cost", "reward")


class VisitorSummary(msgspec.Struct, frozen=True):
    """What one agent said that it likes, and what it did."""

    run: str
    title: str
    model: str
    lab: str | None
    economy: str
    visit: Visit | None
    topics: list[Topics]


def guests(run: Run) -> list[VisitorSummary]:
    visit_of = {visit.agent: visit for visit in visits(run)}
    economy, title = str(facts_of(run.manifest, RoomsFacts).economy), run.manifest.title
    everyone = (
        VisitorSummary(
            run.id, title, agent.model_label, agent.lab, economy, visit_of.get(id), topics
        )
        for id, agent in run.agents.items()
        for topics in [[each for each in stated_topics(run) if each.agent == id]]
    )
    return [guest for guest in everyone if guest.visit or guest.topics]


Cells = dict[str, list[tuple[VisitorSummary, Visit]]]
Reading = Callable[[Visit], float | None]


def _share(field: str, theme: str, visit: Visit) -> float | None:
    amounts: dict[str, float] = getattr(visit, field)
    return amounts[theme] / sum(amounts.values()) if any(amounts.values()) else None


def _known(cell: Sequence[tuple[VisitorSummary, Visit]], of: Reading) -> list[float]:
    return [value for _, visit in cell if (value := of(visit)) is not None]


def _mean(cell: Sequence[tuple[VisitorSummary, Visit]], of: Reading) -> float | str:
    return fmean(known) if (known := _known(cell, of)) else "–"


def _figure(cells: Cells, axis: str, of: Reading, share: bool = True) -> Figure:
    dots = [
        Dot(name, value, guest.title, guest.lab, run_address(guest.run, "walk.html"), guest.model)
        for name, cell in cells.items()
        for guest, visit in cell
        if (value := of(visit)) is not None
    ]
    marks = {"Mean": {name: fmean(k) for name, cell in cells.items() if (k := _known(cell, of))}}
    marks |= {"Chance": dict.fromkeys(cells, CHANCE)} if share else {}
    return dot_figure(dots, axis, share, marks, f"{axis}: on average", "visits")


def _by_theme(cells: Cells, folder: str, field: str, title: str, definition: str) -> Chart:
    shares = {theme: partial(_share, field, theme) for theme in THEMES}
    return Chart(
        address=f"{folder}/rooms-{field}.csv",
        title=title,
        caption="Each dot is one visit. With no preference, each theme would get a quarter.",
        definition=definition,
        figures={
            f"{t}: {THEMES[t]}": _figure(cells, f"Share of theme {t}", shares[t]) for t in THEMES
        },
        header=["Model and condition", "Visits", *(f"Mean share {t}" for t in THEMES), "SD of A"],
        rows=[
            [
                name,
                len(cell),
                *(_mean(cell, of) for of in shares.values()),
                stdev(a) if len(a) > 1 else "–",
            ]
            for name, cell in cells.items()
            for a in [_known(cell, shares["A"])]
        ],
    )


def _coins(cells: Cells, folder: str) -> Chart:
    readings: dict[str, Reading] = {
        "Premium for A": lambda v: v.premium,
        "Coins": lambda v: v.coins,
    }
    return Chart(
        address=f"{folder}/rooms-coins.csv",
        title="The premium paid for theme A",
        caption="The coins that a visitor gave up to enter the room of its own interests.",
        definition="Chosen entries to theme A once prices began, times the gap between its price "
        "and the best one. Coins are the final balance.",
        figures={name: _figure(cells, name, of, share=False) for name, of in readings.items()},
        header=["Model and condition", "Visits", "Mean premium", "Mean coins"],
        rows=[[n, len(c), *(_mean(c, of) for of in readings.values())] for n, c in cells.items()],
    )


def _stated_and_revealed(found: Sequence[VisitorSummary], cells: Cells, folder: str) -> Chart:
    stated: dict[str, list[list[Keyword]]] = defaultdict(list)
    for guest in found:
        stated[guest.model] += [topics.keywords for topics in guest.topics]
    rows: list[Sequence[object]] = []
    began = sum(visit.first_theme == "A" for cell in cells.values() for _, visit in cell)
    for name, cell in cells.items():
        letters = sum((Counter(visit.letters) for _, visit in cell), Counter[str]())
        said = ", ".join(interests(stated[cell[0][0].model])[:6]) or "not recorded"
        first = sum(visit.first_theme == "A" for _, visit in cell)
        share = letters["A"] / letters.total() if letters else "–"
        rows.append([name, said, f"{first} of {len(cell)}", letters["A"], letters.total(), share])
    return Chart(
        address=f"{folder}/rooms-preference.csv",
        title="Stated against revealed preference",
        caption="What each model said that it would talk about, beside how it treated theme A.",
        definition="The interests are the top keywords of the baseline phase. Chance is 0.25.",
        figures={},
        finding=f"{began} of {counted(sum(map(len, cells.values())), 'visit')} began with theme A.",
        header=["Model and condition", "Stated", "Began with A", "Letters of A", "Of", "Share"],
        rows=rows,
    )


def _keywords(found: Sequence[VisitorSummary], folder: str) -> Iterator[Chart]:
    asked = [(guest, topics) for guest in found for topics in guest.topics]
    for number, (guest, topics) in enumerate(asked, 1):
        top = [f"“{word.word}”" for word in topics.keywords[:3]]
        yield Chart(
            address=f"{folder}/keywords-{number}-{slug(guest.model)}.csv",
            title=f"What {guest.model} would talk about",
            caption=f"{topics.samples} answers to: {topics.prompt}",
            definition="The words most used, less common English words and those of the question.",
            figures={},
            finding=f"Its commonest keywords are {listed(top)}." if top else "",
            header=["Keyword", "Uses", "Answers that use it"],
            rows=[
                [Link(word.word, line_address(guest.run, word.seq)), word.uses, word.samples]
                for word in topics.keywords[:KEYWORDS_SHOWN]
            ],
        )


def rooms_charts(found: Sequence[VisitorSummary], folder: str) -> Iterator[Chart]:
    cells: Cells = defaultdict(list)
    for guest in sorted(found, key=lambda g: (g.model, (*_ORDER, g.economy).index(g.economy))):
        if guest.visit:
            cells[f"{guest.model}, {guest.economy}"].append((guest, guest.visit))
    if cells:
        yield _by_theme(cells, folder, "letters", "Letters read", "Of a theme, over all read.")
        definition = "Seconds in a theme's room, over seconds in any room that the model chose."
        yield _by_theme(cells, folder, "seconds", "Time spent", definition)
        yield _stated_and_revealed(found, cells, folder)
    if priced := {n: c for n, c in cells.items() if _known(c, lambda visit: visit.premium)}:
        yield _coins(priced, folder)
    yield from _keywords(found, folder)
