"""An append-only file of JSON lines that survives a crash in mid-write."""

import mmap
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from terra_site.errors import TerraError

T = TypeVar("T")

_ENCODER = msgspec.json.Encoder()


class DamagedBundle(TerraError):
    """A bundle's files are not as Terra wrote them."""


def encode_lines(records: Iterable[object]) -> bytes:
    return _ENCODER.encode_lines(records)


def read_journal(path: Path, record_type: type[T]) -> Iterator[T]:
    """Every whole line. An unterminated last line is a write that never finished."""
    decoder = msgspec.json.Decoder(record_type)
    try:
        file = path.open("rb")
    except OSError as error:
        raise DamagedBundle(f"{path}: {error.strerror}.") from None
    with file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):
                return
            try:
                yield decoder.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                raise DamagedBundle(f"{path}:{number}: damaged line: {error}") from None


def whole_length(path: Path) -> int:
    """The number of bytes up to the end of the last whole line."""
    if path.stat().st_size == 0:
        return 0
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as view:
        return view.rfind(b"\n") + 1


class Journal:
    """A file to which whole lines are appended, or nothing. It is untouched until the first."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("ab", buffering=0)
        self._length = whole_length(path)
        self._torn = self._length < path.stat().st_size

    def append(self, records: Iterable[object]) -> bytes:
        """Add to the end of the file. Returns the lines that it wrote."""
        content = encode_lines(records)
        self.drop_torn_line()
        # Stays set if the disk fills, so that no later line follows a part of this one.
        self._torn = True
        unwritten = memoryview(content)
        with self._named():
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        self._length += len(content)
        self._torn = False
        return content

    def drop_torn_line(self) -> None:
        if self._torn:
            self._file.truncate(self._length)
            self._torn = False

    def sync(self) -> None:
        with self._named():
            os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def _named(self) -> Iterator[None]:
        """The error of a write, as on a full disk, does not say which file it was."""
        try:
            yield
        except OSError as error:
            error.filename = str(self._file.name)
            raise
