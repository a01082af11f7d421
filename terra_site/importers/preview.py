"""What an import would make of some logs, as maps with comments or as data."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from terra_site.bundle import Bundle, layout
from terra_site.importers import account
from terra_site.importers.intake import Report, Unsure, import_paths
from terra_site.importers.outline import clipped, outline_lines, outline_of
from terra_site.importers.staging import Reading, understanding_of

LINES_PREVIEWED = 12
_ROOM_FOR_DOUBTS, _ROOM_FOR_OUTLINE = 40, 24


@dataclass
class _Alike:
    """Readings by one map or format, or drafts of one shape."""

    readings: list[Reading]
    kinds: account.Kinds

    def __post_init__(self) -> None:
        self.first = self.readings[0]
        self.bundles = [Bundle(path) for each in self.readings for path in each.kept]
        self.doubts = list(dict.fromkeys(doubt for each in self.readings for doubt in each.doubts))
        self.found = account.findings_of(self.readings)
        self.told = {*self.doubts, *(s for each in self.readings for s in each.found())}
        self.map = _map_of(self.first)

    def as_map(self) -> str:
        """The map, with all else as comments, so that it can be saved as it is."""
        lines = []
        if self.first.is_draft:
            lines.append(f"A draft for {self.first.file}: it is imported only by a yes or --map.")
        if self.doubts:
            lines += ["In doubt:", *account.bullets(self.doubts, _ROOM_FOR_DOUBTS)]
        if self.bundles:
            lines.append("The audit found:" if self.found else "The audit found nothing.")
            lines += account.bullets(self.found, _ROOM_FOR_DOUBTS)
        if self.map and (outline := outline_lines(outline_of(self.first.file), _ROOM_FOR_OUTLINE)):
            lines += ["Outline:", *(clipped(f"  {line}", account.WIDTH) for line in outline)]
        if self.bundles:
            lines += account.paragraph(self.bundles, self.kinds, self.told)
            lines += ["First lines:", *account.first_lines(self.bundles[0], LINES_PREVIEWED)]
        return (account.commented(lines) + self.map).rstrip()

    def as_data(self) -> dict[str, Any]:
        cast = (agent for bundle in self.bundles for agent in bundle.manifest.cast)
        members = dict.fromkeys((a.name, a.model, a.lab, a.narrator) for a in cast)
        warnings = (
            w for bundle in self.bundles for w in understanding_of(bundle.manifest).warnings
        )
        return {
            "files": [str(each.file) for each in self.readings],
            "certain": not self.first.is_draft,
            "doubts": self.doubts,
            "findings": [
                finding._asdict() | {"file": str(each.file)}
                for each in self.readings
                for finding in each.findings
            ],
            "warnings": [each for each in dict.fromkeys(warnings) if each not in self.told],
            "outline": [{"path": f.path, "sample": f.sample} for f in outline_of(self.first.file)],
            "map": yaml.safe_load(self.map),
            "cast": [
                dict(zip(("name", "model", "lab", "narrator"), member, strict=True))
                for member in members
            ],
            "counts": {
                "runs": len(self.bundles),
                "lines": sum((self.kinds[bundle.path] for bundle in self.bundles), Counter()),
            },
            "first_lines": [
                {"kind": kind, "speaker": name, "text": text}
                for bundle in self.bundles[:1]
                for kind, name, text in account.opening(bundle, LINES_PREVIEWED)
            ],
        }


def preview_text(paths: Iterable[str | Path], **options: Any) -> str:
    """What `import_paths` would do with these options, as a YAML document for each map."""
    with tempfile.TemporaryDirectory() as scratch:
        groups = _groups(_tried(paths, Path(scratch), options))
        return "\n---\n".join(each.as_map() for each in islice(groups, account.MOST_GROUPS))


def preview_data(paths: Iterable[str | Path], **options: Any) -> dict[str, Any]:
    """The same as data: the first group of files that are read alike, and the rest in `others`."""
    with tempfile.TemporaryDirectory() as scratch:
        first, *others = [e.as_data() for e in _groups(_tried(paths, Path(scratch), options))] or [
            {}
        ]
        return first | {"others": others}


def _tried(paths: Iterable[str | Path], scratch: Path, options: dict[str, Any]) -> Report:
    try:
        return import_paths(paths, scratch / "runs", confirm=lambda question: True, **options)
    except Unsure as unsure:
        return unsure.report


def _groups(report: Report) -> Iterator[_Alike]:
    groups = defaultdict(list)
    for reading in report.readings:
        if reading.guessed and reading.is_draft:
            groups["draft", reading.guessed.shape].append(reading)
        elif reading.kept:
            groups[reading.staged[0].source.format, _map_of(reading)].append(reading)
    return (_Alike(readings, report.kinds) for readings in groups.values())


def _map_of(reading: Reading) -> str:
    if reading.guessed:
        return reading.guessed.map
    return Bundle(reading.kept[0]).inputs().get(layout.IMPORT_MAP, "")
