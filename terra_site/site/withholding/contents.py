"""The text in a file, however it is packed."""

import csv
import gzip
import io
import json
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from terra_site.decoding import readings

MAX_NESTING = 5

# In a picture's bytes a short name turns up by chance, but not inside a long run of text.
_RUN_OF_TEXT = re.compile(r"[^\x01-\x08\x0b-\x1f\x7f\ufffd]{12,}")
_PDF_STREAM = re.compile(rb"stream\r?\n(x.*?)endstream", re.S)

Wanted = Callable[[str], bool]
"""Says quickly whether a file's raw text is worth taking apart."""


class Unreadable(Exception):
    """A packed file that cannot be looked into."""


def texts_in(
    name: str, content: bytes, wanted: Wanted, depth: int = 0
) -> Iterator[tuple[str, str]]:
    """Each text, after the name of the file that holds it. Packed files' names are texts too."""
    if depth > MAX_NESTING:
        raise Unreadable(f"it is packed more than {MAX_NESTING} deep")
    if (members := _unpacked(name, content)) is None:
        yield from ((name, text) for text in _texts(name, content, wanted))
        return
    try:
        for member, packed in members:
            yield name, member
            yield from texts_in(f"{name}: {member}", packed, wanted, depth + 1)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, OSError, EOFError, RuntimeError) as e:
        raise Unreadable(str(e)) from None


def _json_strings(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        match pending.pop():
            case str(text):
                yield text
            case dict(pairs):
                pending += [*pairs, *pairs.values()]
            case list(items) | tuple(items):
                pending += items


def _unpacked(name: str, content: bytes) -> Iterator[tuple[str, bytes]] | None:
    if content.startswith(b"PK\x03\x04"):
        return _zip_members(content)
    if content[257:262] == b"ustar" or re.search(r"\.tar\.(bz2|xz)$", name):
        return _tar_members(content)
    if content.startswith(b"\x1f\x8b"):
        return _gzip_member(name, content)
    return None


def _zip_members(content: bytes) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        yield from ((member, archive.read(member)) for member in archive.namelist())


def _tar_members(content: bytes) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in archive:
            file = archive.extractfile(member) if member.isfile() else None
            yield member.name, file.read() if file else b""


def _gzip_member(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    unpacked = gzip.decompress(content)
    if content[3] & gzip.FNAME:
        yield content[10:].partition(b"\0")[0].decode("latin-1"), b""
    yield name.rpartition("/")[2].removesuffix(".gz"), unpacked


def _texts(name: str, content: bytes, wanted: Wanted) -> Iterator[str]:
    if content.startswith(b"PAR1"):
        yield from filter(wanted, _parquet_texts(content))
    elif (text := as_text(content)) is None:
        yield from _binary_texts(content)
    elif wanted(text):
        yield from dict.fromkeys(_fields(name, text))


def as_text(content: bytes) -> str | None:
    """None unless it is UTF-8, the one encoding in which a file is blanked."""
    with suppress(UnicodeDecodeError):
        return None if b"\0" in content else content.decode()
    return None


def _fields(name: str, text: str) -> list[str]:
    with suppress(ValueError, RecursionError, csv.Error):
        if name.endswith((".json", ".jsonl")):
            documents = text.split("\n") if name.endswith(".jsonl") else [text]
            return list(_json_strings([json.loads(each) for each in documents if each.strip()]))
        if name.endswith(".csv"):
            return [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    return [text]


def _parquet_texts(content: bytes) -> Iterator[str]:
    import duckdb

    from terra_site.archive.database import connect, literal

    with TemporaryDirectory() as scratch, connect(Path(scratch), threads=1) as database:
        path = Path(scratch, "table.parquet")
        path.write_bytes(content)
        try:
            table = database.execute(f"select columns(*)::varchar from {literal(str(path))}")
            yield " | ".join(column[0] for column in table.description)
            while rows := table.fetchmany(10_000):
                yield " | ".join(dict.fromkeys(cell for row in rows for cell in row if cell))
        except duckdb.Error as error:
            raise Unreadable(str(error)) from None


def _binary_texts(content: bytes) -> Iterator[str]:
    """The text in every encoding that fits, and what can be read in a picture or a PDF."""
    texts = [text for text in map(str, readings(content)) if "\0" not in text]
    raw = content.decode(errors="replace")
    yield from (*texts, " | ".join(_RUN_OF_TEXT.findall(raw)) if "\0" in raw else raw)
    for stream in _PDF_STREAM.findall(content) if content.startswith(b"%PDF") else ():
        with suppress(zlib.error):
            yield from _RUN_OF_TEXT.findall(zlib.decompress(stream).decode(errors="replace"))
