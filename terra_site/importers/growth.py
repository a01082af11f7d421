"""A log that was saved anew, or has grown, is the run that it was, and not a second one."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from terra_site.bundle import Bundle, Manifest, lineage
from terra_site.bundle.identity import KnownRuns, line_of
from terra_site.bundle.names import portable_slug
from terra_site.bundle.verify import damage_to
from terra_site.errors import TerraError
from terra_site.importers.importer import ForeignRun

# Under another name, a shared opening this short may be chance.
FEWEST_LINES_TO_RECOGNISE = 3
# So may this little distinct text, as in a game of two moves, if the log has more than is read.
FEWEST_CHARACTERS_TO_RECOGNISE = 1000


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
        """The longest with which `new` begins. `run` is None if it came as a bundle."""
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
                if _may_be_one(earlier, new, identity.lines, run):
                    found_in.add(files)
                    return Earlier(earlier, is_whole)
        return None


def _files_of(manifest: Manifest) -> object:
    origin = manifest.source.digest if manifest.source else lineage.identity_of(manifest)
    return origin, manifest.status, *manifest.checksums.items()


def _details(bundle: Bundle) -> tuple[int, bytes]:
    """How many lines it has, and a hash of what else tells apart runs with the same words."""
    digest, lines = hashlib.sha256(ascii(bundle.manifest.created).encode()), 0
    for event in bundle.events():
        digest.update(msgspec.json.encode(replace(event, text="")).replace(rb"\r\n", rb"\n"))
        lines += 1
    return lines, digest.digest()


def _may_be_one(earlier: Bundle, new: Bundle, lines: int, run: ForeignRun | None) -> bool:
    old, manifest = earlier.manifest, new.manifest
    if not (old.source and manifest.source):
        return lineage.identity_of(old) == lineage.identity_of(manifest)
    if (old.condition, old.seed) != (manifest.condition, manifest.seed) or _contradicts(old, new):
        return False
    name = portable_slug(run.name) if run else new.id
    if earlier.id == name or (
        old.source.file == manifest.source.file and not (run and run.identity)
    ):
        return True
    read = manifest.source.understood
    has_more = bool(run and run.identity) or bool(read and (read.unused_fields or read.unused_rows))
    is_telling = lines >= FEWEST_LINES_TO_RECOGNISE and (not has_more or _says_much(earlier))
    return is_telling and old.created == manifest.created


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


def _says_much(bundle: Bundle) -> bool:
    texts, length = set(), 0
    for _, text in map(line_of, bundle.events()):
        length += len(text) * (text not in texts)
        texts.add(text)
        if length >= FEWEST_CHARACTERS_TO_RECOGNISE:
            return True
    return False
