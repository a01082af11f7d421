"""What lies beside a run: labels, judges' tapes and interviews, in `RUN.annotations/`.

Each records the identity of its run as `of_run`, and counts for no other. Those of the first
releases record at most a fingerprint of the run's steps, times and kinds, which another run can
share. So a new run never inherits a folder that is not surely its own.

Nothing here is deleted. What is another run's moves to `RUN.earlier-N.annotations/`.
"""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from logging import getLogger
from pathlib import Path

import msgspec

from terra_site.bundle import layout
from terra_site.bundle.events import Event
from terra_site.bundle.identity import beginnings, identity_of
from terra_site.bundle.manifest import Identity
from terra_site.bundle.names import ANNOTATIONS_SUFFIX
from terra_site.bundle.reader import Bundle
from terra_site.bundle.store import annotations_folder, is_interview
from terra_site.errors import TerraError
from terra_site.replacing import finish_interrupted

_SET_ASIDE = "What lay beside an earlier run called %s is kept in %s, and does not count."


class _Reference(msgspec.Struct):
    """The fields by which a manifest or a file of labels names its run."""

    of_run: Identity | None = None
    events: int = 0
    fingerprint: str | None = None
    created: str | None = None


def beside(bundle: Bundle, events: Sequence[Event] | None = None) -> list[Path]:
    """The files and folders beside the run, less those that were made for another with its id."""
    return _belonging(_references(annotations_folder(bundle.path)), bundle, events)


def interviews_of(bundle: Bundle) -> list[Path]:
    return [path for path in _bundles(beside(bundle)) if is_interview(path)]


def judges_tapes(bundle: Bundle, events: Sequence[Event] | None = None) -> list[Path]:
    return [path for path in _bundles(beside(bundle, events)) if not is_interview(path)]


def tied_to(copy: Bundle, of_run: Identity | None) -> Identity | None:
    """What `of_run` becomes beside a copy of its run in which every line has kept its place."""
    return of_run and identity_of(copy, of_run.lines)


def make_room(bundle: Bundle, events: Sequence[Event] | None = None) -> None:
    """Set aside what belongs to another run, so that it is neither overwritten nor added to."""
    require_in_place(bundle)
    folder = annotations_folder(bundle.path)
    finish_interrupted(folder)
    refs = _references(folder)
    if others := refs.keys() - _belonging(refs, bundle, events):
        aside = place_aside(bundle.path)
        aside.mkdir()
        for path in others:
            path.rename(aside / path.name)
        getLogger(__name__).warning(_SET_ASIDE, bundle.id, aside)
    folder.mkdir(exist_ok=True)


def require_in_place(bundle: Bundle, identity: Identity | None = None) -> None:
    """Raise if another run has replaced the one that was opened, which had this identity."""
    if renumbering_path(bundle.path).exists():
        raise TerraError(
            f"An import that replaces {bundle.id} has not finished. Give that command again."
        )
    now = Bundle(bundle.path) if identity else bundle
    is_changed = identity and now.manifest.seal != bundle.manifest.seal
    if identity and is_changed and not identity_of(now, identity.lines).agrees_with(identity):
        raise TerraError(
            f"{bundle.id} was replaced while it was being labelled. Give the command again."
        )


def renumbering_path(run: Path) -> Path:
    """This file exists while labels and citations are being moved to a new reading of the run."""
    return run.with_name(f".{run.name}.renumbering")


def set_aside_orphans(path: Path, arriving: Bundle) -> None:
    """Set aside the annotations that a removed run left at the path which `arriving` will take."""
    folder = annotations_folder(path)
    if refs := _references(folder):
        identified = {name: ref for name, ref in refs.items() if ref.of_run and ref.of_run.lines}
        if not identified or len(_belonging(identified, arriving)) < len(identified):
            getLogger(__name__).warning(_SET_ASIDE, path.name, folder.rename(place_aside(path)))


def place_aside(run: Path) -> Path:
    """A free path, named like a folder of annotations so that nothing takes it for a run."""
    places = (run.with_name(f"{run.name}.earlier-{n}{ANNOTATIONS_SUFFIX}") for n in count(1))
    return next(place for place in places if not place.exists())


def _belonging(
    refs: dict[Path, _Reference], bundle: Bundle, events: Sequence[Event] | None = None
) -> list[Path]:
    lengths = {ref.of_run.lines for ref in refs.values() if ref.of_run}
    own = {identity.lines: identity for identity in beginnings(bundle, lengths, events)}
    fingerprints = {
        lines: _fingerprint(event for event in events or bundle.events() if event.seq < lines)
        for lines in {ref.events for ref in refs.values() if ref.fingerprint and not ref.of_run}
    }
    began = None if bundle.manifest.source else bundle.manifest.created

    def is_own(ref: _Reference) -> bool:
        if ref.of_run:
            return ref.of_run.lines in own and ref.of_run.agrees_with(own[ref.of_run.lines])
        if ref.fingerprint:
            return ref.fingerprint == fingerprints[ref.events]
        return not (ref.created and began and ref.created < began)

    return [path for path, ref in refs.items() if is_own(ref)]


def _bundles(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if (path / layout.MANIFEST).is_file()]


def _references(folder: Path) -> dict[Path, _Reference]:
    return {path: _reference_in(path) for path in sorted(folder.glob("[!.]*"))}


def _reference_in(path: Path) -> _Reference:
    """A damaged file names no run, and is left for its reader to report."""
    source = path / layout.MANIFEST if path.is_dir() else path
    with suppress(OSError, ValueError, msgspec.DecodeError, RecursionError), source.open("rb") as f:
        head = f.readline() if path.suffix == ".jsonl" else f.read()
        return msgspec.json.decode(head, type=_Reference)
    return _Reference()


def _fingerprint(events: Iterable[Event]) -> str:
    shape = msgspec.json.encode([(event.step, event.time, event.kind) for event in events])
    return hashlib.sha256(shape).hexdigest()[:16]
