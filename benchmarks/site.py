"""Building a site of 50,000 lines, building it again, and querying it."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.baselines import build_stock, released_source
from benchmarks.corpus import write_archive
from benchmarks.figures import Figure
from benchmarks.text import best_text
from benchmarks.timing import REPOSITORY, Cost, cost_of, fresh_build, terra_build
from terra_site.bundle import Bundle
from terra_site.site.build import CACHE_FOLDER

LINES = 50_000
TURNS = 3

STOCK, COLD, FILLED = "Stock Material", "Cold build", "Build once the store is filled"
STYLESHEET, ESSAY = "Rebuild after a stylesheet changes", "Rebuild after an essay changes"
CITATION = "Rebuild after an essay cites another line"
QUERIES = {f"First query of {view} after a build": view for view in ("quotes", "episodes")}
TIMES_STOCK = {COLD: 1.4, FILLED: 1}
PERCENT_OF_COLD = {STYLESHEET: 20, ESSAY: 20, CITATION: 20} | dict.fromkeys(QUERIES, 15)

_STYLESHEETS = ("docs/own.css", "site_templates/assets/added.css")


def measure(scratch: Path) -> Iterator[Figure]:
    text = best_text(scratch / "logs")
    [bundle] = write_archive(scratch / "project/runs", LINES, text=text)
    # Taken in turns, so that a busy spell of the machine falls on all alike.
    turns = [_costs(bundle, scratch, REPOSITORY) for _ in range(TURNS)]
    ours = {name: median(turn[name].cpu for turn in turns) for name in turns[0]}
    theirs = _costs(bundle, scratch, released_source(scratch))
    for name, target in TIMES_STOCK.items():
        detail = f"{ours[name]:.1f} s against {ours[STOCK]:.1f} s; "
        detail += f"the release, {theirs[name].cpu / theirs[STOCK].cpu:.2f} ×"
        title = f"{name}, against stock Material, {LINES:,} lines of {text.name} text"
        yield Figure(title, ours[name] / ours[STOCK], "×", target, detail=detail)
    for name, target in PERCENT_OF_COLD.items():
        detail = f"{ours[name]:.1f} s of {ours[COLD]:.1f} s; "
        detail += f"the release, {theirs[name].cpu / theirs[COLD].cpu:.0%}"
        yield Figure(name, 100 * ours[name] / ours[COLD], "%", target, detail=detail)
    busy = median(turn[COLD].cpu / turn[COLD].wall for turn in turns)
    detail = f"{median(turn[COLD].wall for turn in turns):.1f} s on the clock; "
    detail += f"the release, {theirs[COLD].wall:.1f} s"
    yield Figure("Cores busy on that one run", busy, f"of {os.cpu_count()}", None, 1.7, detail)


def _costs(bundle: Bundle, scratch: Path, source: Path) -> dict[str, Cost]:
    """Of each step in turn, with the Terra that lies in `source`."""
    project = scratch / "project"
    first, second, *_ = (event.seq for event in bundle.events() if event.to)
    _write(project / "mkdocs.yml", "site_name: Benchmark\nextra_css: [own.css]\n")
    _write_stylesheets(project, "red")
    _write_essay(project, "A draft.", bundle, first)
    costs = {STOCK: build_stock(bundle, scratch / "stock")}
    costs[COLD] = fresh_build(project, source=source)
    for name, view in QUERIES.items():
        costs[name] = cost_of(project, "terra_site", "sql", f"from {view}", source=source)
    _write_stylesheets(project, "blue")
    costs[STYLESHEET] = terra_build(project, source=source)
    _write_essay(project, "A second draft.", bundle, first)
    costs[ESSAY] = terra_build(project, source=source)
    _write_essay(project, "A second draft.", bundle, first, second)
    costs[CITATION] = terra_build(project, source=source)
    for made in ("site", CACHE_FOLDER):
        shutil.rmtree(project / made)
    costs[FILLED] = terra_build(project, source=source)
    return costs


def _write_stylesheets(project: Path, colour: str) -> None:
    for name in _STYLESHEETS:
        _write(project / name, f"h1 {{ color: {colour}; }}\n")


def _write_essay(project: Path, words: str, bundle: Bundle, *seqs: int) -> None:
    quotes = (f'{{{{ quote("{bundle.id}", {seq}) }}}}' for seq in seqs)
    _write(project / "docs/essay.md", "\n\n".join(["# An essay", words, *quotes]))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
