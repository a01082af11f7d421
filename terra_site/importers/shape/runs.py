"""The runs in some files, each read by a given, a known or a guessed map."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from terra_site.bundle.manifest import Understanding
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput
from terra_site.importers.files import plain_suffix
from terra_site.importers.importer import ForeignRun, Guessed, NotALog, PassedOver
from terra_site.importers.naming import Naming
from terra_site.importers.rows import JSON_SUFFIXES
from terra_site.importers.shape.expressions import paths_of
from terra_site.importers.shape.guess import TABLES, guess_map
from terra_site.importers.shape.known import known_map
from terra_site.importers.shape.logfile import LogFile
from terra_site.importers.shape.logmap import SKIP, LogMap
from terra_site.importers.shape.sorting import LoggedRun, Sorter, joined
from terra_site.importers.shape.writing import RunWriter

LOG_SUFFIXES = (*TABLES, *JSON_SUFFIXES, ".txt", ".md", ".log", ".traj")

_OF_A_SHAPE = ("rows", "sheet", "header", "by_column", "turns", "speaker", "role", "text")
_NOTE = "This log holds the lines, but not what each model was shown."


@dataclass(frozen=True)
class ChosenMap:
    map: LogMap
    origin: Literal["guessed", "known", "given"]
    name: str | None = None
    warnings: tuple[str, ...] = ()
    """Of a guessed map, its doubts."""

    @cached_property
    def yaml(self) -> str:
        return self.map.as_yaml()

    @cached_property
    def guessed(self) -> Guessed | None:
        if self.origin == "given":
            return None
        shape = self.name or str([getattr(self.map, name) for name in _OF_A_SHAPE])
        return Guessed(map=self.yaml, shape=shape, doubts=self.warnings, is_known=bool(self.name))


def find_runs(
    files: list[Path], skip: Callable[[str], None], given: LogMap | None = None
) -> Iterator[ForeignRun]:
    logs = joined(files, given)
    naming = Naming([called for called, _ in logs])
    for called, (path, *later) in logs:
        try:
            yield from _runs_of(LogFile(path), later, partial(naming.of_run, called), given)
        except BadInput as fault:
            is_no_log = isinstance(fault, NotALog) or plain_suffix(path) not in LOG_SUFFIXES
            skip(PassedOver(path, fault) if is_no_log else str(fault))


def _runs_of(
    file: LogFile,
    later_files: list[Path],
    name_run: Callable[..., tuple[str, dict[str, Any]]],
    given: LogMap | None,
) -> Iterator[ForeignRun]:
    chosen = ChosenMap(given, "given") if given else _choose(file)
    sorter, misfit = Sorter(file, chosen.map, later_files), ""
    try:
        runs = sorter.runs()
    except NotALog as fault:
        if given or not chosen.warnings:
            raise
        # A draft that finds no lines is still a start for the user's own map.
        write = partial(_refuse, str(fault))
        yield ForeignRun(name="draft", files=(file.path,), write=write, guessed=chosen.guessed)
        return
    if given and (warnings := tuple(sorter.warnings())):
        chosen = replace(chosen, warnings=warnings)
        if _lacks_speaker_or_words(given, sorter.absent_fields):
            misfit = f"{file.path}: {chosen.warnings[0]}"
    sheet = chosen.map.sheet if given else None
    for run in runs:
        key = run.key if len(runs) > 1 else ""
        name, about = name_run(key, sheet)
        yield ForeignRun(
            name=name,
            files=(file.path, *later_files, *filter(None, [file.beside(chosen.map)])),
            identity=" ".join(filter(None, [sheet, key])),
            write=partial(_write, file, run, chosen, about),
            map=chosen.yaml if given else None,
            guessed=chosen.guessed,
            misfit=misfit,
        )


def _lacks_speaker_or_words(log_map: LogMap, absent: set[str]) -> bool:
    speakers = [*paths_of(log_map.speaker), *paths_of(log_map.role)]
    return any(
        paths and all(path and path[0] in absent for path in paths)
        for paths in (speakers, paths_of(log_map.text))
    )


def _refuse(cause: str, writer: BundleWriter) -> dict[str, Any]:
    raise NotALog(cause)


def _choose(file: LogFile) -> ChosenMap:
    if known := known_map(file):
        return ChosenMap(known[1], "known", known[0])
    guess = guess_map(file)
    return ChosenMap(guess.map, "guessed", warnings=guess.doubts)


def _write(
    file: LogFile, run: LoggedRun, chosen: ChosenMap, about: dict[str, Any], writer: BundleWriter
) -> dict[str, Any]:
    run_writer = RunWriter(str(file.path), run, chosen.map)
    fields = run_writer.write(writer)
    mapped = {
        "title": run.title,
        "description": run.description,
        "collection": chosen.map.collection,
        "run_noun": chosen.map.run_noun,
    }
    rules = chosen.map.types | chosen.map.sources
    understood = Understanding(
        map_origin=chosen.origin,
        map_name=chosen.name,
        trusted_as="plain" if chosen.origin == "guessed" and not chosen.warnings else None,
        ignored=chosen.map.ignore,
        skipped_types=tuple(name for name, rule in rules.items() if rule.kind == SKIP),
        rows=run.leftovers.rows,
        unused_fields=run.leftovers.unused_fields(),
        unused_rows=run.leftovers.unused_rows(),
        warnings=(*chosen.warnings, *_other_sheets(file), *run_writer.warnings()),
    )
    told = {"notes": (_NOTE,), "understood": understood, "map": chosen.yaml}
    return fields | about | {name: value for name, value in mapped.items() if value} | told


def _other_sheets(file: LogFile) -> Iterator[str]:
    if file.table and len(file.table.sheets) > 1:
        others = [name for name in file.table.sheets if name != file.table.header.source]
        yield f"Sheets not read: {', '.join(others)}. In a map, 'sheet' names the one to read."
