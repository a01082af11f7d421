"""A run is known by what happened in it."""

import pytest

from terra_site.bundle.identity import KnownRuns, identity_of
from tests.support.bundles import agent, said, write_bundle

LINES = [said("ada", "Café?\nOr tea?"), said("bo", "Tea."), said("ada", "Good.")]


@pytest.mark.parametrize(
    ("lines", "cast", "is_the_same"),
    [
        (LINES, None, True),
        ([*LINES, said("cy", "Late!")], None, True),
        ([said("ada", "Cafe\u0301?\r\nOr tea?", time=5.0), *LINES[1:]], None, True),
        (LINES, [agent("ada"), agent("bo", model=None)], True),
        (LINES, [agent("ada"), agent("bo", "Beta")], False),
        (LINES[:2], None, False),
        ([*LINES[:2], said("bo", "Good.")], None, False),
        ([*LINES[:2], said("ada", "Bad.")], None, False),
        ([LINES[0], LINES[2], LINES[1]], None, False),
    ],
)
def test_a_run_is_its_speakers_words_and_models(tmp_path, lines, cast, is_the_same):
    first, other = write_bundle(tmp_path / "a", LINES), write_bundle(tmp_path / "b", lines, cast)
    assert identity_of(other, len(LINES)).agrees_with(identity_of(first)) == is_the_same
    assert [run for _, run in KnownRuns([first]).at_start_of(other)] == [first] * is_the_same
