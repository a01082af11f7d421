"""A world's actions, votes, rules and ends, with their formulas ready to be worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from terra_site.engine.actions import Action
from terra_site.scenarios.world.world.declarations import (
    ActionSettings,
    Argument,
    Offer,
    Quantity,
    RuleSettings,
    VoteSettings,
)
from terra_site.scenarios.world.world.formulas import Formula, Telling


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
class Aftermath:
    """`Consequences`, checked."""

    let: Mapping[str, Formula] = field(default_factory=dict)
    does: Sequence[Assignment] = ()
    tells: Telling | None = None
    seen_by: Sequence[str] = ()
    notable: bool = False
    dies: Telling | None = None
    leaves: Telling | None = None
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
    """By id. Empty for any."""
    needs: Sequence[Requirement]
    otherwise: Telling | None
    aftermath: Aftermath
    """Of a vote, what comes of the count."""
    privately: Telling | None = None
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
    aftermath: Aftermath
    for_each: bool
    uses_chance: bool


class Ending(NamedTuple):
    when: Formula
    tells: Telling | None


@dataclass(frozen=True)
class Rulebook:
    options: Mapping[str, Option]
    """By verb."""
    rules: Sequence[WorldRule]
    ends: Sequence[Ending]
    descriptions: Mapping[str, Telling]
    """The premise, and each `about` and the like, that holds formulas; as a prompt holds it."""
