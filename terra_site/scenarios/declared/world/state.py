"""The state of a declared world: its people, its quantities and the ballots not yet counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from terra_site.bundle.events import SECONDS_PER_DAY, day_of
from terra_site.bundle.names import unused
from terra_site.engine.randomness import seeded
from terra_site.minds.prompts import Prompts
from terra_site.scenarios.common.places import Map
from terra_site.scenarios.common.state import BaseState, Person
from terra_site.scenarios.declared.world.arithmetic import EvaluationError, Level, as_recorded
from terra_site.scenarios.declared.world.formulas import Scope
from terra_site.scenarios.declared.world.rulebook import Rulebook
from terra_site.scenarios.declared.world.settings import WorldConfig, WorldPersona, WorldPlace
from terra_site.userfiles import KeyPath


@dataclass(kw_only=True, eq=False)
class Character(Person):
    persona: WorldPersona
    role: str
    map: Map[WorldPlace]
    levels: dict[str, Level]
    introduction: str = ""
    """The persona as prompts give it."""
    doing: str = ""
    """The verb of what keeps them busy."""
    busy_until: int = 0
    last_turn: int = -1
    done_today: Counter[str] = field(default_factory=Counter)

    @property
    def at(self) -> WorldPlace:
        return self.map[self.place]

    def __str__(self) -> str:
        return self.name

    def __getitem__(self, name: str) -> Level:
        """What a formula reads as `me.NAME`."""
        if name in self.levels:
            return self.levels[name]
        built_in: dict[str, Level] = {
            "name": self.name,
            "role": self.role,
            "place": self.at.name,
            "job": self.persona.job or "",
            "age": self.persona.age or 0,
        }
        return built_in[name]


@dataclass(frozen=True)
class Crowd:
    """`all` or `here` in a formula. Its people are looked up only if it is read."""

    people: Callable[[], list[Character]]

    def __getitem__(self, name: str) -> list[Level]:
        return [person[name] for person in self.people()]

    def __iter__(self) -> Iterator[Character]:
        return iter(self.people())


class WorldState(BaseState[Character, WorldPlace]):
    config: WorldConfig

    def __init__(
        self, config: WorldConfig, map: Map[WorldPlace], rulebook: Rulebook, usual_role: str
    ) -> None:
        super().__init__(config, map, config.clock.time_of(0))
        self.rulebook, self.clock, self.arithmetic = rulebook, config.clock, config.arithmetic
        self.usual_role = usual_role
        """The role of all who are dealt no other, newcomers included."""
        self.levels = {name: quantity.start for name, quantity in config.world.items()}
        self.ballots: defaultdict[str, dict[str, Character | str]] = defaultdict(dict)
        """By vote, and then by voter."""
        self.unrecorded: dict[tuple[Character | None, str], None]
        self.unrecorded = dict.fromkeys((None, name) for name in self.levels)
        """The quantities that have changed since an event last held them, by owner and name."""
        self.faults: list[tuple[KeyPath, str]] = []
        """Each formula that could not be worked out, and why."""

    def company(self, who: Character) -> list[Character]:
        return [other for other in super().company(who) if "go" not in (other.doing, who.doing)]

    def add_character(self, persona: WorldPersona, role: str) -> Character:
        config, map = self.config, self.map
        levels = {name: quantity.start for name, quantity in config.each.items()}
        character = Character(
            id=unused(persona.id, self.people),
            name=persona.name,
            place=map.named(persona.home, ()).id if persona.home else next(iter(map.locations)),
            persona=persona,
            role=role,
            map=map,
            levels=levels | (config.roles[role].has if role else {}) | persona.has,
        )
        self.add(character, persona.has_lookalike)
        self.unrecorded |= dict.fromkeys((character, name) for name in levels)
        return character

    def introduce(self, who: Character, group: int, prompts: Prompts, ties: dict[str, str]) -> None:
        """Write a character's persona and seat them, once all who share their role are added."""
        persona, role = who.persona, self.config.roles.get(who.role)
        alike = [each.name for each in self.living if each.role == who.role and each is not who]
        options = self.rulebook.options.values()
        facts = {
            **dict(persona),
            "ties": ties,
            "role": who.role,
            "role_about": role.about if role else "",
            "fellows": alike if role and role.know_each_other else [],
            "own_actions": [o.form for o in options if who.role in o.settings.roles],
        }
        who.introduction = prompts.render("persona", facts)
        traits = {"home": who.place, "job": persona.job, "age": persona.age, "role": who.role}
        self.seat(who, group, who.introduction, **traits)

    def scope(self, me: Character | None = None, chance_of: str | None = None) -> dict[str, Any]:
        """What formulas can name. Each use of chance has its own stream, named by `chance_of`."""
        scope = {
            "world": self.levels,
            "all": Crowd(lambda: self.living),
            "day": day_of(self.time),
            "hour": self.arithmetic.kept(
                self.arithmetic.operate("/", self.time % SECONDS_PER_DAY, 3600)
            ),
            "step": self.step,
        }
        if me:
            scope |= {"me": me, "here": Crowd(lambda: [me, *self.company(me)])}
        if chance_of:
            stream = seeded(self.config.seed, chance_of, self.step, me.id if me else "")
            scope |= self.arithmetic.by_chance(stream)
        return scope

    def filled_in(self, text: str, me: Character | None = None) -> str:
        """Text from the config, with the present values in any descriptions that it holds."""
        descriptions = self.rulebook.descriptions

        def told(written: re.Match[str]) -> str:
            try:
                return str(descriptions[written[0]](self.scope(me)))
            except EvaluationError as fault:
                self.note_fault(fault)
                return "(This cannot be worked out just now.)"

        held = sorted((each for each in descriptions if each in text), key=len, reverse=True)
        return re.sub("|".join(map(re.escape, held)), told, text) if held else text

    def audience(self, seen_by: Iterable[str], scope: Scope) -> list[str]:
        """The ids of the living whom a `seen_by` names."""
        named: set[Character] = set()
        for name in seen_by:
            who = scope.get(name)
            if isinstance(who, Crowd | Character):
                named.update(who if isinstance(who, Crowd) else [who])
            else:
                named.update(each for each in self.living if each.role == name)
        return [each.id for each in self.living if each in named]

    def levels_of(self, owner: Character | None) -> dict[str, Level]:
        return owner.levels if owner else self.levels

    def take_unrecorded(self, among: Iterable[tuple[Character | None, str]]) -> dict[str, Any]:
        """Mark these quantities as recorded. Returns the new values, for an event's `data`."""
        of_world, of_agents = dict[str, Level](), defaultdict[str, dict[str, Level]](dict)
        for owner, name in list(among):
            if (owner, name) in self.unrecorded:
                del self.unrecorded[owner, name]
                plain = as_recorded(self.levels_of(owner)[name])
                (of_agents[owner.id] if owner else of_world)[name] = plain
        changes = {"levels": of_world, "levels_of": dict(of_agents)}
        return {key: values for key, values in changes.items() if values}

    def note_fault(self, fault: EvaluationError) -> None:
        guard = "Guard it with `needs`, `when`, or min() and max()."
        noted = (fault.keys, f"when it was played, {fault}. {guard}")
        if noted not in self.faults:
            self.faults.append(noted)
