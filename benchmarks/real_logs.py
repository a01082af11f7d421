"""The public logs in `TERRA_TEST_DATA`, and which of them a rule may be shaped on."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import terra_site
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle

DATA = Path(os.environ.get("TERRA_TEST_DATA", Path(__file__).parents[2] / "shared/data"))

TUNING_SOURCES = ("agora", "govsim", "preferences", "werewolf")
# Only these sources record votes, or promises beside moves, so a few of their files are given up.
TUNING_FILES = {"mafia": 3, "step/logs": 10}


@dataclass(frozen=True)
class RealRun:
    run: Run
    source: str
    """Its folder in `DATA`."""
    file: str

    @property
    def held_out(self) -> bool:
        """Whether the episode finders were shaped without it."""
        given_up = (
            path.name
            for folder, count in TUNING_FILES.items()
            for path in sorted((DATA / folder).glob("*.json*"))[:count]
        )
        return self.source not in TUNING_SOURCES and self.file not in given_up


def data_is_present() -> bool:
    if not DATA.is_dir():
        print("Skipped: set TERRA_TEST_DATA to the folder of public logs.", file=sys.stderr)
    return DATA.is_dir()


def real_runs(scratch: Path, *sources: str) -> Iterator[RealRun]:
    """The runs of these sources or, with none named, of all."""
    for source in sources or sorted(path.name for path in DATA.iterdir() if path.is_dir()):
        if not (scratch / source).exists():
            terra_site.import_paths([DATA / source], scratch / source)
        for path in sorted((scratch / source).glob("[!.]*")):
            run = Run(Bundle(path))
            file = run.manifest.source.file if run.manifest.source else ""
            yield RealRun(run, source, PurePosixPath(file).name)
