"""A world's actions, votes, rules and ends once they are checked, and what models are told."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from terra_site.engine.actions import Action, make_action
from terra_site.english import listed
from terra_site.scenarios.declared.world.arithmetic import LARGEST, Arithmetic
from terra_site.scenarios.declared.world.formulas import Formula, Sentence
from terra_site.scenarios.declared.world.settings import (
    ActionSettings,
    Argument,
    Offer,
    Quantity,
    RuleSettings,
    VoteSettings,
)

# A longer list of values is left out of the reply's schema, which some providers cap.
MOST_LISTED = 25


class DeclaredAction(Action):
    """The form that a model fills in. An argument's name is its alias, so it may be any word."""

    declared_verb: ClassVar[str]

    @classmethod
    def verb(cls) -> str:  # type: ignore[override]
        return cls.declared_verb


class Assignment(NamedTuple):
    owner: str
    """`world`, or the name that a person goes by in the formulas."""
    name: str
    quantity: Quantity
    value: Formula


@dataclass(frozen=True, kw_only=True)
class Effects:
    """What follows from an action, a vote or a rule: its `Consequences`, with their formulas."""

    let: Mapping[str, Formula] = field(default_factory=dict)
    does: Sequence[Assignment] = ()
    tells: Sentence | None = None
    privately: Sentence | None = None
    seen_by: Sequence[str] = ()
    notable: bool = False
    dies: Sentence | None = None
    leaves: Sentence | None = None
    subject: str = "me"
    """The name of the person who dies or leaves."""


class Requirement(NamedTuple):
    holds: Formula
    holds_a_secret: bool


@dataclass(frozen=True, kw_only=True)
class Option:
    """Something that an agent can choose: an action, or a ballot in a vote."""

    verb: str
    settings: Offer
    form: type[DeclaredAction]
    arguments: Mapping[str, Argument]
    places: Sequence[str]
    """The ids of the places where it can be chosen. Empty means anywhere."""
    needs: Sequence[Requirement]
    otherwise: Sentence | None
    effects: Effects
    """For a vote, these follow from the count."""
    uses_chance: bool = False

    @property
    def action(self) -> ActionSettings | None:
        return self.settings if isinstance(self.settings, ActionSettings) else None

    @property
    def vote(self) -> VoteSettings | None:
        return self.settings if isinstance(self.settings, VoteSettings) else None

    def is_for(self, role: str) -> bool:
        return not self.settings.roles or role in self.settings.roles


@dataclass(frozen=True, kw_only=True)
class WorldRule:
    number: int
    settings: RuleSettings
    step_of_day: int | None
    """Where it has a set time, the step at whose start it runs."""
    when: Formula | None
    effects: Effects
    for_each: bool
    uses_chance: bool


class Ending(NamedTuple):
    when: Formula
    tells: Sentence | None
    winners: Formula | None


@dataclass(frozen=True)
class Rulebook:
    options: Mapping[str, Option]
    """By verb."""
    rules: Sequence[WorldRule]
    ends: Sequence[Ending]
    descriptions: Mapping[str, Sentence]
    """The premise, and each `about` and the like, that holds formulas; as a prompt holds it."""
    score: Formula | None


def form_of(
    verb: str,
    settings: Offer,
    arguments: Mapping[str, Argument],
    places: Sequence[str],
    arithmetic: Arithmetic,
) -> type[DeclaredAction]:
    fields: dict[str, Any] = {
        f"argument_{number}": (field_type(argument), Field(alias=name.lower()))
        for number, (name, argument) in enumerate(arguments.items())
    }
    kinds = (
        f"`{name.lower()}` is {what_it_is(each, arithmetic)}." for name, each in arguments.items()
    )
    summary = " ".join([settings.about.strip(), *kinds, *_terms(settings, places)])
    form = make_action("Declared", DeclaredAction, summary, fields)
    form.declared_verb = verb
    return form


def field_type(argument: Argument) -> type:
    return {"integer": int, "number": float}.get(argument.type, str)


def _terms(settings: Offer, places: Sequence[str]) -> list[str]:
    terms = []
    if places:
        terms.append(f"Only at {listed(places, 'or')}.")
    if isinstance(settings, ActionSettings) and settings.minutes:
        terms.append(f"It takes {settings.minutes} minutes.")
    if isinstance(settings, ActionSettings) and settings.per_day:
        terms.append(f"At most {how_often(settings.per_day)} a day.")
    return terms


def how_often(times: int) -> str:
    return {1: "once", 2: "twice"}.get(times, f"{times} times")


def what_it_is(argument: Argument, arithmetic: Arithmetic) -> str:
    if argument.choices:
        return listed(argument.choices, "or")
    if not argument.is_number:
        people = {"person": "the name of someone here", "anyone": "someone's name"}
        return people.get(argument.type, "a place" if argument.type == "place" else "your words")
    number = "a whole number" if argument.type == "integer" else "a number"
    lowest, highest = map(arithmetic.in_words, (argument.lowest, argument.highest))
    number += f" from {lowest}" * (argument.lowest > -LARGEST)
    return number + f" to {highest}" * (argument.highest < LARGEST)


def values_on_offer(
    options: Iterable[Option], places: Sequence[str], people: Sequence[str]
) -> dict[str, Sequence[str]]:
    """The values of each field of the reply for which every action has a short list."""
    lists: defaultdict[str, list[Sequence[str]]] = defaultdict(
        list, {"place": [places], "to": [()]}
    )
    for option in options:
        for name, argument in option.arguments.items():
            named = people if argument.is_person else places if argument.type == "place" else ()
            lists[name.lower()].append(argument.choices or named)
    merged = {
        name: list(dict.fromkeys(v for one in own for v in one)) for name, own in lists.items()
    }
    return {n: own for n, own in merged.items() if all(lists[n]) and len(own) <= MOST_LISTED}
