"""Import files and folders into the archive. Each run arrives whole or not at all, and once."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice
from pathlib import Path

from terra_site.bundle import Bundle, Source, layout
from terra_site.bundle.beside import beside
from terra_site.bundle.checksums import file_checksum
from terra_site.bundle.names import checked_id
from terra_site.bundle.pack import pack, unpack_all
from terra_site.bundle.store import DEFAULT_RUNS, free_id
from terra_site.bundle.writer import BundleWriter
from terra_site.english import counted
from terra_site.errors import BadInput, TerraError
from terra_site.importers.account import account_of
from terra_site.importers.cast import Cast
from terra_site.importers.describing import (
    About,
    Change,
    carry_over,
    describe_one,
    has_other_results,
    take_facts,
)
from terra_site.importers.drafts import Draft, drafts_message
from terra_site.importers.following import Replacer
from terra_site.importers.importer import ForeignRun, Importer, PassedOver
from terra_site.importers.own_labs import OwnLabs
from terra_site.importers.placing import (
    Earlier,
    EarlierRuns,
    Placer,
    move_annotations,
    staging_folder,
)
from terra_site.importers.progress import ImportProgress, counting_into
from terra_site.importers.staging import (
    Reading,
    StagedRun,
    Staging,
    amend_understanding,
    doubt_overlaps,
    shapes_borne_out,
    understanding_of,
)
from terra_site.importers.survey import Survey, all_importers
from terra_site.registry import current_registry, using_project
from terra_site.version import __version__

MOST_TOLD = 20
"""The most messages of one sort, such as "Imported", to print. The report holds them all."""

_NAMES_LISTED = 5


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
    readings: list[Reading] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    """For each shape of log that is in doubt and was not imported, its `files` and `map_file`."""

    def account(self) -> list[str]:
        """What was understood, as a paragraph for each collection, and what the audit found."""
        return list(account_of(self.kinds, [each for each in self.readings if each.kept]))


class Unsure(BadInput):
    """Some logs are in doubt, and were not imported. `report` says what became of all."""

    def __init__(self, report: Report) -> None:
        files = counted(sum(len(draft.files) for draft in report.drafts), "file")
        done = len(report.imported)
        outcome = (
            f"Imported {counted(done, 'other run')}, but not the {files} in doubt."
            if done
            else "Nothing was imported."
        )
        super().__init__(f"{drafts_message(report.drafts)}\n{outcome}")
        self.report = report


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
    confirm: Callable[[str], bool] | None = None,
) -> Report:
    """Import logs and packs. Raises `BadInput` unless some run was imported or was there already.

    A log that Terra is not sure of is imported only if `confirm`, which is given the draft and the
    question, returns True. Otherwise its draft map is left in the folder that holds `runs`, the
    other logs are imported, and `Unsure` is raised.

    `replace` says whether a log that has grown, or is read by another `map`, takes the place of
    its earlier run. It may be a function that is given the question to ask. If it is True, a log
    that another version of Terra imported is read again too, and so is one whose run lacks
    the results that it records.
    """
    id, players = None if id is None else checked_id(id), Cast(Path(cast)) if cast else None
    with staging_folder(Path(runs)) as staging:
        intake = _Intake(Path(runs), staging, id, players, about or About(), replace, tell)
        survey = Survey(format, intake.skip, Path(map) if map else None)
        given = [Path(path) for path in paths]
        report = intake.take(survey, given, ImportProgress(progress), confirm)
    options = _options(Path(runs), id, cast, about or About())
    for draft in report.drafts:
        is_again = replace is True or any(intake.was_read_before(r) for r in draft.readings)
        draft.leave(Path(runs).parent, given, options + ["--replace"] * is_again)
    if report.drafts:
        raise Unsure(report)
    if not (report.imported or report.already_there or report.outgrown):
        formats = ", ".join(sorted(all_importers()))
        fault = BadInput(f"Nothing was imported. Terra reads its own bundles, and: {formats}.")
        for reason in report.skipped:
            fault.add_note(reason)
        raise fault
    if report.already_there and about and about != About():
        tell("To describe a run that is already there, use terra describe.")
    return report


def _options(runs: Path, id: str | None, cast: str | Path | None, about: About) -> list[str]:
    """These settings as options of `terra import`."""
    given = {"runs": None if runs == Path(DEFAULT_RUNS) else runs, "id": id, "cast": cast}
    given |= {name.removeprefix("run_"): value for name, value in vars(about).items()}
    return [
        w for name, value in given.items() if value is not None for w in (f"--{name}", str(value))
    ]


class _Intake:
    def __init__(
        self,
        runs: Path,
        staging: Path,
        id: str | None,
        cast: Cast | None,
        about: About,
        replace: bool | Callable[[str], bool],
        tell: Callable[[str], None],
    ) -> None:
        self._runs, self._id = runs, id
        self._staging = Staging(staging, runs, OwnLabs(current_registry().project))
        self._cast, self._about, self._is_one_of_several = cast, about, False
        self._replaces, self._tell = replace, tell
        self._replacer = Replacer(runs, tell)
        self._replacer.finish_interrupted()
        self._placer = Placer(runs)
        self._earlier = EarlierRuns(self._placer.bundles)
        self._runs_per_files: Counter[tuple[Path, ...]] = Counter()
        self._checksum = cache(file_checksum)
        self._told: Counter[str] = Counter()
        self._not_logs: list[PassedOver] = []
        self._files_met: set[Path] = set()
        self._drafts: dict[str, Draft] = {}
        self._report = Report()

    def take(
        self,
        survey: Survey,
        paths: list[Path],
        progress: ImportProgress,
        confirm: Callable[[str], bool] | None,
    ) -> Report:
        self._survey = survey
        for path in paths:
            survey.add(path)
        progress.files = sum(map(len, survey.recognised.values())) + len(survey.bundles)
        guesses: list[Reading] = []
        with counting_into(progress):
            for reading in self._readings():
                with self._skipping_faults():
                    reading.audit()
                    self._report.readings.append(reading)
                    if reading.guessed and not reading.guessed.is_known:
                        guesses.append(reading)
                    else:
                        self._settle(reading)
                self._files_met.update(reading.files)
                done = len(self._files_met) + len(self._not_logs) + len(self._report.skipped)
                progress.files_done = min(done, progress.files)
                progress.show(progress)
        doubt_overlaps(guesses)
        for reading in guesses:
            self._settle(reading)
        for path in survey.bundles:
            with self._skipping_faults():
                self._take_bundle(path)
        progress.files_done = progress.files
        for shape in shapes_borne_out(self._report.readings) & self._drafts.keys():
            for reading in self._drafts.pop(shape).readings:
                self._keep_all(reading)
        for draft in self._drafts.values():
            progress.has_person = confirm is not None
            progress.show(progress)
            self._ask(draft, confirm)
        self._summarise()
        return self._report

    def was_read_before(self, reading: Reading) -> bool:
        return any(self._copy_in_archive(each.source) for each in reading.staged)

    def skip(self, cause: str) -> None:
        if isinstance(cause, PassedOver) and not self._survey.was_named(cause.path):
            self._not_logs.append(cause)
        else:
            self._report.skipped.append(str(cause))
            self._tell_a_few("Skipped", f" {cause}")

    def _found(self) -> Iterable[tuple[Importer, ForeignRun]]:
        """The runs one at a time, since each holds its log open. An id or a title must know
        whether there are several, so those look ahead."""
        found = self._foreign_runs()
        first = list(islice(found, None if self._id else 2 if self._about.title else 0))
        count = len(first) + len(self._survey.bundles)
        if self._id and count > 1:
            raise BadInput(f"--id names one run, but there are {count}. Import them one by one.")
        self._is_one_of_several = count > 1
        return chain(first, found)

    def _foreign_runs(self) -> Iterator[tuple[Importer, ForeignRun]]:
        taken: set[Path] = set()
        for importer in sorted(self._survey.recognised, key=lambda each: each.fallback):
            with self._skipping_faults():
                for run in importer.find_runs(self._survey.files_for(importer, taken), self.skip):
                    if not importer.fallback:
                        taken.update(run.files, filter(None, [run.origin]))
                    if run.misfit and not self._survey.was_named(run.files[0]):
                        self.skip(PassedOver(run.files[0], run.misfit))
                    else:
                        yield importer, run

    def _readings(self) -> Iterator[Reading]:
        """Stage each run, and group those that follow one another out of the same files."""
        reading = None
        for importer, run in self._found():
            if reading and run.files[0] not in reading.files:
                yield reading
                reading = None
            if reading is None:
                doubts = list(run.guessed.doubts if run.guessed else ())
                reading = Reading(run.files[0], run.guessed, doubts=doubts)
            reading.files |= dict.fromkeys(run.files)
            with self._skipping_faults():
                self._stage(importer, run, reading)
        if reading:
            yield reading

    def _stage(self, importer: Importer, run: ForeignRun, reading: Reading) -> None:
        source = Source(
            file=self._survey.public_name(run.origin or run.files[0]),
            format=importer.format,
            digest=self._digest(importer, run),
            credit=importer.credit,
            licence=importer.licence,
            url=importer.url,
        )
        there = self._copy_in_archive(source)
        is_settled = there is not None and not self._why_reread(run, there)
        if there and is_settled and (self._replaces is not True or _lacks_its_map(run, there)):
            self._leave_as_it_is(there, source, reading)
            return
        id = there.id if there else self._id or self._placer.free_id(run.name)
        try:
            staged = self._staging.write(run, source, id)
        except BadInput as fault:
            if not reading.doubts:
                raise
            reading.doubts.insert(0, f"The draft map fails on {fault}")
            return
        if there and is_settled and not has_other_results(there, Bundle(staged.path)):
            with self._staging.scratch_folder(source.file, staged.path):
                self._leave_as_it_is(there, source, reading)
        else:
            reading.staged.append(staged)

    def _leave_as_it_is(self, there: Bundle, source: Source, reading: Reading) -> None:
        self._note_already_there(there.path, source.file)
        reading.already_there.append(there.path)

    def _settle(self, reading: Reading) -> None:
        """Import what is certain. A draft waits for the other files of its shape."""
        if reading.guessed and reading.is_draft:
            draft = self._drafts.setdefault(reading.guessed.shape, Draft(reading.guessed.map))
            draft.readings.append(reading)
        else:
            self._keep_all(reading)

    def _ask(self, draft: Draft, confirm: Callable[[str], bool] | None) -> None:
        draft.describe()
        draft.was_asked = bool(confirm) and all(reading.staged for reading in draft.readings)
        question = f"{draft.shown}\nIs that right, and shall Terra import it so?"
        if not (confirm and draft.was_asked and confirm(question)):
            self._report.drafts.append(draft)
            return
        for reading in draft.readings:
            for each in reading.staged:
                amend_understanding(each.path, trusted_as="confirmed")
            self._keep_all(reading)

    def _keep_all(self, reading: Reading) -> None:
        for each in reading.staged:
            with self._skipping_faults():
                reading.kept += filter(None, [self._keep(each)])

    def _keep(self, staged: StagedRun) -> Path | None:
        run, source, made = staged.run, staged.source, staged.path
        there = self._copy_in_archive(source)
        if not there and (copies := self._placer.by_digest.get(source.digest)):
            self._tell(f"{source.file} is also in the archive as {copies[0].name}.")
        with self._staging.scratch_folder(source.file, made):
            same = Earlier(there, True) if there else self._earlier.of(Bundle(made), run, self._id)
            if same is None:
                id = self._id or self._placer.free_id(run.name)
                kept: Path | None = self._place(made, id, source.file)
            elif not same.is_whole:
                kept = self._replace(same.bundle, made, source.file, Change.GROWN)
            elif change := self._why_reread(run, same.bundle):
                kept = self._replace(same.bundle, made, source.file, change)
            elif has_other_results(same.bundle, Bundle(made)):
                kept = self._replace(same.bundle, made, source.file, Change.NEW_RESULTS)
            else:
                kept = None
                self._note_already_there(same.bundle.path, source.file)
                if take_facts(same.bundle, Bundle(made)):
                    self._tell_a_few("Updated", f" what {source.file} says about {same.bundle.id}.")
        if kept:
            self._placer.by_digest.setdefault(source.digest, []).append(kept)
            self._report.kinds[kept] = staged.kinds
        return kept

    def _why_reread(self, run: ForeignRun, there: Bundle) -> Change | None:
        """Why a log that is in the archive would now be read otherwise, if it would."""
        if run.map not in (None, there.inputs().get(layout.IMPORT_MAP)):
            return Change.NEW_MAP
        read = understanding_of(there.manifest)
        if read.is_unconfirmed:
            return Change.NEW_TERRA
        lacks_its_map = _lacks_its_map(run, there)
        is_older = there.manifest.terra_version != __version__
        return (
            Change.NEW_TERRA if self._replaces is True and is_older and not lacks_its_map else None
        )

    def _take_bundle(self, path: Path) -> None:
        """A folder is packed first, so that it passes the same checks as a pack."""
        with self._staging.scratch_folder(str(path)) as folder:
            packed = pack(Bundle(path), folder / "_pack") if path.is_dir() else path
            bundles = unpack_all(packed, folder)
            if len(bundles) > 1:
                self._is_one_of_several = True
                self._check_keeps_ids(bundles, path)
            for bundle in bundles:
                brought = beside(bundle)
                if kept := self._take_unpacked(bundle, str(path)):
                    move_annotations(brought, kept)

    def _take_unpacked(self, bundle: Bundle, origin: str) -> Path | None:
        if copy := self._earlier.copy_of(bundle, self._id):
            self._report.already_there.append(copy.path)
            self._tell_a_few("Already there", f": {origin} as {copy.id}.")
            return copy.path
        if same := self._earlier.of(bundle, None, self._id):
            return self._replace(same.bundle, bundle.path, origin, Change.GROWN)
        kept = self._place(bundle.path, self._id or free_id(bundle.id, self._runs), origin)
        self._earlier.note_arrival(Bundle(kept))
        return kept

    def _check_keeps_ids(self, study: list[Bundle], path: Path) -> None:
        """Under other ids, a study's runs would be counted with the study that has these."""
        if self._id:
            raise BadInput(f"--id names one run, but {path} holds {len(study)}.")
        for bundle in (each for each in study if not self._earlier.copy_of(each, None)):
            if free_id(bundle.id, self._runs) != bundle.id:
                raise BadInput(
                    f"{self._runs} has another run called '{bundle.id}', so this study cannot keep "
                    "its ids there. Import it into another archive, with --runs."
                )

    def _digest(self, importer: Importer, run: ForeignRun) -> str:
        """A hash of the run's files, wherever they lie. Runs that share files differ by order."""
        self._runs_per_files[run.files] += 1
        ordinal = "" if run.identity else str(self._runs_per_files[run.files])
        parts = [importer.format, run.identity, ordinal, *sorted(map(self._checksum, run.files))]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def _copy_in_archive(self, source: Source) -> Bundle | None:
        """The run that was made from these very files, unless `--id` asks for a second copy."""
        copies = self._placer.by_digest.get(source.digest, [])
        there = next((path for path in copies if self._id in (None, path.name)), None)
        return Bundle(there) if there else None

    def _note_already_there(self, there: Path, origin: str) -> None:
        self._report.already_there.append(there)
        advice = " To cast it anew, use terra describe --cast." if self._cast else ""
        self._tell_a_few("Already there", f": {origin} is {there.name}.{advice}")

    def _place(self, made: Path, id: str, origin: str) -> Path:
        path = self._placer.place(self._described(made), id)
        self._tell_a_few("Imported", f" {origin} as {path.name}.")
        self._report.imported.append(path)
        return path

    def _replace(self, earlier: Bundle, made: Path, origin: str, change: Change) -> Path | None:
        found, decide = f"{origin} {change} the earlier run {earlier.id}.", self._replaces
        if not (decide(f"{found} Replace that run?") if callable(decide) else decide):
            self._report.outgrown.append(earlier.path)
            self._tell_a_few(
                "Not imported",
                f": {found} Add --replace to replace that run, whose id, labels and citations "
                "stay, or --id to keep both.",
            )
            return None
        if Bundle(made).manifest.source:
            with BundleWriter(made) as writer:
                carry_over(earlier, writer, change)
        self._earlier.note_replaced(earlier.path)
        self._replacer.replace(earlier, self._described(made))
        self._tell_a_few("Replaced", f" {earlier.id} with {origin}, which {change} that run.")
        self._report.imported.append(earlier.path)
        return earlier.path

    def _described(self, made: Path) -> Bundle:
        if (self._cast or self._about != About()) and Bundle(made).manifest.source:
            with BundleWriter(made) as writer:
                describe_one(writer, self._about, self._cast, self._is_one_of_several)
        return Bundle(made)

    def _summarise(self) -> None:
        for sort, count in self._told.items():
            if count > MOST_TOLD:
                self._tell(f"{sort}: {count - MOST_TOLD:,} more.")
        others = [path for path in self._survey.unknown if path not in self._files_met]
        if names := [path.name for path in (*(each.path for each in self._not_logs), *others)]:
            why = (
                "as the map does not fit"
                if self._survey.has_map
                else "in no format that Terra knows"
            )
            self._tell(f"Passed over, {why}: {_some(names)}.")
        if not (self._report.imported or self._report.already_there or self._report.drafts):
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


def _lacks_its_map(run: ForeignRun, there: Bundle) -> bool:
    return run.map is None and understanding_of(there.manifest).map_origin == "given"


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
