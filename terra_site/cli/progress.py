"""Show a run's progress: one line that changes on a terminal, and a line now and then elsewhere."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from terra_site.cli.output import tell
from terra_site.terminal import inert

SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress(last_line: bool = True) -> Iterator[Callable[[object], None]]:
    """Gives a function to call with anything that prints as one line. Warnings go above it."""
    display = _OnTerminal() if sys.stderr.isatty() else _InLog()
    logger = logging.getLogger("terra_site")
    logger.addHandler(display)
    try:
        yield display.update
    finally:
        logger.removeHandler(display)
        if not last_line:
            display.update(None)
        display.finish()


class _InLog(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._latest: object = None
        self._due = monotonic() + SECONDS_BETWEEN_LINES

    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())

    def update(self, progress: object) -> None:
        self._latest = progress
        if progress is not None and monotonic() >= self._due and not _has_person(progress):
            self._due = monotonic() + SECONDS_BETWEEN_LINES
            tell(str(progress))

    def finish(self) -> None:
        if self._latest is not None:
            tell(str(self._latest))


class _OnTerminal(_InLog):
    def __init__(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        super().__init__()
        spinner = Spinner("dots")

        def line() -> Spinner:
            spinner.update(text=Text(str(self._latest or "Starting")))
            return spinner

        console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._live = Live(console=console, get_renderable=line, transient=True)
        self._live.start()

    def emit(self, record: logging.LogRecord) -> None:
        self._live.console.print(inert(record.getMessage()))

    def update(self, progress: object) -> None:
        self._latest = progress
        if _has_person(progress):
            self._live.stop()

    def finish(self) -> None:
        self._live.stop()
        super().finish()


def _has_person(progress: object) -> bool:
    return getattr(progress, "has_person", False)
