"""Whether the standings' intervals hold the truth, and whether they agree with a published table.

`TERRA_STEP_GAMES` names the `logs` folder of a copy of github.com/lechmazur/step_game. To spare
their import, `TERRA_STEP_RUNS` may name an archive that already holds them.
"""

import os
import re
import time
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.special import softmax
from scipy.stats import spearmanr

from benchmarks.figures import Figure
from benchmarks.games import import_games
from terra_site.analysis.comparing.observations import independent_runs
from terra_site.analysis.comparing.standings import Standings, standings_of
from terra_site.bundle import Agent, Bundle, Manifest
from terra_site.bundle.manifest import Result
from terra_site.bundle.store import bundle_paths

Truth = dict[str, float]
Seating = list[list[Result]]
"""The seats of each side."""

COLLECTIONS = 200
SHUFFLES = 20
THREE_ALONE: Seating = [[Result()]] * 3
ONE_AGAINST_THREE: Seating = [
    [Result(role="wolf", team="wolves")],
    [Result(role=role, team="village") for role in ("seer", "villager", "villager")],
]
WOLVES_ADVANTAGE = 1.0
# Each is a name, its seating, the numbers of models and games, and the spread of the true ratings.
DESIGNS = [
    ("winners at random", THREE_ALONE, 8, 120, 0.0),
    ("planted ratings", THREE_ALONE, 8, 120, 0.7),
    ("planted ratings and few games", THREE_ALONE, 20, 40, 0.7),
    ("planted ratings that are far apart", THREE_ALONE, 8, 120, 2.0),
    ("planted ratings, teams and unequal roles", ONE_AGAINST_THREE, 8, 120, 0.7),
]


class Published(NamedTuple):
    rating: float
    games: int


def measure(scratch: Path) -> Iterator[Figure]:
    for name, seating, models, games, spread in DESIGNS:
        random = np.random.default_rng(0)
        trials = [_simulated(seating, models, games, spread, random) for _ in range(COLLECTIONS)]
        detail = f"{COLLECTIONS} collections of {games} games among {models} models"
        yield _coverage(name, trials, detail)
        if not spread:
            claims = [any(group.differ for group in found.groups) for found, _ in trials]
            share = 100 * sum(claims) / len(claims)
            yield Figure("Collections said to differ, where no model does", share, "%", 5)
    if "TERRA_STEP_GAMES" in os.environ:
        yield from _step_figures(Path(os.environ["TERRA_STEP_GAMES"]), scratch)


def _simulated(
    seating: Seating, models: int, games: int, spread: float, random: np.random.Generator
) -> tuple[Standings, Truth]:
    """Seats are drawn with replacement, and the wolf's from the first half of the models."""
    truth = {f"model-{index}": random.normal(0, spread) for index in range(models)}
    names, manifests = list(truth), {}
    for game in range(games):
        cast, strengths = [], []
        for seats in seating:
            is_wolf = seats[0].role == "wolf"
            drawn = random.integers(models // 2 if is_wolf else models, size=len(seats))
            cast.append([(names[index], seat) for index, seat in zip(drawn, seats, strict=True)])
            mean = sum(truth[names[index]] for index in drawn) / len(seats)
            strengths.append(mean + WOLVES_ADVANTAGE * is_wolf)
        winner = int(random.choice(len(seating), p=softmax(strengths)))
        agents = tuple(
            Agent(id=f"{side}-{n}", name="", model=model, result=replace(seat, won=side == winner))
            for side, seats in enumerate(cast)
            for n, (model, seat) in enumerate(seats)
        )
        manifests[str(game)] = Manifest(terra_version="", title="", scenario="table", cast=agents)
    return standings_of(manifests), truth


def _coverage(name: str, trials: list[tuple[Standings, Truth]], detail: str) -> Figure:
    held = []
    for found, truth in trials:
        for group in found.groups:
            mean = sum(truth[row.model] for row in group.rows) / len(group.rows)
            for row in group.rows:
                assert row.low is not None and row.high is not None
                held.append(row.low <= truth[row.model] - mean <= row.high)
    share = 100 * sum(held) / len(held)
    return Figure(f"Intervals that hold the truth, with {name}", share, "%", 98, 93, detail)


def _step_figures(logs: Path, scratch: Path) -> Iterator[Figure]:
    runs = Path(os.environ.get("TERRA_STEP_RUNS", scratch / "runs"))
    if not runs.exists():
        import_games(logs, scratch)
    started = time.process_time()
    bundles = independent_runs([Bundle(path) for path in bundle_paths(runs)])
    manifests = {bundle.id: bundle.manifest for bundle in bundles}
    found = standings_of(manifests)
    seconds = time.process_time() - started
    detail = (
        f"{found.games:,} rated games among {len(found.rows)} models, with their manifests read"
    )
    yield Figure("CPU for the standings of all the Step games", seconds, "s", 60, detail=detail)

    yield from _agreement(found, published_table(logs.parent / "README.md"))

    chance, equal = Random(0), dict.fromkeys(found.players, 0.0)
    trials = [
        (standings_of({run: _shuffled(each, chance) for run, each in manifests.items()}), equal)
        for _ in range(SHUFFLES)
    ]
    yield _coverage("the Step games' winners shuffled", trials, f"{SHUFFLES} shuffles")


def _shuffled(manifest: Manifest, chance: Random) -> Manifest:
    players = [agent for agent in manifest.cast if not agent.narrator]
    results = chance.sample([agent.result for agent in players], len(players))
    cast = (replace(agent, result=result) for agent, result in zip(players, results, strict=True))
    return replace(manifest, cast=tuple(cast))


def _agreement(found: Standings, published: dict[str, Published]) -> Iterator[Figure]:
    """Like names can be different models. A much smaller number of games gives that away."""
    ours = {row.model: row for row in found.groups[0].rows}
    by_name = [(ours[own], published[other]) for own, other in matched(ours, published)]
    by_games = [(own, other) for own, other in by_name if own.games >= other.games / 2]
    for rule, pairs in (("name alone", by_name), ("name and number of games", by_games)):
        agreement = spearmanr([(own.rating, other.rating) for own, other in pairs]).statistic
        name = f"Spearman with the published table, matched by {rule}"
        detail = f"{len(pairs)} of the table's {len(published)} models"
        yield Figure(name, agreement, "", at_least=0.9, detail=detail)


def published_table(readme: Path) -> dict[str, Published]:
    """Its columns are the rank, the model, three figures of the rating, and the games."""
    lines = re.findall(r"^\| *\d+ *\|(.+)", readme.read_text("utf-8"), re.MULTILINE)
    rows = (line.split("|") for line in lines)
    return {row[0].strip(): Published(float(row[1]), int(row[4])) for row in rows}


def matched(ours: Collection[str], theirs: Collection[str]) -> list[tuple[str, str]]:
    """The pairs of names that share half their parts, and are each the other's one best match."""

    def best(name: str, among: Collection[str]) -> str | None:
        (second, _), (first, other) = sorted((_likeness(name, each), each) for each in among)[-2:]
        return other if first > second and first >= 0.5 else None

    candidates = ((name, best(name, theirs)) for name in ours)
    return [(own, other) for own, other in candidates if other and best(other, ours) == own]


def _likeness(name: str, other: str) -> float:
    """Jaccard's index over words and digits. Whole dates are dropped, since the table has few."""
    first, second = (
        Counter(re.findall(r"[a-z]+|\d", re.sub(r"20\d\d-?\d\d-?\d\d", "", each.lower())))
        for each in (name, other)
    )
    return (first & second).total() / (first | second).total()
