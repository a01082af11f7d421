"""Read a response in OpenAI's shape, into which LiteLLM turns every other."""

from typing import Any

from terra_site.bundle import Outcome
from terra_site.bundle.reasoning import split_reasoning
from terra_site.gateway.providers.bodies import category_in, own_words
from terra_site.gateway.requests import Reply

# The provider broke off. LiteLLM reports each of these as a plain stop.
_BROKEN_OFF = {
    *("error", "network_error", "abort", "timeout", "insufficient_system_resource"),
    *("malformed_function_call", "malformed_response", "schema_enforcement_failed"),
}
_THINKING_BLOCKS = ("thinking", "reasoning", "redacted_thinking", "reasoning_content", "thought")


def answer_in(body: dict[str, Any], received: dict[str, Any]) -> Reply | None:
    """None if it holds an error, or no choice. `received` is the provider's own form of `body`."""
    choice = _first_choice(body)
    if not isinstance(message := choice.get("message"), dict) or _failed(body) or _failed(received):
        return None
    text, thinking = _text_and_thinking(message.get("content"))
    answer, tagged = split_reasoning(text)
    apart = _field(message, "reasoning_content") or _field(message, "reasoning")
    refusal, finish = _text_in(_field(message, "refusal")), _text_in(choice.get("finish_reason"))
    outcome = Outcome.REFUSED if refusal else _outcome(finish, answer)
    return Reply(
        outcome=outcome,
        # LiteLLM takes out a leading pair of tags itself, and leaves the space that follows.
        reply=(answer.strip() if apart else answer) or refusal,
        reasoning="\n\n".join(filter(None, (_text_in(apart), thinking, tagged))) or None,
        refusal_category=category_in(own_words(received)) if outcome == Outcome.REFUSED else None,
        finish_reason=finish or None,
        model_served=_text_in(body.get("model")) or None,
    )


def _first_choice(body: dict[str, Any]) -> dict[str, Any]:
    match body.get("choices"):
        case [dict() as choice, *_]:
            return choice
    return {}


def _failed(body: dict[str, Any]) -> bool:
    choice = _first_choice(body)
    finishes = {str(_field(choice, n)).lower() for n in ("finish_reason", "native_finish_reason")}
    finishes.add(str(body.get("stop_reason")))
    errors = (body.get("error"), _field(choice, "error"))
    # Some servers send an error object with blank fields beside every good reply.
    said = any(any(error.values()) if isinstance(error, dict) else error for error in errors)
    return said or bool(finishes & _BROKEN_OFF) or _is_blank(choice)


def _is_blank(choice: dict[str, Any]) -> bool:
    """Whether there are no words and no finish, unlike when a model chose to say nothing."""
    message = choice.get("message")
    if not isinstance(message, dict) or choice.get("finish_reason"):
        return False
    return not any(value for name, value in message.items() if name != "role")


def _field(part: dict[str, Any], name: str) -> Any:
    return part.get(name) or (part.get("provider_specific_fields") or {}).get(name)


def _outcome(finish: str, answer: str) -> Outcome:
    if finish == "content_filter":
        return Outcome.REFUSED
    if finish == "length":
        return Outcome.TRUNCATED
    return Outcome.OK if answer.strip() else Outcome.EMPTY


def _text_and_thinking(content: Any) -> tuple[str, str]:
    blocks = content if isinstance(content, list) else [content]
    text = "".join(_text_in(block) for block in blocks if not _is_thinking(block))
    thoughts = (_text_in(block) for block in blocks if _is_thinking(block))
    return text, "\n\n".join(filter(None, thoughts))


def _is_thinking(block: Any) -> bool:
    return isinstance(block, dict) and bool(
        block.get("type") in _THINKING_BLOCKS or block.get("thought")
    )


def _text_in(value: Any) -> str:
    """Mistral and Databricks nest lists of blocks within a block."""
    if isinstance(value, list):
        return "".join(map(_text_in, value))
    if isinstance(value, dict):
        names = ("text", "thinking", "reasoning", "summary", "content")
        return next(filter(None, (_text_in(value.get(name)) for name in names)), "")
    return value if isinstance(value, str) else ""
