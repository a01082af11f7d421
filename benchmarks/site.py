"""Building and searching sites of 50,000 to 1,000,000 lines."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.browsing import search_figures
from benchmarks.corpus import write_archive, write_run
from benchmarks.figures import Figure
from benchmarks.stock import build_stock
from benchmarks.timing import terra_build

MILLION = 1_000_000
LINES_IN_A_SMALL_RUN = 2000


def measure(scratch: Path) -> Iterator[Figure]:
    [bundle] = write_archive(scratch / "small/runs", 50_000)
    ours, stock = terra_build(scratch / "small"), build_stock(bundle, scratch / "stock")
    detail = f"{ours.cpu:.1f} s against {stock.cpu:.1f} s"
    yield Figure(
        "Build CPU against stock Material, 50,000 lines",
        ours.cpu / stock.cpu,
        "×",
        1,
        detail=detail,
    )
    yield Figure("Cores busy in that build", ours.cpu / ours.wall, f"of {os.cpu_count()}")
    yield from _growth(scratch / "one", "one run", MILLION)
    yield from search_figures(scratch / "small/site", scratch / "one/site", scratch / "stock/site")
    shutil.rmtree(scratch / "one")
    yield from _growth(scratch / "many", "small runs", LINES_IN_A_SMALL_RUN)


def _growth(folder: Path, shape: str, lines_per_run: int) -> Iterator[Figure]:
    fulls = []
    for lines, target in ((MILLION // 10, 20), (MILLION, 5)):
        shutil.rmtree(folder, ignore_errors=True)
        write_archive(folder / "runs", lines, max(1, lines // lines_per_run))
        fulls.append(full := terra_build(folder))
        again = terra_build(folder)
        detail = f"{again.cpu:.1f} s of {full.cpu:.0f} s"
        yield Figure(
            f"Unchanged rebuild, {lines:,} lines ({shape})",
            100 * again.cpu / full.cpu,
            "%",
            target,
            detail=detail,
        )
    detail = f"{full.cpu:.0f} s against {fulls[0].cpu:.1f} s; {full.cpu / full.wall:.1f} cores busy"
    yield Figure(
        f"CPU from 100,000 to 1,000,000 lines ({shape})",
        full.cpu / fulls[0].cpu,
        "×",
        11,
        detail=detail,
    )
    yield Figure(f"Memory, 1,000,000 lines ({shape})", full.megabytes, "MB", 1500)
    size = sum(path.stat().st_size for path in (folder / "site").rglob("*") if path.is_file())
    yield Figure(f"Site, 1,000,000 lines ({shape})", size / 1e6, "MB", 800)
    write_run(folder / "runs/newest", LINES_IN_A_SMALL_RUN)
    added = terra_build(folder)
    yield Figure(
        f"Adding one small run ({shape})",
        100 * added.cpu / full.cpu,
        "%",
        10,
        detail=f"{added.cpu:.1f} s",
    )
