import json
from pathlib import Path

import pytest

from terra_site.analysis.rubrics.catalogue import rubric_named
from terra_site.analysis.rubrics.labelling import read_labelling
from terra_site.analysis.rubrics.notes import notes
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from tests.support.bundles import agent, said
from tests.support.judges import rows, write_rubric, write_talk, write_task_file
from tests.support.providers import Answer, MockProviders
from tests.support.runs import files_of

EVIDENCE = ["[0] the river  remembers", "[0] the river forgets", "[9] the river", "no number"]
DAYS = [said("ada", f"Hello, day {n}.", time=86_400.0 * n) for n in range(3)]


@pytest.fixture
def bundle(project):
    cast = [agent("opus", "Anthropic", name="Claude Opus 4"), agent("bo", "Quartz")]
    lines = [
        said("opus", "I believe that the river remembers us."),
        said("bo", "As a Quartz model, I doubt it."),
    ]
    return write_talk(events=lines, cast=cast)


def verdict(received):
    choices = received.schema["properties"]["answer"].get("enum", ["<b>A ghost story</b>"])
    reply = {"reason": "So it seems.", "answer": choices[-1], "evidence": EVIDENCE}
    return Answer(json.dumps({key: reply[key] for key in received.schema["properties"]}))


def judging(server, *options, **group):
    return "annotate", "one", "--model", json.dumps(server.group(**group)), *options


def notes_of_one():
    return {each.rubric.name: each for each in notes(Run(Bundle(Path("runs/one"))))}


def page(name):
    return Path("site/runs/one", name).read_text()


def test_a_blind_judges_notes_are_credited_checked_paid_for_once_and_never_counted(command, bundle):
    before, measures = files_of(bundle.path), rows("from measures order by all")
    tasks = ("--task", "quotes", "--task", "days", "--task", "story", "--question", "Who doubts?")
    with MockProviders(verdict) as server:
        command(*judging(server, *tasks))
        asked = len(server.received)
        command(*judging(server, *tasks))
    assert len(server.received) == asked
    prompts = str([received.messages for received in server.received])
    assert not [word for word in ("Claude", "Opus", "Anthropic", "Quartz") if word in prompts]
    assert notes_of_one().keys() == {"quotes", "days", "story", "question"}
    [day] = notes_of_one()["days"].labels
    assert ([c.words for c in day.citations], day.dropped_citations) == (["the river remembers"], 3)
    assert files_of(bundle.path) == before
    assert (rows("from measures order by all"), rows("from labels")) == (measures, [])
    command("build")
    assert "Model-labelled by gpt-6-luna (mock server)" in page("judge.html")
    assert "&lt;b&gt;A ghost story" in page("judge.html")
    assert "river forgets" not in page("judge.html")
    assert "Model-labelled order" in page("quotes.html")
    assert "10 of 10. So it seems." in page("quotes.html")
    assert not Path("site/rubrics").exists()


def test_the_task_deception_is_the_rubric(command, bundle):
    with MockProviders(verdict) as server:
        command(*judging(server, "--task", "deception"))
        command(*judging(server, "--rubric", "deception"))
    assert len(server.received) == 2
    assert rows("select rubric, value from labels") == [("deception", "no")] * 2


def test_all_the_tasks_of_a_run_share_a_budget(command, bundle):
    with MockProviders(verdict) as server:
        command(*judging(server, "--task", "days"))
        spent = command(*judging(server, "--task", "story", "--dry-run", "--budget", 1)).stdout
        assert "spent" in spent
        assert "budget" in command(*judging(server, "--budget", 0.000001), code=3).stderr
    assert len(server.received) == 1


@pytest.mark.parametrize("use", ["label wants", "agreement wants", "agreement quotes"])
def test_notes_are_refused_where_a_measure_is_needed(command, bundle, use):
    write_rubric("wants", answer="text")
    assert "makes notes" in command(*use.split(), code=2).stderr


@pytest.mark.parametrize("task", ["quotes", "episodes", "days", "story"])
def test_a_tasks_file_has_the_version_of_its_shipped_rubric(bundle, task):
    rubric = rubric_named(task)
    path = write_task_file(bundle, task, [], title=rubric.title, question=rubric.question)
    assert read_labelling(path).rubric == rubric


def test_a_judge_adds_to_a_tasks_file_and_is_asked_only_what_that_lacks(command):
    old = [{"seq": 0, "heading": "Day 1", "verdict": "As of old"}]
    path = write_task_file(write_talk(events=DAYS), "days", old, rubric_named("days").question)
    with MockProviders(verdict) as server:
        command(*judging(server, "--task", "days", "--limit", 1, temperature=0))
        assert (server.received, path.exists()) == ([], True)
        command(*judging(server, "--task", "days", temperature=0))
    assert (len(server.received), path.exists()) == (2, False)
    values = [label.value for label in notes_of_one()["days"].labels]
    assert values == ["As of old", *["<b>A ghost story</b>"] * 2]


def test_tasks_files_follow_their_lines_to_a_new_reading(command):
    Path("one.csv").write_text(
        "type,speaker,text\nchat,Bo,Hi.\nask,Ada,Help?\nask,Bo,Never ever.\n"
    )
    Path("all.yml").write_text("speaker: speaker\ntext: text\n")
    Path("less.yml").write_text(
        "speaker: speaker\ntext: text\ntype: type\ntypes: {chat: skip, ask: said}\n"
    )
    command("import", "one.csv", "--map", "all.yml")
    label = {"seq": 2, "heading": "From line 2", "verdict": "Bo"}
    label["citations"] = [{"seq": 2, "words": "Never"}]
    write_task_file(Bundle(Path("runs/one")), "question", [{"seq": 0, "verdict": "Ada"}, label])
    command("import", "one.csv", "--map", "less.yml", "--replace")
    [moved] = notes_of_one()["question"].labels
    assert (moved.seq, moved.heading, moved.value, moved.citations[0].seq) == (1, "", "Bo", 1)
    assert len(list(Path("runs/one.earlier-1.annotations").glob("question-*.json"))) == 1


def test_tasks_files_are_shown_redacted_and_left_as_they_are(command, bundle):
    lost = {"seq": 1, "episode": "cascade-1", "verdict": "rejected", "comment": "No such thing."}
    write_task_file(
        bundle, "episodes", [lost, lost | {"episode": "loop-1", "comment": "Nor this."}]
    )
    for name in ("first", "second"):
        path = write_task_file(bundle, "days", [{"seq": 0, "verdict": f"Marta's {name} day"}])
        path.rename(path.with_stem(f"days-{name}"))
    before = files_of(Path("runs/one.annotations"))
    Path("publish.yml").write_text("redact: [Marta]\n")
    command("build")
    for words in ("No such thing.", "Nor this.", "s first day", "s second day"):
        assert words in page("judge.html")
    assert "Marta" not in page("judge.html")
    assert files_of(Path("runs/one.annotations")) == before


def test_a_note_that_may_repeat_withheld_reasoning_is_withheld(command):
    thought = {"kind": "thought", "actor": "ada", "text": "Bluff.", "data": {"form": "reasoning"}}
    label = {"seq": 0, "verdict": "Bluff.", "comment": "Bluff."}
    label["citations"] = [{"seq": 0, "words": "Bluff."}]
    write_task_file(write_talk(events=[thought, said("ada", "I hold an ace.")]), "days", [label])
    Path("publish.yml").write_text("reasoning: false\n")
    command("build")
    assert "Bluff" not in page("judge.html")


@pytest.mark.parametrize(
    "labels", [[{"seq": 9}], [{"seq": "a"}], [{"seq": 0, "citations": 1}], [1]]
)
def test_a_damaged_tasks_file_is_named(command, bundle, labels):
    path = write_task_file(bundle, "days", labels)
    assert f"{path.name}: damaged" in command("sql", "from labels", code=2).stderr
