"""Finding a real line from a paraphrase, by meaning and by keywords.

The lines are from the public logs in `TERRA_TEST_DATA`. A model wrote the paraphrases.
"""

from collections.abc import Iterator
from pathlib import Path

import terra_site
from benchmarks.figures import Figure
from benchmarks.real_logs import DATA, data_is_present

SOURCES = ("werewolf", "smallville/compressed_storage")
TOP = 10
CONTEXT = 2  # The lines that `terra search --meaning` shows on each side of a hit.


def measure(scratch: Path) -> Iterator[Figure]:
    if not data_is_present():
        return
    terra_site.import_paths([DATA / source for source in SOURCES], scratch)
    archive = terra_site.Archive(scratch)
    rows = Path(__file__).with_name("paraphrases.txt").read_text("utf-8").splitlines()
    cases = [row.split(" ", 2) for row in rows]
    ways = {
        "by meaning": lambda words: archive.search(words, meaning=True, limit=TOP),
        "by all its words": lambda words: archive.search(words, limit=TOP),
        "by any of its words": lambda words: archive.search(" OR ".join(words.split()), limit=TOP),
    }
    for way, search in ways.items():
        found = sum(
            any(
                hit.run.startswith(run) and abs(hit.seq - int(seq)) <= CONTEXT
                for hit in search(words).hits
            )
            for run, seq, words in cases
        )
        detail = f"{found} of {len(cases)}"
        yield Figure(
            f"A paraphrased line among the top {TOP} hits and their context, {way}",
            100 * found / len(cases),
            "%",
            detail=detail,
        )
