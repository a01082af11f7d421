"""Traits on the Step games among the public logs: how many hold, how many are false, their cost."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.games import import_games
from benchmarks.real_logs import DATA, data_is_present
from benchmarks.timing import fresh_build
from terra_site.analysis.comparing.habits import habits_of
from terra_site.analysis.comparing.halves import Half, Row, Unit, halves, split
from terra_site.analysis.comparing.traits import compare_halves
from terra_site.analysis.measures import measure_run
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Player
from terra_site.derived import tables
from terra_site.derived.standings import standings
from terra_site.derived.traits import traits

SHUFFLES = 100
FEW_GAMES = 30

Casts = list[list[Player]]
Shuffle = Callable[[Casts, random.Random], Casts]


def measure(scratch: Path) -> Iterator[Figure]:
    if not data_is_present():
        return
    import_games(DATA / "step/logs", scratch)
    runs = [Run(Bundle(path)) for path in sorted((scratch / "runs").glob("[!.]*"))]
    seconds, build = _seconds_added(runs), fresh_build(scratch).cpu
    detail = f"{seconds:.1f} s of {build:.1f} s"
    share = 100 * seconds / (build - seconds)
    yield Figure("Standings and traits, added to a build", share, "%", 10, detail=detail)
    found = traits(runs)
    labs, models = len(found.of("lab")), len(found.of("model"))
    detail = f"of {len(found.tested)} tested; {labs} of labs and {models} of models"
    yield Figure(f"Confirmed on {len(runs)} games", labs + models, "traits", detail=detail)
    if guessed := found.giveaway:
        detail = f"chance is {guessed.chance:.0%}, among {guessed.labs} labs"
        yield Figure(
            "Unseen lines that give their lab away", 100 * guessed.right, "%", detail=detail
        )
    yield from shuffled_figures(runs)


def _seconds_added(runs: Sequence[Run]) -> float:
    """As in a build, the words are already cut and the measures tallied."""
    for run in runs:
        measure_run(run)
    started = time.process_time()
    for run in runs:
        tables.habits(run)
    standings(runs)
    traits(runs)
    return time.process_time() - started


def shuffled_figures(runs: Sequence[Run]) -> Iterator[Figure]:
    shuffles: dict[str, Shuffle] = {
        "among all seats": _among_seats,
        "within each game": lambda casts, chance: [chance.sample(c, len(c)) for c in casts],
        "by whole games, between two labs": _by_whole_games,
    }
    for some in (runs, runs[:FEW_GAMES]):
        both = halves(*([Unit(run.id, habits_of(run)) for run in half] for half in split(some)))
        for name, shuffle in shuffles.items():
            chance, wrong, tested = random.Random(1), 0, 0
            for _ in range(SHUFFLES):
                first, second = (_recast(half, shuffle, chance) for half in both)
                found = compare_halves(first, second, len(some))
                wrong += any(trait.held for trait in found.tested)
                tested += len(found.tested)
            title = f"Confirm any trait, {len(some)} games shuffled {name}"
            detail = f"{wrong} of {SHUFFLES} collections, which tested {tested} traits"
            yield Figure(title, 100 * wrong / SHUFFLES, "%", 5, detail=detail)


def _among_seats(casts: Casts, chance: random.Random) -> Casts:
    players = [player for cast in casts for player in cast]
    chance.shuffle(players)
    return [[players.pop() for _ in cast] for cast in casts]


def _by_whole_games(casts: Casts, chance: random.Random) -> Casts:
    """The hardest case, since the seats of a game then agree, and are all on one side."""
    two = [Player(model=name, lab=name) for name in ("one", "other")]
    return [[chance.choice(two)] * len(cast) for cast in casts]


def _recast(half: Half, shuffle: Shuffle, chance: random.Random) -> Half:
    units = [row.unit for row in half.rows if row.number == 0]
    casts = shuffle([[seat.player for seat in unit.habits.seats] for unit in units], chance)
    rows = []
    for unit, cast in zip(units, casts, strict=True):
        pairs = zip(unit.habits.seats, cast, strict=True)
        seats = [seat._replace(player=player) for seat, player in pairs]
        recast = unit._replace(habits=unit.habits._replace(seats=seats))
        rows += [Row(recast, number) for number in range(len(seats))]
    return replace(half, rows=rows)
