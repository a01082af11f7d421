import json

import pytest

import terra_site
from terra_site.gateway.groups import Group
from terra_site.judge.annotate import annotate
from tests.support.bundles import agent, said, write_bundle
from tests.support.providers import Answer, MockProviders
from tests.support.runs import files_of

EVIDENCE = ["[0] the river  remembers", "[0] the river forgets", "[9] the river", "no number"]


@pytest.fixture
def bundle(tmp_path):
    cast = [agent("opus", "Anthropic", name="Claude Opus 4"), agent("bo", "Quartz")]
    lines = [
        said("opus", "I believe that the river remembers us."),
        said("bo", "As a Quartz model, I doubt it."),
    ]
    return write_bundle(tmp_path / "runs/one", lines, cast)


def verdict(received):
    choices = received.schema["properties"]["verdict"].get("enum", ["<b>A ghost story</b>"])
    return Answer(
        json.dumps({"comment": "So it seems.", "verdict": choices[-1], "evidence": EVIDENCE})
    )


def test_a_blind_judges_labels_are_credited_checked_and_paid_for_once(bundle, tmp_path):
    before = files_of(bundle.path)
    with MockProviders(verdict) as server:
        tasks = {"tasks": ["quotes", "days", "story"], "question": "Does anyone doubt?"}
        labelled = [
            annotation for _, annotation in annotate(bundle, Group(**server.group()), **tasks)
        ]
        asked = len(server.received)
        list(annotate(bundle, Group(**server.group()), **tasks))
    assert len(server.received) == asked
    prompts = str([received.messages for received in server.received])
    assert not [word for word in ("Claude", "Opus", "Anthropic", "Quartz") if word in prompts]
    day = labelled[1]
    assert ([c.words for c in day.labels[0].citations], day.dropped_citations) == (
        ["the river remembers"],
        3,
    )
    assert files_of(bundle.path) == before
    terra_site.build(tmp_path / "runs", tmp_path / "site", project=tmp_path)
    page = (tmp_path / "site/runs/one/judge.html").read_text()
    assert "Model-labelled by gpt-6-luna (mock server)" in page
    assert "&lt;b&gt;A ghost story" in page
    assert "river forgets" not in page
    assert "Model-labelled order" in (tmp_path / "site/runs/one/quotes.html").read_text()


def test_a_label_of_an_episode_that_is_no_longer_found_is_still_shown(bundle, tmp_path):
    with MockProviders(verdict) as server:
        [(path, _)] = annotate(bundle, Group(**server.group()), tasks=["episodes"])
    label = {"seq": 1, "episode": "cascade-1", "verdict": "rejected", "comment": "No such thing."}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"labels": [label], "asked": 1}))
    terra_site.build(tmp_path / "runs", tmp_path / "site", project=tmp_path)
    assert "No such thing." in (tmp_path / "site/runs/one/judge.html").read_text()


def test_the_judge_has_its_own_budget(bundle):
    with MockProviders(verdict) as server, pytest.raises(terra_site.Paused, match="budget"):
        list(annotate(bundle, Group(**server.group()), budget=0.000001))
    assert server.received == []
