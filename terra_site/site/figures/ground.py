"""The ground of a run's map: where places stand, what they look like, and the paths between."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt, tau
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from terra_site.analysis.run import Run
from terra_site.bundle import Place
from terra_site.tokens import words

WIDTH, HEIGHT, MARGIN = 1000, 640, 70
MOST_PLACES_ARRANGED = 300
TREES = 70
# The last of a name's words that is listed here chooses its drawing in `macros/ground.html`.
DRAWINGS = {
    "fire": "fire campfire hearth",
    "well": "well fountain pump spring",
    "water": "river lake pond stream shore beach pier dock harbour harbor riverbank ford sea marsh",
    "field": "field fields farm garden gardens meadow pasture allotment",
    "trees": "forest wood woods grove orchard park",
    "square": "square plaza green common yard alley street road bridge deck hallway corridor court",
    "shop": "market store shop cafe bakery pub inn tavern bar diner restaurant pharmacy",
    "hall": "hall library college school church chapel temple museum station courthouse bank",
    "works": "mill forge smithy workshop factory mine barn storehouse warehouse engine",
    "room": "room cell office lab saloon cabin",
    "house": "house home cottage apartment hut",
}
_DRAWING_OF = {word: drawing for drawing, listed in DRAWINGS.items() for word in listed.split()}
_GOLDEN_ANGLE = tau * 0.381966

Points = NDArray[np.float64]


class GroundPath(NamedTuple):
    shape: str
    """As SVG gives it."""
    width: float


@dataclass(frozen=True)
class MapGround:
    places: list[Place]
    """In the picture's units."""
    drawings: list[str]
    paths: list[GroundPath]
    trees: list[tuple[int, int]]
    is_surveyed: bool
    """Whether the record has coordinates."""
    is_indoors: bool


def ground_of(run: Run) -> MapGround:
    known = {place.id: place for place in run.manifest.places}
    used = dict.fromkeys(event.place for event in run.events if event.place)
    places = list(({id: known.get(id, Place(id=id, name=id)) for id in used} | known).values())
    if not places:
        return MapGround([], [], [], [], False, False)
    walks = _walks(run, {place.id: number for number, place in enumerate(places)})
    is_surveyed = all(place.x is not None and place.y is not None for place in places)
    given = np.array([(p.x, p.y) for p in places], float) if is_surveyed else _spiral(places, walks)
    points = _fitted(given)
    if len(places) <= MOST_PLACES_ARRANGED:
        points = _spread(points)
    drawings = [_drawing(place.name) for place in places]
    is_indoors = 2 * drawings.count("room") >= len(places)
    placed = [
        Place(id=place.id, name=place.name, description=place.description, x=x, y=y)
        for place, (x, y) in zip(places, points.round().astype(int).tolist(), strict=True)
    ]
    trees = [] if is_indoors else _trees(points)
    return MapGround(placed, drawings, _paths(points, walks), trees, is_surveyed, is_indoors)


def _drawing(name: str) -> str:
    named = (_DRAWING_OF.get(word) for word in reversed(words(name.replace("_", " "))))
    return next(filter(None, named), "house")


def _walks(run: Run, numbers: dict[str, int]) -> Counter[tuple[int, int]]:
    """How often anyone went from one place straight to another, in either direction."""
    walks: Counter[tuple[int, int]] = Counter()
    for agent in run.agents:
        route = (numbers[event.place] for event in run.of_actor(agent) if event.place)
        walks.update((min(a, b), max(a, b)) for a, b in pairwise(route) if a != b)
    return walks


def _spiral(places: list[Place], walks: Counter[tuple[int, int]]) -> Points:
    """Evenly, as the seeds of a sunflower, with the busiest place in the middle."""
    traffic = np.zeros(len(places))
    for pair, count in walks.items():
        traffic[list(pair)] += count
    ranks = np.argsort(np.argsort(-traffic, kind="stable"))
    angles = _GOLDEN_ANGLE * ranks
    return np.array(np.sqrt(ranks)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))


def _fitted(points: Points) -> Points:
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    shares = np.where(span > 0, (points - low) / np.where(span > 0, span, 1), 0.5)
    return np.array(MARGIN + shares * (np.array([WIDTH, HEIGHT]) - 2 * MARGIN))


def _spread(points: Points) -> Points:
    """Places that stand too close for their drawings and names push each other apart."""
    room = min(170, 0.8 * sqrt((WIDTH - MARGIN) * (HEIGHT - MARGIN) / len(points)))
    # A nudge, for places that share a spot.
    points = points + np.random.default_rng(0).uniform(-0.5, 0.5, points.shape)
    for _ in range(60):
        gaps = points[:, None] - points[None]
        distances = np.linalg.norm(gaps, axis=2, keepdims=True) + 1e-9
        points += (gaps / distances * np.clip(room - distances, 0, None)).sum(axis=1) / 4
        points = points.clip(MARGIN, (WIDTH - MARGIN, HEIGHT - MARGIN))
    return points


def _paths(points: Points, walks: Counter[tuple[int, int]]) -> list[GroundPath]:
    """The shortest walks that join every place that anyone walked to, and the commonest."""
    by_length = sorted(walks, key=lambda pair: np.linalg.norm(points[pair[0]] - points[pair[1]]))
    chosen, islands = [pair for pair, _ in walks.most_common(3)], np.arange(len(points))
    for a, b in by_length:
        if islands[a] != islands[b]:
            islands[islands == islands[a]] = islands[b]
            chosen.append((a, b))
    most, paths = max(walks.values(), default=1), []
    for a, b in dict.fromkeys(chosen):
        (x, y), (to_x, to_y), bend = points[a], points[b], 0.12 if (a + b) % 2 else -0.12
        via = (x + to_x) / 2 + bend * (to_y - y), (y + to_y) / 2 - bend * (to_x - x)
        shape = f"M{x:.0f} {y:.0f}Q{via[0]:.0f} {via[1]:.0f} {to_x:.0f} {to_y:.0f}"
        paths.append(GroundPath(shape, round(3 + 6 * sqrt(walks[a, b] / most), 1)))
    return paths


def _trees(points: Points) -> list[tuple[int, int]]:
    """Scenery, wherever no place is near."""
    chance = Random(len(points))
    spots = [(chance.randrange(WIDTH), chance.randrange(HEIGHT)) for _ in range(TREES)]
    return [spot for spot in spots if np.linalg.norm(points - spot, axis=1).min() > MARGIN]
