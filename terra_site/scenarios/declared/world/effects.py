"""Carry out what follows from an action, a vote or a rule: new values, a sentence, a death."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from terra_site.bundle import Kind
from terra_site.engine.protocols import Draft
from terra_site.minds.quoting import clipped
from terra_site.scenarios.declared.events import WorldKind
from terra_site.scenarios.declared.world.arithmetic import Level
from terra_site.scenarios.declared.world.formulas import FIRST_LONGEST_SENTENCE, Telling
from terra_site.scenarios.declared.world.rulebook import Aftermath, Assignment
from terra_site.scenarios.declared.world.state import Character, WorldState

Values = Mapping[tuple[Character | None, str], Level]
"""Of quantities, by owner and name."""

# How much it weighs in memory to be told of something by the world itself.
OF_THE_WORLD = 4


@dataclass(frozen=True)
class Upshot:
    """An aftermath whose values have been set, and whose events are still to be recorded."""

    text: str
    privately: str
    audience: list[str]
    data: dict[str, Any]
    changed: list[tuple[Character | None, str]]
    exits: list[Draft]


class Sentences(NamedTuple):
    tells: str | None
    privately: str | None
    dies: str | None
    leaves: str | None


def carry_out(
    state: WorldState,
    aftermath: Aftermath,
    scope: dict[str, Any],
    privately: Telling | None = None,
) -> Upshot:
    """If a formula cannot be worked out, nothing changes, and `CannotWorkOut` is raised."""
    new = new_values(state, aftermath, scope)
    with supposing(state, new):
        sentences = sentences_of(aftermath, scope, privately)
    return settle(state, aftermath, scope, new, sentences)


def new_values(state: WorldState, aftermath: Aftermath, scope: dict[str, Any]) -> Values:
    """Works out `let` into the scope, and then `does`. It sets nothing."""
    for name, formula in aftermath.let.items():
        value = formula(scope)
        is_number = type(value) in (int, float, Fraction)
        scope[name] = state.arithmetic.kept(value, formula.keys) if is_number else value
    return {(_owner(each, scope), each.name): _value(state, each, scope) for each in aftermath.does}


@contextmanager
def supposing(state: WorldState, values: Values) -> Iterator[None]:
    """A block within which the values are set."""
    old = _set(state, values)
    try:
        yield
    finally:
        _set(state, old)


def sentences_of(
    aftermath: Aftermath, scope: dict[str, Any], privately: Telling | None = None
) -> Sentences:
    sentences = (aftermath.tells, privately, aftermath.dies, aftermath.leaves)
    return Sentences(*(each(scope) if each else None for each in sentences))


def settle(
    state: WorldState,
    aftermath: Aftermath,
    scope: dict[str, Any],
    new: Values,
    sentences: Sentences,
) -> Upshot:
    """Changes the world. Nothing is left to work out, so it cannot fail."""
    old, (text, private, dies, leaves) = _set(state, new), sentences
    changed = [key for key in new if new[key] != state.arithmetic.read(old[key])]
    state.untold |= dict.fromkeys(changed)
    audience = state.audience(aftermath.seen_by, scope)
    data = {"notable": True} if aftermath.notable else {}
    exits = []
    if (dies, leaves) != (None, None) and scope[aftermath.subject].is_in:
        exits.append(_exit(state, scope[aftermath.subject], dies, leaves))
    return Upshot(text or "", private or "", audience, data, changed, exits)


def told(state: WorldState, upshot: Upshot, about: Character | None = None) -> Iterator[Draft]:
    """The events of a rule or a vote, which are nobody's deed."""
    if upshot.text:
        weight = {} if upshot.data else {"importance": OF_THE_WORLD}
        yield Draft(
            kind=WorldKind.HAPPENED,
            text=upshot.text,
            place=about.place if about else None,
            to=(about.id,) if about else (),
            audience=tuple(upshot.audience),
            data=upshot.data | weight | state.take_untold(upshot.changed),
        )
    yield from upshot.exits


def untold_changes(state: WorldState, kind: str, opening: str = "") -> Iterator[Draft]:
    """One event, which nobody perceives, with every value that no other has held."""
    lines: dict[str, list[str]] = {}
    for owner, name in state.untold:
        value = state.arithmetic.in_words(state.levels_of(owner)[name])
        lines.setdefault(name, []).append(f"{owner.name} {value}" if owner else value)
    if lines:
        text = "; ".join(f"{name}: {', '.join(values)}" for name, values in lines.items())
        data = {"routine": True} | state.take_untold(state.untold)
        text = f"{opening}{text}."
        if state.config.edition == 1:
            text = clipped(text, FIRST_LONGEST_SENTENCE)
        yield Draft(kind=kind, text=text, data=data)


def _owner(assignment: Assignment, scope: dict[str, Any]) -> Character | None:
    owner = scope[assignment.owner]
    return owner if isinstance(owner, Character) else None


def _value(state: WorldState, assignment: Assignment, scope: dict[str, Any]) -> Level:
    value, quantity = assignment.value(scope), assignment.quantity
    if isinstance(value, str):
        return value
    if isinstance(quantity.start, bool):
        return bool(value)
    level: Level = state.arithmetic.kept(quantity.bounded(value), assignment.value.keys)
    return level


def _set(state: WorldState, values: Values) -> Values:
    """Gives the values that they had."""
    old = {(owner, name): state.levels_of(owner)[name] for owner, name in values}
    for (owner, name), value in values.items():
        state.levels_of(owner)[name] = value
    return old


def _exit(state: WorldState, who: Character, dies: str | None, leaves: str | None) -> Draft:
    """Everyone learns of it."""
    who.is_in = False
    how = f"dies {dies}" if dies is not None else leaves or "leaves"
    cause = {"cause": dies.removeprefix("of ").rstrip(".")} if dies else {}
    return Draft(
        kind=Kind.REMOVED if dies is None else Kind.DIED,
        text=f"{who.name} {how.strip().rstrip('.')}.",
        actor=who.id,
        place=who.place,
        audience=tuple(each.id for each in state.living),
        data={"notable": True} | cause,
    )
