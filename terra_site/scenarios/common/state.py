"""The state that every world of people has: who is where, what they need, and who is talking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from terra_site.bundle.clock import moment
from terra_site.engine.config import RunConfig
from terra_site.engine.protocols import Seat
from terra_site.scenarios.common.conversations import Address, Conversations, Heard
from terra_site.scenarios.common.naming import Directory
from terra_site.scenarios.common.places import L, Map


@dataclass(slots=True)
class Need:
    """A need, such as hunger: a gauge from 0 (none) to 1 (as bad as it gets)."""

    level: float = 0.0
    seconds_at_worst: float = 0.0
    """How long it has stood at 1 without a break. A world decides how much of that kills."""

    def change(self, amount: float, seconds: float = 0) -> None:
        """Worsen by `amount`, or ease by a negative one, over `seconds`."""
        was_at_worst = self.level == 1
        self.level = min(1.0, max(0.0, self.level + amount))
        at_worst = was_at_worst and self.level == 1
        self.seconds_at_worst = self.seconds_at_worst + seconds if at_worst else 0.0

    def in_words(self, scale: Sequence[str]) -> str:
        """The word for its level, from a scale of equal bands that runs from best to worst."""
        return scale[min(len(scale) - 1, int(self.level * len(scale)))]


def gauges(needs: Mapping[str, Need]) -> dict[str, float]:
    """The level of each need, for an event's `data["gauges"]`."""
    return {name: round(need.level, 2) for name, need in needs.items()}


@dataclass(kw_only=True, eq=False)
class Person:
    id: str
    name: str
    place: str
    """The id of the place where they are, or are walking to."""
    alive: bool = True
    """False once they have died, or left the world for good."""


P = TypeVar("P", bound=Person)


class BaseState(Generic[P, L]):
    """People on a map. A world adds its own goods, quantities and the like."""

    noun = "person"
    """What messages call one of the world's people."""

    def __init__(self, config: RunConfig, map: Map[L], time: int) -> None:
        self.config, self.map = config, map
        self.step, self.time = 0, time
        self.seats: list[Seat] = []
        self.people: dict[str, P] = {}
        """Everyone so far by id, the dead included."""
        self.directory = Directory(config.edition)
        self.talk = Conversations()

    @property
    def living(self) -> list[P]:
        return [person for person in self.people.values() if person.alive]

    def company(self, who: P) -> list[P]:
        """The others who are in the same place."""
        return [other for other in self.living if other.place == who.place and other is not who]

    def named(self, name: str) -> P:
        """The person whom an intervention names, which `arrivals_among` has checked."""
        return self.people[self.directory.find(name) or ""]

    def add(self, person: P, has_lookalike: bool) -> None:
        self.people[person.id] = person
        self.directory.add(person.id, person.name, has_lookalike=has_lookalike)

    def seat(self, person: P, group: int, persona: str, **traits: Any) -> None:
        """Have the model of this group play the person. Empty traits are left out."""
        traits = {name: value for name, value in traits.items() if value}
        self.seats.append(
            Seat(id=person.id, name=person.name, group=group, persona=persona, traits=traits)
        )

    def common_facts(self, who: P, address: Address | None) -> dict[str, Any]:
        """The facts of a turn that the mind and the common prompts read in every world."""
        return {
            "time": self.time,
            "moment": moment(self.time, "days"),
            "here": self.map[who.place],
            "scene": self.talk.scene(who.place, self.step),
            "heard": Heard.of(address, self.directory.names),
        }
