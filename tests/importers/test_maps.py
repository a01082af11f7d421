"""Previews, maps, and what the owner says of a run."""

import json

import pytest

from terra_site.bundle import Bundle
from terra_site.bundle.verify import faults_of
from tests.support.logs import import_log, json_lines, lines_of

TALK = "speaker,text,mood\nAda,Is the mill open?,calm\nBo,Not before noon.,cross\n"


def test_a_preview_writes_nothing_and_is_itself_a_map(command, tmp_path):
    (tmp_path / "talk.csv").write_text(TALK)
    preview = command("import", "talk.csv", "--preview").stdout
    assert [path.name for path in tmp_path.iterdir()] == ["talk.csv"]
    for told in ("2 said", "Cast: Ada, Bo", "mood (2)", "[said] Ada: Is the mill open?"):
        assert told in preview
    (tmp_path / "map.yml").write_text(preview + "thought: mood\n")
    assert "2 thought" in command("import", "talk.csv", "--map", "map.yml").stderr


def test_no_field_of_a_reply_in_json_is_lost(tmp_path):
    (tmp_path / "map.yml").write_text("speaker: who\ntext: words\n")
    reply = json.dumps({"Reason": "It is closer.", "translation": "He eats."})
    log = json_lines([{"who": "Ada", "words": reply}])
    (run,) = import_log(tmp_path, log, "log.jsonl", map=tmp_path / "map.yml")
    lines = [(event.kind, event.text) for event in run.events()]
    assert lines == [("thought", "It is closer."), ("acted", "Ada: translation: He eats.")]


def test_a_row_is_private_however_a_spreadsheet_marks_it(tmp_path):
    (tmp_path / "map.yml").write_text("speaker: who\ntext: words\nprivate: kept\n")
    rows = "".join(f"Ada,Hm.,{mark}\n" for mark in ("TRUE", "1.0", "Y", "x", "0.0", "N", ""))
    (run,) = import_log(tmp_path, f"who,words,kept\n{rows}", "log.csv", map=tmp_path / "map.yml")
    assert [event.kind for event in run.events()] == ["thought"] * 4 + ["said"] * 3


def test_a_field_that_no_row_has_is_named(tmp_path):
    (tmp_path / "map.yml").write_text("speaker: speeker\ntext: text\nscene: _file\n")
    (run,) = import_log(tmp_path, TALK, "talk.csv", map=tmp_path / "map.yml")
    told = "The map names what no row has: speeker. Did you mean 'speaker'?"
    assert told in run.manifest.source.understood.warnings


def test_a_map_gives_types_their_meaning_and_counts_those_that_it_skips(tmp_path):
    rows = [
        {"t": 1, "p": "Ada", "w": "It was Bo."},
        {"t": 2, "p": "Ada", "on": "Bo"},
        {"t": 3, "p": "Bo"},
        {"t": 9, "w": "cache warmed"},
    ]
    (tmp_path / "map.yml").write_text(
        "speaker: p\ntext: w\nto: 'on'\ntype: t\ntypes:\n  1: said\n  2: voted\n"
        "  3: {kind: removed, tells: '{speaker} is sent away.'}\n  other: skip\n"
    )
    (run,) = import_log(tmp_path, json_lines(rows), "log.jsonl", map=tmp_path / "map.yml")
    assert lines_of(run) == [
        ("said", "Ada", "It was Bo."),
        ("voted", "Ada", "Ada votes for Bo."),
        ("removed", "Bo", "Bo is sent away."),
    ]
    (skipped,) = run.manifest.source.understood.unused_rows
    assert (skipped.count, skipped.first) == (1, "line 4")


@pytest.mark.parametrize(
    ("log_map", "told"),
    [
        ("speaker: speaker\ntxet: text\n", "map.yml:2"),
        ("speaker: speaker\ntext: text\ntypes: {a: sed}\n", "said"),
        ("speaker: speaker\ntext: {from: text, pattern: '('}\n", "not a regular expression"),
        ("speaker: speaker\ntext: txet\n", "txet"),
        ("", "needs 'text'"),
    ],
)
def test_a_mistake_in_a_map_is_named(command, tmp_path, log_map, told):
    (tmp_path / "talk.csv").write_text(TALK)
    (tmp_path / "map.yml").write_text(log_map)
    assert told in command("import", "talk.csv", "--map", "map.yml", code=2).stderr


def test_a_new_map_replaces_the_run_only_when_asked(tmp_path):
    import_log(tmp_path, TALK, "talk.csv")
    (tmp_path / "map.yml").write_text("speaker: speaker\ntext: text\nthought: mood\n")
    assert import_log(tmp_path, TALK, "talk.csv", map=tmp_path / "map.yml") == []
    (run,) = import_log(tmp_path, TALK, "talk.csv", map=tmp_path / "map.yml", replace=True)
    assert (run.id, len(lines_of(run))) == ("talk", 4)


def test_the_owner_describes_runs_at_import_and_later(command, tmp_path, page):
    (tmp_path / "werewolf").mkdir()
    for number in (1, 2):
        (tmp_path / "werewolf" / f"game-{number}.csv").write_text(TALK + f"Ada,Game {number}.,\n")
    command("import", "werewolf", "--licence", "MIT", "--source", "https://example.org/wolves")
    command("describe", "game-2", "--title", "The <b>mill</b>", "--description", "Nobody is eaten.")
    run = Bundle(tmp_path / "runs" / "game-2")
    assert (run.manifest.source.licence, faults_of(run.path)) == ("MIT", [])
    command("build")
    page.goto((tmp_path / "site" / "index.html").as_uri())
    assert page.locator(".shelf h3").inner_text() == "Werewolf, 2 games"
    page.get_by_role("link", name="The <b>mill</b>").last.click()
    assert page.locator(".run-head .lede").inner_text() == "Nobody is eaten."
    assert "1 field of the log left unused" in page.inner_text("body")


def test_many_files_give_a_short_summary(command, tmp_path):
    (tmp_path / "chats").mkdir()
    for number in range(60):
        rows = [{"role": "assistant", "content": f"This is chat {number}."}]
        (tmp_path / "chats" / f"{number}.json").write_text(json.dumps(rows))
    told = command("import", "chats").stderr.splitlines()
    assert told[-1] == "60 imported, 0 already there, 0 skipped."
    assert len(told) < 30
