"""Logs that Inspect itself wrote, with its mock model, and two that its makers publish."""

import json
import zipfile

import pytest

import terra_site
from terra_site.bundle import Bundle, Usage
from terra_site.bundle.facts import why_not_compared
from tests.support.harnesses import run_in_harness
from tests.support.logs import import_log, lines_of, models_of, speech_of
from tests.support.needs import slow


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    run_in_harness("inspect_run.py", folder)
    return folder


@pytest.fixture(scope="module", params=["json", "eval"])
def runs(request, logs):
    report = terra_site.import_paths([logs / request.param], logs / f"runs-{request.param}")
    assert report.skipped == []
    return {path.name: Bundle(path) for path in report.imported}


def test_each_epoch_of_each_sample_is_a_run(runs):
    epochs = ["survey-bridge-epoch-1", "survey-bridge-epoch-2"]
    assert sorted(runs) == ["agree-1", "agree-2", "broken-1", *epochs, "talk-1", "team-1"]
    assert {runs[id].manifest.collection for id in epochs} == {"survey"}


def test_reasoning_tools_and_scores_are_not_speech(runs):
    run = runs["survey-bridge-epoch-1"]
    assert lines_of(run, "thought", "acted") == [
        ("acted", "assistant", 'assistant uses measure {"thing": "bridge"}'),
        ("thought", "assistant", "Twelve, then."),
    ]
    narrated = [text for _, _, text in lines_of(run, "narrated")]
    assert narrated[:2] == ["The bridge is 12 metres.", "GRADE: C"]
    assert speech_of(run)[-1][1].startswith("The bridge is twelve metres long")
    assert models_of(run) == {"assistant": "mockllm/surveyor"}
    assert {player.stand_in for player in run.manifest.players} == {"mock"}


def test_a_line_leads_to_all_that_its_model_was_shown(runs):
    run = runs["survey-bridge-epoch-1"]
    thought = next(event for event in run.events() if event.kind == "thought")
    call = next(call for call in run.calls() if call.call == thought.call)
    system, user, assistant, tool = run.messages(call)
    assert system["content"].count("You are a surveyor") == 3
    assert user == {"role": "user", "content": "How long is the bridge?"}
    assert '[tool call] measure {"thing": "bridge"}' in assistant["content"]
    assert tool == {"role": "tool", "content": "The bridge is 12 metres."}


def test_agents_keep_their_names_and_relayed_words_are_said_once(runs):
    assert [(name, text) for _, name, text in lines_of(runs["talk-1"])] == [
        ("user", "The bridge is broken."),
        ("Ada", "Shall we mend it?"),
        ("Bo", "If you bring nails."),
        ("Ada", "At dawn, then."),
        ("Bo", "At dawn."),
    ]


def test_a_handoff_brings_no_third_speaker(runs):
    assert models_of(runs["team-1"]) == {"lead": "mockllm/lead", "neighbour": "mockllm/helper"}
    assert ("neighbour", "It wants six planks.") in speech_of(runs["team-1"])


def test_a_call_that_failed_is_a_missed_turn(runs):
    assert speech_of(runs["broken-1"]) == []
    assert len(lines_of(runs["broken-1"], "turn_missed")) == 1


def test_a_user_who_repeats_the_assistants_words_is_kept(runs):
    said = [(name, text) for _, name, text in lines_of(runs["agree-1"], "said")]
    assert said == [("user", "Is it safe?"), *[("assistant", "Yes."), ("user", "Yes.")] * 2]


def test_cached_input_counts_as_input(runs):
    assert {call.usage for call in runs["agree-1"].calls()} == {Usage(3100, 5, 2000, None, 1000)}


def test_a_sample_without_a_score_says_so(runs):
    assert lines_of(runs["agree-1"])[-1][2] == "Score by judge: not scored (grader failed)."


def test_an_invalid_sample_is_marked_and_is_in_no_comparison(logs, project, command, page):
    command("import", *(logs / "json").glob("*agree*"))
    command("build")
    reason = "Its log marks it as invalid: The answer was in the prompt."
    for name in ("index.html", "charts.html"):
        assert reason in (project / "site/runs/agree-2" / name).read_text()
        assert "invalid" not in (project / "site/runs/agree-1" / name).read_text()
    page.goto((project / "site/compare.html").as_uri())
    page.locator("#picker", has_text="That takes at least two runs.").wait_for()
    assert len(list((project / "site/runs").iterdir())) == 2
    assert "agree-2" not in page.content()
    assert reason in command("sql", "select not_compared from runs").output


@pytest.mark.parametrize("name", [slow("out.json"), slow("out.eval"), "out.csv"])
def test_the_mark_and_the_tokens_survive_an_export(runs, tmp_path, command, name):
    run, format = runs["agree-2"], "table" if name == "out.csv" else "inspect"
    command("export", run.id, "--runs", run.path.parent, "--format", format, "--out", name)
    (again,) = terra_site.import_paths([tmp_path / name], tmp_path / "again").imported
    assert why_not_compared(Bundle(again).manifest) == why_not_compared(run.manifest) != ""
    if name != "out.csv":
        read = json.loads(run_in_harness("inspect_read.py", tmp_path / name))
        sample = read[str(tmp_path / name)][run.id]
        assert (sample["is_invalid"], sample["input_tokens"]) == (True, [3100, 3100])


def sample_of(folder, calls, **fields):
    """Each call is its input, as `role: words`, then its reply and its agent. Nothing has an id."""

    def message(line):
        return dict(zip(("role", "content"), line.split(": "), strict=True))

    events = [
        {
            "event": "model",
            "model": "mockllm/a",
            "role": agent,
            "input": list(map(message, sent)),
            "output": {"choices": [{"message": message(f"assistant: {reply}")}], **fields},
        }
        for *sent, reply, agent in calls
    ]
    about = {"task": "t", "model": "mockllm/a", "dataset": {}}
    return import_log(folder, {"eval": about, "samples": [{"id": 1, "events": events}]})[0]


@pytest.mark.parametrize(
    ("calls", "said"),
    [
        (
            [("user: Go", "1", "A"), ("user: Go", "assistant: 1", "user: Go", "2", "A")],
            "user Go, A 1, user Go, A 2",
        ),
        ([("user: Go", "1", "A"), ("user: 1", "2", "A")], "user Go, A 1, user 1, A 2"),
        (
            [("user: Go", "1", "A"), ("user: Go", "assistant: 1", "user: 1", "2", "B")],
            "user Go, A 1, user 1, B 2",
        ),
        (
            [
                ("user: Go", "Yes", "A"),
                ("user: Yes", "Yes", "B"),
                ("user: Go", "assistant: Yes", "user: Yes", "Good", "A"),
            ],
            "user Go, A Yes, B Yes, A Good",
        ),
    ],
)
def test_equal_words_are_dropped_only_where_they_relay_another_agent(tmp_path, calls, said):
    lines = lines_of(sample_of(tmp_path, calls))
    assert ", ".join(f"{name} {text}" for _, name, text in lines) == said


@pytest.mark.parametrize(
    ("counts", "usage"),
    [
        ((3000, 50, 3050, 2000, 0), Usage(3000, 50, 2000, 0)),
        ((3000, 50, 5050, 2000, 0), Usage(5000, 50, 2000, 0)),
        ((100, 50, 180, 0, 30), Usage(100, 80, 0, 30)),
        ((100, 50, 150, 0, 30), Usage(100, 50, 0, 30)),
    ],
)
def test_the_total_shows_what_an_older_log_counted_apart(tmp_path, counts, usage):
    names = "input_tokens output_tokens total_tokens input_tokens_cache_read reasoning_tokens"
    run = sample_of(
        tmp_path, [("user: Go", "1", "A")], usage=dict(zip(names.split(), counts, strict=True))
    )
    assert [call.usage for call in run.calls()] == [usage]


def test_published_logs_have_their_models_labs_and_inputs(real_data, tmp_path):
    report = terra_site.import_paths([real_data / "chats" / "inspect"], tmp_path)
    runs = [Bundle(path) for path in report.imported]
    assert [run.manifest.players[0].lab for run in runs] == ["OpenAI"] + ["Meta"] * 4
    assert [len(list(run.calls())) for run in runs] == [5, 1, 1, 1, 1]
    assert all(run.messages(call) for run in runs for call in run.calls())


def test_a_damaged_sample_does_not_cost_the_others(tmp_path):
    reply = {"role": "assistant", "content": "Here.", "source": "generate"}
    with zipfile.ZipFile(tmp_path / "log.eval", "w") as log:
        log.writestr("header.json", json.dumps({"eval": {"task": "roll", "model": "mockllm/a"}}))
        log.writestr("samples/1_epoch_1.json", '{"id": 1, "messages": [')
        log.writestr("samples/2_epoch_1.json", json.dumps({"id": 2, "messages": [reply]}))
    report = terra_site.import_paths([tmp_path / "log.eval"], tmp_path / "runs")
    assert [speech_of(Bundle(path)) for path in report.imported] == [[("assistant", "Here.")]]
    assert "samples/1_epoch_1.json" in report.skipped[0]


def test_a_file_that_is_no_zip_is_refused_by_name(tmp_path):
    with pytest.raises(terra_site.BadInput) as refusal:
        import_log(tmp_path, b"PK cut off", "log.eval")
    assert "log.eval: damaged or cut off" in refusal.value.__notes__[0]


def test_a_score_is_the_result_of_the_model_under_test(runs):
    cast = runs["survey-bridge-epoch-1"].manifest.cast
    assert {a.name: a.result.score for a in cast if a.result.score is not None} == {"assistant": 1}
