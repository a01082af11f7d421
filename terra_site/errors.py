"""The errors that a user is meant to read. Anything else is a bug, and crashes."""

import difflib
from collections.abc import Iterable


class TerraError(Exception):
    """The work failed."""

    exit_code = 1


class BadInput(TerraError):
    """A file, a name or an argument is wrong; the message says where, and how to mend it."""

    exit_code = 2


class Paused(TerraError):
    """The run stopped with nothing lost, and can be resumed."""

    exit_code = 3


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists a few."""
    by_folded = {name.casefold(): name for name in known}
    if close := difflib.get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    names = sorted(by_folded.values())
    more = ", ..." if len(names) > 16 else "."
    return f"Known: {', '.join(names[:16])}{more}" if names else "There are none."
