"""Put a new file or folder in the place of an old one, whole or not at all.

A draft is made under a hidden name beside its target, and takes the target's place in one step of
the file system. So a reader, a kill or a full disk meets the old one or the new one, never a part.

No system call swaps two folders on Windows, or on some network disks. There the old folder is moved
aside first, and a kill between the two moves leaves none until the next writer puts it back.
"""

import ctypes
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from terra_site.errors import NO_ROOM, DiskFull, TerraError

_DRAFT, _OLD, _LOCK = ".terra-draft", ".terra-old", ".terra-lock"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path at which to make the file or folder that is `target` once the block has succeeded.

    Writers of one target take turns. If the block makes nothing, the target stays as it is.
    """
    real = target.resolve()
    draft = _beside(real, _DRAFT)
    try:
        with _turn_at(real):
            yield draft
            if draft.is_dir() and real.is_dir():
                _swap_folders(draft, real)
            elif draft.exists():
                draft.replace(real)
    except OSError as error:
        # An error about some other file, such as one that was being read, is not the target's.
        named = [Path(str(name)) for name in (error.filename, error.filename2) if name]
        if named and not any(map(is_draft, named)):
            raise
        reason = error.strerror or error
        fault = DiskFull if error.errno in NO_ROOM else TerraError
        raise fault(f"{target} could not be written, and is as it was. {reason}.") from None


@contextmanager
def replacing_cached(target: Path) -> Iterator[Path]:
    """Like `replacing`, but with no lock, for a cache's file that any writer would make alike."""
    draft = _beside(target, f".{os.getpid()}-{threading.get_ident()}{_DRAFT}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def finish_interrupted(folder: Path) -> None:
    """Clear up after the writers that were killed in a folder. Living ones are left to work."""
    for lock in folder.glob(f".*{_LOCK}"):
        with suppress(OSError), _turn_at(folder / lock.stem[1:], wait=False):
            pass


def is_draft(path: Path) -> bool:
    """Whether the path exists only while something is being replaced."""
    return any(part.endswith((_DRAFT, _OLD, _LOCK)) for part in path.parts)


def _beside(target: Path, suffix: str) -> Path:
    return target.with_name(f".{target.name}{suffix}")


@contextmanager
def _turn_at(target: Path, wait: bool = True) -> Iterator[None]:
    """Hold the target's lock. Its file is the first made and the last removed, to mark a kill."""
    lock = _beside(target, _LOCK)
    with filelock.FileLock(lock, blocking=wait):
        try:
            _clear_up(target)
            yield
        finally:
            _clear_up(target)
            with suppress(OSError):
                lock.unlink()


def _clear_up(target: Path) -> None:
    old, draft = _beside(target, _OLD), _beside(target, _DRAFT)
    if old.exists() and not target.exists():
        old.rename(target)
    for leftover in (old, draft):
        if leftover.is_dir():
            shutil.rmtree(leftover)
        else:
            leftover.unlink(missing_ok=True)


def _swap_folders(draft: Path, target: Path) -> None:
    if not _exchanged(draft, target):
        target.rename(_beside(target, _OLD))
        draft.rename(target)


def _exchanged(one: Path, other: Path) -> bool:
    """Swap two paths in one step, if this system and this disk can."""
    sys.audit("terra.exchange", one, other)
    paths, exchange, here = (os.fsencode(one), os.fsencode(other)), 2, -100
    libc = ctypes.CDLL(None) if os.name == "posix" else None
    if linux := getattr(libc, "renameat2", None):
        return bool(linux(here, paths[0], here, paths[1], exchange) == 0)
    macos = getattr(libc, "renamex_np", None)
    return macos is not None and macos(*paths, exchange) == 0
