"""Personas, as every world of people reads them, and which models are pinned to them."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import Field

from terra_site.bundle.names import slug
from terra_site.engine.config import RunConfig
from terra_site.errors import suggest
from terra_site.gateway.groups import Label
from terra_site.scenarios.common.naming import Directory, Named, tell_apart
from terra_site.scenarios.common.places import Map
from terra_site.userfiles import KeyPath, Mistakes

N = TypeVar("N", bound=Named)


class BasePersona(Named):
    name: Label
    """The agent's id is made from it."""
    age: int | None = Field(default=None, ge=1, le=120)
    """In years."""
    job: Label | None = None
    """Such as `stoker`."""
    home: Label | None = None
    """The name of the place where the agent starts."""
    about: str = Field(default="", max_length=2000)
    """Addressed to the agent: `You keep bees.`"""
    ties: dict[Label, Label] = Field(default={}, max_length=12)
    """What other personas, by name, are to this one: `your sister`."""
    things: list[Label] = []
    """The objects that `about` names. In a village, any others spoken of count as invented."""


def check_names(entries: Sequence[Named], keys: KeyPath = ()) -> None:
    """Refuse a repeated name, and give each entry an id of its own. `keys` lead to the list."""
    seen = set()
    for index, entry in enumerate(entries):
        if entry.name in seen:
            raise Mistakes(([*keys, index, "name"], "an earlier entry has this name. Change one."))
        seen.add(entry.name)
    tell_apart(entries)


def check_personas(
    personas: Sequence[BasePersona], map: Map[Any] | None, keys: KeyPath = ()
) -> None:
    """Refuse a repeated name, a tie to nobody and, if a map is given, a home that is not on it."""
    check_names(personas, keys)
    names = _names_by_key(personas)
    for index, persona in enumerate(personas):
        for other in persona.ties:
            if other not in names and slug(other) not in names:
                problem = f"no persona has this name. {suggest(other, names.values())}"
                raise Mistakes(([*keys, index, "ties", other], problem))
    for index, persona in enumerate(personas):
        if map and persona.home:
            map.named(persona.home, [*keys, index, "home"])


def ties_among(persona: BasePersona, founders: Sequence[BasePersona]) -> dict[str, str]:
    """A persona's ties by name, less those to personas who do not take part."""
    names = _names_by_key(founders)
    ties = {names.get(name, names.get(slug(name))): tie for name, tie in persona.ties.items()}
    return {name: tie for name, tie in ties.items() if name}


def _names_by_key(personas: Sequence[BasePersona]) -> dict[str, str]:
    """The key is the name's slug, which forgives case and accents, unless two share that."""
    return {each.name if each.has_lookalike else each.id: each.name for each in personas}


def pinned_groups(config: RunConfig, personas: Sequence[Named]) -> dict[int, int]:
    """By the index of each persona that a group's `plays` names, the index of that group."""
    directory, pinned = Directory(config.edition), dict[int, int]()
    for persona in personas:
        directory.add(persona.id, persona.name, has_lookalike=persona.has_lookalike)
    for group, entry in enumerate(config.models):
        for name in entry.plays:
            keys: KeyPath = ["models", group, "plays"]
            if (id := directory.find(name)) is None:
                advice = suggest(name, directory.names.values())
                raise Mistakes((keys, f"'{name}' names no one persona. {advice}"))
            if (index := list(directory.names).index(id)) in pinned:
                raise Mistakes((keys, f"'{name}' is named twice. One model plays a persona."))
            pinned[index] = group
    return pinned


def choose_founders(
    config: RunConfig, personas: Sequence[N], rank: Callable[[N], int] = lambda _: 0
) -> list[N]:
    """Those who take part, in their own order: all that are pinned, then the lowest in rank."""
    if len(personas) < config.population:
        problem = f"{len(personas)} personas for {config.population} agents."
        raise Mistakes((["personas"], f"{problem} Add personas, or lower `agents`."))
    pinned = pinned_groups(config, personas)
    ranked = sorted(range(len(personas)), key=lambda n: (n not in pinned, rank(personas[n])))
    return [personas[index] for index in sorted(ranked[: config.population])]
