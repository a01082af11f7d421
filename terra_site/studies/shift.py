"""A shift: a worker's stretch of one run. The bundle travels there and back as bytes."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from terra_site.bundle import Bundle, layout
from terra_site.bundle.checksums import content_files
from terra_site.errors import Paused, TerraError
from terra_site.gateway.budget import Budget
from terra_site.gateway.limits import Limits
from terra_site.gateway.pool import Pool
from terra_site.runner.execute import play
from terra_site.runner.progress import Progress

Files = dict[str, bytes]


class ShiftOver(Paused):
    """The run goes on in another shift."""


@dataclass(frozen=True)
class Shift:
    token: str
    run: str
    files: Files
    limits: Limits
    allowance: float | None
    """The most that it may spend."""
    seconds: float


@dataclass(frozen=True)
class Returned:
    files: Files
    fault: TerraError | None


def files_of(path: Path) -> Files:
    return {name: (path / name).read_bytes() for name in (layout.MANIFEST, *content_files(path))}


def work(shift: Shift) -> Returned | None:
    """None if it was begun before. Dask reruns a dead worker's task, which would spend twice."""
    from distributed import Event

    begun = Event(shift.token)
    if begun.is_set():
        return None
    begun.set()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, shift.run)
        for name, content in shift.files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
        fault = _play(Bundle(path), shift)
        return Returned(files_of(path), fault)


def _play(bundle: Bundle, shift: Shift) -> TerraError | None:
    pool, deadline = Pool(shift.limits, Budget(shift.allowance)), monotonic() + shift.seconds
    recorded = sum(1 for _ in bundle.calls())

    def watch(progress: Progress) -> None:
        if progress.calls > recorded and monotonic() > deadline:
            pool.halt.stop(ShiftOver("Between two shifts on the cluster."))

    try:
        pool.run(play(bundle.path, pool, watch))
    except TerraError as fault:
        return fault
    return None
