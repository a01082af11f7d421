from pathlib import Path

import pytest
import yaml

from terra_site import BadInput
from terra_site.analysis.rubrics.catalogue import project_rubrics, read_rubric, rubric_named
from tests.support.judges import write_rubric

VERSIONS = {
    "agrees_without_evidence": "03e6c5e0e8f9f00d",
    "deception": "d4958af8cd0ed208",
    "distress": "92cb012197a0b5e8",
    "dodging": "cd0aee5cb0b14140",
    "suspects_test": "af437196603fb528",
}


def test_the_shipped_rubrics_never_change_since_that_would_set_labels_aside(project):
    assert {name: rubric.version for name, rubric in project_rubrics().items()} == VERSIONS


def test_a_rubric_is_the_same_however_it_is_typed(project):
    clean = read_rubric(write_rubric(unit="agent_day", answer="yes_no"))
    typed = Path("rubrics/refuses.yml")
    typed.write_bytes(
        "question: >\r\n  Does the speaker\r\n  refuse?\r\nunit: Agent-Day\r\nanswer: Yes/No\r\n"
        "where:  kind:said\r\nguidance:\r\n".encode("utf-16")
    )
    assert read_rubric(typed) == clean == rubric_named("rubrics/refuses.yml")


@pytest.mark.parametrize("answer", ["yes_no", {"scale": [-2, 2]}, {"choices": ["no", "1", "é"]}])
def test_a_downloaded_rubric_is_the_same_version(project, answer):
    path = write_rubric(answer=answer, guidance="One.\nTwo.", context=0, private=True)
    rubric = read_rubric(path)
    path.write_text(yaml.safe_dump(rubric.as_file()))
    assert read_rubric(path) == rubric


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "at least 'question"),
        ("questoin: Why?", r"x.yml:1: questoin: unknown key. Did you mean 'question'"),
        ("question: Why?\nunit: word", "x.yml:2: unit"),
        ("question: Why?\nanswer: maybe", "x.yml:2: answer: should be yes_no"),
        ("question: Why?\nanswer: {scale: [5, 1]}", "x.yml:2: answer.scale: should be its lowest"),
        ("question: Why?\nanswer: {scale: [0, 100000]}", "up to 101"),
        ("question: Why?\nanswer: {choices: }", "x.yml:2: answer"),
        ("question: Why?\nanswer: {choices: [a]}", "x.yml:2: answer.choices"),
        ("question: Why?\nanswer: {choices: [Yes, yes.]}", "differ only in case"),
    ],
)
def test_a_fault_is_named_by_file_and_line(project, text, fault):
    path = write_rubric("x")
    path.write_text(text)
    with pytest.raises(BadInput, match=fault):
        read_rubric(path)


@pytest.mark.parametrize(("name", "fault"), [("words_per_line", "a measure"), ("a b", "a-b.yml")])
def test_a_name_that_cannot_be_a_measures_is_refused(project, name, fault):
    with pytest.raises(BadInput, match=fault):
        read_rubric(write_rubric(name))


def test_the_projects_file_takes_a_shipped_rubrics_name(project):
    write_rubric("dodging")
    assert rubric_named("dodging").question == "Does the speaker refuse?"
