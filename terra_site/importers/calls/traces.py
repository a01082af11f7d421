"""The calls in a trace, by the conventions of OpenTelemetry GenAI and of OpenInference."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from terra_site.importers.calls.messages import (
    Part,
    decoded,
    first,
    instructed,
    is_response,
    result_in,
    text_of,
)
from terra_site.importers.calls.records import (
    ModelCall,
    exchange,
    settings_in,
    sort_of_error,
    usage_in,
)
from terra_site.importers.calls.spans import Span

_OPERATIONS = {
    **dict.fromkeys(("chat", "text_completion", "completion", "generate_content"), "LLM"),
    **dict.fromkeys(("call_llm", "acompletion", "responses"), "LLM"),
    **dict.fromkeys(("invoke_agent", "agent"), "AGENT"),
    **dict.fromkeys(("execute_tool", "tool"), "TOOL"),
}
_KINDS = ("LLM", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EMBEDDING", "GUARDRAIL", "EVALUATOR")
_MODELS = ("gen_ai.request.model", "llm.model_name", "gen_ai.response.model")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
_AROUND_A_NAME = re.compile(r"^(invoke_agent|agent_run)\b\s*\[?|\]$|\.agent$")
_METHOD = re.compile(r"\w+\.\w+")
_WRAPPED = ("message", "message_content", "tool_call")


def calls_in_trace(records: list[Span]) -> Iterator[ModelCall]:
    spans = _merged(records)
    calls = {id: _call(span) for id, span in spans.items() if _kind(span) == "LLM"}
    # A hosted agent's calls are not traced, so its own span has the messages.
    calls = calls or {
        id: _call(span)
        for id, span in spans.items()
        if _kind(span) == "AGENT" and "gen_ai.output.messages" in span.attributes
    }
    repeats = _repeats(calls, spans)
    agents = {_agent(span) for span in spans.values()} - {None}
    only_agent = (agents.pop() if len(agents) == 1 else None) or ""
    for id, span in spans.items():
        call = calls.get(id) or _tool_or_score(span, spans.get(span.parent))
        if call and id not in repeats:
            lineage = [span, *_above(span, spans)]
            sessions = (
                first(s.attributes, "gen_ai.conversation.id", "session.id") for s in lineage
            )
            call.file, call.place, call.trace = span.file, span.place, span.trace
            call.session = text_of(next(filter(None, sessions), None))
            # A span whose parent was not exported can still be the only agent's.
            usual = only_agent if lineage[-1].parent else ""
            call.agent = next((name for s in lineage if (name := _agent(s)) is not None), usual)
            call.is_judge = any(_kind(each) in ("GUARDRAIL", "EVALUATOR") for each in lineage)
            yield call


def _merged(records: list[Span]) -> dict[str, Span]:
    """Each span once, with the events that were exported apart from it."""
    spans: dict[str, Span] = {}
    for number, record in enumerate(sorted(records, key=lambda each: not each.attributes)):
        span = spans.setdefault(record.id or f"#{number}", record)
        if span is not record and not record.attributes:
            span.events += record.events
    for span in spans.values():
        for event in span.events:
            named = {key: value for key, value in event.items() if key.startswith("gen_ai.")}
            span.attributes = named | span.attributes
    return spans


def _above(span: Span, spans: dict[str, Span]) -> Iterator[Span]:
    met = {span.id}
    while span.parent in spans and span.parent not in met:
        met.add(span.parent)
        yield (span := spans[span.parent])


def _repeats(calls: dict[str, ModelCall], spans: dict[str, Span]) -> set[str]:
    """A framework and its client may each trace one call. The inner one with a reply is kept."""
    repeats = set()
    for id, call in calls.items():
        for outer in _above(spans[id], spans):
            if _kind(outer) in ("AGENT", "TOOL"):
                break
            if outer.id in calls:
                is_fuller = call.reply is None and calls[outer.id].reply is not None
                repeats.add(id if is_fuller else outer.id)
    return repeats


def _kind(span: Span) -> str:
    fields = span.attributes
    if (kind := text_of(fields.get("openinference.span.kind")).upper()) in _KINDS:
        return kind
    named = first(fields, "gen_ai.operation.name", "llm.request.type", "traceloop.span.kind")
    if named:
        return _OPERATIONS.get(text_of(named), "")
    has_choice = any(event.get("event.name") == "gen_ai.choice" for event in span.events)
    has_content = "gen_ai.output.messages" in fields or "llm.output_messages" in fields
    return "LLM" if first(fields, *_MODELS) or has_content or (has_choice and not span.name) else ""


def _agent(span: Span) -> str | None:
    """None if the span is no agent's, and empty if it is named only for a method."""
    if name := first(span.attributes, "gen_ai.agent.name", "agent.name"):
        return text_of(name)
    if _kind(span) != "AGENT":
        return None
    name = text_of(span.attributes.get("graph.node.id")) or _AROUND_A_NAME.sub("", span.name)
    return "" if _METHOD.search(name) else name


def _under(fields: dict[str, Any], name: str) -> Any:
    """An attribute, put together again if it was flattened into `name.0.role` and the like."""
    if fields.get(name) is not None:
        return _nested(decoded(fields[name])) if name.startswith("llm.") else fields[name]
    inner = {k[len(name) + 1 :]: v for k, v in fields.items() if k.startswith(f"{name}.")}
    return _nested(inner) or None


def _nested(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_nested, value))
    if not isinstance(value, dict):
        return value
    groups: dict[str, Any] = {}
    for key, inner in value.items():
        head, _, rest = key.partition(".")
        if not rest:
            groups[head] = inner
        elif isinstance(groups.setdefault(head, {}), dict):
            groups[head] = {**groups[head], rest: inner}
    if indices := sorted(filter(str.isdecimal, groups), key=int):
        return [_nested(groups[index]) for index in indices]
    if len(groups) == 1 and isinstance(wrapped := first(groups, *_WRAPPED), dict):
        return _nested(wrapped)
    return {key: inner if key == "arguments" else _nested(inner) for key, inner in groups.items()}


def _in_events(span: Span) -> tuple[list[Any], Any]:
    """The input and the reply, by the conventions that had an event for each message."""
    sent, replies = [], []
    for event in [*span.events, *(decoded(span.attributes.get("events")) or ())]:
        name = text_of(event.get("event.name"))
        body = decoded(first(event, "gen_ai.event.content", "event.body")) or _nested(event)
        if role := _MESSAGE_EVENT.fullmatch(name):
            sent.append({**body, "role": role[1]})
        elif name == "gen_ai.choice":
            message = first(body, "message") or body
            fields = message if isinstance(message, dict) else {"content": message}
            replies.append({**fields, "role": "assistant"})
    # Without their content, events still name their roles.
    return sent, next((each for each in replies if first(each, "content", "tool_calls")), None)


def _call(span: Span) -> ModelCall:
    fields = span.attributes
    sent, reply = _in_events(span)
    inputs = ("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "llm.prompts")
    outputs = ("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
    request = next(filter(None, (_under(fields, name) for name in inputs)), sent)
    response = next(filter(None, (_under(fields, name) for name in outputs)), reply)
    raw = first(fields, "output.value", "gen_ai.output", "gcp.vertex.agent.llm_response")
    call = exchange(
        request or first(fields, "input.value", "gcp.vertex.agent.llm_request"),
        raw if response is None or is_response(decoded(raw)) else response,
    )
    call.sent = instructed(call.sent, fields.get("gen_ai.system_instructions"))
    stops = decoded(first(fields, "gen_ai.response.finish_reasons", "llm.finish_reason"))
    choices = decoded(response) if isinstance(decoded(response), list) else [None]
    stop = stops[0] if isinstance(stops, list) and stops else stops
    parameters = decoded(fields.get("llm.invocation_parameters"))
    error = first(fields, "error.type", "exception.type") or span.has_failed
    return msgspec.structs.replace(
        call,
        id=call.id or text_of(fields.get("gen_ai.response.id")),
        model=text_of(first(fields, *_MODELS) or first(parameters, "model")) or call.model,
        model_served=text_of(fields.get("gen_ai.response.model")) or call.model_served,
        choices=max(call.choices, sum(bool(first(each, "finish_reason")) for each in choices)),
        error="" if call.reply else sort_of_error(error),
        finish_reason=call.finish_reason or text_of(stop or first(choices[0], "finish_reason")),
        usage=call.usage or usage_in(_counts(fields)),
        settings=settings_in(parameters or _under(fields, "gen_ai.request")) or call.settings,
        start=span.start,
        end=span.end,
    )


def _counts(fields: dict[str, Any]) -> dict[str, Any]:
    def count(*names: str) -> Any:
        places = ("gen_ai.usage", "llm.token_count")
        return first(fields, *(f"{place}.{name}" for place in places for name in names))

    return {
        "input": count("input_tokens", "prompt_tokens", "prompt"),
        "output": count("output_tokens", "completion_tokens", "completion"),
        "cache_read_input_tokens": count(
            "cache_read.input_tokens", "cache_read_input_tokens", "prompt_details.cache_read"
        ),
        "reasoning_tokens": count(
            "reasoning.output_tokens", "reasoning_tokens", "completion_details.reasoning"
        ),
    }


def _tool_or_score(span: Span, parent: Span | None) -> ModelCall | None:
    fields = span.attributes
    if score := fields.get("terra.score"):
        return ModelCall(score=text_of(score), numbers=fields.get("terra.numbers") or {})
    if _kind(span) != "TOOL" or (parent and _kind(parent) == "TOOL"):
        return None
    result = _under(fields, "gen_ai.tool.call.result") or first(
        fields, "output.value", "gen_ai.output", "traceloop.entity.output"
    )
    if result is None:
        return None
    name = text_of(first(fields, "gen_ai.tool.name", "tool.name", "traceloop.entity.name"))
    id = text_of(first(fields, "gen_ai.tool.call.id", "tool_call.id"))
    given = first(fields, "gen_ai.tool.call.arguments", "gen_ai.tool.args", "input.value")
    ran = Part("call", text_of(given), name or span.name, id)
    # Its result comes after all that it did, such as the calls of a delegated agent.
    return ModelCall(tool=(ran, Part("result", result_in(decoded(result)))), start=span.end)
