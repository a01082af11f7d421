"""Find any byte of a bundle that is not as Terra left it."""

from collections.abc import Iterator
from pathlib import Path

from terra_site.bundle import layout
from terra_site.bundle.calls import part_of
from terra_site.bundle.checksums import (
    content_files,
    file_checksum,
    has_converted_line_ends,
    lines_checksum,
    seal_holds,
)
from terra_site.bundle.journal import DamagedBundle
from terra_site.bundle.manifest import Manifest, Status
from terra_site.bundle.names import check_linkable
from terra_site.bundle.reader import Bundle
from terra_site.bundle.store import is_annotations_folder, open_run
from terra_site.errors import TerraError


def run_folders(runs: Path) -> list[Path]:
    """A folder that has lost its manifest is still found, by its other files."""
    return [folder for folder in sorted(runs.glob("[!.]*")) if _was_a_bundle(folder)]


def folders_to_verify(run: str | None, runs: Path) -> list[Path]:
    if run is None:
        return run_folders(runs)
    return [next(filter(_was_a_bundle, (runs / run, Path(run))), None) or open_run(run, runs).path]


def faults_of(folder: Path) -> list[str]:
    """A bundle's faults. There are none only if checksums cover every byte, and all match."""
    if damage := damage_to(folder):
        return damage
    bundle = Bundle(folder)
    faults = [_how_to_restore_line_ends(folder)] if _converted_files(bundle) else []
    if bundle.manifest.status == Status.RUNNING:
        faults.append(
            f"{folder}: still running, or killed, so the ends of its journals have no checksums "
            "yet. `terra resume` takes it to its end."
        )
    return faults


def damage_to(folder: Path, forgive_torn_lines: bool = False) -> list[str]:
    """What is lost or changed. An unfinished run and converted line ends are no damage."""
    try:
        bundle = Bundle(folder)
        damage = list(_damage(bundle, forgive_torn_lines))
        # A writer moved on while its files were being read, and it checked them when it began.
        return damage if damage and Bundle(folder).manifest == bundle.manifest else []
    except TerraError as error:
        return [str(error)]


def require_undamaged(folder: Path) -> None:
    """Raise unless the run can be published."""
    check_linkable(folder)
    if damage := damage_to(folder):
        advice = "Restore it from a copy, or list it under 'exclude' in publish.yml."
        raise DamagedBundle("\n".join([f"The run {folder.name} is damaged.", *damage, advice]))


def require_writable(bundle: Bundle) -> None:
    """Writing makes new checksums, which must never vouch for damage."""
    unfinished = bundle.manifest.status != Status.COMPLETE
    if damage := damage_to(bundle.path, forgive_torn_lines=unfinished):
        heading = f"The run {bundle.id} is damaged, and is left as it is."
        raise DamagedBundle("\n".join([heading, *damage, "Restore it from a copy."]))
    if _converted_files(bundle):
        raise DamagedBundle(_how_to_restore_line_ends(bundle.path))


def _damage(bundle: Bundle, forgive_torn_lines: bool) -> Iterator[str]:
    folder, manifest = bundle.path, bundle.manifest
    content = (folder / layout.MANIFEST).read_bytes()
    if not seal_holds(content.replace(b"\r\n", b"\n"), manifest.seal):
        yield f"{folder / layout.MANIFEST}: altered."
    present = set(content_files(folder))
    for name in sorted({*present, *manifest.checksums, *layout.JOURNALS}):
        if name not in present:
            yield f"{folder / name}: missing."
        elif problem := _problem_with(folder, name, manifest, forgive_torn_lines):
            yield f"{folder / name}: {problem}."
    # Each part is named by its hash, so even those that no checksum covers yet can be checked.
    unsealed = bundle.parts if layout.PARTS in present - manifest.checksums.keys() else {}
    if any(part_of(text).part != name for name, text in unsealed.items()):
        yield f"{folder / layout.PARTS}: a part is not the text that was stored."


def _problem_with(
    folder: Path, name: str, manifest: Manifest, forgive_torn_lines: bool
) -> str | None:
    path = folder / name
    if (expected := manifest.checksums.get(name)) is not None:
        intact = (
            file_checksum(path) == expected
            or has_converted_line_ends(path, expected)
            or (forgive_torn_lines and lines_checksum(path).checksum == expected)
        )
        return None if intact else "altered"
    if manifest.status != Status.RUNNING or name not in (*layout.JOURNALS, layout.CONFIG):
        return "not part of the bundle"
    if written := manifest.written.get(name):
        found = lines_checksum(path, written.lines)
        # A power cut may leave fewer lines than were written. Resuming makes them again.
        if found.lines == written.lines and found != written:
            return "altered"
    return None


def _converted_files(bundle: Bundle) -> list[str]:
    checksums = bundle.manifest.checksums
    names = [n for n in checksums if has_converted_line_ends(bundle.path / n, checksums[n])]
    in_manifest = b"\r\n" in (bundle.path / layout.MANIFEST).read_bytes()
    return [*names, layout.MANIFEST] if in_manifest else names


def _how_to_restore_line_ends(folder: Path) -> str:
    runs = folder.resolve().parent.name
    return (
        f"{folder}: its line ends were converted to CRLF, as Git does under core.autocrlf. "
        "Nothing else differs, so it still builds and replays. To restore it, add the line "
        f"'{runs}/** -text' to .gitattributes, then run: "
        f"git rm -r -q --cached {runs} && git checkout HEAD -- {runs}"
    )


def _was_a_bundle(folder: Path) -> bool:
    return not is_annotations_folder(folder) and any(
        (folder / name).is_file() for name in (layout.MANIFEST, *layout.JOURNALS)
    )
