"""Carry out what follows from an action, a vote or a rule: new values, a sentence, a death."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from terra_site.bundle import Kind
from terra_site.engine.protocols import Draft
from terra_site.minds.quoting import clipped
from terra_site.scenarios.world.events import WorldKind
from terra_site.scenarios.world.world.formulas import LONGEST_SENTENCE, Telling
from terra_site.scenarios.world.world.rulebook import Aftermath, Assignment
from terra_site.scenarios.world.world.state import Character, WorldState
from terra_site.scenarios.world.world.values import CannotWorkOut, Level, in_words, tidy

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


def carry_out(
    state: WorldState,
    aftermath: Aftermath,
    scope: dict[str, Any],
    privately: Telling | None = None,
) -> Upshot:
    """If a formula cannot be worked out, nothing changes, and `CannotWorkOut` is raised."""
    for name, formula in aftermath.let.items():
        value = formula(scope)
        scope[name] = tidy(value, formula.keys) if type(value) in (int, float) else value
    new = {(_owner(each, scope), each.name): _value(each, scope) for each in aftermath.does}
    old = _set(state, new)
    try:
        sentences = (aftermath.tells, privately, aftermath.dies, aftermath.leaves)
        text, private, dies, leaves = (each(scope) if each else None for each in sentences)
    except CannotWorkOut:
        _set(state, old)
        raise
    changed = [key for key in new if new[key] != old[key]]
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
        value = in_words(state.levels_of(owner)[name])
        lines.setdefault(name, []).append(f"{owner.name} {value}" if owner else value)
    if lines:
        text = "; ".join(f"{name}: {', '.join(values)}" for name, values in lines.items())
        data = {"routine": True} | state.take_untold(state.untold)
        yield Draft(kind=kind, text=clipped(f"{opening}{text}.", LONGEST_SENTENCE), data=data)


def _owner(assignment: Assignment, scope: dict[str, Any]) -> Character | None:
    owner = scope[assignment.owner]
    return owner if isinstance(owner, Character) else None


def _value(assignment: Assignment, scope: dict[str, Any]) -> Level:
    value, quantity = assignment.value(scope), assignment.quantity
    if isinstance(value, str):
        return value
    if isinstance(quantity.start, bool):
        return bool(value)
    return tidy(quantity.bounded(value), assignment.value.keys)


def _set(
    state: WorldState, values: dict[tuple[Character | None, str], Level]
) -> dict[tuple[Character | None, str], Level]:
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
