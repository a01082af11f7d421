"""Give new runs their ids and their places in an archive, in time that does not grow with it."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from terra_site.analysis.rubrics.labelling import SUFFIX, add_labels, read_labelling
from terra_site.bundle import Bundle
from terra_site.bundle.beside import make_room, set_aside_orphans
from terra_site.bundle.names import portable_slug
from terra_site.bundle.store import annotations_folder, bundle_paths, check_no_lookalike
from terra_site.errors import BadInput, TerraError
from terra_site.replacing import finish_interrupted, replacing


@contextmanager
def workshop_in(runs: Path) -> Iterator[Path]:
    """A hidden folder on the archive's disk, in which runs are made before they are placed.

    It is the draft of a folder that never comes to be, so imports into one archive take turns, and
    each clears up after one that was killed.
    """
    is_new = not runs.exists()
    runs.mkdir(parents=True, exist_ok=True)
    finish_interrupted(runs)
    try:
        with replacing(runs / "_import") as folder:
            folder.mkdir()
            yield folder
            shutil.rmtree(folder)
    finally:
        if is_new:
            with suppress(OSError):
                runs.rmdir()


class Placer:
    def __init__(self, runs: Path) -> None:
        self._runs = runs
        self._taken = {name.lower() for name in os.listdir(runs)}  # noqa: PTH208
        self._numbers: Counter[str] = Counter()
        self.bundles: list[Bundle] = []
        self.by_digest: dict[str, list[Path]] = {}
        for path in bundle_paths(runs):
            with suppress(TerraError):
                self.bundles.append(Bundle(path))
                if source := self.bundles[-1].manifest.source:
                    self.by_digest.setdefault(source.digest, []).append(path)

    def free_id(self, name: str) -> str:
        id = stem = portable_slug(name)
        while id in self._taken:
            self._numbers[stem] += 1
            id = f"{stem}-{self._numbers[stem] + 1}"
        return id

    def check_free(self, id: str) -> None:
        if (self._runs / id).exists():
            raise BadInput(
                f"{self._runs / id} already exists, and is never overwritten. Choose another --id."
            )
        if id.lower() in self._taken:
            check_no_lookalike(self._runs / id)

    def place(self, made: Bundle, id: str) -> Path:
        self.check_free(id)
        self._taken.add(id.lower())
        set_aside_orphans(self._runs / id, made)
        return made.path.rename(self._runs / id)


def bring_along(paths: list[Path], run: Path) -> None:
    """Move what came beside a packed run to its place. What the archive has already stays."""
    if paths:
        make_room(Bundle(run))
    for path in paths:
        target = annotations_folder(run) / path.name
        if path.name.endswith(SUFFIX) and target.exists():
            theirs = read_labelling(path)
            if theirs.labeller.key == read_labelling(target).labeller.key:
                add_labels(Bundle(run), theirs.heading, theirs.labels, overrule=False)
        elif not target.exists():
            path.rename(target)
