"""Open a foreign file as text, gzipped or not, within the limits."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO

from terra_site.decoding import encoding_of, not_text
from terra_site.errors import BadInput

# Inspect compresses its logs with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

MAX_FILE_BYTES = 4_000_000_000
MAX_RECORD = 32_000_000
"""Characters in one line, one cell, one entry of a JSON list, or a JSON file that is read whole."""
HEAD = 1 << 16

_ENCODING_SAMPLE = 1 << 22
_MOST_THAT_GZIP_SHRINKS = 1032


def plain_name(path: Path) -> Path:
    """The file's name, less any `.gz`."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def plain_suffix(path: Path) -> str:
    return plain_name(path).suffix.lower()


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if _is_gzipped(path) else path.open("rb") as file:
            yield file  # type: ignore[misc]
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"{path}: damaged or cut off: {error}.") from None


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    with open_binary(path) as file:
        encoding = encoding_of(_whole_characters(file, _ENCODING_SAMPLE))
        file.seek(0)
        try:
            yield io.TextIOWrapper(file, encoding, newline="")
        except UnicodeError:
            raise not_text(path) from None


def head_text(path: Path) -> str:
    """How a file starts, whether or not it is text."""
    with open_binary(path) as file:
        sample = _whole_characters(file, HEAD)
    return sample.decode(encoding_of(sample), "replace")


def text_lines(path: Path) -> Iterator[str]:
    """Each line with its ending."""
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD + 1), ""), 1):
            if len(line) > MAX_RECORD:
                raise too_long(f"{path}:{number}")
            yield line


def check_size(path: Path) -> None:
    """Refuse a file that is past the limit, as it lies or once unzipped."""
    size = path.stat().st_size
    if size <= MAX_FILE_BYTES < size * _MOST_THAT_GZIP_SHRINKS and _is_gzipped(path):
        with open_binary(path) as file:
            size = file.seek(MAX_FILE_BYTES + 1)
    if size > MAX_FILE_BYTES:
        raise _too_large(path)


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """`zipfile` never gives more of a member than the size that it declares."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise _too_large(path)
            yield archive
    except (zipfile.BadZipFile, EOFError, zlib.error, ZstdError, NotImplementedError) as error:
        raise BadInput(f"{path}: damaged or cut off: {error}.") from None


def too_long(place: str) -> BadInput:
    return BadInput(f"{place}: one record is longer than the limit of {MAX_RECORD:,} characters.")


def _too_large(path: Path) -> BadInput:
    return BadInput(f"{path}: larger than the limit of {MAX_FILE_BYTES / 10**9:g} GB, unzipped.")


def _is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def _whole_characters(file: IO[bytes], most: int) -> bytes:
    """A sample that stops within a character would be valid in no encoding."""
    sample = file.read(most)
    if len(sample) < most:
        return sample
    ends = (end for end in range(most, 0, -4) if sample[end - 1] < 0x80)
    return sample[: next(ends, most)]
