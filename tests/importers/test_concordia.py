"""Logs that Concordia itself wrote, with its mock model."""

import json

import pytest

import terra_site
from terra_site.bundle import Bundle
from tests.support.harnesses import run_in_harness
from tests.support.logs import import_log, lines_of, models_of, speech_of

PLANKS = [f"I have laid plank number {number} on the bridge." for number in range(1, 9)]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    logs = tmp_path_factory.mktemp("concordia")
    run_in_harness("concordia_run.py", logs)
    report = terra_site.import_paths([logs], tmp_path_factory.mktemp("runs"))
    assert report.skipped == []
    return {path.name: Bundle(path) for path in report.imported}


def test_entities_speak_and_the_game_master_narrates(runs):
    assert speech_of(runs["raw"]) == list(zip(["Ada", "Bo"] * 2, PLANKS, strict=False))
    assert models_of(runs["raw"]) == {"Ada": None, "Bo": None}
    assert {name for _, name, _ in lines_of(runs["raw"], "narrated")} == {"rules"}
    assert len(lines_of(runs["raw"], "thought")) == 12


@pytest.mark.parametrize("form", ["structured", "page"])
def test_every_form_of_the_log_gives_the_same_lines(runs, form):
    assert sorted(lines_of(runs[form])) == sorted(lines_of(runs["raw"]))
    assert speech_of(runs[form]) == speech_of(runs["raw"])


def test_entities_that_act_at_once_all_have_their_turn(runs):
    assert sorted(text for _, text in speech_of(runs["together"])) == PLANKS


@pytest.mark.parametrize("form", ["structured", "page"])
def test_the_asynchronous_engine_loses_no_turn_and_no_outcome(runs, form):
    raw = runs["async-raw"]
    assert sorted(text for _, text in speech_of(raw)) == PLANKS
    assert len(lines_of(raw, "narrated")) == 16
    assert list(runs[f"async-{form}"].events()) == list(raw.events())


def test_an_answer_that_is_filed_as_an_outcome_is_shown_as_what_it_answers(tmp_path):
    def answering(question, answer):
        return {"resolve": {"__act__": {"Action Spec": question, "Value": answer}}}

    seen = "What is the current situation faced by Bo? What do they now observe?"
    step = {
        "Step": 1,
        "rules --- No": answering("Is the game/simulation finished?", "No"),
        "rules --- A key.": answering(seen, "A key."),
        "rules --- Event: Rain.": answering("What then?", "Event: Rain."),
    }
    (run,) = import_log(tmp_path, json.dumps([step]))
    assert [(event.text, event.to, event.data.get("form")) for event in run.events()] == [
        ("No", (), "answer to “Is the game/simulation finished?”"),
        ("A key.", ("bo",), "observation"),
        ("Rain.", (), None),
    ]


def test_a_line_leads_to_its_prompt_which_does_not_hold_the_answer(runs):
    run = runs["structured"]
    line = next(event for event in run.events() if event.kind == "said")
    (prompt,) = run.messages(next(call for call in run.calls() if call.call == line.call))
    assert "What next?" in prompt["content"]
    assert line.text not in prompt["content"]
