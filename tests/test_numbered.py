"""Words counted as arrays are the words that plain loops give."""

from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from terra_site.analysis.language.distinctive import distinctive_terms
from terra_site.analysis.language.terms import line_terms, mentions, terms
from terra_site.analysis.language.text import line_words, nearly_same
from terra_site.analysis.run import Run
from terra_site.derived.tables import measure_values
from terra_site.search.pieces import search_pieces
from terra_site.search.words import tokens_in
from terra_site.tokens import words
from tests.support.bundles import agent, said, write_bundle

PIECES = [
    "the",
    "jars",
    "jar",
    "mill",
    "a-b",
    "don't",
    "ΟΔΟΣ",
    "饥饿",
    "🌸",
    "x🌸y",
    "...",
    "3.5",
    "l’eau",
    "́",
    "´",
]
TEXTS = st.lists(
    st.lists(st.sampled_from([*PIECES, "\n", "\xa0"]), max_size=7).map(" ".join)
    | st.text(st.characters(codec="utf-8"), max_size=20),
    min_size=1,
    max_size=25,
)


def run_of(texts, folder):
    lines = [said(("ada", "bo")[n % 2], text) for n, text in enumerate(texts)]
    return Run(write_bundle(folder / "talk", lines, [agent("ada"), agent("bo", "Beta")]))


@given(texts=TEXTS)
def test_words_terms_and_tokens_are_those_of_each_line_alone(tmp_path_factory, monkeypatch, texts):
    monkeypatch.setattr("terra_site.numbered.LINES_AT_ONCE", 4)
    run = run_of(texts, tmp_path_factory.mktemp("run"))
    assert line_words(run) == list(map(words, texts))
    expected = [terms(words(text)) for text in texts]
    assert list(line_terms(run)) == expected
    monkeypatch.setattr("terra_site.analysis.language.terms.MOST_LINES_SPELT", 0)
    on_demand = line_terms(Run(run.bundle))
    assert (list(on_demand), on_demand[-1], on_demand[1:]) == (expected, expected[-1], expected[1:])
    assert {term: list(seqs) for term, seqs in mentions(run).items()} == {
        term: [seq for seq, own in enumerate(expected) if term in own]
        for line in expected
        for term in line
    }
    [piece] = search_pieces(run)
    assert piece.lengths.tolist() == [len(tokens_in(text)) for text in texts]
    assert [piece.words[n] for n in piece.tokens] == [t for text in texts for t in tokens_in(text)]


@given(texts=TEXTS)
def test_repeats_and_distinctive_terms_are_counted_as_by_hand(tmp_path_factory, texts):
    run = run_of(texts * 3, tmp_path_factory.mktemp("run"))
    pairs = list(pairwise(line.text for line in run.speech if line.actor == "ada"))
    repeats = sum(a == b or nearly_same(set(words(a)), set(words(b))) for a, b in pairs)
    measured = [v for v in measure_values(run).get("repeat_share", ()) if v.agent == "ada"]
    assert sum(round((v.value or 0) * v.n) for v in measured) == repeats
    for lab, found in distinctive_terms(run).items():
        distinct = {(run.player_of(e).lab, " ".join(words(e.text))) for e in run.speech}
        for term in found:
            held = Counter(by == lab for by, text in distinct if f" {term.text} " in f" {text} ")
            assert (term.own_lines, term.other_lines) == (held[True], held[False])
