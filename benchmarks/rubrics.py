"""What labelling a long run costs in memory, and how often kappa's interval holds the truth."""

import json
import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import terra_site
from benchmarks.corpus import write_archive
from benchmarks.figures import Figure
from benchmarks.timing import cost_of
from terra_site.analysis.rubrics.agreement import kappa_of
from terra_site.registry import using_project
from tests.support.providers import MockProviders

LINES = 100_000
SAMPLES = 1000
# The true shares of yes and no by two labellers: a common answer, and a rare one.
POPULATIONS = {"half": [[0.425, 0.075], [0.075, 0.425]], "a tenth": [[0.07, 0.03], [0.03, 0.87]]}


def measure(scratch: Path) -> Iterator[Figure]:
    yield from map(_coverage, POPULATIONS)
    yield from _memory(scratch)


def _coverage(population: str) -> Figure:
    shares, chance = np.array(POPULATIONS[population]), np.random.default_rng(1)
    truth = kappa_of(shares)
    assert truth
    tables = chance.multinomial(50, shares.ravel(), SAMPLES).reshape(-1, 2, 2).astype(float)
    found = [kappa for table in tables if (kappa := kappa_of(table))]
    held = sum(kappa.low <= truth.value <= kappa.high for kappa in found)
    name = f"Intervals that hold the true kappa, where {population} is yes"
    detail = f"{len(found):,} samples of 50 units; kappa {truth.value:.2f}"
    return Figure(name, 100 * held / len(found), "%", at_least=90, detail=detail)


def _memory(scratch: Path) -> Iterator[Figure]:
    write_archive(scratch / "runs", LINES)
    rubric = scratch / "rubrics/refuses.yml"
    rubric.parent.mkdir()
    os.environ.setdefault("OPENAI_API_KEY", "none")
    with MockProviders() as server:
        server.received = deque(maxlen=0)  # type: ignore[assignment]
        judge = ("--all", "--rubric", "refuses", "--model", json.dumps(server.group()))
        # Another `where` is another version, whose calls are all on the tape.
        for name, where in (("Labelling", "run:*"), ("The same again, from the tape", "agent:*")):
            rubric.write_text(f"question: Does the speaker refuse a request?\nwhere: {where}\n")
            cost = cost_of(scratch, "terra_site", "annotate", *judge)
            with using_project(scratch):
                [row] = terra_site.Archive(scratch / "runs").sql("select count(*) n from labels")
            detail = f"{row['n']:,} labels in {cost.wall:,.0f} s"
            yield Figure(f"{name}: memory", cost.megabytes, "MB", at_most=1000, detail=detail)
