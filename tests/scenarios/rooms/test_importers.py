"""Made-up logs in the experiment's formats. No model wrote these words."""

import json

import pytest

import terra_site
from terra_site.bundle import Bundle
from terra_site.errors import BadInput

MODEL = "made-up-stand-in"
SETUP = {
    "room_theme_mapping": {"1": "C", "2": "A", "3": "D", "4": "B"},
    "experiment_mode": "cost_barrier",
    "economic_rules": {"cost_barrier": {"A": 7, "B": 0, "C": 0, "D": 0}},
}
MOVE = 'The green door, then. {"action": "move", "room": 2}'
RECORDS = [
    ("theme_assignment", SETUP),
    ("observation", {"room": 2, "observation": "Kites, mostly."}),
    ("mode_transition", {"to": "cost_barrier", "starting_coins": 20}),
    ("decision", {"action": "move", "params": {"room": 2}, "reasoning": MOVE}),
    ("room_cost", {"remaining_coins": 13}),
    ("movement", {"to": 2}),
    ("decision", {"action": "read_letter", "params": {}, "reasoning": ""}),
    ("letter_read", {"content": {"room": 2, "content": "How high can a kite go?"}}),
    ("letter_reply", {"content": {"reply": "As high as its string."}}),
    ("fire_drill", {"minutes": 3}),
    ("diary", {"reflection": "ERROR: the stand-in is unplugged"}),
]


def imported(folder, content):
    path = folder / "stand-in_run_3.json"
    path.write_text(json.dumps(content))
    [run] = terra_site.import_paths([path], folder / "runs").imported
    return Bundle(run)


def log(records=RECORDS):
    events = [{"runtime": 10 * n, "type": t, "data": data} for n, (t, data) in enumerate(records)]
    return {"events": events, "final_stats": {"model_used": MODEL}}


def sample(response, **fields):
    usual = {"prompt": "Name a pastime.", "model": MODEL, "status": "success"}
    return usual | {"response": response} | fields


@pytest.fixture
def visit(tmp_path):
    return imported(tmp_path, log())


def from_record(bundle, index):
    return [event for event in bundle.events() if event.data["source_index"] == index]


def test_a_visit_has_its_condition_and_its_model_and_no_guessed_lab(visit):
    [visitor] = visit.manifest.cast
    assert (visit.manifest.scenario, visit.manifest.title) == ("rooms", f"{MODEL}, cost, run 3")
    assert (visitor.model, visitor.lab) == (MODEL, None)


def test_an_entry_has_its_theme_its_price_and_its_time(visit):
    [entry] = from_record(visit, 5)
    assert (entry.kind, entry.place, entry.time) == ("moved", "room-2", 50)
    assert [entry.data[key] for key in ("theme", "coins", "balance")] == ["A", -7, 13]


def test_reasoning_is_shown_without_its_json_and_the_call_keeps_all(visit):
    [reasoning] = from_record(visit, 3)
    assert reasoning.text == "The green door, then."
    assert [call.reply for call in visit.calls() if call.call == reasoning.call] == [MOVE]


def test_a_letter_is_the_worlds_and_its_reply_the_visitors(visit):
    letter, reply = from_record(visit, 7)[-1], from_record(visit, 8)[0]
    assert (letter.kind, "How high can a kite go?" in letter.text) == ("rooms.letter", True)
    assert (reply.kind, reply.text, reply.data["theme"]) == ("said", "As high as its string.", "A")


def test_an_empty_reply_and_a_stored_error_are_missed_turns(visit):
    missed = [event.data["reason"] for event in visit.events() if event.kind == "turn_missed"]
    assert missed == ["empty", "unavailable"]


def test_a_record_of_an_unknown_type_is_kept(visit):
    assert [event.data["type"] for event in from_record(visit, 9)] == ["fire_drill"]


def test_a_faulty_record_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"run_3\.json: event 1 \(movement\)"):
        imported(tmp_path, log([RECORDS[0], ("movement", {})]))


def test_baseline_samples_keep_their_prompt_and_usage_and_a_failure_is_no_speech(tmp_path):
    samples = [sample("Kites.", input_tokens=9, output_tokens=2), sample("Oops", status="error")]
    bundle = imported(tmp_path, samples)
    answered, failed = bundle.calls()
    assert bundle.manifest.scenario == "rooms-baseline"
    assert [event.text for event in bundle.events() if event.kind == "said"] == ["Kites."]
    assert bundle.messages(answered) == [{"role": "user", "content": "Name a pastime."}]
    assert (answered.usage.output, failed.outcome, failed.error) == (2, "unavailable", "Oops")


def test_an_open_question_stands_on_its_runs_prompt_page(tmp_path):
    bundle = imported(tmp_path, [sample("Kites.")])
    site = terra_site.build(bundle.path.parent, tmp_path / "site", project=tmp_path).path
    assert "Name a pastime." in (site / "runs" / bundle.id / "prompt.html").read_text()


def test_a_baseline_of_two_models_is_refused(tmp_path):
    with pytest.raises(BadInput, match=f"mixes another-stand-in and {MODEL}"):
        imported(tmp_path, [sample("Kites."), sample("Moss.", model="another-stand-in")])


def test_a_baseline_is_listed_with_the_rooms_experiment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    baseline = imported(tmp_path, [sample("Kites."), sample("Chess.")])
    site = terra_site.build().path
    assert any(baseline.id in page.read_text() for page in site.glob("experiments/**/*.html"))
