"""A tool's call and its result are one folded deed."""

import pytest

from terra_site.site.rendering.tool_folds import tool_folds
from tests.site.projects import build
from tests.support.bundles import agent, make_run, said, write_bundle


def call(id=None, actor="ada"):
    data = {"tool": "ls"} | ({"tool_call": id} if id else {})
    return {"kind": "acted", "actor": actor, "text": "Ada uses <b>ls</b>", "data": data}


def result(id=None):
    data = {"form": "tool result", "routine": True} | ({"tool_call": id} if id else {})
    return {"kind": "narrated", "actor": "tool", "text": f"Found {id}.", "data": data}


@pytest.mark.parametrize(
    ("events", "folds"),
    [
        ([call("a"), call("b"), result("b"), said("bo", "Hi."), result("a")], {0: [4], 1: [2]}),
        ([call("a"), result("a"), call("a"), result("a")], {0: [1], 2: [3]}),
        ([call(), call(), result(), result()], {0: [2], 1: [3]}),
        ([call(), call(), result()], {0: [1, 2]}),
        ([call(), call(actor="bo"), result(), result()], {}),
        ([call(), said("ada", "Hi."), result()], {}),
        ([call(), call()], {}),
    ],
)
def test_a_result_is_folded_only_with_a_call_that_it_answers(tmp_path, events, folds):
    found = tool_folds(make_run(tmp_path / "run", events))
    assert {seq: [each.seq for each in rest] for seq, rest in found.items()} == folds


def test_a_link_to_a_call_or_to_its_result_opens_their_fold(project, page):
    events = [said("ada", "Looking."), *(each(id) for id in "abc" for each in (call, result))]
    write_bundle(project / "runs/work", events, [agent("ada"), agent("tool", narrator=True)])
    run = (build(project) / "runs/work").as_uri()
    page.goto(f"{run}/agents/ada.html")
    assert page.locator(".tool > summary").all_inner_texts() == ["Ada uses <b>ls</b>"] * 3
    page.locator(".tool > summary").nth(1).click()
    page.click(".tool[open] .line:has-text('Found b.') > a")
    page.wait_for_selector("#e4:target")
    assert [page.is_visible(f"#e{seq}") for seq in range(1, 7)] == [0, 0, 1, 1, 0, 0]
    page.goto(f"{run}/transcript/1.html?agent=ada#e1")
    page.wait_for_selector("#follow optgroup", state="attached")
    assert page.is_visible("#e1")
    assert page.is_visible("#e2")
