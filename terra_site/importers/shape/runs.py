"""The runs in some files, each read by a given, a known or a guessed map."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from terra_site.bundle.manifest import Understanding
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput
from terra_site.importers.importer import ForeignRun, NotALog, PassedOver
from terra_site.importers.naming import Naming
from terra_site.importers.shape.guess import guess_map
from terra_site.importers.shape.known import known_map
from terra_site.importers.shape.logfile import LogFile
from terra_site.importers.shape.logmap import SKIP, LogMap
from terra_site.importers.shape.sorting import LoggedRun, Sorter
from terra_site.importers.shape.writing import RunWriter

_NOTE = "This log holds the lines, but not what each model was shown."


@dataclass(frozen=True)
class ChosenMap:
    map: LogMap
    origin: Literal["guessed", "known", "given"]
    name: str | None = None
    warnings: tuple[str, ...] = ()


def find_runs(
    files: list[Path], skip: Callable[[str], None], given: LogMap | None = None
) -> Iterator[ForeignRun]:
    naming = Naming(files)
    for path in files:
        try:
            file = LogFile(path)
            chosen = ChosenMap(given, "given") if given else _choose(file)
            sorter = Sorter(file, chosen.map)
            runs = sorter.runs()
        except BadInput as fault:
            skip(PassedOver(path, fault) if isinstance(fault, NotALog) else str(fault))
            continue
        if given and (absent := ", ".join(sorted(sorter.absent_fields))):
            chosen = replace(chosen, warnings=(f"The map names what no row has: {absent}.",))
        sheet = chosen.map.sheet if given else None
        for run in runs:
            key = run.key if len(runs) > 1 else ""
            name, about = naming.of_run(path, key, sheet)
            yield ForeignRun(
                name=name,
                files=(path, *filter(None, [file.beside(chosen.map)])),
                identity=" ".join(filter(None, [sheet, key])),
                write=partial(_write, file, run, chosen, about),
                map=chosen.map.as_yaml() if given else None,
            )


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
    understood = Understanding(
        map_origin=chosen.origin,
        map_name=chosen.name,
        trusted_as="plain" if chosen.origin == "guessed" else None,
        ignored=chosen.map.ignore,
        skipped_types=tuple(name for name, rule in chosen.map.types.items() if rule.kind == SKIP),
        rows=run.leftovers.rows,
        unused_fields=run.leftovers.unused_fields(),
        unused_rows=run.leftovers.unused_rows(),
        warnings=(*chosen.warnings, *_other_sheets(file), *run_writer.warnings()),
    )
    told = {"notes": (_NOTE,), "understood": understood, "map": chosen.map.as_yaml()}
    return fields | about | {name: value for name, value in mapped.items() if value} | told


def _other_sheets(file: LogFile) -> Iterator[str]:
    if file.table and len(file.table.sheets) > 1:
        others = [name for name in file.table.sheets if name != file.table.header.source]
        yield f"Sheets not read: {', '.join(others)}. In a map, 'sheet' names the one to read."
