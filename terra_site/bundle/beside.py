"""What lies beside a run: labels, judges' tapes and interviews, in `RUN.annotations/`.

Each records the identity of its run as `of_run`, and counts for no other. Those of the first
releases record at most a fingerprint of the run's steps, times and kinds, which a stranger can
share. So a new run never inherits a folder that is not surely its own.
"""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

import msgspec

from terra_site.bundle import layout
from terra_site.bundle.events import Event
from terra_site.bundle.identity import beginnings, identity_of
from terra_site.bundle.manifest import Identity
from terra_site.bundle.names import ANNOTATIONS_SUFFIX
from terra_site.bundle.reader import Bundle
from terra_site.bundle.store import annotations_folder


class _Tie(msgspec.Struct):
    """The fields by which a manifest or a file of labels names its run."""

    of_run: Identity | None = None
    events: int = 0
    fingerprint: str | None = None


def beside(bundle: Bundle, events: Sequence[Event] | None = None) -> list[Path]:
    """The files and folders beside the run, less those that were made for another with its id."""
    ties = _ties(annotations_folder(bundle.path))
    lengths = {tie.of_run.lines for tie in ties.values() if tie.of_run}
    own = {identity.lines: identity for identity in beginnings(bundle, lengths, events)}
    fingerprints = {
        lines: _fingerprint(islice(events or bundle.events(), max(lines, 0)))
        for lines in {tie.events for tie in ties.values() if tie.fingerprint and not tie.of_run}
    }

    def is_own(tie: _Tie) -> bool:
        if tie.of_run:
            return tie.of_run.lines in own and tie.of_run.agrees_with(own[tie.of_run.lines])
        return not tie.fingerprint or tie.fingerprint == fingerprints[tie.events]

    return [path for path, tie in ties.items() if is_own(tie)]


def tied_to(copy: Bundle, of_run: Identity | None) -> Identity | None:
    """What `of_run` becomes beside a copy of its run in which every line has kept its place."""
    return of_run and identity_of(copy, of_run.lines)


def set_aside_orphans(path: Path, arriving: Bundle) -> Path | None:
    """Before a run takes this path. Returns where a removed run's annotations went, if anywhere."""
    folder = annotations_folder(path)
    if not (ties := _ties(folder)):
        return None
    tied = [tie.of_run for tie in ties.values() if tie.of_run]
    own = {each.lines: each for each in beginnings(arriving, {each.lines for each in tied})}
    if tied and all(x.lines and x.lines in own and x.agrees_with(own[x.lines]) for x in tied):
        return None
    return folder.rename(_free_place(path))


def _free_place(run: Path) -> Path:
    """Named like any folder of annotations, so that nothing takes it for a run or a log."""
    places = (run.with_name(f"{run.name}.earlier-{n}{ANNOTATIONS_SUFFIX}") for n in count(1))
    return next(place for place in places if not place.exists())


def _ties(folder: Path) -> dict[Path, _Tie]:
    return {path: _tie_of(path) for path in sorted(folder.glob("[!.]*"))}


def _tie_of(path: Path) -> _Tie:
    """A damaged file names no run, and is left for its reader to report."""
    source = path / layout.MANIFEST if path.is_dir() else path
    with suppress(OSError, ValueError, msgspec.DecodeError, RecursionError), source.open("rb") as f:
        return msgspec.json.decode(f.readline() if path.suffix == ".jsonl" else f.read(), type=_Tie)
    return _Tie()


def _fingerprint(events: Iterable[Event]) -> str:
    shape = msgspec.json.encode([(event.step, event.time, event.kind) for event in events])
    return hashlib.sha256(shape).hexdigest()[:16]
