"""What an agent can know on a turn: the facts that its prompts are rendered from."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from terra_site.bundle.clock import moment
from terra_site.scenarios.common.conversations import Address, Heard
from terra_site.scenarios.world.world.declarations import Quantity, WorldPlace
from terra_site.scenarios.world.world.state import Character, WorldState
from terra_site.scenarios.world.world.values import Level

MOST_OTHERS_SHOWN = 30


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
