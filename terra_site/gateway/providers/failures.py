"""A try that brought no reply: what the provider said, and what that means."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from terra_site.gateway.providers.bodies import category_in, own_words, parse_body
from terra_site.gateway.providers.causes import Cause, cause_of

__all__ = ["Cause", "Failure"]

LONGEST_EVIDENCE = 20_000
_GEMINI_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")


class Failure(Exception):
    """A try that brought no reply. Its message has not been scrubbed of keys."""

    def __init__(
        self,
        error: Exception,
        received: str | None = None,
        cost: float | None = None,
        cause: Cause | None = None,
    ) -> None:
        """`received` is the body of a response whose status was 200; `cost`, what it owns to."""
        status, text = _response_to(error, received)
        if body := parse_body(text):
            words = f"HTTP {status}: {own_words(body)}"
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
