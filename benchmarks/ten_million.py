"""An archive of ten million lines, beside one of a million. It needs about 30 GB of disk."""

import shutil
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

from benchmarks.browsing import searches, usual_queries
from benchmarks.corpus import write_archive, write_run
from benchmarks.figures import Figure
from benchmarks.text import best_text
from benchmarks.timing import site_megabytes, terra_build

ONLY_BY_NAME = True
LINES_PER_RUN = 20_000
# Only the archive's last run has it.
NEEDLE = "zyzzyva"


def measure(scratch: Path) -> Iterator[Figure]:
    text, folder, costs = best_text(scratch / "logs"), scratch / "archive", []
    for lines in (1_000_000, 10_000_000):
        shutil.rmtree(folder, ignore_errors=True)
        write_archive(folder / "runs", lines, lines // LINES_PER_RUN, text=text)
        write_run(folder / "runs/last", 5, text._replace(lines=lambda _: repeat(NEEDLE)))
        costs.append(terra_build(folder))
    small, large = costs
    detail = f"{large.wall / 60:.0f} minutes; the site takes {site_megabytes(folder):,.0f} MB"
    yield Figure("Memory of the build", large.megabytes, "MB", 2000, detail=detail)
    detail = f"{large.cpu:,.0f} s against {small.cpu:.0f} s"
    yield Figure("CPU against a million lines", large.cpu / small.cpu, "×", 11, detail=detail)
    found = searches(folder / "site", [*usual_queries(text), NEEDLE])
    most = max(search.first_bytes for search in found.values())
    detail = ", ".join(f"`{query}` {each.first_bytes / 1e6:.2f}" for query, each in found.items())
    yield Figure("Loaded before the first results", most / 1e6, "MB", 2, detail=detail)
