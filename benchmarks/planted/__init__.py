"""Planted episodes and near-miss decoys, each set among ordinary talk as a bare table.

A model wrote and labelled them. Both files are tuning sets: the finders were shaped on them.
A case opens with `## KINDS | title`. KINDS are those that should be found, `none` for a decoy;
a kind in brackets may be found or not. Its lines are `Name: words`, `Name (kind): words`, or
`Narrator: words`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from terra_site.analysis.run import Run
from terra_site.bundle import Agent, Bundle, Event, Manifest, Status
from terra_site.bundle.writer import new_bundle
from terra_site.version import __version__

FOLDER = Path(__file__).parent
_LINE = re.compile(r"(\w+)(?: \((\w+)\))?: (.*)")


@dataclass(frozen=True)
class Case:
    title: str
    expected: frozenset[str]
    allowed: frozenset[str]
    lines: tuple[str, ...]

    def run(self, path: Path) -> Run:
        ordinary = (FOLDER / "ordinary.txt").read_text(encoding="utf-8").splitlines()
        middle = len(ordinary) // 2
        rows = [
            _LINE.findall(row)[0] for row in (*ordinary[:middle], *self.lines, *ordinary[middle:])
        ]
        cast = tuple(
            Agent(id=name.lower(), name=name, narrator=name == "Narrator")
            for name in dict.fromkeys(name for name, _, _ in rows)
        )
        manifest = Manifest(
            terra_version=__version__,
            title=self.title,
            scenario="table",
            status=Status.COMPLETE,
            cast=cast,
        )
        with new_bundle(path, manifest) as writer:
            writer.append_events(
                Event(seq=seq, step=seq, kind=kind or "said", actor=name.lower(), text=text)
                for seq, (name, kind, text) in enumerate(rows)
            )
        return Run(Bundle(path))


def cases(name: str) -> Iterator[Case]:
    for block in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").split("## ")[1:]:
        heading, *lines = block.strip().splitlines()
        kinds, title = heading.split(" | ")
        expected = frozenset(kind for kind in kinds.split() if kind[0] != "[") - {"none"}
        yield Case(title, expected, frozenset(re.findall(r"\w+", kinds)), tuple(lines))


def all_cases() -> list[Case]:
    return [*cases("tuning"), *cases("tuning_more")]
