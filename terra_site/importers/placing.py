"""Find a new run's place in an archive, in time that does not grow with the archive.

A log that was saved anew, or has grown, is the run that it was. Any other gets an id of its own.
"""

import hashlib
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from terra_site.analysis.rubrics.labelling import SUFFIX, add_labels, read_labelling
from terra_site.bundle import Bundle, Manifest
from terra_site.bundle.beside import make_room, set_aside_orphans
from terra_site.bundle.identity import KnownRuns, line_of
from terra_site.bundle.manifest import Result
from terra_site.bundle.names import portable_slug
from terra_site.bundle.store import annotations_folder, bundle_paths, check_no_lookalike
from terra_site.bundle.verify import damage_to
from terra_site.bundle.writer import check_free
from terra_site.errors import TerraError
from terra_site.importers.importer import ForeignRun
from terra_site.replacing import finish_interrupted, replacing

# Under another name, a shared opening this short may be chance.
FEWEST_LINES_TO_RECOGNISE = 3
# So may this little distinct text, as in a game of two moves, if the log has more than is read.
FEWEST_CHARACTERS_TO_RECOGNISE = 1000


@contextmanager
def staging_folder(runs: Path) -> Iterator[Path]:
    """A hidden folder on the archive's disk, in which runs are made before they are placed.

    It is the draft of a folder that never comes to be, so imports into one archive take turns, and
    each clears up after one that was killed.
    """
    is_new = not runs.exists()
    runs.mkdir(parents=True, exist_ok=True)
    finish_interrupted(runs)
    try:
        with replacing(runs / "_import") as folder:
            # The import whose turn it was may have stored nothing, and removed the archive.
            folder.mkdir(parents=True)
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
            id = f"{stem}-{self._numbers[stem] + 2}"
            self._numbers[stem] += id in self._taken
        return id

    def place(self, made: Bundle, id: str) -> Path:
        check_free(self._runs / id)
        if id.lower() in self._taken:
            check_no_lookalike(self._runs / id)
        self._taken.add(id.lower())
        set_aside_orphans(self._runs / id, made)
        return made.path.rename(self._runs / id)


def move_annotations(paths: list[Path], run: Path) -> None:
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


class Earlier(NamedTuple):
    bundle: Bundle
    is_whole: bool
    """It has every line of the new run. Otherwise the new run extends it."""


class EarlierRuns:
    """The runs that were in an archive before an import."""

    def __init__(self, bundles: Sequence[Bundle]) -> None:
        self._known, self._details = KnownRuns(bundles), cache(_details)
        self._replaced: set[Path] = set()
        self._found_in: dict[Path, set[tuple[Path, ...]]] = {}
        self._by_files: dict[object, list[Bundle]] = {}
        for bundle in bundles:
            self._by_files.setdefault(_files_of(bundle.manifest), []).append(bundle)

    def copy_of(self, packed: Bundle, id: str | None) -> Bundle | None:
        """An undamaged run with the same files, whatever its owner has called it since."""
        same = self._by_files.get(_files_of(packed.manifest), ())
        return next((b for b in same if id in (None, b.id) and not damage_to(b.path)), None)

    def note_arrival(self, bundle: Bundle) -> None:
        self._by_files.setdefault(_files_of(bundle.manifest), []).append(bundle)

    def note_replaced(self, path: Path) -> None:
        self._replaced.add(path)

    def of(self, new: Bundle, run: ForeignRun | None, id: str | None) -> Earlier | None:
        """The longest earlier run with which `new` begins. `run` is None for a pack."""
        files = run.files if run else (new.path,)
        for identity, earlier in self._known.at_start_of(new):
            # Two runs of one file are two runs, however alike.
            found_in = self._found_in.setdefault(earlier.path, set())
            if files in found_in or earlier.path in self._replaced or id not in (None, earlier.id):
                continue
            with suppress(TerraError):
                lines, details = self._details(new)
                is_whole = lines == identity.lines
                if is_whole and not (run and details == self._details(earlier)[1]):
                    continue
                if _may_be_same_run(earlier, new, identity.lines, run):
                    found_in.add(files)
                    return Earlier(earlier, is_whole)
        return None


def _files_of(manifest: Manifest) -> object:
    origin = manifest.source.digest if manifest.source else manifest.uid
    return origin, manifest.status, *manifest.checksums.items()


def _details(bundle: Bundle) -> tuple[int, bytes]:
    """How many lines it has, and a hash of what else tells apart runs with the same words."""
    digest, lines = hashlib.sha256(ascii(bundle.manifest.created).encode()), 0
    for event in bundle.events():
        # An earlier import of the same log may lack its quantities.
        data = {key: value for key, value in event.data.items() if key != "levels_of"}
        encoded = msgspec.json.encode(replace(event, text="", data=data))
        digest.update(encoded.replace(rb"\r\n", rb"\n"))
        lines += 1
    return lines, digest.digest()


def _may_be_same_run(earlier: Bundle, new: Bundle, lines: int, run: ForeignRun | None) -> bool:
    old, manifest = earlier.manifest, new.manifest
    if not (old.source and manifest.source):
        return old.uid == manifest.uid
    if (old.condition, old.seed) != (manifest.condition, manifest.seed) or _contradicts(old, new):
        return False
    name = portable_slug(run.name) if run else new.id
    if earlier.id == name or (
        old.source.file == manifest.source.file and not (run and run.identity)
    ):
        return True
    read = manifest.source.understood
    has_more = bool(run and run.identity) or bool(read and (read.unused_fields or read.unused_rows))
    has_more |= any(agent.result != Result() for agent in manifest.cast)
    is_distinctive = lines >= FEWEST_LINES_TO_RECOGNISE and (
        not has_more or _has_much_text(earlier)
    )
    return is_distinctive and old.created == manifest.created


def _contradicts(old: Manifest, new: Bundle) -> bool:
    """Whether the log now names a model where it had none, and the owner's cast named another."""
    source, logged = old.source, new.manifest.source
    if not (source and logged and source.models is not None):
        return False
    newly_named = (logged.models or {}).keys() - source.models.keys()
    models = {agent.id: agent.model for agent in new.manifest.cast if agent.id in newly_named}
    return any(
        agent.model and models.get(agent.id, agent.model) != agent.model for agent in old.cast
    )


def _has_much_text(bundle: Bundle) -> bool:
    texts, length = set(), 0
    for _, text in map(line_of, bundle.events()):
        length += len(text) * (text not in texts)
        texts.add(text)
        if length >= FEWEST_CHARACTERS_TO_RECOGNISE:
            return True
    return False
