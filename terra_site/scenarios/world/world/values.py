"""What a quantity can hold."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from terra_site.userfiles import KeyPath

LARGEST = 10**15
LONGEST_TEXT = 400

Level = bool | int | float | str
"""As a config or an event gives it. While a world runs, a number may also be a `Fraction`."""

_WRITTEN_NUMBER = re.compile(
    r"(?P<sign>[-+−–]?)[$€£¥]?(?P<digits>\d[\d,.'’_\s]*?|\.\d+)\s*(?P<unit>[%kKM$€£¥]?)"
)
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,'’_\s]\d{2,3})*[,'’_\s]\d{3}(\.\d+)?")
_POWERS_OF_TEN = {"%": -2, "k": 3, "K": 3, "M": 6}


class CannotWorkOut(Exception):
    """A formula has no value just now. The message says why, and `keys` lead to the formula."""

    def __init__(self, why: str, keys: KeyPath = ()) -> None:
        super().__init__(why)
        self.keys = keys


class AgentsWords(str):
    """Text that an agent wrote. It is always shown in quotation marks, so it poses as nothing."""


def whole_if_it_is(number: Any) -> Any:
    """`3.0` is `3`."""
    return int(number) if number == int(number) else number


def as_recorded(level: Level | Fraction) -> Level:
    if isinstance(level, Fraction):
        return float(level)
    return str(level) if isinstance(level, str) else level


def level_as_typed(given: Any) -> Any:
    if isinstance(given, str) and len(given) <= LONGEST_TEXT:
        return {"yes": True, "no": False}.get(given.lower(), given)
    if isinstance(given, bool):
        return given
    if isinstance(given, int | float) and abs(given) <= LARGEST:
        return whole_if_it_is(given)
    raise ValueError(
        f"should be a number up to {LARGEST:,}, true or false, or up to {LONGEST_TEXT} characters."
    )


def misspelt_number(text: str) -> str:
    """How to write `1,000`, `0,5` or `50%`. Empty for text that is no such thing."""
    if re.fullmatch(r"[1-9]\d?/[1-9]\d*", text):
        top, bottom = map(Decimal, text.split("/"))
        return f"'{text}' is not read as a number. Write {(top / bottom).normalize():.15g}."
    written = _WRITTEN_NUMBER.fullmatch(text.strip())
    if written is None or re.fullmatch(r"[-+]?[\d.]+", text):
        return ""
    digits = written["digits"]
    if _IN_THOUSANDS.fullmatch(digits):
        digits = re.sub(r"[^\d.]", "", digits)
    elif digits.count(",") == 1:
        digits = re.sub(r"[^\d,]", "", digits).replace(",", ".")
    if not re.fullmatch(r"\d*\.?\d+", digits):
        return ""
    number = Decimal(digits).scaleb(_POWERS_OF_TEN.get(written["unit"], 0)).normalize()
    sign = "-" * (written["sign"] not in "+")
    return f"'{text}' is not read as a number. Write {sign}{number:f}."
