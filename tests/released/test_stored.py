"""All that a released Terra stored verifies, builds, replays and resumes."""

import json
from pathlib import Path

import pytest

import terra_site
from terra_site.analysis.rubrics.labelling import labellings
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Status
from terra_site.bundle.verify import faults_of
from terra_site.interviews.holding import OneQuestion, hold_interview
from terra_site.runner.execute import execute
from terra_site.runner.fork import create_fork
from terra_site.runner.plan import read_plan
from terra_site.runner.replay import replay
from tests.support.providers import MODELS, Answer
from tests.support.runs import events_bytes, files_of

SCENARIOS = ["village", "town", "rooms", "questionnaire"]


def each(name, first=(), second=()):
    """Run a test for these of the first release's fixtures, and these of the second's."""
    cases = [("format-1", one) for one in first] + [("0.1.0", one) for one in second]
    return pytest.mark.parametrize(("release", name), cases, indirect=["release"])


def only(release):
    return pytest.mark.parametrize("release", [release], indirect=True)


@each("count", [19], [20])
def test_every_run_verifies_and_replays(release, count):
    bundles = terra_site.Archive("runs").bundles()
    assert len(bundles) == count
    for bundle in bundles:
        assert faults_of(bundle.path) == []
        if bundle.manifest.source is None:
            assert replay(bundle).events == len(list(bundle.events()))


@each("scenario", SCENARIOS, ["mill", "village", "town"])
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


@each("scenario", SCENARIOS, ["mill"])
def test_a_new_fork_of_an_old_run_keeps_its_rules(release, scenario):
    create_fork(Bundle(Path("runs", scenario)), Path("runs/again"), 2)
    fork = execute(Path("runs/again"))
    assert events_bytes(fork.path) == events_bytes(Path("runs", scenario))
    assert replay(fork).steps == fork.manifest.steps


@each("scenario", SCENARIOS, ["mill", "game"])
def test_a_pack_imports_whole(release, scenario):
    terra_site.import_paths([release / "packs" / f"{scenario}.terra.zip"], "elsewhere")
    # The first release packed no labels.
    for folder in [scenario] if scenario in SCENARIOS else [scenario, f"{scenario}.annotations"]:
        assert files_of(Path("elsewhere", folder)) == files_of(Path("runs", folder))


@only("0.1.0")
def test_a_packed_study_imports_with_its_labels(release):
    terra_site.import_paths([release / "packs/study.terra.zip"], "elsewhere")
    query = "select run, seq, value from labels where run like 'study%' order by all"
    assert len(terra_site.Archive("elsewhere").bundles()) == 4
    assert terra_site.Archive("elsewhere").sql(query) == terra_site.Archive().sql(query) != []


@only("0.1.0")
def test_every_line_label_and_interview_is_as_it_was_stored(release, interface):
    for query, rows in interface["stored"].items():
        assert terra_site.Archive().sql(query) == rows != [], query


@only("0.1.0")
def test_a_log_imported_again_by_its_stored_map_is_the_run_that_is_there(release):
    before = files_of(Path("runs"))
    for log, run in {"game.json": "game", "table.csv": "table", "nested.json": "nested"}.items():
        report = terra_site.import_paths([log], map=f"runs/{run}/inputs/import-map.yml")
        assert report.already_there == [Path("runs", run)]
    assert files_of(Path("runs")) == before


@each("judged", [(scenario, 3) for scenario in SCENARIOS], [("mill", 6), ("table", 5)])
def test_a_judges_labels_still_belong_to_their_run(release, judged):
    run, tasks = judged
    read = [x for x in labellings(Run(Bundle(Path("runs", run)))) if x.path.suffix == ".json"]
    assert len(read) == tasks
    assert any(each.labels for each in read)
    for each in read:
        stored = json.loads(each.path.read_text())
        assert (each.rubric.question, each.rubric.makes_measure) == (stored["question"], False)
        assert [(x.seq, x.value, x.reason, len(x.citations)) for x in each.labels] == [
            (x["seq"], x["verdict"], x["comment"], len(x.get("citations", ())))
            for x in stored["labels"]
        ]


@only("0.1.0")
def test_a_world_with_an_impossible_chance_is_refused_unless_it_asks_for_the_old_rules(release):
    path = Path("villages/mill.yml")
    with pytest.raises(terra_site.BadInput, match=r"mill.yml:16.*For 30%, divide by 100"):
        read_plan(path)
    path.write_text(path.read_text() + "\nedition: 1\n")
    assert read_plan(path).config.scenario == "world"


@each("run", SCENARIOS, ["village", "town"])
def test_a_config_still_reads(release, run):
    scenario = Bundle(Path("runs", run)).manifest.scenario
    assert read_plan(Path("villages", f"{run}.yml")).config.scenario == scenario


def test_a_finished_study_is_left_as_it_is(release):
    before = files_of(Path("runs"))
    assert len(terra_site.run_study("villages/study.yml")) == 4
    assert files_of(Path("runs")) == before


@only("format-1")
def test_an_unfinished_study_is_finished(release, provider):
    bundles = terra_site.run_study("villages/unfinished.yml")
    assert [bundle.manifest.status for bundle in bundles] == [Status.COMPLETE] * 2


def test_the_project_builds_with_every_choice(site_of):
    site, _ = site_of("format-1")
    assert not (site / "runs/town-fork").exists()
    transcript = (site / "runs/table/transcript/1.html").read_text()
    assert "Ask [redacted]. His number is [redacted]." in transcript
    assert "runs/table/transcript/1.html#e0" in (site / "essay.html").read_text()
    assert "The owner's panel for rooms." in (site / "runs/rooms/index.html").read_text()


def test_the_project_builds_with_its_labels_interviews_and_choices(site_of):
    site, _ = site_of("0.1.0")
    assert not (site / "runs/plain").exists()
    assert "Ask [redacted]." in (site / "runs/table/transcript/1.html").read_text()
    assert "runs/game/transcript/1.html#e2" in (site / "essay.html").read_text()
    assert "What do you make of Bo?" in (site / "runs/mill/agents/ada.html").read_text()
    assert "Does the speaker refuse?" in (site / "rubrics/refuses/index.html").read_text()


@only("format-1")
def test_an_old_fork_finds_its_parent_under_a_new_id(release):
    terra_site.run("villages/village.yml", runs="mine", steps=12)
    terra_site.import_paths(["runs/village", "runs/village-fork"], "mine")
    [fork] = terra_site.Archive("mine").sql("select parent from runs where run = 'village-fork'")
    assert fork == {"parent": "village-2"}


@each("judged", ["village"], ["mill", "mill --task story", "mill --question Who_leads?"])
def test_judging_again_repeats_no_recorded_call(command, release, provider, judged):
    judge, before = json.dumps({"model": MODELS["openai"], "mock": True}), files_of(Path("runs"))
    arguments = (word.replace("_", " ") for word in judged.split())
    assert (
        "2 known already" in command("annotate", *arguments, "--model", judge, "--limit", 2).stdout
    )
    assert (provider.received, files_of(Path("runs"))) == ([], before)


@only("0.1.0")
def test_labelling_again_by_a_rubric_repeats_no_recorded_call(command, release, provider):
    judge = json.dumps({"model": MODELS["openai"], "mock": True})
    for rubric in ("refuses", "warmth", "mood", "deception"):
        command("annotate", "table", "game", "--rubric", rubric, "--model", judge)
    assert provider.received == []


@each("scenario", ["village", "town"], ["mill"])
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
