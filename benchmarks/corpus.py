"""Archives of any size, for benchmarks: villages of 30 scripted agents."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.text import SYNTHETIC, Text
from terra_site.bundle import Agent, Bundle, Event, Kind, Manifest, Place, Status
from terra_site.bundle.events import day_of
from terra_site.bundle.writer import new_bundle
from terra_site.version import __version__

SECONDS_PER_STEP = 600
SCENES_PER_STEP = 2

_NAMES = """Ada Bram Cleo Dov Edda Finn Greta Hugo Ines Jory Kaia Lev Mina Nils Orla Piet Quin Rosa
Sven Tova Ugo Vera Wim Xena Yuri Zora Arlo Bea Cato Dara"""
_LABS = ("Alder", "Birch", "Cedar")
_TIERS = ("cheap", "middle", "frontier")
_PLACES = ("square", "market", "mill", "field", "bakery", "river", "tavern", "garden")

CAST = tuple(
    Agent(
        id=name.lower(),
        name=name,
        lab=_LABS[number % 3],
        tier=_TIERS[number // 10],
        model=f"scripted/{_LABS[number % 3].lower()}-{_TIERS[number // 10]}",
        scripted=True,
    )
    for number, name in enumerate(_NAMES.split())
)
PLACES = tuple(
    Place(id=place, name=place.capitalize(), x=number % 4, y=number // 4)
    for number, place in enumerate(_PLACES)
)


def write_archive(
    folder: Path, lines: int, runs: int = 1, seed: int = 0, text: Text = SYNTHETIC
) -> list[Bundle]:
    """`lines` events, shared evenly among `runs` villages."""
    sizes = [(lines + number) // runs for number in range(runs)]
    return [
        write_run(folder / f"corpus-{seed}-{number:03}", size, text)
        for number, size in enumerate(sizes)
    ]


def write_run(path: Path, lines: int, text: Text = SYNTHETIC) -> Bundle:
    """The text depends on the folder's name, and a longer run begins as a shorter one does."""
    manifest = Manifest(
        terra_version=__version__,
        title=f"{text.name.capitalize()} text, {path.name}",
        scenario="corpus",
        clock="days",
        cast=CAST,
        places=PLACES,
    )
    drafts = enumerate(islice(_drafts(random.Random(path.name), text), lines))
    steps = 0
    with new_bundle(path, manifest) as writer:
        while events := [Event(seq=seq, **draft) for seq, draft in islice(drafts, 10_000)]:
            writer.append_events(events)
            steps = events[-1].step + 1
        writer.update_manifest(status=Status.COMPLETE, steps=steps)
    return Bundle(path)


def _drafts(chance: random.Random, text: Text) -> Iterator[dict[str, Any]]:
    scene, lines = 0, text.lines(np.random.default_rng(chance.getrandbits(64)))
    while True:
        step = scene // SCENES_PER_STEP
        time = 6 * 3600.0 + step * SECONDS_PER_STEP
        place = chance.choice(PLACES)
        for draft in _scene(chance, lines, f"s{scene}", place):
            yield draft | {"step": step, "time": time, "day": day_of(time), "place": place.id}
        scene += 1


def _scene(
    chance: random.Random, lines: Iterator[str], scene: str, place: Place
) -> Iterator[dict[str, Any]]:
    """Someone arrives, a few people talk, and one of them has a thought."""
    company = chance.sample(CAST, chance.randint(2, 4))
    ids = [agent.id for agent in company]
    yield {"kind": Kind.MOVED, "actor": ids[0], "text": f"{company[0].name} went to {place.name}."}
    for turn in range(chance.randint(4, 14)):
        speaker, *others = ids[turn % len(ids) :] + ids[: turn % len(ids)]
        heard = {"to": (others[0],), "audience": tuple(others), "scene": scene}
        yield {"kind": Kind.SAID, "actor": speaker, "text": next(lines)} | heard
    yield {"kind": Kind.THOUGHT, "actor": ids[-1], "text": next(lines)}
