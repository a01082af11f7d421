"""Find the answer in a model's reply, and read it as the form that was asked for.

A replay reads recorded replies again, so they must always be read the same way. That is why no
library for repairing JSON is used, and why a change here needs a setting in `bundle/upgrade.py`.
"""

import json
import re
from collections.abc import Iterator, Sequence, Set
from itertools import islice
from typing import Any, TypeVar

from pydantic import ValidationError

from terra_site.bundle.events import storable
from terra_site.engine.actions import Action, Form

F = TypeVar("F", bound=Form)

# Bounds the work spent on a reply that is mostly braces.
MAX_OBJECT_STARTS = 50

_DECODER = json.JSONDecoder(strict=False)
_OBJECT_START = re.compile(r'\{\s*"')
MAX_WRAPPERS = 8

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_VALUE_START = re.compile(
    r"""\{\s*+(?:["'“/#]|\w++\s*+[:=])  # An object, in JSON or something like it.
      | \[[\s\[]{0,80}+(?:\{|"\{)  # A list of them.
      | "[^"{]{0,40}+\{(?:\s|\\[nrt])*+\\"  # A string that holds one.
    """,
    re.VERBOSE,
)
_STRING_OR_BRACKET = re.compile(rf"{_STRING}|[{{}}\[\]]", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])", re.DOTALL)
_AFTER_A_KEY = re.compile(r'[,{]\s*+"[^"]*+"\s*+:\s*+\Z')
_ARGUMENTS = ("arguments", "args", "parameters", "params", "input", "action_input")

Fields = dict[str, Any]


class Unparseable(ValueError):
    """A reply that is not the form asked for. The message is shown to the model on a retry."""


def find_object(reply: str) -> tuple[dict[str, Any], bool]:
    """The reply's JSON object, and whether it had to be lifted out of other text.

    It is the last that parses, even one nested in a broken object. Runs with `unwrap_replies` off
    are read so; all others by `find_answer`.
    """
    reply = reply.strip()
    answer = without_reasoning(reply)
    found, start, end = None, 0, 0
    for match in islice(_OBJECT_START.finditer(answer), MAX_OBJECT_STARTS):
        if match.start() >= end:
            try:
                found, end = _DECODER.raw_decode(answer, match.start())
                start = match.start()
            except (ValueError, RecursionError):
                continue
    if found is None:
        raise Unparseable("it holds no complete JSON object")
    return _cleaned(found), end - start != len(reply)


def without_reasoning(reply: str) -> str:
    if reply.startswith("{"):
        return reply
    return reply.split("</think>", 1)[-1] if "</think>" in reply else reply.split("<think>")[0]


def _cleaned(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): _clean(value) for key, value in fields.items() if value is not None}


def fill(form: type[F], fields: dict[str, Any]) -> F:
    try:
        return form.model_validate(fields)
    except ValidationError as error:
        # Our own words, not pydantic's: they go into a prompt, which must not vary by version.
        names = dict.fromkeys(str(fault["loc"][0]) for fault in error.errors() if fault["loc"])
        raise Unparseable(f"these fields are missing or wrong: {', '.join(names)}") from None


def choose(
    actions: Sequence[type[Action]], fields: dict[str, Any], others: Sequence[type[Action]] = ()
) -> Action:
    """The action that a reply names. `others` are understood, though they are not on offer."""
    # Providers may change the letter case of an enum.
    verb = re.sub(r"[\s-]+", "_", str(fields.get("action", "")).strip().lower())
    for action in (*actions, *others):
        if action.verb() == verb:
            return fill(action, fields)
    raise Unparseable(f"action must be one of: {', '.join(a.verb() for a in actions)}")


def _clean(value: Any) -> Any:
    if isinstance(value, list):
        return [storable(item) if isinstance(item, str) else item for item in value]
    return storable(value) if isinstance(value, str) else value


def find_answer(reply: str, names: Set[str]) -> tuple[Fields, bool]:
    """The object that holds fields with these names, and whether the reply needed repair.

    Of several in a row the last counts, since the earlier ones are a model's drafts. One that is
    nested in an answer never does, even if the answer is broken.
    """
    fields = _in_text(without_reasoning(reply.strip()), names, MAX_WRAPPERS)
    if fields is None:
        raise Unparseable("it holds no complete JSON object")
    whole = _decoded(reply.strip())
    as_asked = isinstance(whole, dict) and _lowered(whole) == fields
    return _cleaned(fields), not as_asked


def _in_text(text: str, names: Set[str], depth: int) -> Fields | None:
    """The last answer in a text, or else its last object, so that missing fields can be named."""
    other = None
    for piece in reversed([text[start:end] for start, end in value_spans(text)]):
        value = _decoded(_STRING_OR_LAST_COMMA.sub(r"\1", piece))
        if answer := _in_value(value, names, depth):
            return answer
        if isinstance(value, dict):
            other = other or _lowered(value)
        if not names.isdisjoint(re.findall(r"\w+", piece.lower())):
            break  # It was meant as the answer, so no earlier draft may stand in for it.
    return other


def _in_value(value: Any, names: Set[str], depth: int) -> Fields | None:
    if depth == 0:
        return None
    if isinstance(value, dict):
        return _in_object(_lowered(value), names, depth - 1)
    if isinstance(value, list) and len(value) == 1:
        return _in_value(value[0], names, depth - 1)
    if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"', "```")):
        fields = _in_text(value, names, depth - 1)
        return fields if fields and fields.keys() & names else None
    return None


def _in_object(fields: Fields, names: Set[str], depth: int) -> Fields | None:
    """The object itself if it has a wanted field, or else the only answer that it wraps."""
    inner = {key: _in_value(value, names, depth) for key, value in fields.items()}
    if any(inner[key] is None and fields[key] is not None for key in fields.keys() & names):
        arguments = next(filter(None, map(inner.get, _ARGUMENTS)), {})
        # Arguments that come with an action of their own belong to that one.
        return fields if "action" in arguments else arguments | fields
    answers = list(filter(None, inner.values()))
    return answers[0] if len(answers) == 1 else None


def value_spans(text: str) -> list[tuple[int, int]]:
    """Where each outermost object, or list or string that holds one, starts and ends."""
    return list(islice(_outermost_values(text), MAX_OBJECT_STARTS))


def _outermost_values(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while opening := _VALUE_START.search(text, end):
        start = opening.start()
        end = _end_of_value(text, start)
        # After a stray bracket, what is nested would otherwise seem to stand alone.
        if not _AFTER_A_KEY.search(text[max(0, start - 100) : start]):
            yield start, end


def _end_of_value(text: str, start: int) -> int:
    """Where the JSON value at `start` ends. One that is never closed takes all the rest."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if depth == 0:
            return token.end()
    return len(text)


def _decoded(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def _lowered(fields: Fields) -> Fields:
    return {key.lower(): value for key, value in fields.items()}
