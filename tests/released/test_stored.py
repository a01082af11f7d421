"""All that a released Terra stored verifies, builds, replays and resumes."""

import json
from pathlib import Path

import pytest

import terra_site
from terra_site.analysis.labels import annotations
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Status
from terra_site.bundle.verify import faults_of
from terra_site.gateway.groups import Group
from terra_site.interviews.holding import hold_interview
from terra_site.interviews.questions import OneQuestion
from terra_site.judge.annotate import annotate
from terra_site.runner.execute import execute
from terra_site.runner.fork import create_fork
from terra_site.runner.plan import read_plan
from terra_site.runner.replay import replay
from tests.support.providers import MODELS, Answer
from tests.support.runs import events_bytes, files_of

each_scenario = pytest.mark.parametrize("scenario", ["village", "town", "rooms", "questionnaire"])


def test_every_run_verifies_and_replays(release):
    bundles = terra_site.Archive("runs").bundles()
    assert len(bundles) == 19
    for bundle in bundles:
        assert faults_of(bundle.path) == []
        if bundle.manifest.source is None:
            assert replay(bundle).events == len(list(bundle.events()))


@each_scenario
def test_a_paused_run_resumes_as_its_release_would_have(release, provider, scenario):
    paused = Bundle(Path("runs", f"{scenario}-paused"))
    resumed = Bundle(release / "resumed" / paused.id)
    recorded = {call.call for call in paused.calls()}
    later = [call for call in resumed.calls() if call.call not in recorded]
    replies = {json.dumps(resumed.messages(call)): call.reply for call in later}
    provider.respond = lambda received: Answer(replies[json.dumps(received.messages)])
    assert execute(paused.path).manifest.status == Status.COMPLETE
    assert events_bytes(paused.path) == events_bytes(resumed.path)
    assert len(provider.received) == len(later) > 0
    assert faults_of(paused.path) == []


@each_scenario
def test_a_new_fork_of_an_old_run_keeps_its_rules(release, scenario):
    create_fork(Bundle(Path("runs", scenario)), Path("runs/again"), 2)
    fork = execute(Path("runs/again"))
    assert events_bytes(fork.path) == events_bytes(Path("runs", scenario))
    assert replay(fork).steps == fork.manifest.steps


@each_scenario
def test_a_pack_imports_whole(release, scenario):
    terra_site.import_paths([release / "packs" / f"{scenario}.terra.zip"], "elsewhere")
    assert files_of(Path("elsewhere", scenario)) == files_of(Path("runs", scenario))


@each_scenario
def test_a_judges_labels_still_belong_to_their_run(release, scenario):
    labelled = annotations(Run(Bundle(Path("runs", scenario))))
    assert len(labelled) == 3
    assert any(annotation.labels for annotation in labelled)


@each_scenario
def test_a_config_still_reads(release, scenario):
    assert read_plan(Path("villages", f"{scenario}.yml")).config.scenario == scenario


def test_a_finished_study_is_left_as_it_is(release):
    before = files_of(Path("runs"))
    assert len(terra_site.run_study("villages/study.yml")) == 4
    assert files_of(Path("runs")) == before


def test_an_unfinished_study_is_finished(release, provider):
    bundles = terra_site.run_study("villages/unfinished.yml")
    assert [bundle.manifest.status for bundle in bundles] == [Status.COMPLETE] * 2


def test_the_project_builds_with_every_address_and_every_choice(release, interface):
    site = terra_site.build().path
    assert [page for page in interface["addresses"] if not (site / page).is_file()] == []
    assert not (site / "runs/town-fork").exists()
    transcript = (site / "runs/table/transcript/1.html").read_text()
    assert "Ask [redacted]. His number is [redacted]." in transcript
    assert 'id="e2"' in transcript
    assert "runs/table/transcript/1.html#e0" in (site / "essay.html").read_text()
    assert "The owner's panel for rooms." in (site / "runs/rooms/index.html").read_text()


def test_an_old_fork_finds_its_parent_under_a_new_id(release):
    terra_site.run("villages/village.yml", runs="mine", steps=12)
    terra_site.import_paths(["runs/village", "runs/village-fork"], "mine")
    [fork] = terra_site.Archive("mine").sql("select parent from runs where run = 'village-fork'")
    assert fork == {"parent": "village-2"}


def test_judging_again_repeats_no_recorded_call(release, provider):
    judge = Group(model=MODELS["openai"], mock=True)
    assert len(list(annotate(Bundle(Path("runs/village")), judge, limit=2))) == 3
    assert provider.received == []


@pytest.mark.parametrize("scenario", ["village", "town"])
def test_an_old_run_can_be_interviewed_repeated_and_carried_on(release, scenario):
    old = Bundle(Path("runs", scenario))
    [answered] = hold_interview(old, old.manifest.cast[0].id, OneQuestion("And you?")).answers
    assert "The last that I remember" in answered.answer
    assert events_bytes(terra_site.run(old.path).path) == events_bytes(old.path)
    create_fork(
        old, Path("runs/longer"), days=old.config()["days"] + 1, steps=old.manifest.steps + 2
    )
    longer = events_bytes(execute(Path("runs/longer")).path)
    assert longer.startswith(events_bytes(old.path))
    assert longer != events_bytes(old.path)
