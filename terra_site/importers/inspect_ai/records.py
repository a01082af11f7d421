"""The parts of Inspect's log that Terra reads. Fields that are not named here are passed over."""

from typing import Any

import msgspec


class _Record(msgspec.Struct, kw_only=True):
    pass


class EvalSpec(_Record):
    task: str
    model: str = ""
    created: str | None = None
    config: dict[str, Any] = {}

    @property
    def epochs(self) -> int:
        return epochs if isinstance(epochs := self.config.get("epochs"), int) else 1


class ChatMessage(_Record):
    role: str
    content: str | list[dict[str, Any]] = ""
    id: str | None = None
    source: str | None = None
    model: str | None = None
    reasoning: str | None = None
    tool_calls: list[dict[str, Any]] | None = None
    tool_call_id: str | list[str] | None = None
    error: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None

    @property
    def is_generated(self) -> bool:
        return self.source == "generate" or bool(self.model)


class ReplyChoice(_Record):
    message: ChatMessage
    stop_reason: str | None = None


class TokenCounts(_Record):
    input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0
    input_tokens_cache_read: int | None = None
    input_tokens_cache_write: int | None = None
    reasoning_tokens: int | None = None


class ModelOutput(_Record):
    model: str = ""
    choices: list[ReplyChoice] = []
    usage: TokenCounts | None = None
    error: str | None = None


class ModelEvent(_Record):
    model: str
    role: str | None = None
    input: list[ChatMessage] = []
    input_refs: list[tuple[int, int]] | None = None
    """Ranges of the sample's pool of messages, which stand in the place of `input`."""
    config: dict[str, Any] = {}
    output: ModelOutput = msgspec.field(default_factory=ModelOutput)
    error: str | None = None
    working_time: float | None = None


class TranscriptEvent(_Record):
    """Any event, with the fields of those sorts that give a line or name a speaker."""

    event: str
    timestamp: str | None = None
    span_id: str | None = None
    parent_id: str | None = None
    id: str | None = None
    type: str | None = None
    name: str | None = None
    action: Any = None
    events: list[dict[str, Any]] = []
    result: Any = None
    error: Any = None
    message: Any = None
    data: Any = None


class MessagePool(_Record):
    messages: list[ChatMessage] = []


class SampleScore(_Record):
    value: Any = None
    """None where Inspect wrote NaN, which means that there is no score."""
    explanation: str | None = None
    reason: str | None = None


class Invalidation(_Record):
    reason: str | None = None
    metadata: dict[str, Any] = {}


class EvalSample(_Record):
    id: int | str
    epoch: int = 1
    target: Any = None
    messages: list[ChatMessage] = []
    events: list[dict[str, Any]] = []
    events_data: MessagePool | None = None
    attachments: dict[str, str] = {}
    scores: dict[str, SampleScore] | None = None
    error: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None
    store: dict[str, Any] | None = None
    error_retries: list[Any] | None = None
    invalidation: Invalidation | None = None
