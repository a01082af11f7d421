"""Take spans out of their wrapping: OTLP, Jaeger, Langfuse, or an SDK's own JSON."""

from collections.abc import Iterator
from typing import Any

import msgspec

from terra_site.importers.calls.messages import Unreadable, decoded, first, text_of
from terra_site.importers.calls.records import moment
from terra_site.importers.shape.results import readings_of

_OTLP = ("resourceSpans", "resource_spans", "batches", "resourceLogs")
_WITHIN_OTLP = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs")
_WRAPPERS = (*_OTLP, "spans", "observations", "trace", "data")

_TRACE_IDS = ("traceId", "traceID", "trace_id", "context.trace_id")
_SPAN_IDS = ("spanId", "spanID", "span_id", "context.span_id")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time")
_ENDS = ("endTimeUnixNano", "end_time_unix_nano", "endTime", "end_time")
_PARENTS = ("parentSpanId", "parent_span_id", "parent_id", "parentId", "parentObservationId")
_OBSERVATIONS = {"GENERATION": "LLM", "SPAN": "CHAIN", "EVENT": "CHAIN"} | {
    kind: kind
    for kind in ("AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL")
}


class Span(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A span, or one event of it that was exported apart, as a log record."""

    file: int = 0
    place: str = ""
    trace: str = ""
    id: str = ""
    parent: str = ""
    name: str = ""
    start: float | None = None
    end: float | None = None
    has_failed: bool = False
    attributes: dict[str, Any] = {}
    """By dotted name."""
    events: list[dict[str, Any]] = []
    """The attributes of each, with its name as `event.name`."""


def holds_spans(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if _is_span(value) or (_is_observation(value) and first(value, *_TRACE_IDS)):
        return True
    if _is_observation(next(iter(_listed(value.get("observations"))), {})):
        return True
    inner = (value.get(name) for name in (*_WRAPPERS, *_WITHIN_OTLP))
    is_otlp = first(next(iter(_listed(first(value, *_OTLP))), None), "resource", *_WITHIN_OTLP)
    return bool(is_otlp) or any(holds_spans(next(iter(_listed(each)), None)) for each in inner)


def spans_in(record: Any, trace: dict[str, Any] | None = None) -> Iterator[Span]:
    """`trace` is the record of the Langfuse trace that they belong to."""
    if not isinstance(record, dict):
        raise Unreadable("this is not a span")
    if _is_observation(record):
        yield _observation(record, trace or {})
    elif _is_span(record):
        yield _span(record)
    elif "observations" in record or "trace" in record:
        trace = record.get("trace") or record
        for each in first(record, "observations") or first(trace, "observations", "spans") or ():
            yield from spans_in(each, trace)
        yield from _scores(trace)
    elif names := [key for key in (*_WRAPPERS, *_WITHIN_OTLP, "logRecords") if key in record]:
        for each in _listed(record[names[0]]):
            yield from spans_in(each)
    elif not record.keys() & {"resource", "scope", "timeUnixNano", "observedTimeUnixNano"}:
        raise Unreadable("this is not a span")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if isinstance(value, dict) else []


def _is_span(record: dict[str, Any]) -> bool:
    has_id = first(record, *_SPAN_IDS) or first(record.get("context"), *_SPAN_IDS)
    is_timed = first(record, *_STARTS)
    has_attributes = any(key.startswith(("attributes", "tags")) for key in record)
    if has_id and ("timeUnixNano" in record or "observedTimeUnixNano" in record):
        return True
    if has_id and is_timed and (has_attributes or first(record, "traceId", "traceID")):
        return True
    names = _attributes(first(record, "attributes", "tags"))
    return any(
        name.startswith(("gen_ai.", "openinference.", "llm.input_messages")) for name in names
    )


def _is_observation(record: Any) -> bool:
    return text_of(first(record, "type")) in _OBSERVATIONS and "id" in record


def _attributes(given: Any, prefix: str = "") -> dict[str, Any]:
    """By dotted name, whether they come nested or as a list of keys and values."""
    if isinstance(given, list):
        given = {pair["key"]: _value(pair.get("value")) for pair in given if first(pair, "key")}
    flat: dict[str, Any] = {}
    for name, value in given.items() if isinstance(given, dict) else ():
        is_nested = isinstance(value, dict)
        flat |= _attributes(value, f"{prefix}{name}.") if is_nested else {f"{prefix}{name}": value}
    return flat


def _value(typed: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(typed, dict):
        return typed
    if array := first(typed, "arrayValue", "array_value"):
        return [_value(each) for each in array.get("values", ())]
    if pairs := first(typed, "kvlistValue", "kvlist_value"):
        return {pair["key"]: _value(pair.get("value")) for pair in pairs.get("values", ())}
    return next(iter(typed.values()), None)


def _span(record: dict[str, Any]) -> Span:
    ids = record | (first(record, "context") or {})
    attributes = _attributes(decoded(first(record, "attributes", "tags")))
    span = Span(trace=text_of(first(ids, *_TRACE_IDS)), id=text_of(first(ids, *_SPAN_IDS)))
    if "body" in record or "eventName" in record:
        body = decoded(_value(record.get("body"))) if "traceId" in record else record.get("body")
        named = {"event.name": record.get("eventName")}
        span.events = [named | attributes | (body if isinstance(body, dict) else {})]
        return span
    # Phoenix's tables have a column for each attribute.
    columns = {k.partition(".")[2]: v for k, v in record.items() if k.startswith("attributes.")}
    span.attributes = attributes | _attributes(columns)
    span.attributes.setdefault("openinference.span.kind", record.get("span_kind"))
    above = first(record, "parent") or next(iter(_listed(record.get("references"))), None)
    span.parent = text_of(first(record, *_PARENTS) or first(above, *_SPAN_IDS))
    span.name = text_of(first(record, "name", "operationName"))
    span.start, span.end = moment(first(record, *_STARTS)), moment(first(record, *_ENDS))
    if span.start and "operationName" in record:
        span.end = span.start + record.get("duration", 0) / 1e6
    status = first(record.get("status"), "code", "status_code") or record.get("status_code")
    span.has_failed = status == 2 or "ERROR" in text_of(status).upper()
    span.has_failed |= attributes.get("error") is True
    for event in _listed(first(record, "events", "logs")):
        fields = _attributes(first(event, "attributes", "fields"))
        span.events.append({"event.name": event.get("name") or fields.get("event"), **fields})
    return span


def _observation(record: dict[str, Any], trace: dict[str, Any]) -> Span:
    """Langfuse's observation, under the names that OpenInference has for the same things."""
    counts = first(record, "usageDetails", "usage_details", "usage")
    return Span(
        trace=text_of(first(record, *_TRACE_IDS) or trace.get("id")),
        id=text_of(record["id"]),
        parent=text_of(first(record, *_PARENTS, "parent_observation_id")),
        name=text_of(record.get("name")),
        start=moment(first(record, *_STARTS)),
        end=moment(first(record, *_ENDS)),
        has_failed=record.get("level") == "ERROR",
        attributes={
            "openinference.span.kind": _OBSERVATIONS[record["type"]],
            "session.id": first(trace | record, "sessionId", "session_id"),
            "llm.model_name": first(record, "model", "providedModelName", "provided_model_name"),
            "llm.invocation_parameters": first(record, "modelParameters", "model_parameters"),
            "llm.token_count.prompt": _total(counts, "input") or record.get("inputUsage"),
            "llm.token_count.completion": _total(counts, "output") or record.get("outputUsage"),
            "input.value": record.get("input"),
            "output.value": record.get("output"),
        },
    )


def _total(counts: Any, side: str) -> int:
    """Langfuse counts cached input and reasoning apart, under names that start alike."""
    pairs = counts.items() if isinstance(counts, dict) else ()
    return sum(n for name, n in pairs if name.partition("_")[0] == side and isinstance(n, int))


def _scores(trace: dict[str, Any]) -> Iterator[Span]:
    for score in _listed(trace.get("scores")):
        if name := first(score, "name"):
            value = text_of(first(score, "stringValue", "value")) or "not scored"
            told = f"Score by {name}: {value}."
            id = text_of(score.get("id"))
            # A category's value is only its place in a list.
            is_number = score.get("dataType") != "CATEGORICAL"
            number = readings_of(score.get("value")).get(".") if is_number else None
            numbers = {} if number is None else {text_of(name): number}
            attributes = {"terra.score": told, "terra.numbers": numbers}
            yield Span(trace=text_of(trace.get("id")), id=id, attributes=attributes)
