"""What searches and queries derive from a run, kept in the user's cache folder."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import platformdirs

from terra_site.analysis.rubrics.in_force import rubrics_in_force
from terra_site.analysis.rubrics.labelling import label_files
from terra_site.bundle import Bundle, layout
from terra_site.bundle.store import interview_paths
from terra_site.errors import TerraError
from terra_site.registry import current_registry
from terra_site.replacing import replacing
from terra_site.version import __version__

T = TypeVar("T")

_READ = (layout.MANIFEST, layout.EVENTS)


def kept(bundle: Bundle, purpose: str, derive: Callable[[], T], labelled: bool = False) -> T:
    """One file for each bundle and purpose, replaced when the bundle or the code changes.

    If it is `labelled`, also when the run's labels or the rubrics in force do.
    """
    name = hashlib.sha256(bytes(bundle.path.resolve())).hexdigest()[:32]
    path = platformdirs.user_cache_path("terra") / purpose / name
    version = _version(bundle, label_files(bundle.path) if labelled else [])
    with suppress(OSError, EOFError, pickle.UnpicklingError), path.open("rb") as file:
        if file.readline() == version:
            value: T = pickle.load(file)
            return value
    value = derive()
    # A full or read-only disk costs time, not results.
    with suppress(OSError, TerraError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacing(path) as draft:
            draft.write_bytes(version + pickle.dumps(value))
    return value


def _version(bundle: Bundle, labels: list[Path]) -> bytes:
    interviews = [path / layout.MANIFEST for path in interview_paths(bundle.path)]
    files = _states([bundle.path / name for name in _READ] + interviews + labels)
    code = _code() + current_registry().stamp + (ascii(rubrics_in_force()) if labels else "")
    return f"{__version__} {code} {bundle.id} {bundle.manifest.seal} {files}\n".encode()


@cache
def _code() -> str:
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    return hashlib.sha256(_states(sources).encode()).hexdigest()


def _states(files: list[Path]) -> str:
    return str([(state.st_size, state.st_mtime_ns) for state in map(Path.stat, files)])
