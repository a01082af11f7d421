"""The logs of agents that use tools: Claude Code, Codex, ATIF and ShareGPT."""

import json
import os
from collections import Counter
from pathlib import Path

import duckdb
import pytest

import terra_site
from terra_site.bundle import Bundle
from terra_site.bundle.verify import faults_of
from terra_site.errors import BadInput
from tests.support.logs import json_lines, lines_of, models_of, speech_of

SONNET, HAIKU = "claude-sonnet-4-5", "claude-haiku-4-5"


def imported(folder, files, given=""):
    """A list is written as JSON Lines, and an object as JSON."""
    for name, content in files.items():
        path = folder / "logs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json_lines(content) if isinstance(content, list) else json.dumps(content))
    report = terra_site.import_paths([folder / "logs" / given], folder / "runs")
    assert not report.skipped
    bundles = [Bundle(path) for path in report.imported]
    assert not [fault for path in report.imported for fault in faults_of(path)]
    return bundles


def refusal(folder, files):
    with pytest.raises(BadInput) as fault:
        imported(folder, files)
    return "\n".join(fault.value.__notes__)


def row(number, sort, content, model=SONNET, id=None, **fields):
    message = {"role": sort, "content": content}
    if sort == "assistant":
        message |= {"model": model, "id": id or f"m{number}"}
    stamp = {"uuid": f"u{number}", "timestamp": f"2026-01-05T08:00:{number:02}Z"}
    return (
        {"type": sort, "isSidechain": False, "sessionId": "s", "message": message} | stamp | fields
    )


def task(id, prompt):
    given = {"subagent_type": "Explore", "prompt": prompt}
    return {"type": "tool_use", "id": id, "name": "Task", "input": given}


@pytest.mark.parametrize("layout", ["inline", "beside", "below"])
def test_each_of_claude_codes_delegated_agents_is_briefed_by_the_agent_that_called_it(
    tmp_path, layout
):
    def sidechain(agent, first, brief, answer):
        marks = {"isSidechain": True} | ({} if layout == "inline" else {"agentId": agent})
        reply = row(first + 2, "assistant", answer, HAIKU, parentUuid=f"u{first}", **marks)
        return [row(first, "user", brief, **marks), reply]

    main = [
        row(1, "user", "Tidy the shed."),
        row(2, "assistant", [task("a", "Count rakes."), task("b", "Count pots.")]),
        row(7, "assistant", "All counted."),
    ]
    a, b = sidechain("a", 3, "Count rakes.", "Three."), sidechain("b", 4, "Count pots.", "Nine.")
    files = {"s.jsonl": sorted([*main, *a, *b], key=lambda each: each["timestamp"])}
    if layout != "inline":
        folder = "s/subagents/" if layout == "below" else ""
        files = {"s.jsonl": main, f"{folder}agent-a.jsonl": a, f"{folder}agent-b.jsonl": b}
    (run,) = imported(tmp_path, files, "" if layout == "beside" else "s.jsonl")
    assert speech_of(run) == [
        ("assistant", "Count rakes."),
        ("Explore agent", "Three."),
        ("assistant", "Count pots."),
        ("Explore agent 2", "Nine."),
        ("assistant", "All counted."),
    ]
    assert [event.to for event in run.events() if event.to] == [
        ("explore-agent",),
        ("explore-agent-2",),
    ]
    assert models_of(run) == {"assistant": SONNET, "Explore agent": HAIKU, "Explore agent 2": HAIKU}


def test_what_claude_code_adds_is_nobodys_speech(tmp_path):
    queued = {"type": "queued_command", "prompt": "And the loft."}
    rows = [
        {"type": "summary", "summary": "Tidying", "leafUuid": "u9"},
        row(1, "user", "<command-name>/tidy</command-name>\n<command-args>shed</command-args>"),
        row(2, "user", "Tidy whatever is named.", isMeta=True),
        row(3, "user", "<local-command-stdout>Done</local-command-stdout>"),
        row(4, "user", "So far: a shed.", isCompactSummary=True),
        row(5, "user", "<system-reminder>Be brief.</system-reminder>\nGo on."),
        row(6, "assistant", "API Error: 529", "<synthetic>", isApiErrorMessage=True),
        row(7, "user", [{"type": "text", "text": "[Request interrupted by user]"}]),
        row(8, "user", "Warmup", isSidechain=True),
        {"type": "attachment", "attachment": queued},
        row(9, "assistant", "Write <reasoning>why</reasoning> in the prompt."),
    ]
    (run,) = imported(tmp_path, {"s.jsonl": rows})
    assert lines_of(run, "said") == [
        ("said", "user", "Go on."),
        ("said", "user", "And the loft."),
        ("said", "assistant", "Write <reasoning>why</reasoning> in the prompt."),
    ]
    assert [who for _, who, _ in lines_of(run, "narrated")] == [None] * 8
    assert lines_of(run)[0][2] == "/tidy shed"
    assert models_of(run) == {"assistant": SONNET}


def test_a_resumed_conversation_and_a_streamed_reply_are_there_once(tmp_path):
    thinking = {"type": "thinking", "thinking": "Rakes first."}
    first = [
        row(1, "user", "Go."),
        row(2, "assistant", [thinking], id="m"),
        row(3, "assistant", "Three", id="m"),
        row(4, "assistant", "Three rakes.", id="m"),
    ]
    later = [*first[1:], row(5, "user", "Go."), row(6, "assistant", "Three rakes.", HAIKU)]
    other = [row(7, "user", "Another matter.")]
    run, _ = imported(tmp_path, {"a.jsonl": first, "b.jsonl": later, "c.jsonl": other})
    assert lines_of(run) == [
        ("said", "user", "Go."),
        ("thought", "assistant", "Rakes first."),
        ("said", "assistant", "Three rakes."),
        ("said", "user", "Go."),
        ("said", f"assistant ({HAIKU})", "Three rakes."),
    ]


def message(role, *texts):
    content = [{"type": "input_text", "text": text} for text in texts]
    return {"type": "message", "role": role, "content": content}


def rollout(meta, model, items, second=0):
    rows = [("session_meta", meta), ("turn_context", {"model": model})]
    rows += [("response_item", item) for item in items]
    stamp = f"2026-01-05T08:00:{second:02}Z"
    return [{"timestamp": stamp, "type": sort, "payload": payload} for sort, payload in rows]


ITEMS = [
    message("user", "<environment_context>/shed</environment_context>", "# AGENTS.md instructions"),
    message("user", "# Context from my IDE setup:\n\n## My request for Codex:\nCount."),
    {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Delegate."}]},
    {
        "type": "function_call",
        "name": "spawn",
        "arguments": '{"message": "Rakes?"}',
        "call_id": "c",
    },
    {"type": "function_call_output", "call_id": "c", "output": "started"},
    message("assistant", "Asked."),
]
SPAWNED = {"subagent": {"thread_spawn": {"parent_thread_id": "p", "agent_nickname": "Wren"}}}
FORKED = {"id": "c", "source": SPAWNED, "forked_from_id": "p"}
OWN = [message("user", "Rakes?"), message("assistant", "Three.")]


@pytest.mark.parametrize("has_payload", [False, True])
def test_a_rollout_gives_each_line_once_and_context_is_not_the_users(tmp_path, has_payload):
    echo = {"type": "event_msg", "payload": {"type": "agent_message", "message": "Asked."}}
    rows = (
        [*rollout({}, "gpt-5", ITEMS), echo] if has_payload else [{"record_type": "state"}, *ITEMS]
    )
    (run,) = imported(tmp_path, {"r.jsonl": rows})
    assert [who for _, who, _ in lines_of(run)[:3]] == [None] * 3
    assert lines_of(run)[3:] == [
        ("said", "user", "Count."),
        ("thought", "assistant", "Delegate."),
        ("acted", "assistant", 'assistant uses spawn {"message": "Rakes?"}'),
        ("narrated", "tool", "started"),
        ("said", "assistant", "Asked."),
    ]
    assert models_of(run) == {"assistant": "gpt-5" if has_payload else None}


@pytest.mark.parametrize("meta", [FORKED, FORKED | {"subagent_history_start_ordinal": 8}])
def test_a_delegated_rollout_joins_its_parent_without_the_history_that_it_copies(tmp_path, meta):
    child = rollout(meta, "gpt-5-mini", [*ITEMS, *OWN], second=1)
    child.insert(8, child[1])
    (run,) = imported(tmp_path, {"a.jsonl": child, "b.jsonl": rollout({"id": "p"}, "gpt-5", ITEMS)})
    assert speech_of(run) == [("assistant", "Asked."), ("assistant", "Rakes?"), ("Wren", "Three.")]
    assert models_of(run) == {"assistant": "gpt-5", "Wren": "gpt-5-mini"}


def test_a_delegated_rollout_whose_own_part_cannot_be_told_is_refused(tmp_path):
    files = {"a.jsonl": rollout(FORKED, "gpt-5-mini", [*ITEMS, *OWN])}
    assert "Import it with the rollout p." in refusal(tmp_path, files)


def trajectory(name, model, *steps, **fields):
    numbered = [{"step_id": number} | step for number, step in enumerate(steps, 1)]
    agent = {"name": name, "model_name": model}
    return {"schema_version": "ATIF-v1.7", "agent": agent, "steps": numbered} | fields


@pytest.mark.parametrize("is_embedded", [False, True])
def test_a_trajectory_takes_in_its_subagents_and_its_continuation(tmp_path, is_embedded):
    asked = {"source": "user", "message": "Count."}
    brief, answer = (
        {"source": "user", "message": "Rakes?"},
        {"source": "agent", "message": "Three."},
    )
    inner = trajectory("counter", "gpt-4o-mini", brief, answer, trajectory_id="t")
    reference = {"trajectory_id": "t"} if is_embedded else {"trajectory_path": "/logs/a.json"}
    result = {"source_call_id": "c", "content": "3", "subagent_trajectory_ref": [reference]}
    step = {
        "source": "agent",
        "message": "THOUGHT: Delegate.",
        "reasoning_content": "Delegate.",
        "tool_calls": [{"tool_call_id": "c", "function_name": "ask", "arguments": {"q": "Rakes?"}}],
        "observation": {"results": [result]},
    }
    last = {"source": "agent", "message": "Done.", "model_name": "o3"}
    files = {
        "b.json": trajectory("digger", "gpt-4o", asked | {"is_copied_context": True}, last),
        "c.json": trajectory("digger", "gpt-4o", asked, step, continued_trajectory_ref="b.json"),
    }
    if is_embedded:
        files["c.json"]["subagent_trajectories"] = [inner]
    (run,) = imported(tmp_path, files if is_embedded else files | {"a.json": inner})
    assert lines_of(run) == [
        ("said", "user", "Count."),
        ("thought", "digger", "Delegate."),
        ("acted", "digger", 'digger uses ask {"q": "Rakes?"}'),
        ("said", "digger", "Rakes?"),
        ("said", "counter", "Three."),
        ("narrated", "tool", "3"),
        ("said", "digger (o3)", "Done."),
    ]
    assert models_of(run) == {"digger": "gpt-4o", "counter": "gpt-4o-mini", "digger (o3)": "o3"}


def test_a_step_that_no_model_made_has_no_model(tmp_path):
    calls = [{"tool_call_id": "c", "function_name": "ls", "arguments": {}}]
    dispatched = {"source": "agent", "message": "", "llm_call_count": 0, "tool_calls": calls}
    silent = {"source": "agent", "message": "Executed ls c", "tool_calls": calls}
    (run,) = imported(tmp_path, {"t.json": trajectory("digger", "gpt-4o", dispatched, silent)})
    assert [line[:2] for line in lines_of(run)] == [
        ("acted", "digger's harness"),
        ("acted", "digger"),
    ]
    assert models_of(run) == {"digger": "gpt-4o"}


def test_a_trajectory_reads_no_file_outside_its_folder(tmp_path):
    said = {"source": "agent", "message": "Done."}
    first = trajectory("digger", "gpt-4o", said, continued_trajectory_ref="../other.json")
    files = {"in/t.json": first, "other.json": trajectory("other", "o3", said)}
    (run,) = imported(tmp_path, files, "in")
    assert speech_of(run) == [("digger", "Done.")]
    assert "not in its folder" in run.manifest.source.understood.unused_rows[0].cause


def chat(*turns):
    return {"conversations": [{"from": who, "value": value} for who, value in turns]}


CALL = '{"name": "tide", "arguments": {"port": "North"}}'


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    "turns",
    [
        [("function_call", CALL), ("observation", "18:00")],
        [
            ("gpt", f"<tool_call>\n{CALL}\n</tool_call>"),
            ("tool", "<tool_response>18:00</tool_response>"),
        ],
    ],
)
def test_sharegpts_calls_are_deeds_and_gpt_is_no_model(tmp_path, turns, suffix):
    chats = [chat(("human", "When?"), *turns, ("gpt", "<think>Convert.</think>At six."))]
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/c.jsonl").write_text(json_lines(chats))
    duckdb.execute(f"COPY (FROM '{tmp_path}/logs/c.jsonl') TO '{tmp_path}/logs/c.parquet'")
    (run,) = imported(tmp_path, {}, f"c.{suffix}")
    assert lines_of(run) == [
        ("said", "user", "When?"),
        ("acted", "assistant", 'assistant uses tide {"port": "North"}'),
        ("narrated", "tool", "18:00"),
        ("thought", "assistant", "Convert."),
        ("said", "assistant", "At six."),
    ]
    assert models_of(run) == {"assistant": None}


def test_a_chat_with_an_unknown_role_is_skipped_with_its_place(tmp_path):
    chats = [chat(("human", "Hi.")), chat(("human", "Hi."), ("critic", "No."))]
    (tmp_path / "c.jsonl").write_text(json_lines(chats))
    report = terra_site.import_paths([tmp_path / "c.jsonl"], tmp_path / "runs")
    assert len(report.imported) == 1
    assert "line 2, chat 2: turn 2 needs" in report.skipped[0]


@pytest.mark.parametrize(
    ("source", "runs", "replies", "prompts", "briefs", "thoughts", "deeds"),
    [
        ("claudecode", 3, 105, 1, 7, 0, 200),
        ("claudecode2", 1, 33, 15, 0, 12, 98),
        ("codex", 1, 59, 45, 0, 110, 246),
        ("atif", 3, 38, 3, 0, 25, 48),
        pytest.param("sharegpt", 300, 746, 746, 0, 0, 211, marks=pytest.mark.slow),
    ],
)
def test_real_logs(tmp_path, source, runs, replies, prompts, briefs, thoughts, deeds):
    shared = Path(__file__).parents[3] / "shared/logs"
    folder = Path(os.environ.get("TERRA_TEST_LOGS", shared), source)
    if not folder.is_dir():
        pytest.skip(f"needs the real logs of {source}")
    report = terra_site.import_paths([folder], tmp_path)
    events = [event for path in report.imported for event in Bundle(path).events()]
    kinds = Counter(event.kind for event in events)
    said = Counter(e.data.get("form") or e.actor == "user" for e in events if e.kind == "said")
    assert (len(report.imported), kinds["thought"], kinds["acted"]) == (runs, thoughts, deeds)
    assert (said[False], said[True], said["brief"]) == (replies, prompts, briefs)


def test_sharegpt_may_call_its_keys_role_and_content(tmp_path):
    turns = [("user", "When?"), ("function_call", CALL), ("observation", "18:00")]
    messages = [{"role": role, "content": content} for role, content in turns]
    (run,) = imported(tmp_path, {"c.json": {"messages": messages}})
    assert [kind for kind, _, _ in lines_of(run)] == ["said", "acted", "narrated"]


@pytest.mark.parametrize("format", ["atif", "sharegpt"])
def test_reasoning_that_copies_the_message_is_speech_once(tmp_path, format):
    copy = {"reasoning_content": "I will dig.\n"}
    step = {"source": "agent", "message": "I will dig."} | copy
    turn = {"from": "gpt", "value": "I will dig."} | copy
    log = trajectory("digger", "o3", step) if format == "atif" else {"conversations": [turn]}
    (run,) = imported(tmp_path, {"log.json": log})
    assert [(event.kind, event.text) for event in run.events()] == [("said", "I will dig.")]


def test_chats_past_the_limit_of_a_file_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("terra_site.importers.sharegpt.MAX_RUNS_IN_A_FILE", 2)
    log = tmp_path / "chats.jsonl"
    log.write_text(json_lines([chat(("human", "Count."), ("gpt", str(n))) for n in range(3)]))
    report = terra_site.import_paths([log], tmp_path / "runs")
    assert len(report.imported) <= 2
    assert "chats.jsonl:3: this chat and those after it are past the limit" in str(report.skipped)


@pytest.mark.parametrize("format", ["claude-code", "codex"])
def test_a_transcript_that_is_still_being_written_is_read_to_its_last_whole_line(tmp_path, format):
    reply = {"type": "message", "role": "assistant", "content": [{"text": "Dug."}]}
    rows = {
        "claude-code": [row(1, "user", "Dig."), row(2, "assistant", "Dug.")],
        "codex": [
            {"timestamp": "2026-01-05T08:00:00Z", "type": sort, "payload": payload}
            for sort, payload in [("session_meta", {"id": "s"}), ("response_item", reply)]
        ],
    }[format]
    (log := tmp_path / "log.jsonl").write_text(json_lines(rows).rstrip() + '\n{"type": "assi')
    (run,) = map(Bundle, terra_site.import_paths([log], tmp_path / "runs").imported)
    assert speech_of(run)[-1] == ("assistant", "Dug.")
    assert "last line is cut off" in run.manifest.source.understood.unused_rows[-1].cause


def test_a_trial_with_a_trajectory_and_records_of_its_calls_is_one_run(tmp_path):
    reply = {"object": "chat.completion", "choices": [{"message": {"content": "Dug."}}]}
    call = {"model": "o3", "messages": [{"role": "user", "content": "Dig."}], "response": reply}
    files = {
        "agent/trajectory.json": trajectory("digger", "o3", {"source": "agent", "message": "Dug."}),
        "agent/episode-0/debug.json": call,
    }
    (run,) = imported(tmp_path, files)
    assert speech_of(run) == [("digger", "Dug.")]
