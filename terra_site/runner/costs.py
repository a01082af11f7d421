"""What the runs of an archive have cost, kept in the user's cache so that calls are read once."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import platformdirs

from terra_site.bundle import Bundle
from terra_site.bundle.journal import DamagedBundle
from terra_site.gateway.pacing.budget import spent_by
from terra_site.replacing import replacing_cached
from terra_site.version import __version__


class Cost(NamedTuple):
    dollars: float | None
    """None if prices are missing, and nothing is known to have been spent."""
    is_partial: bool
    """Some calls have a price, and others have none."""


# By a hash of a run's id: a hash of the state of its files, and its cost then.
_Known = dict[str, tuple[str, Cost]]


@contextmanager
def cached_costs(runs: Path) -> Iterator[Callable[[Bundle], Cost]]:
    """Gives a function from a bundle of this archive to its cost."""
    path = platformdirs.user_cache_path("terra") / "costs" / _hash(runs.resolve())
    stored: _Known = {}
    with suppress(OSError, ValueError, msgspec.DecodeError):
        stored = msgspec.json.decode(path.read_bytes(), type=_Known)
    known = dict(stored)

    def cost_of(bundle: Bundle) -> Cost:
        key, state = _hash(bundle.id), _state_of(bundle)
        if key not in known or known[key][0] != state:
            known[key] = (state, _read_cost(bundle))
        return known[key][1]

    yield cost_of
    if known != stored:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing_cached(path) as draft:
                draft.write_bytes(msgspec.json.encode(known))


def _state_of(bundle: Bundle) -> str:
    stats = {}
    for entry in os.scandir(bundle.path):
        # A run that is being written has drafts that come and go.
        with suppress(FileNotFoundError):
            stats[entry.name] = entry.stat()
    files = sorted((name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items())
    return _hash((__version__, files))


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]


def _read_cost(bundle: Bundle) -> Cost:
    manifest = bundle.manifest
    first_own_step = manifest.lineage.at_step if manifest.lineage else 0
    priced = [call.cost is not None for call in bundle.calls() if call.step >= first_own_step]
    try:
        spent = spent_by(bundle)
    except ValueError as error:
        raise DamagedBundle(f"{bundle.path}: a call's id is damaged: {error}") from None
    # A run of Terra's own that has made no call has cost nothing. A log may just not say.
    if not spent and not (all(priced) if priced else manifest.source is None):
        return Cost(None, is_partial=False)
    return Cost(round(float(spent), 10), is_partial=not all(priced))
