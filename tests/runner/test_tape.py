"""Resume, replay, fork, verify and pack."""

import json
import resource
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import terra_site
from terra_site.bundle import Bundle, Status, layout
from terra_site.bundle.pack import pack
from terra_site.bundle.verify import faults_of
from terra_site.bundle.writer import BundleWriter
from terra_site.runner.execute import execute
from terra_site.runner.fork import create_fork
from terra_site.runner.replay import replay
from tests.support.runs import events_bytes, files_of, start, write_config


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return terra_site.run(write_config(folder, steps=30), runs=folder / "runs")


def unfinished_copy(bundle, path):
    shutil.copytree(bundle.path, path)
    with BundleWriter(path) as writer:
        writer.update_manifest(status=Status.RUNNING)
    return path


@given(st.lists(st.floats(0, 1), min_size=3, max_size=3))
def test_files_cut_at_any_byte_resume_to_the_same_events(whole, tmp_path_factory, shares):
    path = unfinished_copy(whole, tmp_path_factory.mktemp("cut") / "run")
    for name, share in zip((layout.PARTS, layout.CALLS, layout.EVENTS), shares, strict=True):
        content = (path / name).read_bytes()
        (path / name).write_bytes(content[: int(share * len(content))])
    resumed = execute(path)
    assert events_bytes(path) == events_bytes(whole.path)
    assert faults_of(path) == []
    inputs = [{call.call: b.messages(call) for call in b.calls()} for b in (resumed, whole)]
    assert inputs[0] == inputs[1]


def test_a_full_disk_pauses_the_run_and_loses_nothing(whole, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    process = start(tmp_path, "run", write_config(tmp_path, steps=30), preexec_fn=little_room)
    assert "disk is full" in process.communicate()[1]
    assert process.returncode == 3
    assert events_bytes(execute(tmp_path / "runs/mine").path) == events_bytes(whole.path)


def test_changed_rules_are_named_and_the_bundle_is_left_whole(whole, tmp_path, monkeypatch):
    path = unfinished_copy(whole, tmp_path / "run")
    before = files_of(path)
    monkeypatch.setattr("terra_site.scenarios.village.world.rules.HOURS", 0.5)
    with pytest.raises(terra_site.TerraError, match=f"made by Terra {terra_site.__version__}"):
        execute(path)
    assert files_of(path) == before


def test_replay_fails_on_an_altered_event(whole, tmp_path, command):
    command("replay", whole.path)
    path = shutil.copytree(whole.path, tmp_path / "run")
    (path / layout.EVENTS).write_bytes(events_bytes(path).replace(b"walks", b"skips", 1))
    command("replay", path, code=1)


@given(st.data())
def test_verify_finds_any_altered_byte(whole, tmp_path_factory, data):
    path = shutil.copytree(whole.path, tmp_path_factory.mktemp("altered") / "run")
    name, content = data.draw(st.sampled_from(sorted(f for f in files_of(path).items() if f[1])))
    at = data.draw(st.integers(0, len(content) - 1))
    (path / name).write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
    assert faults_of(path)


def test_a_pack_comes_back_whole_and_once(whole, tmp_path):
    packed = pack(whole, tmp_path / "mine.terra.zip")
    [path] = terra_site.import_paths([packed], tmp_path / "runs").imported
    assert files_of(path) == files_of(whole.path)
    assert terra_site.import_paths([whole.path], tmp_path / "runs").already_there == [path]


def test_a_pack_cannot_write_outside_its_bundle(whole, tmp_path):
    packed = pack(whole, tmp_path / "mine.terra.zip")
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr("mine/../../escaped", "text")
    with pytest.raises(terra_site.BadInput):
        terra_site.import_paths([packed], tmp_path / "runs")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == [packed.name]


def test_a_fork_shares_its_parents_past_and_is_shown_beside_it(whole, tmp_path):
    parent = Bundle(shutil.copytree(whole.path, tmp_path / "runs/parent"))
    agent = next(agent for agent in parent.manifest.cast if agent.model != "scripted/gazer")
    (tmp_path / "snow.yml").write_text("kind: cold_snap")
    changes = {"swaps": [f"{agent.id}=scripted/gazer"], "intervene": tmp_path / "snow.yml"}
    create_fork(parent, tmp_path / "runs/fork", 10, **changes)
    fork = execute(tmp_path / "runs/fork")
    past = [[event for event in b.events() if event.step < 10] for b in (parent, fork)]
    assert past[0] == past[1]
    assert {c.model for c in fork.calls() if c.agent == agent.id and c.step >= 10} == {
        "scripted/gazer"
    }
    assert replay(fork).steps == 30
    terra_site.build(tmp_path / "runs", tmp_path / "site", project=tmp_path)
    assert "cold snap sets in" in (tmp_path / "site/runs/fork/fork.html").read_text()
    assert "fork/fork.html" in (tmp_path / "site/runs/parent/index.html").read_text()
    collection = (tmp_path / "site/collections/village/index.html").read_text()
    assert "Left out of the figures: 1 run" in collection


def test_a_newer_format_is_refused(whole, tmp_path):
    path = shutil.copytree(whole.path, tmp_path / "run") / layout.MANIFEST
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(terra_site.BadInput, match="Upgrade Terra"):
        Bundle(path.parent)


@pytest.mark.parametrize("preset", ["rooms", "questionnaire", "town"])
def test_every_scenario_resumes_replays_and_forks(preset, tmp_path):
    bundle = terra_site.run(preset, runs=tmp_path, steps=20 if preset != "rooms" else 70)
    path = unfinished_copy(bundle, tmp_path / "cut")
    for name in (layout.CALLS, layout.EVENTS):
        (path / name).write_bytes((path / name).read_bytes()[:9000])
    assert events_bytes(execute(path).path) == events_bytes(bundle.path)
    create_fork(bundle, tmp_path / "fork", 8)
    assert events_bytes(execute(tmp_path / "fork").path) == events_bytes(bundle.path)
