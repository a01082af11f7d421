"""All the Step games, compressed, beside a sample of them. It needs about 5 GB of disk.

`TERRA_STEP_GAMES` names the `logs` folder of a copy of github.com/lechmazur/step_game.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.games import front_page_figure, import_games, megabytes_of
from benchmarks.timing import fresh_build, site_megabytes

ONLY_BY_NAME = True
ONE_IN = 20


def measure(scratch: Path) -> Iterator[Figure]:
    if "TERRA_STEP_GAMES" not in os.environ:
        sys.exit("Set TERRA_STEP_GAMES to the folder that holds the games' logs.")
    logs, whole, sample = Path(os.environ["TERRA_STEP_GAMES"]), scratch / "all", scratch / "some"
    count = import_games(logs, whole)
    sampled = sorted((whole / "runs").glob("[!.]*"))[::ONE_IN]
    for run in sampled:
        shutil.copytree(run, sample / "runs" / run.name)
    for project in (sample, whole):
        (project / "publish.yml").write_text("compress: true\n")
    baseline, cost = fresh_build(sample), fresh_build(whole)
    size, of_logs, few = site_megabytes(whole), megabytes_of(logs), f"{len(sampled):,} games"
    detail = f"{size / of_logs:.1f} times the logs, and {1e3 * size / count:.0f} KB a game"
    yield Figure(f"Site with `compress`, {count:,} games", size, "MB", 1000, detail=detail)
    detail = f"{few}, {baseline.megabytes:.0f} MB"
    yield Figure("Memory of the build", cost.megabytes, "MB", 2000, detail=detail)
    growth = (cost.cpu / count) / (baseline.cpu / len(sampled))
    detail = f"{cost.cpu:,.0f} s against {baseline.cpu:.0f} s"
    yield Figure(f"CPU for each game, against {few}", growth, "×", 1.1, detail=detail)
    yield front_page_figure(whole, sample, few)
    largest = max(_site_wide_pages(whole / "site"), key=lambda path: path.stat().st_size)
    yield Figure("Largest page of no run", largest.stat().st_size / 1e3, "KB", detail=largest.name)


def _site_wide_pages(site: Path) -> Iterator[Path]:
    return (path for path in site.rglob("*.html") if not path.is_relative_to(site / "runs"))
