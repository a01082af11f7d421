"""The audit finds each kind of misreading, and is silent on the right reading of the same file.

The readings are written out here, so that no reader can hide a fault of the audit.
"""

import gzip
import json
import sqlite3
from contextlib import closing

import duckdb
import pytest
from openpyxl import Workbook

from terra_site.bundle import Agent, Source
from terra_site.bundle.manifest import Understanding, UnusedRows
from terra_site.importers.audit import Audit, kept, raw
from tests.support.bundles import write_bundle

HELLO, REPLY, SECRET = "Who left the gate open?", "It was the miller.", "I must not be found out."


def reading(path, lines, models=None, **understood):
    """Each line is a kind, a speaker's name, a text and perhaps data."""
    ids = {name: f"a{n}" for n, name in enumerate(dict.fromkeys(line[1] for line in lines)) if name}
    cast = [
        Agent(id=id, name=name, narrator=name in ("user", "system"), model=(models or {}).get(name))
        for name, id in ids.items()
    ]
    events = [
        {"kind": kind, "actor": ids.get(name), "text": text, "data": data[0] if data else {}}
        for kind, name, text, *data in lines
    ]
    understanding = Understanding(map_origin="given", **understood)
    source = Source(file="log", format="transcript", digest="", understood=understanding)
    return write_bundle(path, events, cast, source=source)


@pytest.fixture
def audited(tmp_path_factory):
    def findings(log, *runs, name=None, **options):
        folder = tmp_path_factory.mktemp("audit")
        file = log
        if isinstance(log, str | list | dict):
            file = folder / (name or ("log.txt" if isinstance(log, str) else "log.json"))
            file.write_text(log if isinstance(log, str) else json.dumps(log), encoding="utf-8")
        audit = Audit([file])
        for number, lines in enumerate(runs):
            audit.note(reading(folder / f"run-{number}", lines, **options))
        return audit.findings()

    return findings


def row(speaker, text, **fields):
    return {"speaker": speaker, "text": text} | fields


def said(speaker, text):
    return ("said", speaker, text)


ROWS = [row("Ada", HELLO), row("Bo", REPLY)]
TALK = [said("Ada", HELLO), said("Bo", REPLY)]
THOUGHT = ("thought", "Bo", SECRET)
MISSED = ("turn_missed", "Bo", "Bo gives no words.", {"reason": "empty"})
BID = ("acted", "Bo", "Bo bids 4.")
PLAYS = [
    {"player": a, "next": b, "why": f"I bluff with card {n}.", "doubt": f"{a} is bluffing, I fear."}
    for n, (a, b) in enumerate([("Ada", "Bo"), ("Bo", "Ada")])
]
WHYS = [("thought", play["player"], play["why"]) for play in PLAYS]
SCRIPT = f"[Round 1]\n[Ada] {HELLO}\n[Bo] {REPLY}\n"
STAMPED = "".join(f"[09:00:0{n}] Ada: {HELLO}\nCode:\nx = {n}\n" for n in range(3))

# By name: the check, the log, a wrong reading and the right one.
CASES = {
    "a thought is dropped": (
        "unread", [ROWS[0], row("Bo", REPLY, reasoning=SECRET)], TALK, [*TALK, THOUGHT],
    ),
    "a scratchpad within a reply is dropped": (
        "unread",
        [ROWS[0], row("Bo", REPLY, reply=f"<SCRATCHPAD>{SECRET}</SCRATCHPAD>{REPLY}")],
        TALK,
        [*TALK, THOUGHT],
    ),
    "prose in Chinese is dropped": (
        "unread",
        [row("Ada", HELLO, 举止="她推过一张牌。"), row("Bo", REPLY, 举止="他笑着摇摇头。")],
        TALK,
        [*TALK, said("Ada", "她推过一张牌。"), said("Bo", "他笑着摇摇头。")],
    ),
    "lines of plain text are dropped": (
        "unread",
        f"Ada: {HELLO}\nBo: {REPLY}\n" + "".join(f"> I saw {n} sheep go by.\n" for n in range(3)),
        TALK,
        [*TALK, *(said("Bo", f"I saw {n} sheep go by.") for n in range(3))],
    ),
    "history is read at each turn": (
        "twice", [{"history": ROWS[:1]}, {"history": ROWS}], [TALK[0], *TALK], TALK,
    ),
    "a line is logged in two forms": (
        "twice", [*ROWS, row("Bo", REPLY, type="echo")], [*TALK, TALK[1]], TALK,
    ),
    "a heading speaks": ("speaker", SCRIPT, [said("Round 1", SCRIPT[10:])], TALK),
    "a status speaks": (
        "speaker", [{"status": "WAITING", "text": HELLO}], [said("WAITING", HELLO)], TALK[:1],
    ),
    "a tool speaks": (
        "speaker",
        [*ROWS, {"name": "shell", "arguments": "ls"}],
        [*TALK, ("acted", "shell", "ls")],
        [*TALK, ("acted", "Bo", "ls")],
    ),
    "a span speaks": (
        "speaker", [{"name": "chat", "spanId": "1", "out": HELLO}], [said("chat", HELLO)], TALK[:1],
    ),
    "speech holds a private tag": (
        "private",
        [row("Bo", f"<my goals>{SECRET}</my goals>{REPLY}")],
        [said("Bo", f"<my goals>{SECRET}</my goals>{REPLY}")],
        [THOUGHT, TALK[1]],
    ),
    "speech holds labelled reasoning": (
        "private",
        [row("Bo", f"思考：{SECRET}\n{REPLY}")],
        [said("Bo", f"思考：{SECRET}\n{REPLY}")],
        [THOUGHT, TALK[1]],
    ),
    "a private field is speech": (
        "private", [{"speaker": "Bo", "innerVoice": SECRET}], [said("Bo", SECRET)], [THOUGHT],
    ),
    "a private field is joined to speech": (
        "private",
        [row("Bo", REPLY, thinking=SECRET)],
        [said("Bo", f"{SECRET}\n\n{REPLY}")],
        [THOUGHT, TALK[1]],
    ),
    "a row marked private is speech": (
        "private", [row("Bo", SECRET, visibility="private")], [said("Bo", SECRET)], [THOUGHT],
    ),
    "an action is speech": (
        "action", [row("Bo", '{"action": "bid"}')], [said("Bo", '{"action": "bid"}')], [BID],
    ),
    "speech is an action": (
        "action",
        [{"speaker": "Bo", "action": f"SAY: {REPLY}"}],
        [("acted", "Bo", f"Bo: SAY: {REPLY}", {"deed": f"SAY: {REPLY}"})],
        TALK[1:],
    ),
    "a thought goes to its subject": (
        "wrong speaker",
        PLAYS,
        [*WHYS, *(("thought", play["player"], play["doubt"]) for play in PLAYS)],
        [*WHYS, *(("thought", play["next"], play["doubt"]) for play in PLAYS)],
    ),
    "two speakers are swapped": (
        "wrong speaker", ROWS, [said("Bo", HELLO), said("Ada", REPLY)], TALK,
    ),
    "a delegated agent is the main one": (
        "wrong speaker",
        [{"text": HELLO}, {"text": REPLY, "isSidechain": True}],
        [said("Ada", HELLO), said("Ada", REPLY)],
        TALK,
    ),
    "the user is the agent": (
        "wrong speaker",
        [{"role": "user", "text": HELLO}, {"role": "assistant", "text": REPLY}],
        [said("Bo", HELLO), said("Bo", REPLY)],
        [said("user", HELLO), TALK[1]],
    ),
    "a turn runs over a logger's entries": (
        "wrong speaker",
        STAMPED,
        [said("Code", f"x = {n}\n[09:00:0{n + 1}] Ada: {HELLO}") for n in range(2)],
        [TALK[0]] * 3,
    ),
    "a bid is a missed turn": (
        "missed", [*ROWS, row("Bo", "", price=4)], [*TALK, MISSED], [*TALK, BID],
    ),
    "talk goes to a narrator": (
        "narrator", SCRIPT * 2, [("narrated", None, SCRIPT), *TALK], TALK * 2,
    ),
    "votes are dropped": (
        "deeds",
        [*ROWS, {"speaker": "Ada", "vote": "Bo"}],
        TALK,
        [*TALK, ("voted", "Ada", "Ada votes for Bo.")],
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_a_misreading_is_found_and_the_right_reading_passes(audited, case):
    check, log, wrong, right = CASES[case]
    assert check in [finding.check for finding in audited(log, wrong)]
    assert audited(log, right) == []


def test_a_line_under_another_model_is_found(audited):
    log = [row("Bo", REPLY, model="Small-2")]
    assert audited(log, TALK[1:], models={"Bo": "lab/small-2"}) == []
    (finding,) = audited(log, TALK[1:], models={"Bo": "lab/large-1"})
    assert "“Small-2”" in finding.sentence


def test_runs_that_overlap_are_found_but_not_those_that_start_alike(audited):
    (finding,) = audited([{"talk": ROWS[:1]}, {"talk": ROWS}], TALK[:1], TALK)
    assert finding.sentence.startswith("Runs overlap")
    other = [ROWS[0], row("Bo", SECRET)]
    assert audited([{"talk": other}, {"talk": ROWS}], [TALK[0], said("Bo", SECRET)], TALK) == []


def test_people_may_repeat_themselves(audited):
    assert audited(ROWS * 5, TALK * 5) == []
    assert audited({"rounds": [{"talk": ROWS}] * 5}, TALK * 5) == []


def test_a_row_that_is_only_blank_is_a_missed_turn(audited):
    assert audited([*ROWS, row("Bo", " ")], [*TALK, MISSED]) == []


def test_extra_columns_are_no_fault(audited):
    table = (
        "Minutes of the parish\n\nspeaker;text;room;topic;votes;action\n"
        f"Ada;{HELLO};The Old Mill House;Should the gate be locked at night?;3;speak\n"
        f"Bo;{REPLY};Barley End Top Field;Should the gate be locked at night?;0;speak\n"
    )
    assert audited(table, TALK, name="log.csv") == []


def test_what_a_map_ignores_or_skips_is_no_fault(audited):
    log = {"rounds": [*ROWS, row("Bo", "", type="Debug", inner={"note": SECRET, "vote": "Ada"})]}
    log["rounds"] += [row("Bo", "", type="Debug", inner={"note": "The cache is warm again."})]
    assert {finding.check for finding in audited(log, TALK)} == {"unread", "deeds"}
    for path in ("inner", "rounds[].inner"):
        assert audited(log, TALK, ignored=(path,)) == []
    assert audited(log, TALK, skipped_types=("debug",)) == []


def test_a_finding_has_its_place_and_keeps_the_logs_words_out_of_its_sentence(audited):
    rows = [ROWS[0], row("Bo", REPLY, reasoning=f"\x1b{SECRET}")]
    (finding,) = audited("\n".join(map(json.dumps, rows)), TALK, name="log.jsonl")
    assert str(finding) == (
        "Prose in “reasoning” is not read (1 text): read the field, or list it under ignore. "
        f"See log.jsonl:2: “{SECRET}”"
    )
    assert SECRET not in finding.sentence
    assert audited({"days": [{"talk": rows}]}, TALK)[0].place == "log.json, at days[0].talk[1]"


@pytest.mark.parametrize("suffix", ["xlsx", "db", "parquet", "csv.gz", "tsv"])
def test_every_sort_of_table_is_audited(audited, tmp_path, suffix):
    file = tmp_path / f"log.{suffix}"
    cells = [("speaker", "text", "thought"), ("Ada", HELLO, ""), ("Bo", REPLY, SECRET)]
    create = "create table talk (speaker text, text text, thought text)"
    if suffix == "xlsx":
        workbook = Workbook()
        for each in cells:
            workbook.active.append(each)
        workbook.save(file)
    elif suffix in ("db", "parquet"):
        with closing(sqlite3.connect(file) if suffix == "db" else duckdb.connect()) as database:
            database.execute(create)
            database.executemany("insert into talk values (?, ?, ?)", cells[1:])
            database.commit() if suffix == "db" else database.table("talk").to_parquet(str(file))
    elif suffix == "tsv":
        file.write_text("\n".join(map("\t".join, cells)), encoding="utf-16")
    else:
        file.write_bytes(gzip.compress("\n".join(map(",".join, cells)).encode()))
    assert [finding.example for finding in audited(file, TALK)] == [f"“{SECRET}”"]
    assert audited(file, [*TALK, THOUGHT]) == []


def test_past_its_limits_the_audit_still_finds_a_lost_field_and_invents_nothing(
    audited, monkeypatch
):
    monkeypatch.setattr(raw, "MOST_CHARACTERS", 2_000)
    monkeypatch.setattr(kept, "MOST_EVENTS", 10)
    rows = [row("Bo", f"I count {n} sheep.", thought=f"There are {n} goats.") for n in range(99)]
    spoken = [said("Bo", each["text"]) for each in rows]
    both = [
        line
        for s, r in zip(spoken, rows, strict=True)
        for line in (s, (*THOUGHT[:2], r["thought"]))
    ]
    assert audited({"talk": rows}, both) == []
    assert [finding.check for finding in audited({"talk": rows}, spoken)] == ["unread"]


def test_lines_that_were_joined_or_cut_at_a_space_count_as_read(audited):
    wrapped = "".join(
        f"Ada  I saw {n} sheep go by the mill and\nthen the gate shut.\n" for n in "246"
    )
    lines = [said("Ada", f"I saw {n} sheep go by the mill and then the gate shut.") for n in "246"]
    assert audited(wrapped, lines) == []


def test_a_lone_reply_that_is_lost_is_found(audited):
    log = {"talk": ROWS[:1], "answer": {"role": "assistant", "content": [{"text": REPLY}]}}
    assert [finding.check for finding in audited(log, TALK[:1])] == ["unread"]


def test_a_line_past_the_limit_is_not_taken_for_anothers_with_the_same_words(audited, monkeypatch):
    monkeypatch.setattr(raw, "MOST_RECORDS", 2)
    assert audited([*ROWS, row("Ada", REPLY)], [*TALK, said("Ada", REPLY)]) == []


def test_a_harnesss_placeholder_may_be_left_out(audited):
    assert audited([*ROWS, *[row("Bo", "No reply was given.")] * 3], TALK) == []


def test_lines_of_text_that_a_map_skips_are_no_fault(audited):
    _, log, lines, _ = CASES["lines of plain text are dropped"]
    skipped = UnusedRows(cause="the map skips '^>'", count=3, first="line 3")
    assert audited(log, lines, unused_rows=(skipped,)) == []
