"""How far an import has got. Readers deep within it count their rows here."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_BAR_WIDTH = 20


@dataclass
class ImportProgress:
    show: Callable[["ImportProgress"], None] = lambda progress: None
    files: int = 0
    files_done: int = 0
    rows_read: int = 0
    lines_written: int = 0
    has_person: bool = False
    """The reading is over, and the user is about to be asked something."""

    def __str__(self) -> str:
        filled = _BAR_WIDTH * self.files_done // max(1, self.files)
        bar = "#" * filled + "-" * (_BAR_WIDTH - filled)
        read = f"{self.rows_read:,} rows read, " if self.rows_read > 1 else ""
        files = f"{self.files_done:,} of {self.files:,} files"
        return f"[{bar}] {files}, {read}{self.lines_written:,} lines written"


_current: ContextVar[ImportProgress | None] = ContextVar("import_progress", default=None)


@contextmanager
def counting_into(progress: ImportProgress) -> Iterator[None]:
    token = _current.set(progress)
    try:
        yield
    finally:
        _current.reset(token)


def advance(rows_read: int = 0, lines_written: int = 0) -> None:
    if progress := _current.get():
        progress.rows_read += rows_read
        progress.lines_written += lines_written
        progress.show(progress)
