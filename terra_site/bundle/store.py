"""The folder of bundles, usually `runs/`."""

from pathlib import Path

from terra_site.bundle import layout
from terra_site.bundle.names import unused
from terra_site.bundle.reader import Bundle
from terra_site.errors import BadInput, suggest

DEFAULT_RUNS = Path("runs")


def bundle_paths(runs: Path) -> list[Path]:
    """In id order. Hidden folders are bundles still being made."""
    return sorted(manifest.parent for manifest in runs.glob(f"[!.]*/{layout.MANIFEST}"))


def open_run(run: str | Path, runs: Path = DEFAULT_RUNS) -> Bundle:
    """The bundle with this id in `runs`, or else at this path."""
    for path in (runs / run, Path(run)):
        if (path / layout.MANIFEST).is_file():
            return Bundle(path)
    known = [path.name for path in bundle_paths(runs)]
    raise BadInput(f"No run '{run}' in {runs}. {suggest(str(run), known)}")


def free_id(name: str, runs: Path) -> str:
    return unused(name, {path.name for path in runs.glob("*")})


def annotations_folder(bundle_path: Path) -> Path:
    """Where a judge's labels go: beside the bundle, which stays as it was."""
    return bundle_path.with_name(f"{bundle_path.name}.annotations")
