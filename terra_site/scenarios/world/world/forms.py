"""What models are told of a declared action, and the form in which they choose it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field, create_model

from terra_site.english import listed
from terra_site.scenarios.world.world.arithmetic import Arithmetic
from terra_site.scenarios.world.world.declarations import ActionSettings, Argument, Offer
from terra_site.scenarios.world.world.rulebook import DeclaredAction, Option
from terra_site.scenarios.world.world.values import LARGEST

# A longer list of values is left out of the reply's schema, which some providers cap.
MOST_LISTED = 25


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
    form = create_model("Declared", __base__=DeclaredAction, __doc__=summary, **fields)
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
    """By field of the reply, its values, if every action that has the field has a short list."""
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
