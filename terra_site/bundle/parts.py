"""Prompts repeat themselves, so each distinct paragraph is stored once, under its hash."""

import base64
import hashlib
from collections.abc import Iterable, Mapping

import msgspec

from terra_site.bundle.calls import Message, StoredMessage

PARAGRAPH_BREAK = "\n\n"


class Part(msgspec.Struct, frozen=True):
    """One line of `parts.jsonl`."""

    part: str
    text: str


def part_of(text: str) -> Part:
    digest = hashlib.sha256(text.encode()).digest()
    return Part(base64.urlsafe_b64encode(digest[:9]).decode(), text)


def split_into_parts(content: str) -> list[Part]:
    return [part_of(paragraph) for paragraph in content.split(PARAGRAPH_BREAK)]


def join_parts(stored: Iterable[StoredMessage], parts: Mapping[str, str]) -> list[Message]:
    return [
        Message(role=message.role, content=PARAGRAPH_BREAK.join(parts[p] for p in message.parts))
        for message in stored
    ]
