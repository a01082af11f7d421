"""`terra init`: the files of a new project."""

from collections.abc import Iterator
from pathlib import Path

from terra_site.site.output import files_under
from terra_site.site.templates import PACKAGED

# A name that starts so is a hidden one. Those do not travel well in a package.
_HIDDEN = "dot-"


def write_starter(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it was written. None that exists is touched."""
    for name, source in sorted(files_under(PACKAGED / "starter").items()):
        target = folder / name.replace(_HIDDEN, ".")
        is_new = not (target.exists() or target.is_symlink())
        if is_new:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(source.read_bytes())
        yield target, is_new
