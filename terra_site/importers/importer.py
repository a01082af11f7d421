"""What an importer is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput

MAX_RUNS_IN_A_FILE = 20_000


class NotALog(BadInput):
    """A file can be read, but nobody speaks in it."""


class PassedOver(str):
    """A cause for skipping a file that is no fault, unless the file was named outright."""

    path: Path

    def __new__(cls, path: Path, cause: object) -> Self:
        passed_over = super().__new__(cls, cause)
        passed_over.path = path
        return passed_over


@dataclass(frozen=True, kw_only=True)
class Guessed:
    """A map that Terra chose for a file. With any doubt, or finding of the audit, it is a draft."""

    map: str
    """As YAML."""
    shape: str
    """The same for files whose speakers and words lie in the same places."""
    doubts: tuple[str, ...] = ()
    is_known: bool = False
    """It is one of the maps that come with Terra."""


@dataclass(frozen=True, kw_only=True)
class ForeignRun:
    """One run found in foreign files, not yet read through."""

    name: str
    """What its id is made from."""
    files: tuple[Path, ...]
    """All that it is read from. Their content decides whether it was imported before."""
    write: Callable[[BundleWriter], dict[str, Any]]
    """Appends its events and calls, and returns its fields of the manifest: `title`, `scenario`,
    `cast` and the like. Raises `BadInput`, with file and place, if a file cannot be read.

    It may also return `credit`, `licence`, `url` and `understood`, which are fields of `Source`,
    and `map`, the YAML by which it read the log, which is kept in the bundle."""
    identity: str = ""
    """What tells it from another run with the same content, such as a condition in a file name."""
    origin: Path | None = None
    """The file or folder to name as its source, if not the first of `files`."""
    map: str | None = None
    """The map that the user gave. A run that was read by another is not yet there."""
    guessed: Guessed | None = None
    misfit: str = ""
    """Why the user's map does not fit the file, which is then read only if it was named."""

    def without_its_log(self) -> "ForeignRun":
        """What is kept of it once it is written, since `write` holds its log open."""
        return replace(self, write=lambda writer: {})


@dataclass(frozen=True, kw_only=True)
class Importer:
    format: str
    """Its name for `--format`."""
    description: str
    recognises: Callable[[Path, str], bool]
    """Given a file and the first 64 KB of its text."""
    find_runs: Callable[[list[Path], Callable[[str], None]], Iterable[ForeignRun]]
    """Given all the files that it recognised, and a way to report one that it must skip."""
    credit: str | None = None
    licence: str | None = None
    url: str | None = None
    fallback: bool = False
    """Asked last. The very last is given any file that was named outright and that none knows."""
    with_map: "Callable[[Path], Importer] | None" = None
    """Given the file of `--map`, the importer that reads by it. Raises `BadInput` for a bad map."""
