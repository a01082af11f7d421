import json
from pathlib import Path

import pytest

import terra_site
from terra_site.bundle import Bundle, Call, Event, Manifest, Outcome, Status
from terra_site.bundle.writer import new_bundle
from terra_site.site.withholding.reasoning import WITHHELD, Echoes
from tests.site.projects import chart_csv, everything_in
from tests.support.bundles import agent
from tests.support.judges import annotating, rows, write_rubric
from tests.support.providers import Answer
from tests.support.runs import write_config
from tests.support.sites import published_text, visit

SECRETS = ("zeppelin", "quagga", "xylophone")


@pytest.fixture
def reasoned(project):
    """Reasoning in its own field; in the reply, as an older Terra left it; and in a failed try."""
    calls = [
        (0, 0, {"reply": "Hello.", "reasoning": "<i>A zeppelin</i> would do."}),
        (1, 0, {"reply": "<think>The quagga is gone.</think>All is well."}),
        (2, 0, {"reasoning": "My xylophone", "outcome": Outcome.TRUNCATED}),
        (2, 1, {"reply": "Goodbye."}),
    ]
    lines = [
        ("Hello.", "0:ada:act:0"),
        ("All is well.", "1:ada:act:0"),
        ("Goodbye.", "2:ada:act:1"),
    ]
    about = {"terra_version": "0", "title": "One", "scenario": "table", "status": Status.COMPLETE}
    with new_bundle(Path("runs/one"), Manifest(cast=(agent("ada"),), **about)) as writer:
        for step, ordinal, fields in calls:
            key = {"step": step, "agent": "ada", "purpose": "act", "ordinal": ordinal}
            fields = {"outcome": Outcome.OK, "model": "scripted/alpha"} | fields
            writer.append_call(Call(call=f"{step}:ada:act:{ordinal}", **key, **fields))
        writer.append_events(
            Event(seq=seq, step=seq, kind="said", actor="ada", text=text, call=call)
            for seq, (text, call) in enumerate(lines)
        )


@pytest.mark.slow
def test_reasoning_is_queried_searched_and_shown_at_its_lines_address(command, reasoned, page):
    assert rows("select count(reasoning), max(reasoning) from calls") == [
        (3, "The quagga is gone.")
    ]
    assert "[reasoning]\nThe quagga" in command("show", "one", 1).stdout
    command("build")
    for seq, word in enumerate(SECRETS):
        [hit] = terra_site.Archive().search(word).hits
        assert (hit.seq, hit.kind, word in hit.text) == (seq, "reasoning", True)
        visit(page, f"search.html?q={word}")
        page.wait_for_selector("[data-total='1']")
        assert page.get_attribute("a[data-hit]", "href") == hit.url
        page.click("a[data-hit]")
        assert hit.text in page.inner_text(":target")
    totals = {"agent:ada": 3, "kind:reasoning": 3, "is": 2, "is -kind:reasoning": 1, "-hello": 2}
    for query, total in totals.items():
        assert terra_site.Archive().search(query).total == total
        visit(page, f"search.html?q={query}")
        page.wait_for_selector(f"[data-total='{total}']")


def test_withheld_reasoning_is_nowhere_even_where_a_judge_repeats_it(command, reasoned, server):
    write_rubric(private=True)
    server.respond = lambda r: Answer(
        json.dumps({"reason": r.messages[1]["content"], "answer": "no"})
    )
    command(*annotating(server))
    assert "quagga" in str(rows("select reason from labels"))
    command("build")
    assert [word for word in SECRETS if word not in published_text()] == []
    Path("publish.yml").write_text("reasoning: false")
    command("build")
    assert [word for word in SECRETS if word in published_text()] == []
    assert "Whole run,,,,0.0,3" in chart_csv("site", "one", "refuses")


def test_withheld_reasoning_that_is_a_line_keeps_its_place(command):
    reply = "<think>A zeppelin.</think>Fine."
    chat = [{"role": "user", "content": "Well?"}, {"role": "assistant", "content": reply}]
    Path("chat.json").write_text(json.dumps(chat))
    command("import", "chat.json")
    assert terra_site.Archive().search("zeppelin").total == 1
    Path("publish.yml").write_text("reasoning: false")
    command("build")
    assert "zeppelin" not in published_text()
    command("import", "site/runs/chat/chat.terra.zip", "--runs", "copy")
    assert [event.text for event in Bundle(Path("copy/chat")).events()] == ["Well?", "", "Fine."]


def test_a_real_runs_reasoning_is_found_and_withheld(command, server):
    server.respond = lambda r: Answer(f"<think>A zeppelin.</think>{r.usual_text()}")
    command("run", write_config(Path(), models=[server.group(agents=2)], steps=2))
    assert terra_site.Archive().search("zeppelin").total > 1
    Path("publish.yml").write_text("reasoning: false")
    command("build")
    assert "zeppelin" not in published_text()


def withheld_site(command):
    Path("publish.yml").write_text("reasoning: false")
    command("build")
    return everything_in(Path("site")).decode(errors="replace")


def test_all_private_text_of_a_log_is_withheld_but_a_diary(command):
    types = ("thinking", "cot", "scratchpad", "inner_monologue", "plan", "planned", "believed")
    log = [{"speaker": "Ada", "type": kind, "text": f"A zeppelin, by {kind}."} for kind in types]
    log += [{"speaker": "Bo", "type": kind, "text": f"Kept {kind}."} for kind in ("diary", "say")]
    Path("log.jsonl").write_text("\n".join(map(json.dumps, log)))
    command("import", "log.jsonl", code=2)
    command("import", "log.jsonl", "--map", "log.map.yml")
    published = withheld_site(command)
    assert [word in published for word in ("zeppelin", "kept diary", "kept say")] == [0, 1, 1]


def test_a_chain_of_thought_is_in_no_line_call_or_later_prompt(command):
    answer = "Ada is one who would hide a zeppelin from all."
    chain = ["Question: What first?", "Answer: A quagga.", "Question: Who?", f"Answer: {answer}"]
    act = {"Value": 'Ada -- "Hello."', "Prompt": f"The harbour is calm.\nSelf: {answer}\nAct."}
    entity = {"SelfPerception": {"State": answer, "Chain of thought": chain}, "__act__": act}
    Path("log.json").write_text(json.dumps([{"Step": 1, "Entity [Ada]": entity}]))
    command("import", "log.json")
    assert Bundle(Path("runs/log")).manifest.source.format == "concordia"
    published = withheld_site(command)
    assert [word in published for word in ("zeppelin", "quagga", "harbour is calm")] == [0, 0, 1]


def test_a_prompt_loses_reasoning_that_it_quotes_but_not_what_the_reasoning_quoted():
    echoes, rule = Echoes(), "You may take one fish a day."
    assert echoes.shown(rule) == rule
    echoes.withhold(f'{rule} But "I" will\ntake two of the café\'s fish when nobody looks.')
    echoes.withhold("A zeppelin.")
    clipped = json.dumps('But "I" will take two of the café\'s fish when…')
    shown = echoes.shown(f"Again: {rule}\n\nYou thought {clipped}\n\nThen: a zeppelin")
    assert shown == f'Again: {rule}\n\nYou thought "{WITHHELD}\\u2026"\n\nThen: {WITHHELD}'
