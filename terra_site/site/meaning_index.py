"""The files of search by meaning, which `assets/search/meaning.js` reads.

Vectors are rounded to whole steps and left to the compressor, which gets them to a few bits each.
"""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from terra_site.bundle import Bundle
from terra_site.search import word_vectors
from terra_site.search.meaning import (
    DIMENSIONS,
    MODEL,
    NEIGHBOURS,
    Vectors,
    embed,
    known_words,
)
from terra_site.search.segments import in_browser_order, packed, varints
from terra_site.search.word_vectors import Bags, Numbers, WeightedWords
from terra_site.site.index_folders import write_index_folder
from terra_site.site.section import Copy, Output, data_script
from terra_site.site.views import SiteView

WORDS_PER_SHARD = 32
FINE_STEP, COARSE_STEP = 0.008, 0.025
# With the words, the filters and the hits' text, this keeps a search under 5 MB.
PASSAGES_READ = 14_000
_STORED, _FILES, _CONTENTS = "stored.pickle", "files", "meaning.js"


def meaning_files(site: SiteView, starts: Mapping[str, int]) -> Iterator[Output]:
    """`starts` has the number of each run's first line in the archive."""
    cache, by_id = site.cache, {bundle.id: bundle for bundle in site.bundles}
    general = cache.entry(["meaning words", MODEL], _write_general_words)
    runs = [
        cache.entry(["meaning run", run, site.stamps[run]], partial(_write_bags, by_id[run]))
        for run in starts
    ]
    write = partial(_write_index, general, runs, list(starts.values()))
    yield Copy("search", cache.entry(["meaning", runs, list(starts.values())], write))


def _write_general_words(entry: Path) -> None:
    words = known_words()
    (entry / _STORED).write_bytes(pickle.dumps((words, embed(words))))


def _write_bags(bundle: Bundle, entry: Path) -> None:
    (entry / _STORED).write_bytes(pickle.dumps(word_vectors.bags_of(bundle)))


def _write_index(general: Path, runs: Sequence[Path], starts: Sequence[int], entry: Path) -> None:
    bags: list[Bags] = [pickle.loads((run / _STORED).read_bytes()) for run in runs]
    contents: dict[str, object] = {"sizes": []}
    centres = np.zeros((0, DIMENSIONS), np.float32)
    if any(len(each.places) for each in bags):
        words, vectors = _vocabulary(general, bags)
        counts, rows = word_vectors.distinct_passages(bags, words)
        weights = word_vectors.rarities(counts)
        weighted = WeightedWords(vectors, weights)
        centres = word_vectors.centres_of(counts, weighted)
        places = np.concatenate(
            [each.places + np.array([start, 0]) for each, start in zip(bags, starts, strict=True)]
        )
        sizes, cell_files = _cells(counts, weighted, centres, rows, places)
        files = cell_files | dict(_word_shards(words, vectors, weights))
        folder = write_index_folder(files, entry / _FILES)
        (entry / _FILES).rename(entry / folder.removeprefix("search/"))
        contents = {"folder": folder, "sizes": sizes, "firstWords": words[::WORDS_PER_SHARD]}
        contents["passages"] = len(places)
    contents["rules"] = {
        "dimensions": DIMENSIONS,
        "fineStep": FINE_STEP,
        "coarseStep": COARSE_STEP,
        "passagesRead": PASSAGES_READ,
        "neighbours": NEIGHBOURS,
    }
    script = data_script(f"search/{_CONTENTS}", packed(contents, _steps(centres, FINE_STEP)))
    (entry / _CONTENTS).write_bytes(script.content)


def _vocabulary(general: Path, bags: Sequence[Bags]) -> tuple[list[str], Vectors]:
    """A query may use words that the archive lacks. What all words share is taken out of each."""
    known, vectors = pickle.loads((general / _STORED).read_bytes())
    own = word_vectors.own_words(bags, known)
    rows = {word: row for row, word in enumerate(known + own)}
    words = in_browser_order(rows)
    centred = np.concatenate([vectors, embed(own)]) - vectors.mean(axis=0)
    return words, word_vectors.unit(centred[[rows[word] for word in words]])


def _word_shards(words: list[str], vectors: Vectors, weights: Vectors) -> Iterator[tuple[str, str]]:
    for number, start in enumerate(range(0, len(words), WORDS_PER_SHARD)):
        own = slice(start, start + WORDS_PER_SHARD)
        header = {"words": words[own], "weights": [round(w, 2) for w in weights[own].tolist()]}
        yield f"words-{number}", packed(header, _steps(vectors[own], FINE_STEP))


def _cells(
    counts: csr_matrix, weighted: WeightedWords, centres: Vectors, rows: Numbers, places: Numbers
) -> tuple[list[int], dict[str, str]]:
    """The number of vectors in each cell, and the cells' files with their directory.

    A cell has each vector's distance from its centre, and then each passage's vector, line and
    first word. The directory has each passage's line and cell, so that filters can choose cells.
    """
    blocks = map(weighted.vectors_of, word_vectors.in_blocks(counts))
    cell_of_row = np.concatenate([word_vectors.nearest_cells(block, centres) for block in blocks])
    cells, sizes, files = cell_of_row[rows], [], {}
    for cell, centre in enumerate(centres):
        passages = np.flatnonzero(cells == cell)
        own_rows, numbers = np.unique(rows[passages], return_inverse=True)
        offsets = weighted.vectors_of(counts[own_rows]) - centre
        listed = varints(np.column_stack([numbers, places[passages]]).ravel())[0]
        files[f"cell-{cell}"] = packed(None, _steps(offsets, COARSE_STEP) + listed)
        sizes.append(len(own_rows))
    directory = np.concatenate([np.diff(places[:, 0], prepend=0), cells])
    return sizes, files | {"directory": packed(None, varints(directory)[0])}


def _steps(vectors: Vectors, step: float) -> bytes:
    return np.asarray(np.rint(vectors / step).clip(-127, 127), np.int8).tobytes()
