"""`terra init`: the files of a new project."""

from collections.abc import Iterator
from pathlib import Path

from terra_site.site.building.output import files_under
from terra_site.site.publishing import FILE_NAME, could_be_publishing, is_kept_from_git
from terra_site.site.rendering.templates import PACKAGED

# A name that starts so is a hidden one. Those do not travel well in a package.
_HIDDEN = "dot-"
_ATTRIBUTE = "runs/** -text"


def write_starter(folder: Path) -> Iterator[Path | str]:
    """Each file that it writes, and a sentence for each that it does not. None is overwritten."""
    has_choices = any(map(could_be_publishing, folder.glob("*")))
    is_clone = is_kept_from_git(folder) and not has_choices
    for name, source in sorted(files_under(PACKAGED / "starter").items()):
        target = folder / name.replace(_HIDDEN, ".")
        if target.name == ".gitignore" and (workflow := _workflow_that_builds(folder)):
            yield (
                f"{workflow} builds the site from runs/ and {FILE_NAME}, so Git must keep those, "
                "with all that you withhold. To stop that, delete it and run `terra init` again."
            )
        elif target.name == ".gitignore" and target.is_file() and _add_lines(source, target):
            yield f"{target} has gained lines that keep runs, logs and {FILE_NAME} out of Git."
        elif target.exists() or target.is_symlink():
            yield f"{target} exists, and is left as it is."
        elif name == FILE_NAME and is_clone:
            yield (
                f"{target} is not written, since a blank one would withhold nothing. "
                "Copy it from the folder that this one was cloned from."
            )
        elif name != FILE_NAME or not has_choices:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(source.read_bytes())
            yield target


def missing_attribute(folder: Path) -> str | None:
    """The line that the project's own `.gitattributes` lacks, if Git may convert its runs."""
    path = folder / ".gitattributes"
    lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
    return None if any(line.split() == _ATTRIBUTE.split() for line in lines) else _ATTRIBUTE


def _workflow_that_builds(folder: Path) -> Path | None:
    workflows = sorted(folder.glob(".github/workflows/*.y*ml"))
    return next((path for path in workflows if b"terra build" in path.read_bytes()), None)


def _add_lines(source: Path, target: Path) -> bool:
    """They go in as one block and last, since in Git a later line overrules an earlier one."""
    lines = source.read_bytes()
    if lines.splitlines()[0] in target.read_bytes():
        return False
    with target.open("ab") as file:
        file.write(b"\n" + lines)
    return True
