"""Records and traces of model calls: each message once, under its real speaker."""

import json
import os
from pathlib import Path

import pytest

import terra_site
from terra_site.bundle import Bundle, Usage
from terra_site.errors import BadInput
from terra_site.importers.calls import IMPORTER
from terra_site.importers.conversation import AS_GIVEN

KEY = "sk-0123456789abcdefghijklmn"
LONG = "The ferry leaves from the north quay at six."


def user(text, **more):
    return {"role": "user", "content": text, **more}


def assistant(text, **more):
    return {"role": "assistant", "content": text, **more}


def system(text):
    return {"role": "system", "content": text}


def tool_call(id, name, **arguments):
    return {"id": id, "function": {"name": name, "arguments": json.dumps(arguments)}}


def completion(reply, model="gpt-4o"):
    message = assistant(reply) if isinstance(reply, str) else reply
    return {"object": "chat.completion", "model": model, "choices": [{"message": message}]}


def pair(messages, reply, model="gpt-4o"):
    return {"request": {"model": model, "messages": messages}, "response": completion(reply, model)}


def span(id, parent=None, at=0, events=(), until=None, **attributes):
    return {
        "name": "span",
        "context": {"trace_id": "t", "span_id": id},
        "parent_id": parent,
        "start_time": f"2026-01-05T08:00:{at:02}Z",
        "end_time": f"2026-01-05T08:00:{until or at + 1:02}Z",
        "attributes": attributes,
        "events": list(events),
    }


def chat(id, parent, at, messages, reply, model="gpt-4o"):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": model,
        "gen_ai.input.messages": json.dumps(messages),
        "gen_ai.output.messages": json.dumps([reply]),
    }
    return span(id, parent, at, **attributes)


def agent(id, parent, name):
    return span(id, parent, **{"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name})


@pytest.fixture
def imported(tmp_path):
    def runs_of(*files):
        (folder := tmp_path / "logs").mkdir()
        for number, records in enumerate(files):
            (folder / f"{number}.jsonl").write_text("\n".join(map(json.dumps, records)))
        report = terra_site.import_paths([folder], tmp_path / "runs")
        assert report.skipped == []
        runs = [Bundle(path) for path in report.imported]
        assert {run.manifest.source.format for run in runs} == {"calls"}
        return runs

    return runs_of


def lines(run):
    names = {each.id: each.name for each in run.manifest.cast}
    return [(event.kind, names.get(event.actor), event.text) for event in run.events()]


def said(run):
    return [(name, text) for kind, name, text in lines(run) if kind == "said"]


def models(run):
    return {each.name: each.model for each in run.manifest.cast if each.model}


def test_files_of_one_conversation_are_one_run_and_unrecorded_history_has_no_model(imported):
    history = [user("A bird?"), assistant("A wren."), user("Again.")]
    later = [*history, assistant("A rook."), user("Again.")]
    records = [
        {"litellm_call_id": id, "model": "gpt-4o", "messages": sent, "original_response": reply}
        for id, sent, reply in [
            ("b", later, json.dumps(completion("A swift."))),
            ("a", history, json.dumps(completion("A rook."))),
        ]
    ]
    (run,) = imported(*([record] for record in records))
    assert said(run) == [
        ("user", "A bird?"),
        (AS_GIVEN, "A wren."),
        ("user", "Again."),
        ("assistant", "A rook."),
        ("user", "Again."),
        ("assistant", "A swift."),
    ]
    assert models(run) == {"assistant": "gpt-4o"}
    assert [len(call.messages) for call in run.calls()] == [3, 5]


def test_conversations_that_open_alike_stay_apart(imported):
    openings = [pair([user("Play.")], "Cooperate.", model) for model in ("gpt-4o", "o3", "o3")]
    history = [user("Play."), assistant("Cooperate.")]
    ends = [("o3", "A"), ("gpt-4o", "B"), ("o3", "C")]
    runs = imported(openings + [pair([*history, user(end)], end, model) for model, end in ends])
    assert sorted((*models(run).values(), said(run)[-1][1]) for run in runs) == sorted(ends)
    assert [len(said(run)) for run in runs] == [4, 4, 4]


def test_a_window_that_slides_is_one_conversation(imported):
    turns = [m for n in range(4) for m in (user(f"Question {n}"), assistant(f"{LONG} {n}"))]
    (run,) = imported([pair(turns[max(0, n - 3) : n], turns[n]) for n in (1, 3, 5, 7)])
    assert [text for _, text in said(run)] == [turn["content"] for turn in turns]


def test_a_retry_is_no_line_and_no_key_is_kept(imported):
    history = [user("Hello."), assistant("Hi."), user("When?")]
    request = {"headers": {"x-api-key": KEY}, "body": {"model": "gpt-4o", "messages": history}}
    failed = {"request": request, "response": {"body": {"error": {"message": f"429 {KEY}"}}}}
    last = pair([*history, assistant("At six."), user("Thanks.")], "Bye.")
    tries = [failed, pair(history, "Garbled"), pair(history, "At six.")]
    (run,) = imported([pair(history[:1], "Hi."), *tries, last])
    assert [text for *_, text in lines(run)] == [
        *("Hello.", "Hi.", "When?", "At six.", "Thanks.", "Bye.")
    ]
    assert [call.error for call in run.calls()] == [None, "429", None, None, None]
    assert not any(KEY.encode() in f.read_bytes() for f in run.path.rglob("*") if f.is_file())


def test_agents_who_are_passed_each_others_replies_speak_once(imported):
    answer = "Then I shall be at the north quay by five."
    ada, bo = [system("You are Ada."), user("Begin.")], [system("You are Bo.")]
    (run,) = imported(
        [
            pair(ada, LONG),
            pair([*bo, user(LONG, name="Ada")], answer, "grok-4"),
            pair([*ada, assistant(LONG), user(f"Bo: {answer}")], "Good."),
        ]
    )
    spoken = [line for line in said(run) if line[0] != "system"]
    assert spoken == [("user", "Begin."), ("Ada", LONG), ("assistant", answer), ("Ada", "Good.")]
    assert models(run) == {"Ada": "gpt-4o", "assistant": "grok-4"}


def test_anthropics_thinking_tools_and_cached_input(imported):
    def record(messages, content):
        usage = {"input_tokens": 3, "cache_read_input_tokens": 10, "output_tokens": 4}
        response = {"type": "message", "role": "assistant", "model": "claude-opus-4"}
        return {
            "request": {"model": "claude-opus-4", "system": "Be brief.", "messages": messages},
            "response": response | {"content": content, "stop_reason": "end_turn", "usage": usage},
        }

    blocks = [
        {"type": "thinking", "thinking": "Look it up.", "signature": "x"},
        {"type": "tool_use", "id": "1", "name": "tides", "input": {"port": "Leith"}},
    ]
    result = [{"type": "tool_result", "tool_use_id": "1", "content": "18:00"}]
    later = [user("When?"), assistant(blocks), user(result)]
    (run,) = imported(
        [record(later[:1], blocks), record(later, [{"type": "text", "text": "Six."}])]
    )
    assert lines(run) == [
        ("said", "system", "Be brief."),
        ("said", "user", "When?"),
        ("thought", "assistant", "Look it up."),
        ("acted", "assistant", 'assistant uses tides {"port": "Leith"}'),
        ("narrated", "tool", "18:00"),
        ("said", "assistant", "Six."),
    ]
    assert next(iter(run.calls())).usage == Usage(13, 4, 10)


def test_responses_that_the_server_chains(imported):
    def record(id, previous, *output):
        return {
            "request": {"model": "o3", "input": "Go on.", "previous_response_id": previous},
            "response": {"object": "response", "id": id, "model": "o3", "output": output},
        }

    def message(text):
        return assistant([{"type": "output_text", "text": text}], type="message")

    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Count."}]}
    (run,) = imported([record("a", None, thought, message("1")), record("b", "a", message("2"))])
    assert [text for *_, text in lines(run)] == ["Go on.", "Count.", "1", "Go on.", "2"]


def test_a_batchs_results_meet_their_requests(imported):
    requests = [{"custom_id": n, "body": {"model": "o3", "messages": [user(n)]}} for n in "ab"]
    results = [
        {"custom_id": n, "response": {"status_code": 200, "body": completion(n.upper())}}
        for n in "ba"
    ]
    assert sorted(map(said, imported(results, requests))) == [
        [("user", "a"), ("assistant", "A")],
        [("user", "b"), ("assistant", "B")],
    ]


def test_a_delegated_agent_speaks_for_itself_and_is_briefed_by_its_caller(imported):
    asking = assistant(None, tool_calls=[tool_call("1", "ask", task="Find the ferry.")])
    result = {"role": "tool", "tool_call_id": "1", "content": LONG}
    ran = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "ask"}
    (run,) = imported(
        [
            chat("e", "a", 9, [user("When?"), asking, result], assistant("Six.")),
            chat("b", "a", 1, [user("When?")], asking),
            span("t", "a", 2, until=8, **ran, **{"gen_ai.tool.call.result": LONG}),
            agent("c", "t", "Ferry clerk"),
            chat("outer", "c", 3, [user("Find the ferry.")], assistant(LONG), "o3"),
            chat("inner", "outer", 3, [user("Find the ferry.")], assistant(LONG), "o3"),
            agent("a", None, "Guide"),
        ]
    )
    assert lines(run) == [
        ("said", "user", "When?"),
        ("acted", "Guide", 'Guide uses ask {"task": "Find the ferry."}'),
        ("said", "Guide", "Find the ferry."),
        ("said", "Ferry clerk", LONG),
        ("said", "Guide", "Six."),
    ]
    assert models(run) == {"Guide": "gpt-4o", "Ferry clerk": "o3"}
    assert [(event.time, event.step) for event in run.events()][-1] == (8, 2)


def typed(fields):
    return [{"key": key, "value": {"stringValue": value}} for key, value in fields.items()]


def otlp(attributes, **more):
    one = {"traceId": "t", "spanId": "s", "name": "chat", "startTimeUnixNano": str(17 * 10**17)}
    spans = [one | {"attributes": typed(attributes), **more}]
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def log_record(name, body):
    record = {"traceId": "t", "spanId": "s", "timeUnixNano": "1", "eventName": name}
    record["body"] = {"kvlistValue": {"values": body}}
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}


def event(name, **body):
    return {"name": name, "attributes": {"gen_ai.event.content": json.dumps(body)}}


def parts(role, text):
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


MODEL = {"gen_ai.request.model": "gpt-4o"}
CURRENT = {
    "gen_ai.input.messages": parts("user", "When?"),
    "gen_ai.output.messages": parts("assistant", "Six."),
}
INDEXED = {
    "gen_ai.prompt.0.role": "user",
    "gen_ai.prompt.0.content": "When?",
    "gen_ai.completion.0.role": "assistant",
    "gen_ai.completion.0.content": "Six.",
}
OPENINFERENCE = {
    "openinference.span.kind": "LLM",
    "llm.model_name": "gpt-4o",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.contents.0.message_content.type": "text",
    "llm.input_messages.0.message.contents.0.message_content.text": "When?",
    "llm.output_messages": [{"message.role": "assistant", "message.content": "Six."}],
}
EVENTS = [
    event("gen_ai.user.message", content="When?"),
    event("gen_ai.choice", index=0, message={"content": "Six."}),
]
CHOICE = [{"key": "message", "value": {"kvlistValue": {"values": typed({"content": "Six."})}}}]
TAGS = [{"key": key, "value": value} for key, value in (MODEL | INDEXED).items()]
GENERATION = {"id": "g", "traceId": "t", "type": "GENERATION", "model": "gpt-4o"}
LAYOUTS = {
    "OTLP": [otlp(MODEL | CURRENT)],
    "OTLP with log records": [
        otlp(MODEL),
        log_record("gen_ai.user.message", typed({"content": "When?"})),
        log_record("gen_ai.choice", CHOICE),
    ],
    "span events": [span("s", events=EVENTS, **MODEL)],
    "OpenInference": [span("s", **OPENINFERENCE)],
    "a span with no name": [span("s", **OPENINFERENCE) | {"name": None}],
    "Phoenix": [
        {"name": "llm", "context.span_id": "s", "start_time": 17 * 10**11}
        | {f"attributes.{key}": value for key, value in OPENINFERENCE.items()}
    ],
    "Jaeger": [{"data": [{"spans": [{"operationName": "chat", "tags": TAGS}]}]}],
    "Langfuse": [{"data": [GENERATION | {"input": [user("When?")], "output": assistant("Six.")}]}],
    "LiteLLM's payload": [
        {"call_type": "acompletion", "startTime": 1.7e9, "model": "gpt-4o"}
        | {"messages": [user("When?")], "response": completion("Six.")}
    ],
    "stored": [{"object": "list", "data": [completion("Six.") | {"messages": [user("When?")]}]}],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_run(imported, layout):
    (run,) = imported(LAYOUTS[layout])
    assert lines(run) == [("said", "user", "When?"), ("said", "assistant", "Six.")]
    assert models(run) == {"assistant": "gpt-4o"}


@pytest.mark.parametrize("reply", ['{"role": "wolf"}', '{"choices": [1], "type": "vote"}', "[1]"])
def test_a_reply_that_is_json_is_the_models_words(imported, reply):
    (run,) = imported([pair([user("Who?")], reply)])
    assert said(run)[-1] == ("assistant", reply)


def test_a_private_field_of_a_reply_is_no_speech(imported):
    reply = json.dumps({"reasoning": "I am the wolf.", "message": "Trust me.", "sureness": 1})
    (run,) = imported([pair([user("Speak.")], reply)])
    assert lines(run)[1:] == [
        ("thought", "assistant", "I am the wolf."),
        ("said", "assistant", "Trust me."),
    ]


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([otlp(MODEL)], "no reply of a model is recorded"),
        ([otlp(MODEL | {"gen_ai.completion.0.role": "assistant"})], "no reply of a model"),
        ([pair([user("redacted-by-litellm")], "redacted-by-litellm")], "no reply of a model"),
        ([otlp({"http.method": "GET"})], "there is no call of a model"),
        (
            [pair([{"role": "judge", "content": "Hm."}], "No.")],
            ":1: a message has the role 'judge'",
        ),
        ([pair([user("A")], "B"), {"speaker": "Bo", "text": "C"}], ":2: this record names its"),
        ([pair([user("A")], "B"), {"response": "data: {}"}], ":2: this record holds no whole"),
        ([GENERATION | {"input": "A", "output": {"generations": ["B"]}}], "does not know"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused_with_its_cause(tmp_path, records, cause):
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    with pytest.raises(BadInput) as refusal:
        terra_site.import_paths([log], tmp_path / "runs")
    assert cause in "".join(refusal.value.__notes__)


@pytest.mark.parametrize(
    "record",
    [
        {"speaker": "Ada", "text": 'Set "litellm_call_id": and "gen_ai.input.messages".'},
        {"question": "Which?", "choices": [{"content": "This"}]},
        {"id": 1, "type": "AGENT", "input": "Hello."},
        {"agent": "Ada", **pair([user("When?")], "Six.")},
        {"model": "gpt-4o", "messages": [user("When?"), assistant("Six.")]},
    ],
)
def test_other_logs_are_not_taken_for_calls(tmp_path, record):
    assert not IMPORTER.recognises(tmp_path / "log.json", json.dumps(record))


def test_a_request_longer_than_the_head_of_its_file_is_recognised(imported):
    (run,) = imported([pair([user("When? " * 20_000)], "Six.")])
    assert said(run)[-1] == ("assistant", "Six.")


@pytest.mark.parametrize(
    ("name", "replies", "deeds"),
    [("litellm", 3, 0), ("jaeger", 2, 1), ("langfuse", 3, 2), ("otel", 3, 6)],
)
def test_real_logs(tmp_path, name, replies, deeds):
    usual = Path(__file__).parents[3] / "shared" / "logs"
    logs = Path(os.environ.get("TERRA_TEST_LOGS", usual))
    if not (logs / name).is_dir():
        pytest.skip(f"The public logs of {name} are not here. Set TERRA_TEST_LOGS.")
    expected = json.loads((logs / "expected.json").read_text())[name]
    report = terra_site.import_paths(sorted((logs / name).rglob("*.json")), tmp_path)
    runs = [Bundle(path) for path in report.imported]
    assert (len(runs), report.skipped) == (expected["runs"], [])
    kinds = [kind for run in runs for kind, name, _ in lines(run) if name in models(run)]
    assert (kinds.count("said"), kinds.count("acted")) == (replies, deeds)
    for run in runs:
        (model,) = models(run).values()
        assert model in json.dumps(expected["per_run"])


@pytest.mark.parametrize(("asked", "answered"), [("messages", "completion"), ("sent", "got")])
def test_a_request_and_its_response_are_known_under_any_key(tmp_path, asked, answered):
    question = user("When is the ferry?")
    records = [{"model": "o3", asked: [question]}] + [
        {"model": "auto", asked: [question, assistant(text)], answered: completion(text, model)}
        for text, model in [(LONG, "gpt-4o"), ("At six.", "gpt-4o-mini")]
    ]
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    report = terra_site.import_paths([log], tmp_path / "runs")
    runs = [Bundle(path) for path in report.imported]
    assert [[event.text for event in run.events()] for run in runs] == [
        ["When is the ferry?", LONG],
        ["When is the ferry?", "At six."],
    ]
    assert [run.manifest.cast[-1].model for run in runs] == ["gpt-4o", "gpt-4o-mini"]
    assert "log.jsonl:1: no reply" in str(report.skipped)


def test_records_joined_by_a_written_out_line_break_are_refused_with_that_cause(tmp_path):
    (log := tmp_path / "log.jsonl").write_text((json.dumps(pair([user("Hi")], LONG)) + "\\n") * 2)
    with pytest.raises(BadInput) as fault:
        terra_site.import_paths([log], tmp_path / "runs")
    assert ":1: not valid JSON: a record ends in the two characters" in fault.value.__notes__[0]
