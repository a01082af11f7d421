"""Write the runs of a log in the staging folder, and audit them before any enters the archive."""

import shutil
import tempfile
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from terra_site.bundle import Bundle, Manifest, Source, Status, layout
from terra_site.bundle.identity import hashed_models
from terra_site.bundle.manifest import Understanding
from terra_site.bundle.writer import BundleWriter, begin_bundle
from terra_site.errors import NO_ROOM, BadInput, TerraError
from terra_site.importers.audit import Audit, Finding
from terra_site.importers.importer import ForeignRun, Guessed
from terra_site.importers.own_labs import OwnLabs
from terra_site.version import __version__

# A shorter opening may be shared by chance.
_FEWEST_LINES_SHARED, _FEWEST_CHARACTERS_SHARED = 2, 40
_CLEAN_FOR_EACH_DOUBTED = 20
_SOURCE_FIELDS = ("credit", "licence", "url", "understood")


@dataclass
class StagedRun:
    run: ForeignRun
    source: Source
    path: Path
    kinds: Counter[str]
    """Its lines by kind."""


@dataclass
class Reading:
    """The runs that were read from the same files. They are audited, and taken, together."""

    file: Path
    """The first of the files."""
    guessed: Guessed | None
    files: dict[Path, None] = field(default_factory=dict)
    staged: list[StagedRun] = field(default_factory=list)
    already_there: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    """The staged runs that have entered the archive."""
    doubts: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def is_draft(self) -> bool:
        is_new = bool(self.staged) or not self.already_there
        return bool(self.guessed and is_new and (self.doubts or self.findings))

    def audit(self) -> None:
        """Keep what the audit finds, here and with each new run."""
        if not self.staged:
            return
        audit = Audit(list(self.files))
        for path in (*self.already_there, *(each.path for each in self.staged)):
            audit.note(Bundle(path))
        self.findings = audit.findings()
        found = self.found()
        for each in self.staged if found else ():
            warnings = (*understanding_of(Bundle(each.path).manifest).warnings, *found)
            amend_understanding(each.path, warnings=warnings)

    def found(self) -> list[str]:
        """The findings as a run's pages give them: without examples, which may be private."""
        return [f"{each.sentence.removesuffix('.')} ({each.place})." for each in self.findings]


def shapes_borne_out(readings: Sequence[Reading]) -> set[str]:
    """Those of the known maps that read nearly all their files with no finding.

    A finding in another file then tells of what a model wrote, and not of a log mistaken for this.
    """
    known = Counter(
        (r.guessed.shape, r.is_draft) for r in readings if r.guessed and r.guessed.is_known
    )
    return {
        shape
        for shape, _ in known
        if known[shape, False] >= _CLEAN_FOR_EACH_DOUBTED * known[shape, True]
    }


def doubt_overlaps(readings: Sequence[Reading]) -> None:
    """Doubt files of which one goes on from another, as the records of a model's calls do.

    The audit cannot see this, since it checks each file alone.
    """
    if len(readings) < 2:
        return
    runs = [(reading, each.path) for reading in readings for each in reading.staged]
    wholes = {last: reading for reading, path in runs for last in deque(_openings(path), 1)}
    for longer, path in runs:
        for opening, _ in pairwise(_openings(path)):
            shorter = wholes.get(opening, longer)
            for each in (shorter, longer) if shorter is not longer else ():
                each.doubts = each.doubts or [
                    f"{longer.file.name} begins with all the lines of {shorter.file.name}. If they "
                    "are one talk, import only the longest file."
                ]


def _openings(run: Path) -> Iterator[int]:
    """After each line, a hash of the run so far."""
    so_far = characters = 0
    for lines, event in enumerate(Bundle(run).events(), 1):
        so_far, characters = hash((so_far, event.actor, event.text)), characters + len(event.text)
        if lines >= _FEWEST_LINES_SHARED and characters >= _FEWEST_CHARACTERS_SHARED:
            yield so_far


def understanding_of(manifest: Manifest) -> Understanding:
    return (manifest.source and manifest.source.understood) or Understanding()


def amend_understanding(run: Path, **changes: Any) -> None:
    with BundleWriter(run) as writer:
        if source := writer.manifest.source:
            understood = replace(understanding_of(writer.manifest), **changes)
            writer.update_manifest(source=replace(source, understood=understood))


class Staging:
    def __init__(self, folder: Path, runs: Path, labs: OwnLabs) -> None:
        self._folder, self._runs, self._labs = folder, runs, labs

    def write(self, run: ForeignRun, source: Source, id: str) -> StagedRun:
        with self._told_of_the_archive(self._folder, source.file):
            folder = Path(tempfile.mkdtemp(dir=self._folder))
        try:
            with self._told_of_the_archive(folder, source.file):
                kinds = self._write(run, source, folder / id)
        except TerraError:
            shutil.rmtree(folder)
            raise
        return StagedRun(run.without_its_log(), source, folder / id, kinds)

    @contextmanager
    def scratch_folder(self, origin: str, made: Path | None = None) -> Iterator[Path]:
        """A new folder, or else that of a staged run. It is removed afterwards."""
        with self._told_of_the_archive(self._folder, origin):
            folder = made.parent if made else Path(tempfile.mkdtemp(dir=self._folder))
        try:
            with self._told_of_the_archive(folder, origin):
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _told_of_the_archive(self, folder: Path, origin: str) -> Iterator[None]:
        """An error names the archive, since the user knows nothing of this folder."""
        try:
            yield
        except TerraError as error:
            raise type(error)(str(error).replace(str(folder.resolve()), str(self._runs))) from None
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            raise OSError(error.errno, error.strerror, f"{self._runs}, for {origin}") from None

    def _write(self, run: ForeignRun, source: Source, path: Path) -> Counter[str]:
        """Write the run's bundle, and count its lines by kind."""
        draft = Manifest(terra_version=__version__, title=path.name, scenario=source.format)
        with begin_bundle(path, draft) as writer:
            fields = run.write(writer)
            kinds, steps = Counter[str](), 0
            for event in writer.bundle.events():
                kinds[event.kind], steps = kinds[event.kind] + 1, event.step + 1
            if not kinds:
                raise BadInput(f"{run.origin or run.files[0]}: there are no lines in it.")
            fields["cast"] = self._labs.applied_to(fields.get("cast", ()))
            source = replace(source, models=hashed_models(fields["cast"]))
            if log_map := fields.pop("map", None):
                writer.add_input(layout.IMPORT_MAP, log_map)
            told = {name: fields.pop(name) for name in _SOURCE_FIELDS if name in fields}
            source = replace(source, **{name: value for name, value in told.items() if value})
            defaults = {"status": Status.COMPLETE, "steps": steps, "source": source}
            writer.update_manifest(**(defaults | fields))
        return kinds
