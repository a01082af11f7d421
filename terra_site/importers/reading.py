"""Read foreign files a record at a time, within limits, and report faults by file and line.

JSON is read as Python programs write it: NaN becomes null, and a lone surrogate a question mark.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from terra_site.bundle.events import storable
from terra_site.errors import BadInput

MAX_FILE_BYTES = 4_000_000_000
MAX_RECORD = 32_000_000
"""Characters in one line, one cell, one entry of a JSON list, or a JSON file that is read whole."""
MAX_DEPTH = 64

_CHUNK = 1 << 16
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_NOT_SPACE = re.compile(r"\S")
_LONGEST_LITERAL = len("-Infinity")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text. Save it as UTF-8.") from None


def text_lines(path: Path) -> Iterator[str]:
    """Each line with its ending."""
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD + 1), ""), 1):
            if len(line) > MAX_RECORD:
                raise _too_long(f"{path}:{number}")
            yield line


def read_json(path: Path) -> Any:
    """A whole file's value."""
    with open_text(path) as file:
        return load_json(file, str(path))


def load_json(file: TextIO, name: str) -> Any:
    stream = _JsonStream(file, name)
    value = stream.value()
    stream.end()
    return value


def json_items(path: Path) -> Iterator[tuple[int, Any]]:
    """The line number and value of each entry of a JSON list, or of each line of JSON Lines."""
    with open_text(path) as file:
        stream = _JsonStream(file, str(path))
        entries = stream.members("[", "]") if stream.peek() == "[" else iter(stream.peek, "")
        for _ in entries:
            yield stream.line, stream.value()
        stream.end()


def json_pairs(path: Path) -> Iterator[tuple[str, Any]]:
    """Each key and value of a file that is one large JSON object."""
    with open_text(path) as file:
        stream = _JsonStream(file, str(path))
        for _ in stream.members("{", "}"):
            key = str(stream.value())
            stream.expect(":")
            yield key, stream.value()
        stream.end()


class _JsonStream:
    """Hands the standard decoder one value at a time."""

    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._text, self._at = "", 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not space; empty at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._advance(len(self._text))
            if not self._read_more():
                return ""
        self._advance(found.start())
        return found[0]

    def expect(self, mark: str) -> None:
        if (found := self.peek()) != mark:
            raise self._invalid(f"'{mark}' is missing" if found else "the file is cut off")
        self._at += 1

    def end(self) -> None:
        if self.peek():
            raise self._invalid("there is more after its end")

    def members(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each member, for the caller to read it."""
        self.expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.expect(",")
        self.expect(closing)

    def value(self) -> Any:
        self.peek()
        try:
            value, end = self._decode()
            source = self._text[self._at : end]
            if source.count("[") + source.count("{") > MAX_DEPTH or _SURROGATE_ESCAPE.search(
                source
            ):
                value = _cleaned(value, MAX_DEPTH)
        except RecursionError:
            raise BadInput(
                f"{self._name}:{self.line}: nested deeper than the limit of {MAX_DEPTH} levels."
            ) from None
        self._advance(end)
        return value

    def _decode(self) -> tuple[Any, int]:
        while True:
            near_end = len(self._text) - _LONGEST_LITERAL
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                if end < near_end or not self._read_more():
                    return value, end
            except json.JSONDecodeError as error:
                unfinished = error.pos >= near_end or error.msg.startswith("Unterminated")
                if not (unfinished and self._read_more()):
                    self._advance(error.pos)
                    raise self._invalid("it is cut off" if unfinished else error.msg) from None
            except ValueError:
                raise self._invalid("a number has thousands of digits") from None

    def _read_more(self) -> bool:
        """Doubles what is held, so that a long value is decoded in linear time."""
        held = len(self._text) - self._at
        if held > MAX_RECORD:
            raise _too_long(f"{self._name}:{self.line}")
        if more := self._file.read(max(_CHUNK, min(held, MAX_RECORD + 1 - held))):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _invalid(self, cause: str) -> BadInput:
        return BadInput(f"{self._name}:{self.line}: not valid JSON: {cause}.")


def _cleaned(value: Any, levels: int) -> Any:
    if levels < 0:
        raise RecursionError
    if isinstance(value, dict):
        return {storable(key): _cleaned(inner, levels - 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_cleaned(inner, levels - 1) for inner in value]
    return storable(value) if isinstance(value, str) else value


def _too_long(place: str) -> BadInput:
    return BadInput(f"{place}: one record is longer than the limit of {MAX_RECORD:,} characters.")
