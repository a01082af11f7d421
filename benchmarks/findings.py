"""How well the finders do on planted episodes and near-miss decoys."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.planted import cases
from terra_site.analysis.episode import find_episodes


def measure(scratch: Path) -> Iterator[Figure]:
    for name in ("tuning", "tuning_more"):
        right, missed, wrong = Counter[str](), Counter[str](), Counter[str]()
        for number, case in enumerate(cases(name)):
            found = {
                episode.kind for episode in find_episodes(case.run(scratch / f"{name}-{number}"))
            }
            right.update(found & case.expected)
            missed.update(case.expected - found)
            wrong.update(found - case.allowed)
        for title, errors in (("precision", wrong), ("recall", missed)):
            counts = (
                f"{kind} {right[kind]}/{right[kind] + errors[kind]}"
                for kind in sorted(right | errors)
            )
            share = right.total() / (right.total() + errors.total())
            yield Figure(
                f"Episodes, {name.replace('_', ' ')}: {title}",
                100 * share,
                "%",
                detail=", ".join(counts),
            )
