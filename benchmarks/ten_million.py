"""An archive of ten million lines, beside one of a million. It needs about 30 GB of disk."""

from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from statistics import mean

from benchmarks.browsing import searches, usual_queries
from benchmarks.corpus import write_archive, write_run
from benchmarks.figures import Figure
from benchmarks.text import best_text
from benchmarks.timing import fresh_build, site_megabytes

ONLY_BY_NAME = True
LINES_PER_RUN = 20_000
# Only the archive's last run has it.
NEEDLE = "zyzzyva"


def measure(scratch: Path) -> Iterator[Figure]:
    text = best_text(scratch / "logs")
    small, large = scratch / "million", scratch / "ten million"
    for folder, lines in ((small, 1_000_000), (large, 10_000_000)):
        write_archive(folder / "runs", lines, lines // LINES_PER_RUN, text=text)
        write_run(folder / "runs/last", 5, text._replace(lines=lambda _: repeat(NEEDLE)))
    # A baseline on each side, since the machine's speed drifts in the time that this takes.
    before, cost, after = map(fresh_build, (small, large, small))
    detail = f"{cost.wall / 60:.0f} minutes; the site takes {site_megabytes(large):,.0f} MB"
    yield Figure("Memory of the build", cost.megabytes, "MB", 2000, detail=detail)
    ratio = cost.cpu / mean([before.cpu, after.cpu])
    detail = f"{cost.cpu:,.0f} s against {before.cpu:.0f} s before it and {after.cpu:.0f} s after"
    yield Figure("CPU against a million lines", ratio, "×", 11, detail=detail)
    found = searches(large / "site", [*usual_queries(text), NEEDLE])
    most = max(search.first_bytes for search in found.values())
    detail = ", ".join(f"`{query}` {each.first_bytes / 1e6:.2f}" for query, each in found.items())
    yield Figure("Loaded before the first results", most / 1e6, "MB", 2, detail=detail)
