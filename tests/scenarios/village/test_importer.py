"""A made-up simulation in Smallville's saved forms. No model wrote these words."""

import json
import shutil

import pytest

import terra_site
from terra_site.bundle import Bundle
from terra_site.errors import BadInput
from tests.support.runs import events_bytes

ONE, TWO = "Standin One", "Standin Two"
META = {"start_date": "March 2, 2021", "sec_per_step": 10, "persona_names": [ONE, TWO]}
CHAT = [[ONE, "Is that my kite?"], [TWO, "It was."]]
ASLEEP = {"movement": [1, 2], "description": "sleeping @ Nowhere:Loft:bed", "chat": None}
SEWING = {"movement": [8, 9], "description": "sewing a kite @ Nowhere:Shed:bench", "chat": None}
TALKING = {"movement": [8, 9], "description": "haggling @ Nowhere:Shed:bench", "chat": CHAT}
STEPS = [
    {ONE: ASLEEP, TWO: SEWING},
    {ONE: ASLEEP, TWO: SEWING},
    {ONE: TALKING, TWO: TALKING},
    {ONE: TALKING | {"movement": [8, 10]}, TWO: TALKING},
]
MEMORY = {
    f"personas/{ONE}/bootstrap_memory/scratch.json": {"innate": "made up", "age": 40},
    f"personas/{ONE}/bootstrap_memory/associative_memory/nodes.json": {
        "node_2": {"type": "thought", "created": "2021-03-02 00:00:30", "description": "Robbed."},
        "node_1": {"type": "event", "created": "2021-03-02 00:00:00", "description": "bed is warm"},
    },
}
STORED = {"reverie/meta.json": META} | {
    f"movement/{n}.json": {"persona": states} for n, states in enumerate(STEPS)
}
# This form holds only what changed since the step before.
COMPRESSED = {
    "meta.json": META,
    "master_movement.json": {0: STEPS[0], 1: {}, 2: STEPS[2], 3: {ONE: STEPS[3][ONE]}},
}


def save(folder, files):
    for name, content in (files | MEMORY).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return folder


def imported(source):
    [run] = terra_site.import_paths([source], f"{source}-runs").imported
    return run


@pytest.fixture
def bundle(tmp_path):
    return Bundle(imported(save(tmp_path / "stored", STORED)))


def test_both_saved_forms_and_an_archive_give_the_same_events(bundle, tmp_path):
    compressed = save(tmp_path / "compressed", COMPRESSED)
    archive = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "stored")
    expected = events_bytes(bundle.path)
    assert events_bytes(imported(compressed)) == events_bytes(imported(archive)) == expected


def test_a_conversation_that_is_held_again_in_the_same_words_is_kept(tmp_path):
    again = {f"movement/{n}.json": {"persona": STEPS[n - 3]} for n in (4, 5)}
    events = Bundle(imported(save(tmp_path / "twice", STORED | again))).events()
    said = [(event.step, event.scene) for event in events if event.kind == "said"]
    assert said == [(2, "chat-1")] * 2 + [(5, "chat-2")] * 2


def test_a_conversation_that_every_record_repeats_is_told_once(bundle):
    assert [(e.step, e.actor, e.to, e.text) for e in bundle.events() if e.kind == "said"] == [
        (2, "standin-one", ("standin-two",), "Is that my kite?"),
        (2, "standin-two", ("standin-one",), "It was."),
    ]


def test_only_changes_and_thoughts_become_events(bundle):
    assert [(e.time, e.kind, e.place) for e in bundle.events() if e.actor == "standin-one"] == [
        (0, "acted", "loft"),
        (20, "moved", "shed"),
        (20, "acted", "shed"),
        (20, "said", "shed"),
        (30, "thought", None),
    ]


def test_personas_and_places_are_kept_and_no_model_is_guessed(bundle):
    one, _ = bundle.manifest.cast
    assert (one.persona, one.traits, one.model) == ("made up", {"age": 40}, None)
    assert {p.name: (p.x, p.y) for p in bundle.manifest.places} == {"Loft": (1, 2), "Shed": (8, 9)}


def test_a_faulty_step_is_named(tmp_path):
    faulty = STORED | {"movement/2.json": {"persona": {ONE: {"movement": "far"}}}}
    with pytest.raises(BadInput, match=r"2\.json, step 2"):
        imported(save(tmp_path / "stored", faulty))
