"""From a config and its files to a world at its first step."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from logging import getLogger
from pathlib import Path
from typing import Any

from terra_site.bundle.names import unused
from terra_site.engine.casting import deal
from terra_site.engine.protocols import Seat
from terra_site.engine.randomness import seeded
from terra_site.engine.scenario import Inputs
from terra_site.errors import suggest
from terra_site.minds.descriptions import packaged_descriptions
from terra_site.minds.prompts import Prompts
from terra_site.scenarios.common import personas as common
from terra_site.scenarios.common.interventions import arrivals_among
from terra_site.scenarios.common.places import Map
from terra_site.scenarios.common.staging import people_prompts
from terra_site.scenarios.declared.world.actions import GoTo, StayPut
from terra_site.scenarios.declared.world.arithmetic import Level
from terra_site.scenarios.declared.world.checking import rulebook_of
from terra_site.scenarios.declared.world.scripted import BOOK
from terra_site.scenarios.declared.world.settings import (
    PersonaEntry,
    PlaceEntry,
    WorldConfig,
    WorldPersona,
    WorldPlace,
)
from terra_site.scenarios.declared.world.state import Character, WorldState
from terra_site.scenarios.declared.world.typecheck import sort_of_level
from terra_site.userfiles import KeyPath, Mistakes, YamlFile, read_text

MOST_PLACES = 100
_FOLDER = Path(__file__).parent


def templates() -> dict[str, str]:
    return people_prompts(_FOLDER)


def freeze(config: WorldConfig, folder: Path) -> Inputs:
    given = {"personas.yml": config.personas, "places.yml": config.places}
    paths = {name: folder / path for name, path in given.items() if isinstance(path, str)}
    inputs = {name: read_text(path) for name, path in paths.items()}
    inputs |= templates() | packaged_descriptions([StayPut, GoTo]) | BOOK.freeze()
    founding = WorldFounding(config, inputs, {name: str(path) for name, path in paths.items()})
    for doubt in _doubts(config, len(founding.personas)):
        getLogger(__name__).warning(doubt)
    return inputs


def _doubts(config: WorldConfig, personas: int) -> Iterator[str]:
    """What is allowed, but seldom meant."""
    if personas > config.population:
        yield (
            f"Only {config.population} of the {personas} personas take part. For more, raise "
            "`agents` under `models`."
        )
    for number, rule in enumerate(config.rules):
        if (rule.day or 0) > config.days:
            yield f"rules[{number}] is for day {rule.day}, and the run ends with day {config.days}."


class WorldFounding:
    """Checks a world, and settles its people. `sources` says where its files came from."""

    def __init__(
        self, config: WorldConfig, inputs: Inputs, sources: Mapping[str, str] = {}
    ) -> None:
        self._config, self._inputs, self._sources = config, inputs, sources
        self.prompts = Prompts(inputs)
        map = self._read_places()
        self.personas = self._read_personas(map)
        for name, role in config.roles.items():
            self._check_has(role.has, ["roles", name, "has"])
        self.state = WorldState(config, map, rulebook_of(config, map, self.personas))
        founders = [self.personas[index] for index in common.first_of(config, self.personas)]
        self._names = common.names_in_ties(founders)
        self._settle_founders(founders)
        self.arrivals = arrivals_among(config.interventions, self.state.people, "person")

    def settle(self, persona: WorldPersona, group: int) -> Character:
        """Someone who comes later."""
        character = self._character(persona, self._usual_role())
        self._introduce(character, group)
        return character

    def _entries(
        self, key: str, shape: Any
    ) -> tuple[list[Any], KeyPath, AbstractContextManager[None]]:
        """A list in the config or in a file of its own, and how to place the mistakes in it."""
        if not isinstance(given := getattr(self._config, key), str):
            return given, [key], nullcontext()
        name = f"{key}.yml"
        file = YamlFile.parse(self._inputs.get(name, ""), self._sources.get(name, name))
        return file.validate(list[shape]), [], file.placing()

    def _read_places(self) -> Map[WorldPlace]:
        places, keys, placing = self._entries("places", PlaceEntry)
        with placing:
            if not 0 < len(places) <= MOST_PLACES:
                raise Mistakes((keys, f"a world has 1 to {MOST_PLACES} places."))
            common.check_names(places, keys)
        return Map(places, self._config.edition)

    def _read_personas(self, map: Map[WorldPlace]) -> list[WorldPersona]:
        personas, keys, placing = self._entries("personas", PersonaEntry)
        with placing:
            common.check_names(personas, keys)
            common.check_ties(personas, keys)
            common.check_places_of(personas, map, keys)
            for index, persona in enumerate(personas):
                self._check_has(persona.has, [*keys, index, "has"])
                if persona.role and persona.role not in self._config.roles:
                    advice = f"{suggest(persona.role, self._config.roles)} An open one is a `job`."
                    problem = f"'{persona.role}' is not among the secret `roles`. {advice}"
                    raise Mistakes(([*keys, index, "role"], problem))
        return personas

    def _check_has(self, has: Mapping[str, Level], keys: KeyPath) -> None:
        each = self._config.each
        for name, level in has.items():
            if name not in each:
                raise Mistakes(([*keys, name], f"it is not under `each`. {suggest(name, each)}"))
            if (sort := sort_of_level(each[name].start)) != sort_of_level(level):
                raise Mistakes(([*keys, name], f"should be {sort.noun}, as it is under `each`."))
            if not isinstance(level, str) and each[name].bounded(level) != level:
                raise Mistakes(([*keys, name], "lies outside its `min` and `max` under `each`."))

    def _settle_founders(self, founders: Sequence[WorldPersona]) -> None:
        config, roles = self._config, self._dealt_roles(founders)
        characters = [self._character(*pair) for pair in zip(founders, roles, strict=True)]
        strata = [(persona.home, persona.job) for persona in founders]
        groups = deal(config, strata, common.pinned_groups(config, founders))
        for character, group in zip(characters, groups, strict=True):
            self._introduce(character, group)

    def _dealt_roles(self, founders: Sequence[WorldPersona]) -> list[str]:
        """By the run's seed, and not the cast's, so that each run of a study deals afresh."""
        given, usual = [persona.role for persona in founders], self._usual_role()
        open_seats = [index for index, role in enumerate(given) if role is None]
        seeded(self._config.seed, "roles").shuffle(open_seats)
        for name, role in self._config.roles.items():
            wanted = max(0, (role.count or 0) - given.count(name))
            if wanted > len(open_seats):
                problem = "there are not enough agents for these roles. Lower it, or add agents."
                raise Mistakes((["roles", name, "count"], problem))
            for _ in range(wanted):
                given[open_seats.pop()] = name
        return [role or usual for role in given]

    def _usual_role(self) -> str:
        pinned = {persona.role for persona in self.personas}
        uncounted = [name for name, role in self._config.roles.items() if role.count is None]
        usual, *others = [name for name in uncounted if name not in pinned] or [""]
        if others:
            problem = f"only one role can go to all the others. Give this or '{usual}' a `count`."
            raise Mistakes((["roles", others[0]], problem))
        return usual

    def _character(self, persona: WorldPersona, role: str) -> Character:
        config, state = self._config, self.state
        first = next(iter(state.map.locations.values()))
        levels = {name: quantity.start for name, quantity in config.each.items()}
        character = Character(
            id=unused(persona.id, state.characters),
            persona=persona,
            role=role,
            at=state.map.named(persona.home, ()) if persona.home else first,
            levels=levels | (config.roles[role].has if role else {}) | persona.has,
        )
        state.characters[character.id] = character
        state.people.add(character.id, persona.name, has_lookalike=persona.has_lookalike)
        state.untold |= dict.fromkeys((character, name) for name in levels)
        return character

    def _introduce(self, who: Character, group: int) -> None:
        state, persona, role = self.state, who.persona, self._config.roles.get(who.role)
        alike = [each.name for each in state.living if each.role == who.role and each is not who]
        options = state.rulebook.options.values()
        facts = {
            **dict(persona),
            "ties": common.ties_among(persona, self._names),
            "role": who.role,
            "role_about": role.about if role else "",
            "fellows": alike if role and role.know_each_other else [],
            "own_actions": [o.form for o in options if who.role in o.settings.roles],
        }
        who.introduction = self.prompts.render("persona", facts)
        traits = {"home": who.place, "job": persona.job, "age": persona.age, "role": who.role}
        known: dict[str, Any] = {name: value for name, value in traits.items() if value}
        state.seats.append(
            Seat(id=who.id, name=who.name, group=group, persona=who.introduction, traits=known)
        )
