"""A declared world as the step loop drives it.

A step has its timed rules and interventions, then speech, then actions, then walks, then votes and
rules. So everyone who was there when an agent chose to speak or act still is.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from terra_site.bundle.clock import moment
from terra_site.engine.actions import Action
from terra_site.engine.protocols import Decision, Draft, Seat, Turn
from terra_site.english import listed
from terra_site.minds.memory import in_full
from terra_site.scenarios.common.conversations import Address, Heard
from terra_site.scenarios.common.interventions import News, Say, as_intervention, news_for, said_to
from terra_site.scenarios.declared.events import WorldKind
from terra_site.scenarios.declared.world.actions import GoTo, WorldAct
from terra_site.scenarios.declared.world.arithmetic import Level
from terra_site.scenarios.declared.world.effects import untold_changes
from terra_site.scenarios.declared.world.founding import WorldFounding
from terra_site.scenarios.declared.world.rulebook import Option, values_on_offer
from terra_site.scenarios.declared.world.rules import Happenings
from terra_site.scenarios.declared.world.scripted import Prospects
from terra_site.scenarios.declared.world.settings import (
    Quantity,
    WorldIntervention,
    WorldPersona,
    WorldPlace,
)
from terra_site.scenarios.declared.world.state import Character, WorldState

MOST_OTHERS_SHOWN = 30


class Repertoire(NamedTuple):
    """All that those of one role can choose. It is the same on every turn, and so is the schema."""

    options: list[Option]
    actions: list[type[Action]]
    values: Mapping[str, Sequence[str]]
    arguments: str
    """The fields for the actions' arguments, in words."""


class DeclaredWorld:
    def __init__(self, founding: WorldFounding, built_in: Sequence[type[Action]]) -> None:
        self.state = founding.state
        self._founding, self._built_in = founding, built_in
        self._happenings = Happenings(self.state)
        self._decisions: list[Decision] = []
        self._repertoires: dict[str, Repertoire] = {}
        self._steps_done = 0

    @property
    def seats(self) -> Sequence[Seat]:
        return self.state.seats

    @property
    def time(self) -> int:
        return self.state.time

    @property
    def most_steps(self) -> int:
        return self.state.config.days * self.state.clock.steps_per_day

    @property
    def finished(self) -> bool:
        return (
            self._happenings.ended or self._steps_done == self.most_steps or not self.state.living
        )

    def begin(self, step: int) -> Iterator[Draft]:
        state = self.state
        state.step, state.time = step, state.clock.time_of(step)
        if step == 0:
            yield from untold_changes(state, WorldKind.BEGAN, "At the start, ")
        elif state.clock.ends_a_day(step - 1):
            self._begin_a_day()
        for who in state.living:
            if who.busy_until <= state.time:
                who.doing = ""
        yield from self._unabridged(self._happenings.at_set_times())
        for each in (each for each in state.config.interventions if each.step == step):
            yield as_intervention(self._intervene(each), each.kind)

    def turns(self, step: int) -> list[Turn]:
        talk = self.state.talk
        due = [who for who in self.state.living if not who.doing or talk.waiting(who.id)]
        if self.state.config.take_turns:
            first_in_line: dict[str, Character] = {}
            for who in sorted(due, key=lambda who: who.last_turn):
                first_in_line.setdefault(who.place, who)
            due = list(first_in_line.values())
        for who in due:
            who.last_turn = step
        return [self.situation(who.id, talk.take_address(who.id)) for who in due]

    def situation(self, agent: str, address: Address | None = None) -> Turn:
        who = self.state.characters[agent]
        own = self._repertoire(who.role)
        facts = facts_for(self.state, who, address) | {"arguments": own.arguments}
        facts["filled_in"] = lambda text: self.state.filled_in(text, who)
        facts["for_scripts"] = Prospects(self.state, who, own.options)
        return Turn(
            agent=agent, place=who.place, facts=facts, actions=own.actions, options=own.values
        )

    def resolve(self, step: int, decision: Decision) -> Iterator[Draft]:
        state, who = self.state, self.state.characters[decision.turn.agent]
        self._decisions.append(decision)
        if decision.words:
            speaking = WorldAct(state, who, decision.call)
            audience = [other.id for other in state.company(who)]
            yield from speaking.speech(step, decision, state.talk, audience)

    def advance(self, step: int) -> Iterator[Draft]:
        state, decisions, self._decisions = self.state, self._decisions, []
        for decision in sorted(decisions, key=lambda each: isinstance(each.action, GoTo)):
            who = state.characters[decision.turn.agent]
            if decision.action and who.is_in:
                act = WorldAct(state, who, decision.call)
                act.carry_out(decision.action, spoke=bool(decision.words))
                yield from self._unabridged(act.drafts)
        yield from self._unabridged(self._happenings.after_the_actions())
        yield from untold_changes(state, WorldKind.CHANGED, "Now, ")
        self._steps_done = step + 1

    def _unabridged(self, drafts: Iterable[Draft]) -> Iterable[Draft]:
        """An agent has no way to read a message or a sentence again, so it remembers all of it."""
        return map(in_full, drafts) if self.state.config.edition > 1 else drafts

    def _begin_a_day(self) -> None:
        if self.state.clock.skips_nights:
            self.state.talk.end_all()
        for who in self.state.living:
            who.done_today.clear()

    def _intervene(self, intervention: WorldIntervention) -> Draft:
        state = self.state
        if isinstance(intervention, News | Say):
            text = state.filled_in(intervention.text)
            intervention = intervention.model_copy(update={"text": text})
        if isinstance(intervention, News):
            return news_for(state.living, intervention)
        if isinstance(intervention, Say):
            who = state.characters[state.people.find(intervention.to) or ""]
            return said_to(who, who.is_in, intervention, state.talk)
        persona = WorldPersona(name=intervention.name, about=intervention.about)
        who = self._founding.settle(persona, state.config.group_index(intervention))
        self._repertoires.clear()
        return Draft(
            kind=WorldKind.JOINED,
            text=f"{who.name} arrives at {who.at.name}.",
            actor=who.id,
            place=who.place,
            audience=tuple(other.id for other in state.living if other is not who),
            data=state.take_untold((who, name) for name in who.levels),
        )

    def _repertoire(self, role: str) -> Repertoire:
        if role not in self._repertoires:
            state = self.state
            options = [each for each in state.rulebook.options.values() if each.is_for(role)]
            actions = [*self._built_in, *(option.form for option in options)]
            places = [place.name for place in state.map.locations.values()]
            values = values_on_offer(options, places, list(state.people.names.values()))
            fields = dict.fromkeys(f"`{name}`" for each in actions for name in each.arguments())
            self._repertoires[role] = Repertoire(
                options, actions, values, listed(list(fields), "or")
            )
        return self._repertoires[role]


class LevelShown(NamedTuple):
    """A quantity as a prompt gives it."""

    name: str
    value: str
    about: str


class Oneself(NamedTuple):
    name: str
    doing: str


def facts_for(state: WorldState, who: Character, address: Address | None) -> dict[str, Any]:
    config, company = state.config, state.company(who)
    heard, names = Heard.of(address, state.people.names), [other.name for other in company]
    return {
        "persona": state.filled_in(who.introduction, who),
        "me": Oneself(who.name, who.doing.replace("_", " ")),
        "time": state.time,
        "moment": moment(state.time, "days"),
        "here": _as_described(state, who),
        "company": names,
        "of_world": _readings(
            state, who, state.levels, _seen(config.world, "all", {"all", who.role})
        ),
        "own": _readings(
            state, who, who.levels, _seen(config.each, "me", {"all", "here", "me", who.role})
        ),
        "of_others": _of_others(state, who, company),
        "heard": heard,
        "scene": state.talk.scene(who.place, state.step),
        "cue": " ".join([*names[:3], who.at.name, heard.words if heard else ""]),
    }


def _as_described(state: WorldState, who: Character) -> WorldPlace:
    return who.at.model_copy(update={"description": state.filled_in(who.at.description, who)})


def _of_others(state: WorldState, who: Character, company: list[Character]) -> list[str]:
    from_afar = _seen(state.config.each, "me", {"all", who.role})
    from_near = _seen(state.config.each, "me", {"all", "here", who.role})
    seen = dict.fromkeys(company if from_near else (), from_near)
    for other in state.living if from_afar else ():
        seen.setdefault(other, from_afar)
    others = [other for other in seen if other is not who][:MOST_OTHERS_SHOWN]
    return [f"{other.name} has {_in_brief(state, other.levels, seen[other])}." for other in others]


def _in_brief(state: WorldState, levels: Mapping[str, Level], names: Iterable[str]) -> str:
    in_words = state.arithmetic.in_words
    return "; ".join(f"{name.replace('_', ' ')}: {in_words(levels[name])}" for name in names)


def _seen(quantities: Mapping[str, Quantity], usual: str, viewer: set[str]) -> dict[str, Quantity]:
    """`viewer` has each word of a `seen_by` that covers the one who looks."""
    return {
        n: each for n, each in quantities.items() if viewer.intersection(each.seen_by or [usual])
    }


def _readings(
    state: WorldState, who: Character, levels: Mapping[str, Level], seen: Mapping[str, Quantity]
) -> list[LevelShown]:
    return [
        LevelShown(
            name.replace("_", " "),
            state.arithmetic.in_words(levels[name]),
            state.filled_in(quantity.about, who),
        )
        for name, quantity in seen.items()
    ]
