"""Work kept between builds, under a hash of all that it was made from."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from terra_site.derived.store import stamp


@dataclass(frozen=True)
class Cache:
    """A build's cache, which its processes can share. What a build does not use is dropped."""

    folder: Path
    version: str
    """Part of every key: a stamp of the code that does the work."""

    def entry(self, key: object, make: Callable[[Path], object]) -> Path:
        """The folder for `key`, which `make` fills if it is not there yet."""
        if found := self.find(key):
            return found
        draft = self.scratch()
        make(draft)
        return self.keep(key, draft)

    def keep(self, key: object, draft: Path) -> Path:
        """Make a filled scratch folder the one for `key`."""
        return self.find(key) or draft.rename(self._path(key))

    def find(self, key: object) -> Path | None:
        """The folder for `key` if there is one. It is then kept for the next build too."""
        path = self._path(key)
        (self.folder / "used" / path.name).touch()
        return path if path.is_dir() else None

    def scratch(self) -> Path:
        """An empty folder that lasts until the build ends."""
        return Path(tempfile.mkdtemp(dir=self.folder / "scratch"))

    def is_scratch(self, path: Path) -> bool:
        return path.is_relative_to(self.folder / "scratch")

    def begin(self) -> None:
        for name in ("used", "scratch"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        for name in ("used", "scratch", "entries"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)

    def prune(self) -> None:
        for entry in (self.folder / "entries").iterdir():
            if not (self.folder / "used" / entry.name).exists():
                # Moved first, so that a kill cannot leave half an entry.
                entry.rename(self.folder / "scratch" / entry.name)
        self.begin()

    def _path(self, key: object) -> Path:
        return self.folder / "entries" / stamp(self.version, key)
