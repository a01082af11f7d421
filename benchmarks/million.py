"""Building and searching sites of up to a million lines."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.baselines import build_stock
from benchmarks.browsing import search_figures
from benchmarks.corpus import write_archive, write_run
from benchmarks.figures import Figure
from benchmarks.text import Text, best_text
from benchmarks.timing import site_megabytes, terra_build

MILLION = 1_000_000
LINES_IN_A_SMALL_RUN = 2000


def measure(scratch: Path) -> Iterator[Figure]:
    text = best_text(scratch / "logs")
    [bundle] = write_archive(scratch / "small/runs", 50_000, text=text)
    build_stock(bundle, scratch / "stock")
    terra_build(scratch / "small")
    yield from _growth(scratch / "one", "one run", MILLION, text)
    small, one, stock = (scratch / name / "site" for name in ("small", "one", "stock"))
    yield from search_figures(small, one, stock, text)
    shutil.rmtree(scratch / "one")
    yield from _growth(scratch / "many", "small runs", LINES_IN_A_SMALL_RUN, text)
    shutil.rmtree(scratch / "many/runs/newest")
    (scratch / "many/publish.yml").write_text("compress: true\n")
    terra_build(scratch / "many")
    yield Figure("The same 500 runs with `compress`", site_megabytes(scratch / "many"), "MB", 800)


def _growth(folder: Path, shape: str, lines_per_run: int, text: Text) -> Iterator[Figure]:
    fulls = []
    for lines, target in ((MILLION // 10, 20), (MILLION, 5)):
        shutil.rmtree(folder, ignore_errors=True)
        write_archive(folder / "runs", lines, max(1, lines // lines_per_run), text=text)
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
    yield Figure(f"Site, 1,000,000 lines ({shape})", site_megabytes(folder), "MB", 800)
    write_run(folder / "runs/newest", LINES_IN_A_SMALL_RUN, text)
    added = terra_build(folder)
    yield Figure(
        f"Adding one small run ({shape})",
        100 * added.cpu / full.cpu,
        "%",
        10,
        detail=f"{added.cpu:.1f} s",
    )
