"""The errors that a user is meant to read. Anything else is a bug, and crashes."""

import difflib
import errno
import io
import os
import traceback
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


class DiskFull(TerraError):
    """A file could not be replaced for lack of room, and is as it was."""


NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
MOST_LISTED = 30


def explained(error: Exception) -> str:
    """The error's own words. Those of the operating system are led by the file that it is about."""
    if not (isinstance(error, OSError) and error.strerror):
        return str(error) or type(error).__name__
    if error.errno in NO_ROOM:
        # A copy's error names its source first.
        file = error.filename2 or error.filename or _being_written(error) or "A file"
        return f"{file} could not be written: {error.strerror.lower()}."
    return f"{error.filename}: {error.strerror}." if error.filename else str(error)


def _being_written(error: OSError) -> str | None:
    """A write that fails names no file, so this finds the one in hand where it failed."""
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        for value in reversed(list(frame.f_locals.values())):
            if isinstance(value, io.IOBase) and set(str(getattr(value, "mode", ""))) & set("wax+"):
                name = getattr(value, "name", None)
                if isinstance(name, str | os.PathLike):
                    return "The standard output" if name == "<stdout>" else str(name)
    return None


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that this is a slip for, or the start or the end of. Rhyme is not enough."""
    by_folded, word = {name.casefold(): name for name in known}, word.casefold()
    # One wrong letter is a large share of a short word.
    least_likeness = 0.75 if len(word) <= 5 else 0.8
    for name in difflib.get_close_matches(word, by_folded, n=MOST_LISTED):
        short, long = sorted((word, name), key=len)
        is_slip = difflib.SequenceMatcher(None, name, word).ratio() >= least_likeness
        if is_slip or long.startswith(short) or long.endswith(short):
            return by_folded[name]
    return None


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists a few."""
    names = list(known)
    return f"Did you mean '{near}'?" if (near := nearest(word, names)) else listing(names)


def listing(known: Iterable[str]) -> str:
    names = sorted(set(known))
    more = ", ..." if len(names) > MOST_LISTED else "."
    return f"Known: {', '.join(names[:MOST_LISTED])}{more}" if names else "There are none."
