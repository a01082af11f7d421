"""Write a bundle again, with some of it changed."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from terra_site.bundle import Bundle, Call, Event, Manifest, Message
from terra_site.bundle.writer import new_bundle


def write_copy(
    original: Bundle,
    target: Path,
    manifest: Manifest,
    config: dict[str, Any],
    calls: Iterable[tuple[Call, Iterable[Message]]],
    events: Iterable[Event],
) -> None:
    """Each call comes with its messages. Inputs, schemas and attempts stay as they were."""
    with new_bundle(target, replace(manifest, checksums={}), config, original.inputs()) as writer:
        for call, messages in calls:
            stored = writer.store_messages(messages)
            if call.schema:
                writer.store_schema(json.loads(original.parts[call.schema]))
            writer.append_call(replace(call, messages=stored))
        for attempt in original.attempts():
            writer.append_attempt(attempt)
        writer.append_events(events)
