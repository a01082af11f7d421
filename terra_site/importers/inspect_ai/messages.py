"""What one of Inspect's messages holds, with its attachments put back."""

from typing import Any

from terra_site.bundle import Kind, Message
from terra_site.importers.conversation import Sent
from terra_site.importers.inspect_ai.records import ChatMessage
from terra_site.importers.shape.content import MessagePiece, pieces_of, tool_calls

_ATTACHMENT = "attachment://"


class Messages:
    def __init__(self, attachments: dict[str, str]) -> None:
        self._attachments = attachments

    def whole(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self.whole, value))
        if isinstance(value, dict):
            return {key: self.whole(inner) for key, inner in value.items()}
        is_attached = isinstance(value, str) and value.startswith(_ATTACHMENT)
        return (
            self._attachments.get(value.removeprefix(_ATTACHMENT), value) if is_attached else value
        )

    def pieces(self, message: ChatMessage) -> list[MessagePiece]:
        """Of a model's reply: its thoughts, its words and its tool calls."""
        thought = [{"type": "reasoning", "reasoning": message.reasoning}]
        content = self.whole(message.content)
        blocks = [_without_summary(each) for each in content] if isinstance(content, list) else []
        said = pieces_of([thought if message.reasoning else None, blocks or content])
        return [*said, *tool_calls(self.whole(message.tool_calls))]

    def text(self, message: ChatMessage) -> str:
        """As it stands, less any reasoning."""
        content = self.whole(message.content)
        if isinstance(content, str):
            return content
        blocks = (block for block in content if block.get("type") != "reasoning")
        return "\n\n".join(str(block.get("text", f"[{block.get('type')}]")) for block in blocks)

    def reasoning(self, message: ChatMessage) -> str:
        return "\n\n".join(each.text for each in self.pieces(message) if each.kind == Kind.THOUGHT)

    def as_sent(self, message: ChatMessage) -> Message:
        called = (f"[tool call] {call.text}" for call in tool_calls(self.whole(message.tool_calls)))
        error = (message.error or {}).get("message")
        texts = (self.text(message), *called, error and f"[error] {error}")
        return Message(role=message.role, content="\n\n".join(filter(None, texts)))

    def known_by(self, message: ChatMessage) -> Sent:
        words = self.as_sent(message)["content"].strip()
        answers = str(message.tool_call_id)
        return Sent(message.role, words, message.id, answers, message.is_generated)


def _without_summary(block: dict[str, Any]) -> dict[str, Any]:
    """Beside reasoning that can be read, a summary repeats it and `internal` is a provider's."""
    is_readable = block.get("type") == "reasoning" and not block.get("redacted")
    dropped = ("summary", "internal") if is_readable and block.get("reasoning") else ("internal",)
    return {key: value for key, value in block.items() if key not in dropped}
