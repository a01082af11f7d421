"""Fit the weights of a quote's wording on the labelled sentences. Needs `TERRA_TEST_DATA`.

Prints how well a fit on the other sources ranks the sentences of each source.
"""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import mannwhitneyu

from benchmarks.real_logs import real_runs
from terra_site.analysis.quotes.fitness import has_a_glitch, is_garbled
from terra_site.analysis.quotes.passages import standalone_passages
from terra_site.analysis.quotes.scoring import WEIGHTS_FILE, features

LABELS = Path(__file__).parents[1] / "benchmarks/labels/sentences.txt"
PENALTY = 0.3


class Example(NamedTuple):
    source: str
    features: dict[str, float]
    quotable: bool


def examples(scratch: Path) -> Iterator[Example]:
    rows = [row.split() for row in LABELS.read_text("utf-8").splitlines() if row[0] != "#"]
    labels = {run: sentences for _, run, *sentences in rows}
    for real in real_runs(scratch, *sorted({row[0] for row in rows})):
        for label in labels.get(real.run.id, ()):
            seq, start, end = map(int, re.findall(r"\d+", label))
            event = real.run.events[seq]
            offered = () if is_garbled(real.run, event) else standalone_passages(event)
            for passage in offered:
                if passage.text == event.text[start:end] and not has_a_glitch(passage.text):
                    yield Example(real.source, features(real.run, passage), "*" in label)
                    break


def fit(known: list[Example]) -> dict[str, float]:
    """Logistic regression. Each source has its own base rate, which is not kept."""
    names, sources = list(known[0].features), sorted({example.source for example in known})
    rows = [[*e.features.values(), *(source == e.source for source in sources)] for e in known]
    table = np.array(rows, dtype=float)
    wanted = np.array([example.quotable for example in known])
    penalties = np.repeat([PENALTY, 0], [len(names), len(sources)])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = table @ weights
        misfit = np.sum(np.logaddexp(0, odds) - wanted * odds) + penalties @ weights**2 / 2
        return misfit, table.T @ (expit(odds) - wanted) + penalties * weights

    best = minimize(loss, np.zeros(len(penalties)), jac=True, method="L-BFGS-B").x.round(2).tolist()
    return dict(zip(names, best, strict=False))


def area_under_curve(weights: dict[str, float], unseen: list[Example]) -> float:
    scores = defaultdict(list)
    for example in unseen:
        score = sum(weights[name] * value for name, value in example.features.items())
        scores[example.quotable].append(score)
    wins = mannwhitneyu(scores[True], scores[False]).statistic
    return float(wins / (len(scores[True]) * len(scores[False])))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        known = list(examples(Path(scratch)))
    for source in sorted({example.source for example in known if example.quotable}):
        unseen = [example for example in known if example.source == source]
        area = area_under_curve(fit([e for e in known if e.source != source]), unseen)
        quotable = sum(example.quotable for example in unseen)
        print(f"{source}: AUC {area:.2f}, on {len(unseen)} sentences, {quotable} quotable")
    WEIGHTS_FILE.write_text(json.dumps(fit(known), indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
