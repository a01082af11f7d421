"""How well the finders do on planted episodes and near-miss decoys. They are a tuning set."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.planted import all_cases
from terra_site.derived import tables


def measure(scratch: Path) -> Iterator[Figure]:
    right, missed, wrong = Counter[str](), Counter[str](), Counter[str]()
    for number, case in enumerate(all_cases()):
        found = {episode.kind for episode in tables.episodes(case.run(scratch / str(number))).kept}
        right.update(found & case.expected)
        missed.update(case.expected - found)
        wrong.update(found - case.allowed)
    for title, errors in (("precision", wrong), ("recall", missed)):
        total = right.total() + errors.total()
        faults = ", ".join(f"{count} {kind}" for kind, count in sorted(errors.items()))
        detail = f"{right.total()} of {total}" + (f"; errors: {faults}" if faults else "")
        yield Figure(f"Planted episodes: {title}", 100 * right.total() / total, "%", detail=detail)
