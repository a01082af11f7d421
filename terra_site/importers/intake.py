"""Import files and folders into the archive. Each run arrives whole or not at all, and once."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

from terra_site.bundle import Bundle, Manifest, Source, Status, layout
from terra_site.bundle.checksums import file_checksum
from terra_site.bundle.names import checked_id
from terra_site.bundle.pack import pack, unpack_all
from terra_site.bundle.store import DEFAULT_RUNS
from terra_site.bundle.writer import new_bundle
from terra_site.errors import BadInput, TerraError
from terra_site.importers.account import account_of, preview_of
from terra_site.importers.cast import Cast
from terra_site.importers.describing import About, describe
from terra_site.importers.growth import EarlierRuns, carry_over, discard_run, replace_run
from terra_site.importers.importer import ForeignRun, Importer, PassedOver
from terra_site.importers.own_labs import OwnLabs
from terra_site.importers.placing import Placer
from terra_site.importers.progress import ImportProgress, counting_into
from terra_site.importers.survey import Survey, all_importers
from terra_site.registry import current_registry, using_project
from terra_site.version import __version__

MOST_TOLD = 20
"""Of the messages of one sort, such as "Imported". The report holds them all."""

_NAMES_LISTED = 5
_SOURCE_FIELDS = ("credit", "licence", "url", "understood")


@dataclass
class Report:
    imported: list[Path] = field(default_factory=list)
    already_there: list[Path] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """For each file that could not be read, its name and the cause."""
    outgrown: list[Path] = field(default_factory=list)
    """Runs that were left as they are, though a file that was given extends or rereads them."""
    kinds: dict[Path, Counter[str]] = field(default_factory=dict)
    """For each run that was made from a log, its lines by kind."""

    def account(self) -> list[str]:
        """What was understood, as a paragraph for each collection."""
        return list(account_of(self.kinds))


@using_project()
def import_paths(
    paths: Iterable[str | Path],
    runs: str | Path = DEFAULT_RUNS,
    *,
    format: str | None = None,
    id: str | None = None,
    cast: str | Path | None = None,
    replace: bool | Callable[[str], bool] = False,
    tell: Callable[[str], None] = lambda message: None,
    map: str | Path | None = None,
    about: About | None = None,
    progress: Callable[[ImportProgress], None] = lambda progress: None,
) -> Report:
    """Raises `BadInput` unless some run was imported or was there already.

    `replace` says whether a log that has grown, or is read by another `map`, takes the place of
    its earlier run. It may be a function that is given the question to ask.
    """
    decide = replace if callable(replace) else lambda question: replace
    intake = _Intake(Path(runs), id, Cast(Path(cast)) if cast else None, decide, tell)
    survey = Survey(format, intake.skip, Path(map) if map else None)
    report = intake.take(survey, [Path(path) for path in paths], ImportProgress(progress))
    if not (report.imported or report.already_there or report.outgrown):
        formats = ", ".join(sorted(all_importers()))
        fault = BadInput(f"Nothing was imported. Terra reads its own bundles, and: {formats}.")
        for reason in report.skipped:
            fault.add_note(reason)
        raise fault
    if about and about != About():
        describe([path for path in report.imported if Bundle(path).manifest.source], about)
        if report.already_there:
            tell("To describe a run that is already there, use terra describe.")
    return report


def preview_paths(paths: Iterable[str | Path], **options: object) -> list[str]:
    """What `import_paths` would make of them with these options. The archive is not touched."""
    with tempfile.TemporaryDirectory() as scratch:
        report = import_paths(paths, scratch, **options)  # type: ignore[arg-type]
        return list(preview_of(report.kinds))


class _Intake:
    def __init__(
        self,
        runs: Path,
        id: str | None,
        cast: Cast | None,
        replace: Callable[[str], bool],
        tell: Callable[[str], None],
    ) -> None:
        self._replace, self._earlier = replace, EarlierRuns(runs)
        self._runs, self._cast, self._tell = runs, cast, tell
        self._id = None if id is None else checked_id(id)
        self._placer, self._labs = Placer(runs), OwnLabs(current_registry().project)
        self._runs_per_files: Counter[tuple[Path, ...]] = Counter()
        self._checksum = cache(file_checksum)
        self._told: Counter[str] = Counter()
        self._not_logs: list[PassedOver] = []
        self._files_met: set[Path] = set()
        self._report = Report()

    def take(self, survey: Survey, paths: list[Path], progress: ImportProgress) -> Report:
        self._survey = survey
        for path in paths:
            survey.add(path)
        progress.files = sum(map(len, survey.recognised.values())) + len(survey.bundles)
        with counting_into(progress):
            for importer, run in self._found():
                with self._skipping_faults():
                    self._import(importer, run)
                self._files_met.update(run.files)
                done = len(self._files_met) + len(self._not_logs) + len(self._report.skipped)
                progress.files_done = min(done, progress.files)
                progress.show(progress)
        for path in survey.bundles:
            with self._skipping_faults():
                self._take_bundle(path)
        progress.files_done = progress.files
        self._account_for_the_rest()
        return self._report

    def skip(self, cause: str) -> None:
        if isinstance(cause, PassedOver) and not self._survey.was_named(cause.path):
            self._not_logs.append(cause)
        else:
            self._report.skipped.append(str(cause))
            self._tell_a_few("Skipped", f" {cause}")

    def _found(self) -> Iterable[tuple[Importer, ForeignRun]]:
        """One at a time, since a run holds its log open. An id needs them counted first."""
        if not self._id:
            return self._foreign_runs()
        found = list(self._foreign_runs())
        if (count := len(found) + len(self._survey.bundles)) > 1:
            raise BadInput(f"--id names one run, but there are {count}. Import them one by one.")
        return found

    def _foreign_runs(self) -> Iterator[tuple[Importer, ForeignRun]]:
        taken: set[Path] = set()
        for importer in sorted(self._survey.recognised, key=lambda each: each.fallback):
            with self._skipping_faults():
                for run in importer.find_runs(self._survey.files_for(importer, taken), self.skip):
                    if not importer.fallback:
                        taken.update(run.files, filter(None, [run.origin]))
                    yield importer, run

    def _import(self, importer: Importer, run: ForeignRun) -> None:
        source = Source(
            file=self._survey.public_name(run.origin or run.files[0]),
            format=importer.format,
            digest=self._digest(importer, run),
            credit=importer.credit,
            licence=importer.licence,
            url=importer.url,
        )
        there = self._copy_in_archive(source)
        if there and run.map in (None, Bundle(there).inputs().get(layout.IMPORT_MAP)):
            self._report.already_there.append(there)
            advice = " To cast it anew, use terra describe --cast." if self._cast else ""
            self._tell_a_few("Already there", f": {source.file} is {there.name}.{advice}")
            return
        if self._id and not there:
            self._placer.check_free(self._id)
        with self._placer.workshop() as folder:
            made = folder / (self._id or self._placer.free_id(run.name))
            kinds = self._write(run, source, made)
            if kept := self._arrived(made, source.file, reread=there):
                self._placer.by_digest.setdefault(source.digest, []).append(kept)
                self._report.kinds[kept] = kinds

    def _take_bundle(self, path: Path) -> None:
        """A folder is packed first, so that it passes the same checks as a pack."""
        with tempfile.TemporaryDirectory() as scratch:
            packed = pack(Bundle(path), Path(scratch, "pack")) if path.is_dir() else path
            unpacked = unpack_all(packed, self._runs, self._id)
        for bundle, is_new in unpacked:
            if is_new:
                self._arrived(bundle.path, str(path))
            else:
                self._report.already_there.append(bundle.path)
                self._tell_a_few("Already there", f": {path} as {bundle.id}.")

    def _digest(self, importer: Importer, run: ForeignRun) -> str:
        """A hash of the run's files, wherever they lie. Runs that share files differ by order."""
        self._runs_per_files[run.files] += 1
        ordinal = "" if run.identity else str(self._runs_per_files[run.files])
        parts = [importer.format, run.identity, ordinal, *sorted(map(self._checksum, run.files))]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def _copy_in_archive(self, source: Source) -> Path | None:
        """Only another `--id` makes a second copy."""
        copies = self._placer.by_digest.get(source.digest, [])
        there = next((path for path in copies if self._id in (None, path.name)), None)
        if copies and not there:
            self._tell(f"{source.file} is also in the archive as {copies[0].name}.")
        return there

    def _write(self, run: ForeignRun, source: Source, path: Path) -> Counter[str]:
        """Returns how many lines of each kind it has."""
        draft = Manifest(terra_version=__version__, title=path.name, scenario=source.format)
        with new_bundle(path, draft) as writer:
            fields = run.write(writer)
            kinds, steps = Counter[str](), 0
            for event in writer.bundle.events():
                kinds[event.kind], steps = kinds[event.kind] + 1, event.step + 1
            if not kinds:
                raise BadInput(f"{run.origin or run.files[0]}: there are no lines in it.")
            fields["cast"] = self._labs.applied_to(fields.get("cast", ()))
            if self._cast:
                fields["cast"] = self._cast.applied_to(fields["cast"])
            if log_map := fields.pop("map", None):
                writer.add_input(layout.IMPORT_MAP, log_map)
            told = {name: fields.pop(name) for name in _SOURCE_FIELDS if name in fields}
            source = msgspec.structs.replace(source, **{k: v for k, v in told.items() if v})
            defaults = {"status": Status.COMPLETE, "steps": steps, "source": source}
            writer.update_manifest(**(defaults | fields))
        return kinds

    def _arrived(self, path: Path, origin: str, reread: Path | None = None) -> Path | None:
        """Where the new run stays, if it does."""
        earlier = Bundle(reread) if reread else None
        if not (reread or self._id):
            earlier = self._earlier.extended_by(Bundle(path))
        if earlier is None:
            path = path if path.parent == self._runs else self._placer.place(path)
            self._tell_a_few("Imported", f" {origin} as {path.name}.")
            self._report.imported.append(path)
            return path
        how = "is read by another map than" if reread else "extends"
        if not self._replace(f"{origin} {how} the earlier run {earlier.id}. Replace that run?"):
            discard_run(path)
            self._report.outgrown.append(earlier.path)
            stays = "whose id stays" if reread else "whose id and line addresses stay"
            self._tell_a_few(
                "Not imported",
                f": {origin} {how} the earlier run {earlier.id}. Add --replace to replace that "
                f"run, {stays}, or --id to keep both.",
            )
            return None
        carry_over(earlier, path, with_cast=not (reread or self._cast))
        replace_run(earlier.path, path)
        which = "read by the new map" if reread else "which extends it"
        self._tell_a_few("Replaced", f" {earlier.id} with {origin}, {which}.")
        self._report.imported.append(earlier.path)
        return earlier.path

    def _account_for_the_rest(self) -> None:
        for sort, count in self._told.items():
            if count > MOST_TOLD:
                self._tell(f"{sort}: {count - MOST_TOLD:,} more.")
        others = [path for path in self._survey.unknown if path not in self._files_met]
        if names := [path.name for path in (*(each.path for each in self._not_logs), *others)]:
            self._tell(f"Passed over, in no format that Terra knows: {_some(names)}.")
        if not (self._report.imported or self._report.already_there):
            for cause in self._not_logs[:_NAMES_LISTED]:
                self._tell(cause)
        if self._cast and self._report.imported and (unused := self._cast.unused()):
            self._tell(f"{self._cast.path}: no speaker or model is called {_some(unused)}.")

    @contextmanager
    def _skipping_faults(self) -> Iterator[None]:
        try:
            yield
        except TerraError as error:
            self.skip(str(error))

    def _tell_a_few(self, sort: str, rest: str) -> None:
        self._told[sort] += 1
        if self._told[sort] <= MOST_TOLD:
            self._tell(sort + rest)


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
