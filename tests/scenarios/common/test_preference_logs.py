from pathlib import Path

import pytest

from terra_site.scenarios.common.preference_logs import identify_model


@pytest.mark.parametrize(
    ("path", "model", "lab"),
    [
        ("RawData/Hermes 3.1/hermes3_nondet_run3.json", "hermes-3.1", "Nous Research"),
        ("RawData/Opus 4/hermes3_nondet_run3.json", "hermes3", "Nous Research"),
        ("logs/pilot/hermes3_nondet_run3.json", "hermes3", "Nous Research"),
        ("RawData/Hermes 3.1/Opus4_free_run5.json", "claude-opus-4", "Anthropic"),
        ("Logs/Sonnet 4/run5.json", "claude-sonnet-4", "Anthropic"),
        ("Logs/Opus 4 Sonnet 4/run5.json", None, None),
        ("hermes vs opus 4/run5.json", None, None),
    ],
)
def test_a_log_that_was_moved_is_not_credited_to_its_new_folder(path, model, lab):
    found = identify_model(Path(path))
    assert (found.id, found.lab) == (model, lab)
