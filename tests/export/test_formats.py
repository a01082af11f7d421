"""Inspect logs, chat messages, and the files that an export writes."""

import json

import pytest

import terra_site
from terra_site.bundle import Bundle
from tests.support.bundles import agent, said, write_bundle
from tests.support.harnesses import run_in_harness
from tests.support.logs import lines_of, models_of, speech_of


@pytest.fixture
def talk(tmp_path):
    mock = agent("bo", "OpenAI", model="openai/gpt-4o", scripted=False, mock=True)
    host = agent("host", None, model=None, scripted=False, narrator=True)
    lines = [
        said("host", "Begin."),
        {"kind": "thought", "actor": "ada", "text": "He will refuse."},
        said("ada", "Lend me the saw?", to=("bo",)),
        {"kind": "acted", "actor": "bo", "text": "Bo hides the saw."},
        said("bo", "What saw?"),
    ]
    return write_bundle(tmp_path / "runs" / "talk", lines, [agent("ada"), mock, host])


@pytest.mark.slow
def test_inspects_own_readers_find_every_line_and_input(own_runs, tmp_path):
    paths, logs = [run.path for run in own_runs], [tmp_path / "all.eval", tmp_path / "all.json"]
    for log in logs:
        terra_site.export_runs(paths, "inspect", log, as_recorded=True)
    found = json.loads(run_in_harness("inspect_read.py", *logs))
    for log in logs:
        for run in own_runs:
            sample = found[str(log)][run.id]
            for text, event in zip(sample["texts"], run.events(), strict=True):
                assert text.endswith(event.text)
            for (model, shown, reply), call in zip(sample["calls"], run.calls(), strict=True):
                assert shown == [message["content"] for message in run.messages(call)]
                assert reply == call.reply
                assert model.startswith(("mockllm/", "scripted/"))


@pytest.mark.parametrize("name", ["talk.eval", "talk.json"])
def test_an_inspect_log_imports_back_with_its_speakers(talk, tmp_path, name):
    (log,) = terra_site.export_runs([talk.path], "inspect", tmp_path / name)
    copy = Bundle(terra_site.import_paths([log], tmp_path / "back").imported[0])
    assert lines_of(copy) == lines_of(talk)
    assert models_of(copy) == {"Ada": "scripted/alpha", "Bo": "mockllm/gpt-4o"}


def test_only_an_agents_speech_is_an_assistants_content(talk, command, tmp_path):
    assert command("export", "talk", "--format", "messages").stdout == "talk.jsonl\n"
    messages = json.loads((tmp_path / "talk.jsonl").read_text())["messages"]
    assert [(each["role"], each["name"], each["content"]) for each in messages] == [
        ("user", "Host", "Begin."),
        ("assistant", "Ada", ""),
        ("assistant", "Ada", "Lend me the saw?"),
        ("system", "Bo", "Bo hides the saw."),
        ("assistant", "Bo", "What saw?"),
    ]
    assert messages[1]["reasoning_content"] == "He will refuse."
    assert (messages[4]["model"], messages[4]["stand_in"]) == ("openai/gpt-4o", "mock")


@pytest.mark.parametrize("name", ["talk.jsonl", "talk.json"])
def test_messages_import_back_as_the_same_speech_and_stand_ins(talk, tmp_path, name):
    (log,) = terra_site.export_runs([talk.path], "messages", tmp_path / name)
    copy = Bundle(terra_site.import_paths([log], tmp_path / "back").imported[0])
    assert speech_of(copy) == speech_of(talk)
    assert lines_of(copy, "thought") == lines_of(talk, "thought")
    assert [player.stand_in for player in copy.manifest.players] == ["scripted", "mock"]


def test_nothing_is_overwritten_unless_forced(talk, command, tmp_path):
    (tmp_path / "talk.csv").write_text("mine")
    refused = command("export", "talk", "--format", "table", code=2)
    assert (tmp_path / "talk.csv").read_text() == "mine"
    assert "--force" in refused.stderr
    command("export", "talk", "--format", "table", "--force")
    assert "What saw?" in (tmp_path / "talk.csv").read_text()


@pytest.mark.parametrize(
    ("out", "cause"), [("talk.xlsx", "ending in .csv"), ("runs/talk", "inside a bundle")]
)
def test_a_wrong_place_is_refused(talk, tmp_path, out, cause):
    with pytest.raises(terra_site.BadInput, match=cause):
        terra_site.export_runs([talk.path], "table", tmp_path / out)


def test_a_damaged_run_is_not_exported(talk, tmp_path):
    events = talk.path / "events.jsonl"
    events.write_text(events.read_text().replace("What saw?", "Here it is."))
    with pytest.raises(terra_site.TerraError, match=r"events\.jsonl"):
        terra_site.export_runs([talk.path], "table", tmp_path / "out")
    assert not (tmp_path / "out").exists()
