"""JSON values from ijson's events, each with its line, within the limits.

JSON is read as Python programs write it: NaN becomes null, and a lone surrogate a question mark.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import count
from typing import Any, TextIO

import ijson

from terra_site.bundle.events import storable
from terra_site.errors import BadInput
from terra_site.importers.files import MAX_RECORD, too_long

MAX_DEPTH = 64
LONGEST_LINE_WITH_NAN = 16_000_000

_SLICE = 1 << 16
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]|\\.)*+"?|NaN|-?Infinity')
_OPENS = ("start_map", "start_array")
_CLOSES = ("end_map", "end_array")

Token = tuple[str, Any]
Key = str | int


class CutOff(BadInput):
    """A file ends within a value."""


class Located(dict[str, Any]):
    """A JSON object that knows the line on which it began."""

    __slots__ = ("line",)
    line: int


class JsonStream:
    """Reads a file as if its values, one or many, stood in a list."""

    def __init__(self, file: TextIO, name: str) -> None:
        self._name = name
        self.line = 1
        self.characters = 0
        self._record: tuple[int, int] | None = None
        self._tokens = self._parse(file)

    def members(self, opening: str = "start_array") -> Iterator[tuple[Key, Token]]:
        """The key and first token of each member. The caller reads or skips it before the next."""
        for index in count():
            token = next(self._tokens, None)
            if token is None or token[0] in _CLOSES:
                return
            yield (token[1], next(self._tokens)) if opening == "start_map" else (index, token)

    def value(self, first: Token) -> Any:
        self._record = (self.line, self.characters)
        value = self._built(*first, MAX_DEPTH)
        self._record = None
        return value

    def skip(self, first: Token) -> None:
        depth = int(first[0] in _OPENS)
        while depth:
            event = next(self._tokens)[0]
            depth += (event in _OPENS) - (event in _CLOSES)
            if depth > MAX_DEPTH:
                raise self.too_deep()

    def end(self) -> None:
        if next(self._tokens, None):
            raise self._invalid("there is more after its end")

    def too_deep(self) -> BadInput:
        place = f"{self._name}:{self.line}"
        return BadInput(f"{place}: nested deeper than the limit of {MAX_DEPTH} levels.")

    def _built(self, event: str, value: Any, levels: int) -> Any:
        if event not in _OPENS:
            return _as_float(value) if type(value) is Decimal else value
        if levels < 0:
            raise self.too_deep()
        if event == "start_array":
            return [self._built(*first, levels - 1) for _, first in self.members()]
        pairs = Located()
        pairs.line = self.line
        for event, key in self._tokens:
            if event == "end_map":
                break
            event, value = next(self._tokens)
            pairs[key] = value if event == "string" else self._built(event, value, levels - 1)
        return pairs

    def _parse(self, file: TextIO) -> Iterator[Token]:
        tokens = ijson.sendable_list()
        parser = ijson.basic_parse_coro(tokens, multiple_values=True)
        unparsed = 0
        for text in self._lines(file):
            start = 0
            while start < len(text):
                # Slices grow within a long string, which is scanned anew with each.
                piece = text[start : start + max(_SLICE, unparsed)]
                start += len(piece)
                self.characters += len(piece)
                try:
                    parser.send(piece.encode())
                except (ijson.JSONError, ValueError, SystemError) as error:
                    raise self._invalid(_cause(error)) from None
                unparsed = 0 if tokens else unparsed + len(piece)
                self._check_length(unparsed)
                yield from tokens
                tokens.clear()
        try:
            parser.close()
        except ijson.JSONError:
            raise CutOff(f"{self._name}:{self.line}: not valid JSON: it is cut off.") from None
        yield from tokens

    def _lines(self, file: TextIO) -> Iterator[str]:
        number, at_start = 1, True
        while text := file.readline(LONGEST_LINE_WITH_NAN):
            is_whole = len(text) < LONGEST_LINE_WITH_NAN
            if not (at_start and (text.isspace() or text.startswith("```"))):
                self.line = number
                yield _as_strict_json(text) if at_start and is_whole else text
            number, at_start = number + is_whole, is_whole

    def _check_length(self, unparsed: int) -> None:
        line, start = self._record or (self.line, self.characters - unparsed)
        if self.characters - start > MAX_RECORD:
            raise too_long(f"{self._name}:{line}")

    def _invalid(self, cause: str) -> BadInput:
        return BadInput(f"{self._name}:{self.line}: not valid JSON: {cause}.")


def _as_float(number: Decimal) -> float | None:
    return float(number) if math.isfinite(number) else None


def _cause(error: Exception) -> str:
    if not isinstance(error, ijson.JSONError):
        return "a number or a character is out of range"
    message = error.args[0]
    text = message.decode(errors="replace") if isinstance(message, bytes) else str(message)
    if "invalid char" in text and "}\\n" in text:
        return "a record ends in the two characters \\n, where a line break should be"
    return text.partition("\n")[0].partition("error: ")[2].rstrip(".")


def _as_strict_json(line: str) -> str:
    if "NaN" in line or "Infinity" in line or _may_be_lax(line):
        return _STRING_OR_CONSTANT.sub(_strict_token, line)
    return line


def _may_be_lax(text: str) -> bool:
    return "\\ud" in text or "\\uD" in text or "\t" in text


def _strict_token(token: re.Match[str]) -> str:
    if not token[0].startswith('"'):
        return "null"
    if _may_be_lax(token[0]):
        with suppress(ValueError):
            return json.dumps(storable(json.loads(token[0], strict=False)), ensure_ascii=False)
    return token[0]
