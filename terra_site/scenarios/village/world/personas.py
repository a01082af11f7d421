"""Who lives in the village."""

from collections.abc import Collection, Iterator
from itertools import cycle
from random import Random

from pydantic import Field

from terra_site.gateway.groups import Label, Settings
from terra_site.scenarios.common.personas import (
    BasePersona,
    check_names,
    check_places_of,
    check_ties,
)
from terra_site.scenarios.common.places import Map
from terra_site.scenarios.village.world.grounds import Ground
from terra_site.userfiles import YamlFile

GROWN_UP = 14
ELDER = 60


class Persona(BasePersona):
    age: int = Field(default=30, ge=1, le=120)
    """Under 14 is a child, and from 60 an elder."""
    job: Label = "villager"
    """Work goes best at a place with the same `job`."""
    home: Label | None = None
    """The name of a place. Those without one are spread over the homes."""

    @property
    def age_band(self) -> str:
        return "child" if self.age < GROWN_UP else "elder" if self.age >= ELDER else "adult"


class PersonaParts(Settings):
    """The parts from which a village is filled up beyond its written personas."""

    names: list[str]
    jobs: list[str]
    pasts: list[str]
    ways: list[str]
    cares: list[str]

    def personas(self, random: Random) -> Iterator[Persona]:
        parts = (self.pasts, self.ways, self.cares)
        drawn = [cycle(random.sample(part, len(part))) for part in parts]
        for name, job in zip(self.names, cycle(self.jobs)):
            about = " ".join(next(part) for part in drawn)
            yield Persona(name=name, age=random.randint(17, 64), job=job, about=about)


def read_personas(file: YamlFile) -> list[Persona]:
    personas = file.validate(list[Persona])
    with file.placing():
        check_names(personas)
        check_ties(personas)
    return personas


def check_homes(file: YamlFile, personas: list[Persona], map: Map[Ground]) -> None:
    with file.placing():
        check_places_of(personas, map)


def households_first(
    personas: list[Persona], count: int, random: Random, pinned: Collection[int] = ()
) -> list[Persona]:
    """`count` of the personas, in their own order: the pinned, and then whole households."""
    homes = list(dict.fromkeys(persona.home for persona in personas))
    random.shuffle(homes)
    ranked = sorted(
        range(len(personas)), key=lambda n: (n not in pinned, homes.index(personas[n].home))
    )
    return [personas[index] for index in sorted(ranked[:count])]


def homes_of(personas: list[Persona], map: Map[Ground]) -> list[str]:
    """A place's id for each. A household whose home is not on this map moves as one."""
    free = cycle(id for id, ground in map.locations.items() if ground.home)
    named = dict.fromkeys(persona.home for persona in personas if persona.home)
    found = {name: map.find(name) or next(free) for name in named}
    return [found[persona.home] if persona.home else next(free) for persona in personas]
