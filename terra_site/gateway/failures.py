"""Why a try brought no reply. Providers use one status for several causes, so words count too."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import StrEnum


class Cause(StrEnum):
    RATE_LIMIT = "rate_limit"
    OVERLOAD = "overload"
    TIMEOUT = "timeout"
    DROPPED = "dropped"
    UNREACHABLE = "unreachable"
    QUOTA = "quota"
    KEY = "key"
    CONTEXT = "context"
    POLICY = "policy"
    BAD_REQUEST = "bad_request"

    @property
    def passes(self) -> bool:
        """An outage: waiting may cure it."""
        return self in _PASSING

    @property
    def may_be_billed(self) -> bool:
        return self in (Cause.TIMEOUT, Cause.DROPPED)

    @property
    def in_words(self) -> str:
        return _IN_WORDS[self]


_PASSING = {Cause.RATE_LIMIT, Cause.OVERLOAD, Cause.TIMEOUT, Cause.DROPPED, Cause.UNREACHABLE}

_IN_WORDS = {
    Cause.RATE_LIMIT: "is rate-limited",
    Cause.OVERLOAD: "is overloaded or failing",
    Cause.TIMEOUT: "does not answer in time",
    Cause.DROPPED: "drops the connection or garbles its answer",
    Cause.UNREACHABLE: "cannot be reached",
    Cause.QUOTA: "has spent its quota or credit",
    Cause.KEY: "does not accept the API key",
    Cause.CONTEXT: "has too small a context window for the prompt",
    Cause.POLICY: "refuses the prompt",
    Cause.BAD_REQUEST: "rejects the request",
}

# Searched in order, in the error's message and body and in the class names of its causes.
_BY_WORDS = {
    Cause.QUOTA: r"insufficient_quota|PerDay|credit balance|reached your specified.* usage limits",
    Cause.CONTEXT: r"ContextWindowExceeded|context_length_exceeded|exceed_context_size",
    Cause.POLICY: r"ContentPolicyViolation|\binvalid_prompt\b",
    Cause.KEY: r"API_KEY_INVALID",
    Cause.UNREACHABLE: r"ClientConnector\w*Error|\bConnectError|ConnectTimeout",
    Cause.TIMEOUT: r"<(\w*Timeout|TimeoutError)>",
    Cause.DROPPED: r"<(APIConnectionError|ServerDisconnectedError|\w*ProtocolError|ReadError)>",
}
_BY_STATUS = {
    401: Cause.KEY,
    402: Cause.QUOTA,
    403: Cause.KEY,
    408: Cause.TIMEOUT,
    409: Cause.OVERLOAD,
    429: Cause.RATE_LIMIT,
}
_GEMINI_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")


class Failure(Exception):
    """Its message has not been scrubbed of keys."""

    def __init__(self, error: Exception) -> None:
        super().__init__(str(error) or "No reply came in time.")
        self.cause = _cause_of(error)
        self.retry_after = _retry_after(error)


def _cause_of(error: Exception) -> Cause:
    classes = " ".join(f"<{type(link).__name__}>" for link in _chain(error))
    evidence = f"{classes} {error} {getattr(error, 'body', '')}"
    for cause, words in _BY_WORDS.items():
        if re.search(words, evidence):
            return cause
    status = getattr(error, "status_code", None) or 400
    return _BY_STATUS.get(status, Cause.BAD_REQUEST if 300 <= status < 500 else Cause.OVERLOAD)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(error: Exception) -> float:
    """In seconds; 0 if the provider did not say."""
    given: Mapping[str, str] = getattr(error, "litellm_response_headers", None) or {}
    header = {name.lower(): value for name, value in given.items()}.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    delay = _GEMINI_DELAY.search(str(error))
    return float(delay[1]) if delay else 0.0
