"""One call of a model, and how OpenAI's, Anthropic's and LiteLLM's records give it."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec

from terra_site.bundle import Usage
from terra_site.importers.calls.messages import (
    ChatMessage,
    Part,
    Unreadable,
    decoded,
    first,
    instructed,
    is_response,
    reply_in,
    sent_in,
    text_of,
)

_REQUESTS = ("request", "request_body", "kwargs", "body", "params", "input")
_RESPONSES = ("response", "response_body", "response_obj", "completion", "result", "output")
_INPUTS = ("messages", "input", "contents")
_SETTINGS = ("temperature", "top_p", "top_k", "max_tokens", "max_output_tokens", "seed")
_SORT_OF_ERROR = re.compile(r"\b(?:[A-Za-z]{3,40}Error|[a-z_]{3,40}_error|Timeout|[45]\d\d)\b")
_NOT_CHAT = re.compile(r"embed|moderation|image|speech|transcription|rerank|count_tokens")
# A harness that says who speaks has a layout of its own, which a map must read.
_OF_A_HARNESS = re.compile(
    r"(agent|speaker|player|character|persona|actor|sender|author|role)_?(name|id)?|name", re.I
)


class ModelCall(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One call. A trace's runs of tools and its scores stand among them, with no input."""

    file: int = 0
    place: str = ""
    id: str = ""
    """Shared by the records of one call."""
    previous: str = ""
    """The id of the response that a server continues, where the input omits the history."""
    batch_id: str = ""
    trace: str = ""
    session: str = ""
    agent: str = ""
    is_judge: bool = False
    model: str = ""
    model_served: str = ""
    sent: list[ChatMessage] = []
    reply: list[Part] | None = None
    choices: int = 1
    error: str = ""
    finish_reason: str = ""
    usage: Usage | None = None
    cost: float | None = None
    settings: dict[str, float] = {}
    start: float | None = None
    end: float | None = None
    tool: tuple[Part, Part] | None = None
    """The call and result of a tool that was run."""
    score: str = ""
    numbers: dict[str, float] = {}
    """The score by its name, if it is a number."""


def is_record(record: dict[str, Any]) -> bool:
    if _is_litellms(record) or _is_of_a_batch(record):
        return True
    request, response = _request_in(record), _body(_response_in(record))
    is_request = first(request, "model") and first(request, "messages", "input")
    is_pair = is_response(response) and first(request, *_INPUTS)
    has_failed = is_request and (first(record, "error") or first(response, "error"))
    return bool(is_response(record) or is_pair or has_failed) and not _names_a_speaker(record)


def is_unanswered(record: dict[str, Any]) -> bool:
    """Whether it is a request alone. Only other records can show that its file is one of calls."""
    request = _request_in(record)
    last = messages[-1] if isinstance(messages := first(request, "messages"), list) else None
    is_request = first(request, "model") and first(last, "role") in ("user", "tool", "system")
    return bool(is_request) and not _response_in(record)


def call_in(record: dict[str, Any]) -> ModelCall | None:
    """None for a call in which nobody speaks, such as one for embeddings."""
    address = first(record, "call_type", "url") or first(record.get("request"), "url", "path")
    if _NOT_CHAT.search(text_of(address)):
        return None
    if _is_litellms(record):
        return _litellms(record)
    if _names_a_speaker(record):
        raise Unreadable("this record names its speaker, so the file needs a map")
    request, wrapped = _request_in(record), _response_in(record)
    response = record if is_response(record) else _body(wrapped)
    error = first(record, "error") or first(response, "error")
    if not (is_response(response) or error or _is_of_a_batch(record) or is_unanswered(record)):
        raise Unreadable("this record holds no whole response of a model")
    call = exchange(request, response if is_response(response) else None)
    # A log that is written after the call may have the reply among the request's messages.
    if call.sent and call.sent[-1].role == "assistant" and call.sent[-1].parts == call.reply:
        call.sent.pop()
    call.batch_id, call.error = text_of(record.get("custom_id")), sort_of_error(error)
    begun = first(record, "start_time", "timestamp") or first(record.get("request"), "timestamp")
    call.start = moment(begun) or moment(first(response, "created", "created_at"))
    call.end = moment(first(record, "end_time") or first(wrapped, "timestamp"))
    return call


def exchange(request: Any, response: Any) -> ModelCall:
    """The call with these bodies. Of their other fields, such as headers, none is kept."""
    asked, answer = decoded(request), decoded(response)
    whole = answer if is_response(answer) else {}
    choices = first(whole, "choices", "candidates") or [whole]
    stop = first(choices[0], "finish_reason", "finishReason", "stop_reason", "stopReason")
    sent = instructed(sent_in(request), whole.get("instructions"))
    return ModelCall(
        id=text_of(whole.get("id")),
        previous=text_of(
            first(asked, "previous_response_id") or first(whole, "previous_response_id")
        ),
        model=text_of(first(asked, "model")),
        model_served=text_of(first(whole, "model", "modelVersion")),
        sent=sent,
        reply=reply_in(response),
        choices=len(choices),
        finish_reason=text_of(stop or first(whole.get("incomplete_details"), "reason")),
        usage=usage_in(first(whole, "usage", "usageMetadata")),
        settings=settings_in(asked),
    )


def settings_in(fields: Any) -> dict[str, float]:
    return {name: n for name in _SETTINGS if isinstance(n := first(fields, name), int | float)}


def usage_in(counts: Any) -> Usage | None:
    def given(*names: str, within: Any = counts) -> int | None:
        found = text_of(first(within, *names))
        return int(found) if found.isdecimal() and len(found) < 16 else None

    def count(*names: str) -> int:
        return given(*names) or 0

    def larger(*found: int | None) -> int | None:
        return max((n for n in found if n is not None), default=None)

    read = count("prompt_tokens", "input_tokens", "inputTokens", "promptTokenCount", "input")
    written = count("completion_tokens", "output_tokens", "outputTokens", "output")
    cached = given("cache_read_input_tokens", "cacheReadInputTokens", "cachedContentTokenCount")
    stored = given("cache_creation_input_tokens", "cacheWriteInputTokens")
    # Anthropic and Bedrock count cached input apart, and Gemini its reasoning.
    if first(counts, "prompt_tokens", "promptTokenCount", "input") is None:
        read += (cached or 0) + (stored or 0)
    written += count("candidatesTokenCount") + count("thoughtsTokenCount")
    of_input = first(counts, "prompt_tokens_details", "input_tokens_details")
    of_output = first(counts, "completion_tokens_details", "output_tokens_details")
    cached = larger(cached, given("cached_tokens", within=of_input))
    stored = larger(stored, given("cache_write_tokens", within=of_input))
    reasoning = larger(
        given("reasoning_tokens", within=of_output or counts), given("thoughtsTokenCount")
    )
    return Usage(read, written, cached, reasoning, stored) if read or written else None


def sort_of_error(error: Any) -> str:
    """Only its class or status, since a provider's message may repeat the key."""
    found = _SORT_OF_ERROR.search(text_of(error))
    return (found[0] if found else "an error") if error else ""


def moment(value: Any) -> float | None:
    """Unix time in seconds, from a date-time or from Unix time in any unit."""
    with suppress(ValueError, TypeError, OverflowError):
        number = float(value)
        return next(
            (number / unit for unit in (1, 1e3, 1e6, 1e9) if 0 < number / unit < 1e10), None
        )
    with suppress(ValueError, TypeError, OverflowError):
        parsed = datetime.fromisoformat(value)
        return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
    return None


def _names_a_speaker(record: dict[str, Any]) -> bool:
    names = record.keys() - ({"role"} if "stop_reason" in record else set())
    return any(map(_OF_A_HARNESS.fullmatch, names))


def _is_litellms(record: dict[str, Any]) -> bool:
    is_payload = {"call_type", "startTime"} <= record.keys()
    return is_payload or "litellm_call_id" in record or "standard_logging_object" in record


def _is_of_a_batch(record: dict[str, Any]) -> bool:
    return "custom_id" in record and bool(
        first(first(record, "body", "params"), "model")
        or first(record.get("response"), "status_code")
        or first(record.get("error"), "code")
        or first(record.get("result"), "type") in ("succeeded", "errored", "canceled", "expired")
    )


def _request_in(record: dict[str, Any]) -> Any:
    """Under a usual key, in the record itself, or as the only request under any other key."""
    for usual in (_body(first(record, *_REQUESTS)), record):
        if first(usual, *_INPUTS):
            return usual
    found = [body for body in map(_body, record.values()) if first(body, *_INPUTS)]
    found += [
        {"model": record.get("model"), "messages": value}
        for value in record.values()
        if isinstance(value, list) and value and all(first(each, "role") for each in value)
    ]
    return found[0] if len(found) == 1 else {}


def _response_in(record: dict[str, Any]) -> Any:
    """Under a usual key, or as the only response under any other. It may be wrapped."""
    usual = first(record, *_RESPONSES)
    if is_response(_body(usual)):
        return usual
    found = [value for value in record.values() if is_response(_body(value))]
    return found[0] if len(found) == 1 else usual


def _body(wrapped: Any) -> Any:
    """What a record of HTTP, or an entry of a batch, holds."""
    wrapped = decoded(wrapped)
    return decoded(first(wrapped, "body", "json", "message")) or wrapped


def _litellms(record: dict[str, Any]) -> ModelCall:
    """A StandardLoggingPayload, or the arguments of a callback, which may hold one."""
    fields = record | (first(record, "standard_logging_object") or {})
    error = first(fields, "error_str", "exception")
    response = first(fields, "response", "response_obj")
    original = decoded(first(fields, "original_response"))
    if response is None and is_response(original):
        response = original
    elif response is None and (first(original, "error") or text_of(original).startswith("Error")):
        error = error or original
    parameters = first(fields, "model_parameters", "optional_params") or {}
    # The payload has any system prompt among its messages, and the arguments have it apart.
    request = {**parameters, **fields, "system": None, "instructions": None}
    call = exchange(request, None if error else response)
    system = first(fields, "system", "instructions") or first(parameters, "instructions")
    call.sent = instructed(call.sent, system)
    call.error = sort_of_error(error)
    call.id = call.id if fields.get("call_type") in ("responses", "aresponses") else ""
    call.id = call.id or text_of(first(fields, "litellm_call_id", "id"))
    call.trace = text_of(first(fields, "trace_id", "litellm_trace_id"))
    call.usage = call.usage or usage_in(fields)
    cost = fields.get("response_cost")
    call.cost = cost if isinstance(cost, float) and cost > 0 else None
    call.start = moment(first(fields, "startTime", "start_time"))
    call.end = moment(first(fields, "endTime", "end_time"))
    if first(record.get("litellm_params"), "mock_response"):
        call.model, call.model_served = "mock", ""
    return call
