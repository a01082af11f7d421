"""Find any byte of a bundle that is not as Terra left it."""

from pathlib import Path

from terra_site.bundle import layout
from terra_site.bundle.checksums import content_files, file_checksum, seal_holds
from terra_site.bundle.manifest import Status
from terra_site.bundle.reader import Bundle
from terra_site.bundle.store import open_run
from terra_site.errors import TerraError


def folders_to_verify(run: str | None, runs: Path) -> list[Path]:
    """A folder that has lost its manifest is still found, by its other files."""
    if run is None:
        return [folder for folder in sorted(runs.glob("[!.]*")) if _was_a_bundle(folder)]
    return [next(filter(_was_a_bundle, (runs / run, Path(run))), None) or open_run(run, runs).path]


def faults_of(folder: Path) -> list[str]:
    """Empty only if every byte is vouched for, which a run's journals are once it has stopped."""
    try:
        manifest = Bundle(folder).manifest
    except TerraError as error:
        return [str(error)]
    faults = []
    if not seal_holds((folder / layout.MANIFEST).read_bytes(), manifest.seal):
        faults.append(f"{folder / layout.MANIFEST}: altered.")
    open_journals = layout.JOURNALS if manifest.status == Status.RUNNING else ()
    present = set(content_files(folder))
    for name in sorted({*present, *manifest.checksums, *layout.JOURNALS}):
        if name not in present:
            faults.append(f"{folder / name}: missing.")
        elif name not in manifest.checksums and name not in open_journals:
            faults.append(f"{folder / name}: not part of the bundle.")
        elif (
            name in manifest.checksums and file_checksum(folder / name) != manifest.checksums[name]
        ):
            faults.append(f"{folder / name}: altered.")
    if open_journals:
        faults.append(
            f"{folder}: still running, or killed, so its journals have no checksums yet. "
            "`terra resume` takes it to its end."
        )
    return faults


def _was_a_bundle(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (layout.MANIFEST, *layout.JOURNALS))
