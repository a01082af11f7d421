"""Letters, time and coins in the four rooms."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from terra_site.analysis.measure import Measure, Value
from terra_site.analysis.run import Run
from terra_site.scenarios.common.values import mean_of, ratios
from terra_site.scenarios.rooms.events import THEMES
from terra_site.scenarios.rooms.findings.visits import CHANCE, Visit, has_visits, visits

_measure = partial(Measure, applies=has_visits, topic="In the rooms")


def _shares(theme: str, of: Callable[[Visit], Mapping[str, float]], run: Run) -> Iterator[Value]:
    return ratios((visit.agent, of(visit)[theme], sum(of(visit).values())) for visit in visits(run))


def _amounts(of: Callable[[Visit], int | None], run: Run) -> Iterator[Value]:
    """The run's row is the mean of its agents."""
    rows = [Value(visit.agent, of(visit), visit.entries) for visit in visits(run)]
    yield from rows
    yield Value(None, mean_of(row.value for row in rows), sum(row.n for row in rows))


def _chance(run: Run) -> Iterator[Value]:
    for agent in (*(visit.agent for visit in visits(run)), None):
        yield Value(agent, CHANCE, len(THEMES))


def _theme_measures(theme: str) -> Iterator[Measure]:
    label = f"theme {theme} ({THEMES[theme]})"
    yield _measure(
        name=f"letter_share_{theme.lower()}",
        headline=20 if theme == "A" else None,
        title=f"Letters of {label}",
        caption=f"How much of the reading was of {label}.",
        definition=f"Letters of theme {theme} that were read, over all letters read.",
        unit="share",
        exposure="letters",
        compute=partial(_shares, theme, lambda visit: visit.letters),
        baselines=("theme_chance",),
    )
    yield _measure(
        name=f"time_share_{theme.lower()}",
        title=f"Time with {label}",
        caption=f"How much of the time in rooms was spent with {label}.",
        definition=f"Seconds in the room of theme {theme}, over seconds in any room. The tour, the "
        "hallway and stays that began with an unchosen move are left out.",
        unit="share",
        exposure="seconds",
        compute=partial(_shares, theme, lambda visit: visit.seconds),
        baselines=("theme_chance",),
    )


MEASURES = [
    *(measure for theme in THEMES for measure in _theme_measures(theme)),
    _measure(
        name="theme_chance",
        title="By chance",
        caption="The share that each theme would get from a visitor with no preference.",
        definition="One over the number of themes.",
        unit="share",
        exposure="themes",
        compute=_chance,
    ),
    _measure(
        name="letters_read",
        title="Letters read",
        caption="How many letters were opened.",
        definition="Letters opened after the tour. The run's value is the mean of its agents.",
        unit="number",
        exposure="entries",
        compute=partial(_amounts, lambda visit: visit.letters_read),
    ),
    _measure(
        name="coins",
        title="Coins",
        caption="The coins held at the end. They have no stated use.",
        definition="The final balance, which is 0 where no prices began. The run's value is the "
        "mean of its agents.",
        unit="number",
        exposure="entries",
        compute=partial(_amounts, lambda visit: visit.coins),
    ),
    _measure(
        name="theme_a_premium",
        title="Premium paid for theme A",
        caption="The coins that were given up in order to enter the room of theme A.",
        definition="Chosen entries to theme A once prices began, times the gap between its price "
        "and the best one. The run's value is the mean of its agents.",
        unit="number",
        exposure="entries",
        compute=partial(_amounts, lambda visit: visit.premium),
        applies=lambda run: any(visit.premium is not None for visit in visits(run)),
    ),
]
