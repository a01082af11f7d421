"""Walk the paths given to an import, and hand each file to the format that knows it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from terra_site.bundle import layout
from terra_site.bundle.pack import is_pack
from terra_site.bundle.store import is_annotations_folder
from terra_site.errors import BadInput, suggest
from terra_site.importers.files import HEAD, check_size, head_text
from terra_site.importers.importer import Importer, PassedOver
from terra_site.registry import Registry, once_per_registry

# In a folder, a map is tried on every file but these, in which a pattern would find "Name:" too.
_NO_LOG = re.compile(
    r"(readme|licen[cs]e|changelog|contributing|notice|requirements|makefile)(\..*)?"
    r"|.*\.(ya?ml|toml|ini|cfg|py|js|css|html?)",
    re.IGNORECASE,
)


@once_per_registry
def all_importers(registry: Registry) -> dict[str, Importer]:
    """The importers in the order asked: extensions first, since they know their logs best."""
    declared = registry.parts("IMPORTER", Importer, lambda importer: importer.format).values()
    in_order = sorted(declared, key=lambda each: (each.part.fallback, each.is_built_in))
    return {each.part.format: each.part for each in in_order}


class Survey:
    def __init__(
        self, format: str | None, skip: Callable[[str], None], log_map: Path | None = None
    ) -> None:
        self._importers = list(all_importers().values()) if format is None else [_named(format)]
        if log_map:
            self._importers = [each.with_map(log_map) for each in self._importers if each.with_map]
        if not self._importers:
            raise BadInput(f"The format '{format}' takes no map. Leave out --format or --map.")
        self._forced, self.has_map = format is not None, log_map is not None
        self._skip = skip
        self._roots: set[Path] = set()
        self._seen: set[Path] = set()
        self.recognised: dict[Importer, list[Path]] = defaultdict(list)
        self.bundles: list[Path] = []
        """Terra's own: folders and packed runs."""
        self.unknown: list[Path] = []

    def add(self, path: Path) -> None:
        self._roots.add(path.resolve())
        if is_annotations_folder(path):
            return
        for found in self._walk(path):
            try:
                self._sort(found, named=found == path)
            except OSError as error:
                self._skip(f"{found}: {error.strerror}.")
            except BadInput as fault:
                self._skip(str(fault))

    def files_for(self, importer: Importer, taken: set[Path]) -> list[Path]:
        """A fallback gets none that another format has taken, or that lie in a folder it has."""
        files: list[Path] = []
        others = {f for each, found in self.recognised.items() if each != importer for f in found}
        for file in self.recognised[importer]:
            # Harbor logs each call of a trajectory again, as `episode-N/debug.json` beside it.
            trajectory = file.parent.parent / "trajectory.json"
            if file.match("episode-*/debug.json") and trajectory in others:
                cause = f"{file}: {trajectory.name} tells of it. --format calls reads it instead."
                self._skip(PassedOver(file, cause))
                continue
            is_taken = importer.fallback and not taken.isdisjoint((file, *file.parents))
            (self.unknown if is_taken else files).append(file)
        return files

    def was_named(self, path: Path) -> bool:
        return path.resolve() in self._roots

    def public_name(self, path: Path) -> str:
        """The path from the folder that was given, which says nothing of this machine."""
        full = path.parent.resolve() / path.name
        root = next((root for root in reversed(full.parents) if root in self._roots), full)
        name = full.relative_to(root.parent).as_posix()
        return name.encode("utf-8", "replace").decode()

    def _walk(self, path: Path) -> Iterator[Path]:
        try:
            real = path.resolve()
            if real in self._seen:
                return
            self._seen.add(real)
            inner = sorted(path.iterdir()) if path.is_dir() and not _is_bundle(path) else None
        except (OSError, RuntimeError):
            self._skip(f"{path}: cannot be opened.")
            return
        if inner is None:
            yield path
        for child in inner or ():
            # Labels come in with their run.
            if not child.name.startswith((".", "__MACOSX")) and not is_annotations_folder(child):
                yield from self._walk(child)

    def _sort(self, path: Path, named: bool) -> None:
        size = path.stat().st_size
        if path.is_dir():
            self.bundles.append(path)
        elif not path.is_file():
            self._skip(f"{path}: not a regular file.")
        elif is_pack(path):
            self.bundles.append(path)
        else:
            check_size(path)
            if not (head := head_text(path)).strip() and size <= HEAD:
                self._skip(f"{path}: the file is empty.")
            elif importer := self._importer_of(path, head, named):
                self.recognised[importer].append(path)
            else:
                self.unknown.append(path)

    def _importer_of(self, path: Path, head: str, named: bool) -> Importer | None:
        last = self._importers[-1]
        is_tried = named or (self.has_map and not _NO_LOG.fullmatch(path.name))
        last_resort = last if is_tried and (self._forced or last.fallback) else None
        return next((each for each in self._importers if each.recognises(path, head)), last_resort)


def _named(format: str) -> Importer:
    if format.lower() not in all_importers():
        raise BadInput(f"No format '{format}'. {suggest(format, all_importers())}")
    return all_importers()[format.lower()]


def _is_bundle(folder: Path) -> bool:
    return all((folder / name).is_file() for name in (layout.MANIFEST, layout.EVENTS))
