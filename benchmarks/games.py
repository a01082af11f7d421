"""The site of many small runs: the Step games among the public logs."""

import gzip
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import terra_site
from benchmarks.baselines import released_source
from benchmarks.figures import Figure
from benchmarks.real_logs import DATA, data_is_present
from benchmarks.timing import fresh_build, site_megabytes
from scripts.browser import launch

TURNS, TRIES = 3, 5


def measure(scratch: Path) -> Iterator[Figure]:
    if not data_is_present():
        return
    ours, released, logs = scratch / "ours", scratch / "released", DATA / "step/logs"
    count = import_games(logs, ours)
    shutil.copytree(ours, released)
    # In turns, since the machine's speed drifts. The turn with the middle ratio is reported.
    source = released_source(scratch)
    turns = [(fresh_build(released, source=source), fresh_build(ours)) for _ in range(TURNS)]
    before, cost = sorted(turns, key=lambda turn: turn[1].cpu / turn[0].cpu)[TURNS // 2]
    size, size_before, of_logs = site_megabytes(ours), site_megabytes(released), megabytes_of(logs)
    detail = (
        f"{size:.1f} MB from {of_logs:.1f} MB; the last release, {size_before / of_logs:.1f} times"
    )
    yield Figure(f"Site against logs, {count} games", size / of_logs, "×", 4.5, detail=detail)
    detail = f"{cost.cpu:.1f} s against {before.cpu:.1f} s"
    yield Figure("CPU against the last release", cost.cpu / before.cpu, "×", 0.5, detail=detail)
    detail = f"the last release, {before.megabytes:.0f} MB"
    yield Figure("Memory of the build", cost.megabytes, "MB", 2000, detail=detail)
    yield front_page_figure(ours, released, "the last release")


def import_games(logs: Path, project: Path) -> int:
    terra_site.import_paths([logs], project / "runs")
    return len(list((project / "runs").glob("[!.]*")))


def megabytes_of(logs: Path) -> float:
    """As their author wrote them, before any was gzipped."""
    openers = ((gzip.open if path.suffix == ".gz" else open, path) for path in logs.iterdir())
    size = 0
    for opener, path in openers:
        with opener(path, "rb") as file:
            size += len(file.read())
    return size / 1e6


def front_page_figure(project: Path, baseline: Path, baseline_name: str) -> Figure:
    pages = [folder / "site/index.html" for folder in (project, baseline)]
    seconds: dict[Path, list[float]] = {path: [] for path in pages}
    with sync_playwright() as playwright, launch(playwright) as browser:
        for path in pages * TRIES:
            with browser.new_page() as page:
                page.goto(path.as_uri())
                # The second frame begins only once the first has been drawn.
                page.evaluate("new Promise(requestAnimationFrame)")
                seconds[path].append(page.evaluate("new Promise(requestAnimationFrame)") / 1e3)
    ours, theirs = (median(seconds[path]) for path in pages)
    size, their_size = (f"{path.stat().st_size / 1e3:,.0f} KB" for path in pages)
    detail = f"{size}; {baseline_name}, {theirs:.2f} s and {their_size}"
    return Figure("Front page, loaded and drawn", ours, "s", 1, detail=detail)
