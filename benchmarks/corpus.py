"""Archives of any size, for benchmarks.

The text is synthetic, and no model's. Words are drawn one by one from a vocabulary of 60,000 by
Zipf's law: common English words first, then made-up words with English endings. It has the word
frequencies of prose but no grammar, so it compresses worse than prose does.
"""

import random
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from terra_site.bundle import Agent, Bundle, Event, Kind, Manifest, Place, Status
from terra_site.bundle.events import day_of
from terra_site.bundle.writer import new_bundle
from terra_site.version import __version__

VOCABULARY_SIZE = 60_000
SECONDS_PER_STEP = 600
SCENES_PER_STEP = 2

_BATCH = 1000
_STOPS = list("......??!")
_COMMON = """the and to of I a you it in that is we for was have not with on be this but at my are
so what do they if as there all can me about will your no one just from he she our had would out
up like know it's don't think some more when here by them time how now an or been then good day
could who see were go well get need today any us back bread work has come want should still
before after too much very only last down over little something said home why where help right
morning night water make way again enough never take tell than because around people first other
food market field mill river winter keep long thing everyone find tomorrow might feel asked three
old ever coins house together left found give heard child hungry tired remember looks maybe
thank friend cold warm rain harvest share door fire sleep walk garden village neighbour jar
cracked starve starved times promise worry story honest quiet early late flour apples fence"""
_ONSETS = "b bl br c ch cl cr d dr f fl g gr h j k l m n p pl pr r s sh sp st t th tr v w a e i o"
_RIMES = "a e i o u an en in on ar er or al el ol ast est ock ea ou ai am et ump"
_ENDINGS = ("", "", "", "", "", "s", "s", "ed", "ing", "ly", "er")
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


@cache
def vocabulary() -> list[str]:
    """Commonest first."""
    chance = random.Random(0)
    onsets, rimes = _ONSETS.split(), _RIMES.split()
    words = dict.fromkeys(_COMMON.split())
    while len(words) < VOCABULARY_SIZE:
        syllables = (chance.choice(onsets) + chance.choice(rimes) for _ in range(2))
        words["".join(syllables) + chance.choice(_ENDINGS)] = None
    return list(words)


def write_archive(folder: Path, lines: int, runs: int = 1, seed: int = 0) -> list[Bundle]:
    """`lines` events of about 19 words each, shared evenly among `runs` villages of 30 agents."""
    sizes = [(lines + number) // runs for number in range(runs)]
    return [
        write_run(folder / f"corpus-{seed}-{number:03}", size) for number, size in enumerate(sizes)
    ]


def write_run(path: Path, lines: int) -> Bundle:
    """The text depends on the folder's name, and a longer run begins as a shorter one does."""
    manifest = Manifest(
        terra_version=__version__,
        title=f"Synthetic text, {path.name}",
        scenario="corpus",
        clock="days",
        cast=CAST,
        places=PLACES,
    )
    drafts = enumerate(islice(_drafts(random.Random(path.name)), lines))
    steps = 0
    with new_bundle(path, manifest) as writer:
        while events := [Event(seq=seq, **draft) for seq, draft in islice(drafts, 10_000)]:
            writer.append_events(events)
            steps = events[-1].step + 1
        writer.update_manifest(status=Status.COMPLETE, steps=steps)
    return Bundle(path)


def _drafts(chance: random.Random) -> Iterator[dict[str, Any]]:
    scene, lines = 0, _lines(np.random.default_rng(chance.getrandbits(64)))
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


def _lines(chance: np.random.Generator) -> Iterator[str]:
    sentences = _sentences(chance)
    while True:
        for count in chance.integers(1, 4, _BATCH).tolist():
            yield " ".join(islice(sentences, count))


def _sentences(chance: np.random.Generator) -> Iterator[str]:
    while True:
        lengths = chance.integers(4, 17, _BATCH).tolist()
        ranks = np.searchsorted(_zipf(), chance.random(sum(lengths)) * _zipf()[-1])
        words = map(vocabulary().__getitem__, ranks.tolist())
        for length, stop in zip(lengths, chance.choice(_STOPS, _BATCH).tolist(), strict=True):
            sentence = " ".join(islice(words, length))
            yield sentence[0].upper() + sentence[1:] + stop


@cache
def _zipf() -> NDArray[np.float64]:
    """As in English, "the" is one word in twenty, and a hundred words make half of the text."""
    return np.cumsum((np.arange(1, VOCABULARY_SIZE + 1) + 1.7) ** -1.1)
