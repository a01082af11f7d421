"""A try that brought no reply: what the provider itself said, and what that means."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from terra_site.gateway.providers.causes import Cause, cause_of

UNSTATED = "unstated"

# An agent who talks of "a content filter" must not turn an outage into a refusal.
_NOT_THE_PROVIDERS_WORDS = {
    *("content", "parts", "reasoning", "reasoning_content", "refusal", "tool_calls", "model"),
    *("messages", "prompt", "input", "body", "failed_generation", "flagged_input", "text"),
}
# From the most particular to the least.
_CATEGORIES = (
    r"SAFETY_CHECK_TYPE_(\w+)",
    r'"reasons": \[([^\]]+)\]',
    r'"(\w+)": \{[^{}]*"filtered": true',
    r'"category": "(\w+)"[^{}]*"blocked": true',
    r'"(?:stop_details|error)": \{[^{}]*"category": "([^"]+)"',
    r'"(?:blockReason|finishReason|native_finish_reason)": "(\w+)"',
    r'"(?:code|type)": "(?!invalid_request_error|error|None)([\w.-]+)"',
    r'"(?:finish_reason|stop_reason)": "(?!stop)(\w+)"',
)
LONGEST_EVIDENCE = 20_000
_GEMINI_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")


def parse_body(text: str | None) -> dict[str, Any]:
    """The JSON object in a body, or the first of a list, as Gemini may send. Empty if none."""
    try:
        body = json.loads(text or "")
    except (ValueError, RecursionError):
        return {}
    body = body[0] if isinstance(body, list) and body else body
    return body if isinstance(body, dict) else {}


def providers_words(body: dict[str, Any]) -> str:
    # The error goes first, since a long message is cut.
    ordered = sorted(body.items(), key=lambda item: item[0] != "error")
    return json.dumps(_without_echoes(dict(ordered)), ensure_ascii=False)


def category_in(words: str) -> str:
    """What a block was for, in the provider's own terms."""
    for pattern in _CATEGORIES:
        if found := re.findall(pattern, words):
            return ", ".join(dict.fromkeys(found)).replace('"', "")
    return UNSTATED


def _without_echoes(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_echoes(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: _without_echoes(item)
        for key, item in value.items()
        if key not in _NOT_THE_PROVIDERS_WORDS and item is not None
    }


class Failure(Exception):
    """A try that brought no reply. Its message has not been scrubbed of keys."""

    def __init__(
        self,
        error: Exception,
        received: str | None = None,
        cost: float | None = None,
        cause: Cause | None = None,
    ) -> None:
        """`received` is the body of a response with status 200, and `cost` is what it reports."""
        status, text = _response_to(error, received)
        if body := parse_body(text):
            words = f"HTTP {status}: {providers_words(body)}"
        else:
            words = str(error).partition("Traceback (most")[0] or "No reply came in time."
        words = words[:LONGEST_EVIDENCE]
        super().__init__(words)
        classes = " ".join(f"<{type(link).__name__}>" for link in _chain(error))
        self.cause = cause or cause_of(status, f"{classes} {words}")
        self.category = category_in(words)
        self.retry_after = _retry_after(error, words)
        self.cost = cost


def _response_to(error: Exception, received: str | None) -> tuple[int, str | None]:
    """The server's own status and body. LiteLLM's errors leave out codes, and invent statuses."""
    for link in _chain(error):
        if type(link).__name__.endswith("HTTPStatusError"):
            with suppress(AttributeError, RuntimeError):
                return link.response.status_code, link.response.text  # type: ignore[attr-defined]
    if received is not None:
        return 200, received
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) else 400, None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(error: Exception, words: str) -> float:
    """How many seconds the provider asked us to wait; 0 if it did not say."""
    given: Mapping[str, str] = getattr(error, "litellm_response_headers", None) or {}
    header = {name.lower(): value for name, value in given.items()}.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    delay = _GEMINI_DELAY.search(words)
    return float(delay[1]) if delay else 0.0
