"""What a quantity can hold, and how a value reads in a sentence."""

from typing import Any

from terra_site.english import listed
from terra_site.minds.quoting import quoted
from terra_site.userfiles import KeyPath

LARGEST = 10**15
LONGEST_TEXT = 400

Level = bool | int | float | str


class CannotWorkOut(Exception):
    """A formula has no value just now. The message says why, and `keys` lead to the formula."""

    def __init__(self, why: str, keys: KeyPath = ()) -> None:
        super().__init__(why)
        self.keys = keys


class AgentsWords(str):
    """Text that an agent wrote. It is always shown in quotation marks, so it poses as nothing."""


def tidy(number: float, keys: KeyPath = ()) -> float:
    """Rounded, since platforms differ in the last bits and a replay must not. `3.0` is `3`."""
    if not abs(number) <= LARGEST:
        raise CannotWorkOut(f"a number has grown past {LARGEST:,}", keys)
    rounded = round(number, 9)
    return int(rounded) if rounded == int(rounded) else rounded


def level_as_typed(given: Any) -> Level:
    if isinstance(given, str) and len(given) <= LONGEST_TEXT:
        return {"yes": True, "no": False}.get(given.lower(), given)
    if isinstance(given, bool):
        return given
    if isinstance(given, int | float) and abs(given) <= LARGEST:
        return tidy(given)
    raise ValueError(
        f"should be a number up to {LARGEST:,}, true or false, or up to {LONGEST_TEXT} characters."
    )


def in_words(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int() if abs(value) <= LARGEST:
            return str(value)
        case int() | float():
            return str(tidy(round(value, 2 if abs(value) >= 1 else 4)))
        case AgentsWords():
            return quoted(value, LONGEST_TEXT)
        case list() | tuple():
            return listed([in_words(item) for item in value])
    return str(value)
