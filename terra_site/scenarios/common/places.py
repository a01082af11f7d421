"""Places on a map, and the time that it takes to walk between them."""

import math
from collections.abc import Iterable
from typing import Generic, TypeVar

from pydantic import Field

from terra_site.bundle import Place
from terra_site.bundle.names import slug
from terra_site.errors import suggest
from terra_site.gateway.groups import Label
from terra_site.scenarios.common.naming import Directory, Named
from terra_site.userfiles import KeyPath, Mistakes

METRES_PER_SECOND = 1.0


class Location(Named):
    """A place as a YAML file gives it. A scenario adds what can be done there."""

    name: Label
    description: str = Field(default="", max_length=400)
    x: float = Field(ge=-100_000, le=100_000)
    """Metres east."""
    y: float = Field(ge=-100_000, le=100_000)
    """Metres south."""

    def _usual_id(self) -> str:
        """`The Mill` is `mill`."""
        return slug(self.name).removeprefix("the-")


L = TypeVar("L", bound=Location)


class Map(Generic[L]):
    def __init__(self, locations: Iterable[L], edition: int = 2) -> None:
        self.locations = {location.id: location for location in locations}
        self._directory = Directory(edition)
        for id, location in self.locations.items():
            self._directory.add(id, location.name, has_lookalike=location.has_lookalike)

    def __getitem__(self, id: str) -> L:
        return self.locations[id]

    def find(self, typed: str) -> str | None:
        return self._directory.find(typed)

    def named(self, typed: str, keys: KeyPath) -> L:
        """The place that the setting at `keys` names."""
        if id := self.find(typed):
            return self[id]
        advice = suggest(typed, (location.name for location in self.locations.values()))
        raise Mistakes((keys, f"there is no place '{typed}'. {advice}"))

    def walk_seconds(self, start: str, end: str, step_seconds: int) -> int:
        """How long a walk takes: in a straight line, rounded up to whole steps."""
        metres = math.dist((self[start].x, self[start].y), (self[end].x, self[end].y))
        return max(1, math.ceil(metres / METRES_PER_SECOND / step_seconds)) * step_seconds

    def places(self) -> list[Place]:
        """The map's places, in the form in which a bundle keeps them."""
        return [
            Place(id=id, name=each.name, description=each.description, x=each.x, y=each.y)
            for id, each in self.locations.items()
        ]
