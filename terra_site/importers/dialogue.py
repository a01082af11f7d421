"""Write the log of an agent that uses tools, and that may delegate to other agents.

Such a log has one conversation for each agent. Only what a model produced is put under its name:
what the harness adds to a conversation is narrated, and so is a brief whose author is not known.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from terra_site.bundle import Kind
from terra_site.bundle.events import TOOL_CALL, TOOL_RESULT, storable
from terra_site.bundle.reasoning import split_reasoning
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput
from terra_site.importers.json_stream import CutOff
from terra_site.importers.reading import json_items
from terra_site.importers.recording import Recording
from terra_site.importers.rows import is_json
from terra_site.importers.shape.expressions import as_text, is_blank

Record = dict[str, Any]

CONTEXT = "context given to the model"
SYSTEM_PROMPT = "system prompt"

_RECORDS_SAMPLED = 200
_NOTE = (
    "This log holds the conversation, with the context and the tools' results that it records, "
    "but not each request as it was sent."
)


@dataclass
class Thread:
    """One agent's conversation."""

    name: str
    model: str = ""
    """The model that is replying now."""
    is_delegated: bool = False
    is_harness: bool = False
    """A program that calls tools with no model."""
    briefs: list[tuple[str | None, str]] = field(default_factory=list)
    """Each after its author. They wait for the reply, which tells what model received them."""


class Dialogue:
    def __init__(self, recording: Recording) -> None:
        self._out = recording
        self._threads: list[Thread] = []
        self._names: Counter[str] = Counter()
        self._authors: dict[int, str] = {}
        """By the hash of each text that was passed to a tool, the agent that passed it."""
        self._last_actor: str | None = None
        self._start: float | None = None
        self._place = ""
        self._records = 0
        self.unused_fields: Counter[str] = Counter()

    def begin(self, place: str, timestamp: object = None) -> None:
        """Start on the log's next record."""
        self._place = place
        self._records += 1
        if moment := moment_of(timestamp):
            self._start = self._start or moment
            self._out.time = max(self._out.time or 0, round(moment - self._start, 3))

    def thread(self, name: str, is_delegated: bool = False) -> Thread:
        self._names[name.casefold()] += 1
        count = self._names[name.casefold()]
        self._threads.append(Thread(f"{name} {count}" if count > 1 else name, "", is_delegated))
        return self._threads[-1]

    def prompt(self, thread: Thread, text: str, user: str = "user") -> None:
        """What an agent is asked: by the user, or if it is delegated, in a brief."""
        if not text.strip():
            return
        if thread.is_delegated:
            thread.briefs.append((self._authors.get(hash(text.strip())), text))
        else:
            self._line(Kind.SAID, self._out.speaker(user, narrator=True), text)

    def reply(self, thread: Thread, text: str, **data: str) -> None:
        """Only a reply that starts with a tag holds reasoning. Any other may just mention one."""
        if text.lstrip().startswith(("<", "[THINK]", "◁")):
            text, reasoning = split_reasoning(text)
            self.think(thread, reasoning or "")
        if text.strip():
            self._line(Kind.SAID, self._speaker(thread), text, data=data)

    def think(self, thread: Thread, text: str) -> None:
        if text.strip():
            self._line(Kind.THOUGHT, self._speaker(thread), text)

    def use(self, thread: Thread, tool: object, arguments: Any, id: object = None) -> None:
        speaker, name = self._speaker(thread), storable(as_text(tool)) or "a tool"
        self._authors.update(dict.fromkeys(map(hash, _texts_in(arguments)), speaker))
        given = "" if is_blank(arguments) else storable(as_text(arguments))
        told = f"{self._out.name_of(speaker)} uses {name} {given}".strip()
        self._line(Kind.ACTED, speaker, told, data={"tool": name, **_tool_call(id)})

    def result(self, text: str, id: object = None) -> None:
        """It belongs to the step of its call, and ends that. An empty one is an answer too."""
        if text.strip() or not is_blank(id):
            self._out.add(
                step=self._out.step,
                time=self._out.time,
                kind=Kind.NARRATED,
                actor=self._out.speaker("tool", narrator=True),
                text=text,
                data={"form": TOOL_RESULT, "routine": True, **_tool_call(id)},
            )
        self._last_actor = None

    def context(self, text: str, form: str = CONTEXT) -> None:
        """What the harness showed to a model. A transcript folds it away."""
        self._line(Kind.NARRATED, None, text, data={"form": form, "routine": True})

    def notice(self, text: str, form: str) -> None:
        """What the harness reports, such as a command or an error."""
        self._line(Kind.NARRATED, None, text, data={"form": form})

    def leave(self, cause: str, place: str = "") -> None:
        self._out.leave_unused(cause, place or self._place)

    def _speaker(self, thread: Thread) -> str:
        speaker = self._out.speaker(thread.name, thread.model, narrator=thread.is_harness)
        self._give_briefs(thread, (speaker,))
        return speaker

    def _give_briefs(self, thread: Thread, to: tuple[str, ...]) -> None:
        for author, text in thread.briefs:
            known = author if author not in to else None
            kind = Kind.SAID if known else Kind.NARRATED
            self._line(kind, known, text, to=to, data={"form": "brief"})
        thread.briefs.clear()

    def _line(self, kind: Kind, actor: str | None, text: str, **fields: Any) -> None:
        if text.strip():
            self._out.step += bool(self._out.count) and actor != self._last_actor
            self._last_actor = actor
            self._out.line(kind, actor, text.replace("\r\n", "\n"), **fields)

    def end(self) -> dict[str, Any]:
        """The run's fields of the manifest."""
        for thread in self._threads:
            self._give_briefs(thread, ())
        fields = self._out.manifest_fields(self._records, dict(self.unused_fields))
        if self._start:
            created = datetime.fromtimestamp(self._start, UTC).isoformat(timespec="seconds")
            fields |= {"clock": "elapsed", "created": created}
        return fields | {"notes": (_NOTE,)}


def write_dialogue(
    read: Callable[[Dialogue], object], about: dict[str, Any], writer: BundleWriter
) -> dict[str, Any]:
    with Recording(writer) as recording:
        dialogue = Dialogue(recording)
        read(dialogue)
        return about | dialogue.end()


def records_in(path: Path) -> Iterator[tuple[int, Record]]:
    """Each object of a JSON list or of JSON Lines, after its line number."""
    for line, record in json_items(path):
        if not isinstance(record, dict):
            raise BadInput(f"{path}:{line}: each record should be a JSON object, in braces.")
        yield line, record


def records_so_far(path: Path, dialogue: Dialogue | None = None) -> Iterator[tuple[int, Record]]:
    """The whole records of a log that may still be being written. The dialogue notes the rest."""
    line = 0
    try:
        for line, record in records_in(path):
            yield line, record
    except CutOff:
        if not line:
            raise
        if dialogue:
            dialogue.leave("the last line is cut off", f"{path.name}:{line + 1}")


def first_records(path: Path, head: str, mark: re.Pattern[str]) -> Iterator[Record]:
    """By which to recognise a file. None unless it is JSON with `mark` near its start."""
    if is_json(head) and mark.search(head):
        records = (record for _, record in islice(json_items(path), _RECORDS_SAMPLED))
        # A file of another format may be one long record. Any real fault is told by its reader.
        with suppress(BadInput):
            yield from (record for record in records if isinstance(record, dict))


def linked_groups(files: Iterable[Path], links: Iterable[tuple[Path, Path]]) -> list[list[Path]]:
    """The files that are linked, directly or through others. All keep their order."""
    groups = {file: [file] for file in files}
    order = {file: number for number, file in enumerate(groups)}
    for one, other in links:
        if groups[one] is not groups[other]:
            groups[one] += groups[other]
            groups.update(dict.fromkeys(groups[other], groups[one]))
    distinct = {id(group): group for group in groups.values()}
    return [sorted(group, key=order.__getitem__) for group in distinct.values()]


def object_at(value: Any, *keys: str) -> Record:
    """Empty where there is no object."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def blocks_of(content: Any) -> list[Record]:
    """A message's content as blocks, though it may be one text."""
    listed = content if isinstance(content, list) else [] if content is None else [content]
    return [each if isinstance(each, dict) else {"type": "text", "text": each} for each in listed]


def words_in(content: Any) -> str:
    """As they stand, with the sort of each picture or file in its place."""
    return "\n\n".join(map(_words_of_block, blocks_of(content)))


def parsed(value: Any) -> Any:
    """The value that a text holds as JSON, or else `value` itself."""
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) else value
    return value


def moment_of(timestamp: object) -> float:
    """In seconds since 1970, or 0 if it is no time in ISO 8601."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(str(timestamp))
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    return 0


def _words_of_block(block: Record) -> str:
    if "text" in block or block.keys() <= {"type"}:
        return as_text(block.get("text"))
    is_sealed = re.search("image|audio|video|document|file|encrypted", as_text(block.get("type")))
    return f"[{block['type']}]" if is_sealed else as_text(block)


def _texts_in(arguments: Any) -> Iterator[str]:
    values = [parsed(arguments)]
    while values:
        value = values.pop()
        if isinstance(value, str):
            yield value.strip()
        elif isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value


def _tool_call(id: object) -> dict[str, str]:
    return {} if is_blank(id) else {TOOL_CALL: storable(as_text(id))}
