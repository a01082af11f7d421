"""What one message holds: words, thoughts, tool calls and their results."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import jmespath

from terra_site.bundle import Kind
from terra_site.bundle.events import storable
from terra_site.bundle.reasoning import split_reasoning
from terra_site.importers.shape.expressions import as_text, is_blank
from terra_site.importers.shape.vocabulary import FIELDS, WORDS, folded, is_private, words_of

_FENCED = re.compile(r"\s*(?:```(?:json)?\s*)?(\{.*\})\s*(?:```\s*)?", re.S)
# Tags that harnesses ask for, beside those that models write unasked.
_TAG = re.compile(r"<(?P<tag>[\w -]{3,30})>(?P<words>.*?)</(?P=tag)>", re.S)
_LABEL = re.compile(r"^[*# ]{0,5}([A-Za-z][A-Za-z _]{2,24})\**:\**", re.M)
_MOST_TAGS = 200
_SPACES_IN_A_SENTENCE = 3
_ARGUMENTS = ("arguments", "input", "args", "parameters", "params")
_RESULTS = ("content", "result", "output", "response")
_BOOKKEEPING = ("type", "role", "id", "signature", "index")
_NOT_ITS_WORDS = (*_BOOKKEEPING, "tool_calls")
_FIRST_REPLY = jmespath.compile("choices[0].message || candidates[0].content")


class MessagePiece(NamedTuple):
    kind: Kind | None
    """None for what has no words to show, such as a picture."""
    text: str
    tool: str | None = None
    value: str = ""
    """Of a field in a model's reply that is not known as speech, thought or deed."""


def pieces_of(content: Any) -> list[MessagePiece]:
    """In their order. Neighbouring blocks of text are one piece."""
    pieces: list[MessagePiece] = []
    for piece in _pieces(content):
        if pieces and pieces[-1].kind == piece.kind == Kind.SAID:
            pieces[-1] = MessagePiece(Kind.SAID, f"{pieces[-1].text}\n\n{piece.text}")
        elif piece.text.strip():
            pieces.append(piece)
    return pieces


def plain_text(content: Any) -> str:
    """All the words, whatever their sort."""
    if isinstance(content, str):
        return content.replace("\r\n", "\n")
    return "\n\n".join(
        piece.text for piece in _pieces(content) if piece.kind and piece.text.strip()
    )


def thoughts_in(content: Any) -> Iterator[MessagePiece]:
    """A private field's words. One with fields of its own, such as `plan`, keeps their names."""
    unshown = [] if isinstance(content, str) else [p for p in _pieces(content) if p.kind is None]
    if unshown and isinstance(content, dict) and "type" not in content:
        lines = (f"{name}: {as_text(value)}" for name, value in content.items())
        yield MessagePiece(Kind.THOUGHT, "\n".join(lines))
    else:
        yield MessagePiece(Kind.THOUGHT, plain_text(content))
        yield from unshown


def tool_calls(calls: Any) -> Iterator[MessagePiece]:
    for call in calls if isinstance(calls, list) else [] if is_blank(calls) else [calls]:
        if not isinstance(call, dict):
            yield MessagePiece(Kind.ACTED, as_text(call))
            continue
        inner = call["function"] if isinstance(call.get("function"), dict) else call
        name = as_text(inner.get("name") or inner.get("function") or inner.get("tool"))
        given = next((inner[key] for key in _ARGUMENTS if key in inner), None if name else call)
        arguments = "" if is_blank(given) else as_text(given)
        yield MessagePiece(Kind.ACTED, f"{name} {arguments}".strip(), name or None)


def _pieces(content: Any) -> Iterator[MessagePiece]:
    if isinstance(content, list):
        for block in content:
            yield from _pieces(block)
    elif isinstance(content, dict) and isinstance(reply := reply_within(content), dict):
        yield from _of_fields({key: reply[key] for key in reply if key not in _NOT_ITS_WORDS})
        yield from tool_calls(reply.get("tool_calls"))
    elif isinstance(content, dict):
        yield from _of_block(content)
    elif not is_blank(content):
        yield from _of_text(as_text(content).replace("\r\n", "\n"))


def _of_text(text: str) -> Iterator[MessagePiece]:
    if "<" in text or "THINK]" in text or "◁" in text:
        text, reasoning = split_reasoning(text)
        yield MessagePiece(Kind.THOUGHT, reasoning or "")
        tags = _TAG.finditer(text) if text.count("<") <= _MOST_TAGS else ()
        for tag in [tag for tag in tags if is_private(tag["tag"])]:
            yield MessagePiece(Kind.THOUGHT, tag["words"].strip())
            text = text.replace(tag[0], "", 1).strip()
        wrapped = _TAG.fullmatch(text.strip())
        if wrapped and folded(wrapped["tag"]) in FIELDS["text"]:
            text = wrapped["words"].strip()
    if fields := _reply_with_thoughts(text) or _labelled_reply(text):
        for piece in _of_fields(fields):
            yield piece._replace(value=fields.get(piece.text, "")) if piece.kind is None else piece
    elif text.strip():
        yield MessagePiece(Kind.SAID, text)


def _reply_with_thoughts(text: str) -> dict[str, Any] | None:
    """A harness may log a model's JSON reply whole, private fields and all."""
    with suppress(ValueError, RecursionError):
        if (found := _FENCED.fullmatch(text)) and any(map(is_private, json.loads(found[1]))):
            fields = json.loads(found[1]).items()
            return {storable(key): storable(as_text(value)) for key, value in fields}
    return None


def _labelled_reply(text: str) -> dict[str, str] | None:
    """A reply in a harness's form, which starts `Thought:` and goes on with `Message:`."""
    first = _LABEL.match(text)
    if not (first and is_private(first[1])):
        return None
    labels = [each for each in _LABEL.finditer(text) if is_private(each[1]) or _is_public(each[1])]
    ends = [*(label.start() for label in labels[1:]), len(text)]
    fields = {
        each[1]: text[each.end() : end].strip() for each, end in zip(labels, ends, strict=True)
    }
    return fields if len(fields) == len(labels) and any(map(_is_public, fields)) else None


def _is_public(label: str) -> bool:
    return folded(label) in (*FIELDS["text"], *FIELDS["deed"], "speak", "vote")


def reply_within(value: dict[str, Any]) -> Any:
    """The message in a provider's whole response, if this is one."""
    return _FIRST_REPLY.search(value) if "choices" in value or "candidates" in value else None


def _of_block(block: dict[str, Any]) -> Iterator[MessagePiece]:
    # Gemini and Bedrock name a block's sort by its only key.
    keyed = next((key for key in block if words_of(key) & {"function", "tool"}), "")
    sort = block["type"] if isinstance(block.get("type"), str) else keyed
    inner = block[sort] if isinstance(block.get(sort), dict) and sort != "function" else block
    words = words_of(sort)
    if words & {"tool", "function"} and words & {"result", "response", "output"}:
        result = next((inner[key] for key in _RESULTS if key in inner), None)
        yield MessagePiece(
            Kind.NARRATED, as_text(result) if isinstance(result, dict) else plain_text(result)
        )
    elif words & {"tool", "function"} and ("type" in block or inner is not block):
        yield from tool_calls(inner)
    elif words & {"image", "audio", "video", "file", "document", "redacted"}:
        yield MessagePiece(None, sort)
    elif block.get("redacted") is True:
        yield MessagePiece(Kind.THOUGHT, plain_text(block.get("summary")))
        yield MessagePiece(None, "redacted reasoning")
    elif words & WORDS["thought"] or block.get("thought") is True:
        texts = (v for k, v in block.items() if k not in _BOOKKEEPING and not isinstance(v, bool))
        yield MessagePiece(Kind.THOUGHT, plain_text(list(texts)))
    else:
        yield from _of_fields({k: v for k, v in block.items() if not _is_bookkeeping(k, v)})


def _is_bookkeeping(name: str, value: Any) -> bool:
    return name in _BOOKKEEPING and as_text(value).count(" ") < _SPACES_IN_A_SENTENCE


def _of_fields(fields: dict[str, Any]) -> Iterator[MessagePiece]:
    for name, value in fields.items():
        if is_blank(value):
            continue
        if is_private(name):
            yield from thoughts_in(value)
        elif folded(name) in (*FIELDS["text"], "value", "refusal", "speak"):
            yield from _pieces(value)
        elif words_of(name) & (WORDS["acted"] | WORDS["voted"] | {"target", "choice", "decision"}):
            yield MessagePiece(Kind.ACTED, f"{name}: {as_text(value)}")
        else:
            yield MessagePiece(None, name or '""')
