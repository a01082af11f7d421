"""Results go to standard output, all else to standard error."""

import sys
from collections.abc import Iterable, Sequence

import click

from terra_site.terminal import inert

WIDEST_COLUMN = 48


def tell(message: str) -> None:
    click.echo(inert(message), err=True)


def confirm(question: str) -> bool:
    """Ask a yes-or-no question. The answer is no if nobody is at the terminal."""
    at_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    return at_terminal and click.confirm(inert(question), err=True)


def show(result: str) -> None:
    """What the output's encoding lacks is spelt out, as Python does on standard error."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(inert(result).encode(encoding, "backslashreplace").decode(encoding))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A row to a line, in columns. A long cell pushes the rest of its own row aside."""
    cells = [
        [" ".join(inert("" if cell is None else str(cell)).split()) for cell in row]
        for row in (header, *rows)
    ]
    widths = [min(WIDEST_COLUMN, max(map(len, column))) for column in zip(*cells, strict=True)]
    show("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
