"""Search runs by the query language."""

import difflib
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import regex

from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.search.lines import in_archive_order
from terra_site.search.pieces import Piece, search_pieces
from terra_site.search.query import TERM, Query, filters, parse
from terra_site.search.ranking import Lines, Ranking
from terra_site.search.results import Found, Results, hits_at
from terra_site.search.words import name_key

Order = Literal["relevance", "time"]


def search(
    bundles: Iterable[Bundle],
    query: str,
    *,
    limit: int | None = 20,
    order: Order = "relevance",
    same_scene: bool = False,
    context: int = 0,
) -> Results:
    """The same hits, in the same order, as the search page of a site with these runs."""
    clauses = parse(query)
    bundles = in_archive_order(bundles)
    pieces = _pieces_for(clauses, bundles)
    if not pieces:
        return Results(total=0, hits=[])
    ranking = Ranking(pieces, clauses, same_scene)
    hits = ranking.hits()
    ordered = hits if order == "time" else ranking.best_first(hits)
    return Results(
        total=len(hits),
        hits=hits_at(bundles, _addresses(pieces, ordered[:limit]), context),
        suggestion=_respelt(query, ranking.absent_words(), pieces),
    )


def matching_seqs(bundle: Bundle, query: str) -> set[int]:
    """The run's lines that the query finds, in their own words or in the reasoning behind them."""
    clauses = parse(query)
    pieces = _pieces_for(clauses, [bundle])
    hits = _addresses(pieces, Ranking(pieces, clauses, same_scene=False).hits()) if pieces else []
    return {found.seq for found in hits if found.in_interview is None}


def _pieces_for(query: Query, bundles: Sequence[Bundle]) -> list[Piece]:
    if not filters(query, "label"):
        return [piece for run in map(Run, bundles) for piece in search_pieces(run)] if query else []
    # Slow to import, and most queries need no rubric.
    from terra_site.analysis.rubrics.measures import rubrics_of

    rubrics = rubrics_of(bundles)
    runs = (Run(bundle, rubrics) for bundle in bundles)
    return [piece.with_labels(run) for run in runs for piece in search_pieces(run)]


def _addresses(pieces: Sequence[Piece], lines: Lines) -> list[Found]:
    starts = np.cumsum([0, *(len(piece.lengths) for piece in pieces)])
    owners = np.searchsorted(starts, lines, side="right") - 1
    placed = (
        (pieces[owner], line - starts[owner]) for owner, line in zip(owners, lines, strict=True)
    )
    return [_found(piece, index) for piece, index in placed]


def _found(piece: Piece, index: int) -> Found:
    if piece.first_answer is not None:
        return Found(piece.run, piece.seqs[index], in_interview=piece.first_answer + index)
    return Found(piece.run, piece.seqs[index], bool(piece.reasoning_seqs))


def _respelt(query: str, absent: list[str], pieces: Sequence[Piece]) -> str | None:
    known = {word for piece in pieces for word in piece.words} if absent else set()
    nearest = {
        word: close for word in absent for close in difflib.get_close_matches(word, known, 1, 0.75)
    }
    if not nearest:
        return None
    return str(regex.sub(TERM, lambda term: nearest.get(name_key(term[0]), term[0]), query))
