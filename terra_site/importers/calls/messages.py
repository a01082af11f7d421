"""Messages as providers and tracing conventions lay them out, brought to one form.

A layout that is not known raises `Unreadable`, since its words could be anybody's.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal

import msgspec

from terra_site.bundle.events import storable
from terra_site.bundle.reasoning import split_reasoning

_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("tool", "function", "tool_response"), "tool"),
    "tool_call": "assistant",
}
_TEXTS = ("text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal")
_THOUGHTS = ("thinking", "reasoning", "reasoningContent")
# Gemini and Bedrock name a block's sort by its key.
_CALLS = ("function_call", "functionCall", "toolUse", "function")
_RESULTS = ("function_response", "functionResponse", "toolResult", "server_tool_call_response")
_MEDIA = ("image", "document", "video", "inline_data", "inlineData", "file_data", "fileData")
_IDS = ("call_id", "tool_call_id", "tool_use_id", "toolUseId", "toolCallId", "id")
_REDACTED = ("redacted-by-litellm", "__REDACTED__", "<elided>")
_OF_A_RESPONSE = {"usage", "generations", "messages", "choices", "tool_calls", "role", "kwargs"}


class Unreadable(ValueError):
    """Its message is the cause, without the place."""


class Part(msgspec.Struct, frozen=True, omit_defaults=True):
    sort: Literal["text", "thought", "call", "result", "media"]
    text: str
    """Of a tool call, its arguments. Of media, its type."""
    tool: str = ""
    id: str = ""
    """Of the tool call that it is, or answers."""

    @property
    def words(self) -> str:
        """What stays the same when a harness repeats it."""
        if self.sort == "call":
            return f"{self.tool} {json.dumps(decoded(self.text) or {}, sort_keys=True)}"
        return f"{self.id} {self.text}".strip()


class ChatMessage(msgspec.Struct, frozen=True, omit_defaults=True):
    role: str
    parts: list[Part]
    name: str = ""


def first(fields: Any, *names: str) -> Any:
    """The first of these fields that has a value."""
    values = map(fields.get, names) if isinstance(fields, dict) else ()
    return next((value for value in values if value not in (None, "", "None", [], {})), None)


def decoded(value: Any) -> Any:
    """Attributes and bodies often hold JSON as text, and Langfuse may encode that again."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"{', '"[')):
        with suppress(ValueError, RecursionError):
            return decoded(json.loads(value))
    return value


def text_of(value: Any) -> str:
    if value is None:
        return ""
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def sent_in(request: Any) -> list[ChatMessage]:
    """What a model was sent, given a request's body, a list of messages or a prompt."""
    body = decoded(request)
    if isinstance(body, dict) and "role" not in body:
        history = first(body, "messages", "contents", "input", "prompt")
        if history is None and body:
            raise Unreadable("a call's input has no messages")
        names = ("system", "instructions", "system_instruction", "systemInstruction")
        system = first(body, *names) or first(body.get("config"), *names)
        return instructed(sent_in(history), system)
    entries = body if isinstance(body, list) else [body]
    return [message for entry in entries if (message := _message(entry, "user")).parts]


def instructed(sent: list[ChatMessage], system: Any) -> list[ChatMessage]:
    """With the system prompt that was given apart, unless it is among them already."""
    message = ChatMessage("system", _joined(_parts(first(system, "parts") or system)))
    return [message, *sent] if sent and message.parts and message not in sent else sent


def reply_in(response: Any) -> list[Part] | None:
    """The first choice of a response, a message or a text. None if no reply was recorded."""
    body = decoded(response)
    whole = json.dumps(body)
    if body in (None, "", [], {}) or any(f'"{mark}"' in whole for mark in _REDACTED):
        return None
    if is_response(body) and (choices := first(body, "choices", "candidates")):
        reply = first(choices[0], "message", "content", "text")
        if reply is None and "delta" in choices[0]:
            raise Unreadable("a reply is in the chunks of a stream")
        return _message(reply, "assistant").parts
    if is_response(body) and "output" in body:
        output = first(body["output"], "message") or body["output"]
        return _of_items(output if isinstance(output, list) else [output])
    entries = body if isinstance(body, list) else [first(body, "message") or body]
    entries = [first(entry, "content") if _is_candidate(entry) else entry for entry in entries]
    if all(map(_is_of_a_reply, entries)):
        are_choices = all("finish_reason" in entry for entry in entries)
        # A tracer that captures no content still records the role and the reason for stopping.
        return _of_items(entries[:1] if are_choices else entries) or (
            [] if is_response(body) else None
        )
    if any(isinstance(entry, dict) and _OF_A_RESPONSE & entry.keys() for entry in entries):
        raise Unreadable("a reply is in a layout that Terra does not know")
    return _message({"content": text_of(response)}, "assistant").parts


def is_response(body: Any) -> bool:
    """Whether it is the whole response of OpenAI, Anthropic, Gemini or Bedrock."""
    if not isinstance(body, dict):
        return False
    choices = first(body, "choices", "candidates")
    choice = choices[0] if isinstance(choices, list) else None
    return bool(
        isinstance(first(choice, "message", "content"), dict)
        or first(choice, "finish_reason", "finishReason")
        or body.get("object") in ("response", "chat.completion")
        or (body.get("type") == "message" and "stop_reason" in body and "model" in body)
        or ("stopReason" in body and "output" in body)
    )


def result_in(value: Any) -> str:
    """A tool's result, less the wrapping of text blocks."""
    is_wrapped = _are_blocks(first(value, "content")) or first(value, "tool_call_id")
    blocks = value.get("content") if is_wrapped else value
    if _are_blocks(blocks):
        return "\n\n".join(
            f"[{part.text}]" if part.sort == "media" else part.text for part in _parts(blocks)
        )
    return blocks if isinstance(blocks, str) else text_of(value)


def _is_candidate(entry: Any) -> bool:
    return bool(first(first(entry, "content"), "parts"))


def _is_of_a_reply(entry: Any) -> bool:
    if not isinstance(entry, dict):
        return False
    is_message = "role" not in entry and ("tool_calls" in entry or "finish_reason" in entry)
    return _role_of(entry) == "assistant" or is_message or _is_block(entry)


def _of_items(items: list[Any]) -> list[Part]:
    return _joined(part for item in items for part in _message(item, "assistant").parts)


def _role_of(entry: dict[str, Any]) -> str | None:
    named = str(first(entry, "role", "type")).strip().lower()
    return _ROLES.get(named.rpartition(".")[2].replace("-", "_"))


def _message(entry: Any, usual_role: str) -> ChatMessage:
    if not isinstance(entry, dict):
        entry = {"content": entry}
    elif "role" not in entry and _is_block(entry):
        # The Responses API lists tool calls, their results and reasoning among the messages.
        parts = list(_parts(entry))
        is_models = any(part.sort in ("call", "thought") for part in parts)
        return ChatMessage("assistant" if is_models else usual_role, parts)
    role = _role_of(entry) or ("" if first(entry, "role") else usual_role)
    if not role:
        raise Unreadable(f"a message has the role '{text_of(entry['role'])[:30]}'")
    if not entry.keys() & {"role", "content", "contents", "parts", "tool_calls", "finish_reason"}:
        raise Unreadable("a message is in a layout that Terra does not know")
    content = first(entry, "content", "contents", "parts", "refusal")
    # Google's events have a whole message as their content.
    if first(content, "role") and first(content, "parts", "content"):
        return _message(content | {"role": role}, role)
    parts = _tool_results(entry, content) if role == "tool" else _joined(_parts(content))
    if role == "assistant":
        parts = _with_thoughts_and_calls(entry, parts)
    return ChatMessage(role, parts, text_of(entry.get("name")))


def _tool_results(entry: dict[str, Any], content: Any) -> list[Part]:
    # Langfuse logs the definitions of LangChain's tools as messages.
    if first(content, "function", "input_schema") and not first(entry, *_IDS):
        return []
    blocks = decoded(content)
    inner = _parts(blocks) if _are_blocks(blocks) else ()
    if results := [part for part in inner if part.sort == "result"]:
        return results
    return [Part("result", result_in(content), id=text_of(first(entry, *_IDS)))]


def _with_thoughts_and_calls(entry: dict[str, Any], content: list[Part]) -> list[Part]:
    fields = (entry.get("additional_kwargs") or {}) | {k: v for k, v in entry.items() if v}
    parts = list(_parts(fields.get("thinking_blocks")))
    if reasoning := first(fields, "reasoning_content", "reasoning"):
        parts = [Part("thought", result_in(reasoning))]
    for part in content:
        text, thought = split_reasoning(part.text) if part.sort == "text" else ("", None)
        parts += [Part("thought", thought), Part("text", text)] if thought else [part]
    calls = decoded(first(fields, "tool_calls", "function_call")) or []
    if name := fields.get("function_call_name"):
        calls = {"name": name, "arguments": fields.get("function_call_arguments_json")}
    listed = [_call(call) for call in (calls if isinstance(calls, list) else [calls])]
    # LangChain gives Anthropic's tool calls both as blocks and in the list.
    ids = {part.id for part in parts if part.sort == "call"}
    return _joined([*parts, *(call for call in listed if call.id not in ids)])


def _joined(parts: Iterable[Part]) -> list[Part]:
    """Neighbouring blocks of text are one part."""
    joined: list[Part] = []
    for part in parts:
        if part.sort in ("text", "thought") and (not part.text.strip() or part.text in _REDACTED):
            continue
        if joined and joined[-1].sort == part.sort == "text":
            part = Part("text", f"{joined.pop().text}\n\n{part.text}")
        joined.append(part)
    return joined


def _sort_of(block: dict[str, Any]) -> str | None:
    """None for what is no block of any provider."""
    named = text_of(block.get("type")).replace("-", "_")
    if first(block, *_RESULTS) or named.endswith(("tool_result", "_call_output", "_call_response")):
        return "result"
    is_keyed = any(isinstance(block.get(key), dict) for key in _CALLS)
    if is_keyed or first(block, "tool.name", "toolName") or named.endswith(("tool_use", "_call")):
        return "call"
    if named in _THOUGHTS or block.get("thought") is True or first(block, "reasoningContent"):
        return "thought"
    if named in _TEXTS or (not named and "text" in block and len(block) == 1):
        return "text"
    is_media = any(word in named for word in ("image", "audio", "file", "redacted", "document"))
    return "media" if is_media or named in ("blob", "uri", "item_reference") else None


def _is_block(value: Any) -> bool:
    return isinstance(value, dict) and _sort_of(value) is not None


def _are_blocks(value: Any) -> bool:
    """A tool's own list, such as one of `{"type": "file"}`, is none."""
    if not (isinstance(value, list) and all(map(_is_block, value))):
        return False
    return any(_sort_of(b) != "media" or first(b, "source", "image_url", "data") for b in value)


def _parts(content: Any) -> Iterator[Part]:
    blocks = decoded(content)
    if isinstance(content, list) or _are_blocks(blocks):
        for block in blocks:
            yield from _of_block(block) if isinstance(block, dict) else _parts(block)
    elif _is_block(content):
        yield from _of_block(content)
    elif content is not None:
        yield Part("text", text_of(content))


def _of_block(block: dict[str, Any]) -> Iterator[Part]:
    sort = _sort_of(block)
    if sort == "call":
        yield _call(block)
    elif sort == "result":
        inner = first(block, *_RESULTS) or block
        result = first(inner, "content", "output", "outputs", "response", "result")
        yield Part("result", result_in(result), id=text_of(first(block | inner, *_IDS)))
    elif sort == "thought":
        inner = first(block.get("reasoningContent"), "reasoningText") or block
        words = first(inner, "thinking", "text", "content", "reasoning", "summary")
        yield Part("thought", result_in(words))
    elif sort == "text" or (sort is None and isinstance(block.get("text"), str)):
        yield Part("text", text_of(first(block, "text", "content", "refusal")))
    elif media := block.get("type") or next((key for key in _MEDIA if block.get(key)), None):
        yield Part("media", text_of(media)[:40])
    elif "cachePoint" not in block:
        raise Unreadable("a message holds a block that Terra does not know")


def _call(block: dict[str, Any]) -> Part:
    wrapped = first(block, *_CALLS, "custom", "server_tool_call")
    inner = wrapped if isinstance(wrapped, dict) else block
    name = first(inner, "name", "tool.name", "toolName") or first(block, "name", "type")
    given = first(inner, "arguments", "input", "args", "tool.args", "action", "code", "queries")
    id = first(block, *_IDS) or first(inner, *_IDS)
    return Part("call", text_of(decoded(given) or None), text_of(name), text_of(id))
