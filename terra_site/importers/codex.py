"""The rollouts of Codex: items of OpenAI's Responses API, bare or each within a `payload`.

Events repeat the items for the screen, so only the items are read. A delegated agent has a rollout
of its own, which names its parent. A fork starts with a copy of its parent's items.
"""

import heapq
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from terra_site.errors import BadInput
from terra_site.importers.dialogue import (
    SYSTEM_PROMPT,
    Dialogue,
    Record,
    Thread,
    blocks_of,
    first_records,
    linked_groups,
    moment_of,
    object_at,
    records_in,
    records_so_far,
    words_in,
    write_dialogue,
)
from terra_site.importers.importer import ForeignRun, Importer
from terra_site.importers.naming import Naming
from terra_site.importers.shape.expressions import as_text

_ENVELOPES = ("session_meta", "response_item", "turn_context")
_MARK = re.compile(r'"(payload|record_type|instructions)"\s*:')
_OLD_HEADER = {"id", "timestamp", "instructions"}
# A block that the harness sends in the user's name.
_ADDED = re.compile(
    r"\s*(?:<(?:\w+[_ ](?:instructions|context|notification)|skill|subagents|user_shell_command"
    r"|user_action|turn_aborted|hook_prompt|recommended_plugins|external_\w+|task_capsule"
    r"|task_state)[ >]|# AGENTS\.md instructions|Another language model started to solve"
    r"|You were originally given instructions from a user"
    r"|Warning: (?:apply_patch was requested|The maximum number of unified exec|Your account was))"
)
_ROUND_A_PICTURE = re.compile(r"</?image( [^>]*)?>")
_REQUEST = re.compile(r"^#+ My request(?: for Codex)?:[ \t\r]*$", re.MULTILINE)
_ARGUMENTS = ("arguments", "input", "action", "revised_prompt")
_NOTICES = {"turn_aborted": "The turn is cut short.", "thread_rolled_back": "Turns are taken back."}


@dataclass(frozen=True)
class _Header:
    id: str
    parent: str
    forked_from: str
    delegated_as: str
    """The agent's name, if it is a delegated one."""
    first_own: int | None
    """The ordinal of the first row that is no copy of the parent's, where that is recorded."""

    @classmethod
    def of(cls, path: Path) -> "_Header":
        first = next((row for _, row in records_in(path)), {})
        meta = object_at(first, "payload") if first.get("type") == "session_meta" else {}
        spawn = meta | object_at(meta, "source", "subagent", "thread_spawn")
        sort = object_at(meta, "source").get("subagent")
        name = spawn.get("agent_nickname") or (isinstance(sort, str) and f"{sort} agent")
        first_own = meta.get("subagent_history_start_ordinal")
        return cls(
            as_text(meta.get("id")),
            as_text(spawn.get("parent_thread_id")),
            as_text(meta.get("forked_from_id")),
            as_text(name or "delegated agent") if sort or spawn.get("parent_thread_id") else "",
            first_own if isinstance(first_own, int) else None,
        )


def _is_rollout(path: Path, head: str) -> bool:
    return any(
        (row.get("type") in _ENVELOPES and isinstance(row.get("payload"), dict))
        or row == {"record_type": "state"}
        or row.keys() - {"git"} == _OLD_HEADER
        for row in first_records(path, head, _MARK)
    )


def _find_runs(files: list[Path], skip: Callable[[str], None]) -> Iterator[ForeignRun]:
    naming, headers = Naming(files), {}
    for path in files:
        try:
            headers[path] = _Header.of(path)
        except BadInput as fault:
            skip(str(fault))
    by_id = {header.id: path for path, header in headers.items() if header.id}
    links = [
        (by_id[id], path)
        for path, header in headers.items()
        for id in (header.parent, header.forked_from)
        if id in by_id
    ]
    descendants = {path for _, path in links}
    for group in linked_groups(sorted(headers, key=descendants.__contains__), links):
        name, about = naming.of_run(group[0])
        about |= {"collection": "Codex", "run_noun": "conversation"}
        read = partial(_read, {path: headers[path] for path in group})
        yield ForeignRun(name=name, files=tuple(group), write=partial(write_dialogue, read, about))


def _read(headers: dict[Path, _Header], dialogue: Dialogue) -> None:
    ids, met, rollouts = {header.id for header in headers.values()}, set[int](), []
    for path, header in headers.items():
        is_orphan = header.forked_from and header.forked_from not in ids
        if header.delegated_as and is_orphan and header.first_own is None:
            raise BadInput(
                f"{path}: this delegated agent's rollout starts with a copy of its parent's, and "
                f"does not say where that ends. Import it with the rollout {header.forked_from}."
            )
        name = header.delegated_as
        thread = dialogue.thread(name, is_delegated=True) if name else Thread("assistant")
        rollouts.append(_Rollout(dialogue, thread, header, met).rows(path))
    for _, place, row, rollout in heapq.merge(*rollouts, key=lambda timed: timed[0]):
        dialogue.begin(place, row.get("timestamp"))
        rollout.read(row)


class _Rollout:
    def __init__(self, dialogue: Dialogue, thread: Thread, header: _Header, met: set[int]) -> None:
        """`met` has the hash of each item that any of the run's rollouts has given."""
        self._out, self._thread, self._header, self._met = dialogue, thread, header, met
        self._may_be_copy = bool(header.forked_from) and header.first_own is None

    def rows(self, path: Path) -> Iterator[tuple[float, str, Record, "_Rollout"]]:
        moment = 0.0
        for number, (line, row) in enumerate(records_so_far(path, self._out)):
            moment = max(moment, moment_of(row.get("timestamp")))
            ordinal = row["ordinal"] if isinstance(row.get("ordinal"), int) else number
            if ordinal >= (self._header.first_own or 0):
                yield moment, f"{path.name}:{line}", row, self

    def read(self, row: Record) -> None:
        sort, payload = as_text(row.get("type")), object_at(row, "payload")
        if sort == "turn_context":
            self._thread.model = as_text(payload.get("model"))
        elif sort == "session_meta":
            instructions = words_in(payload.get("base_instructions"))
            if hash(instructions) not in self._met:
                self._met.add(hash(instructions))
                self._out.context(instructions, SYSTEM_PROMPT)
        elif sort == "response_item" or ((sort or "role" in row) and not payload):
            if not self._is_copy(payload or row):
                self._item(payload or row)
        elif not self._may_be_copy:
            self._event(sort, payload)

    def _event(self, sort: str, payload: Record) -> None:
        event = as_text(payload.get("type"))
        if sort == "inter_agent_communication":
            self._relayed(payload)
        elif sort == "compacted":
            self._out.context(as_text(payload.get("message")), "summary of the conversation so far")
        elif sort == "event_msg" and (event in _NOTICES or event == "error"):
            self._out.notice(_NOTICES.get(event) or as_text(payload.get("message")), "notice")
        elif sort:
            self._out.leave(f"'{sort[:40]}' rows repeat the conversation or are no part of it")

    def _is_copy(self, item: Record) -> bool:
        """The copy ends, at the latest, with the first new item that a model made."""
        key = hash(as_text({name: item[name] for name in sorted(item) if name != "id"}))
        is_copy = self._may_be_copy and key in self._met
        self._met.add(key)
        if not is_copy and item.get("role") not in ("user", "developer", "system"):
            self._may_be_copy = False
        return is_copy

    def _item(self, item: Record) -> None:
        sort, role = as_text(item.get("type")), item.get("role")
        if role == "assistant":
            self._out.reply(self._thread, words_in(item.get("content")))
        elif role == "user":
            self._user(blocks_of(item.get("content")))
        elif role or sort == "message":
            self._out.context(words_in(item.get("content")))
        elif sort == "agent_message":
            self._relayed(item)
        elif sort == "reasoning" and (text := words_in(item.get("content") or item.get("summary"))):
            self._out.think(self._thread, text)
        elif sort.endswith("_call"):
            given = next((item[key] for key in _ARGUMENTS if key in item), None)
            tool = item.get("name") or sort.removesuffix("_call")
            self._out.use(self._thread, tool, given, item.get("call_id"))
        elif sort.endswith("_output"):
            output = item.get("output", item.get("tools"))
            self._out.result(words_in(output), item.get("call_id"))
        else:
            self._out.leave(f"a '{sort[:40]}' item has no words that can be read")

    def _user(self, blocks: list[Record]) -> None:
        typed = []
        for text in map(words_in, blocks):
            if _ADDED.match(text):
                self._out.context(text)
            elif request := _REQUEST.search(text):
                self._out.context(text[: request.start()].strip())
                typed.append(text[request.end() :].strip())
            elif not _ROUND_A_PICTURE.fullmatch(text):
                typed.append(text)
        self._out.prompt(self._thread, "\n\n".join(typed))

    def _relayed(self, message: Record) -> None:
        """From another agent, in whose own rollout it stands as a tool call or a reply."""
        text = words_in(message.get("content"))
        if self._thread.is_delegated:
            self._out.prompt(self._thread, text.partition("\nPayload:\n")[2] or text)
        else:
            self._out.context(text, "passed on from another agent")


IMPORTER = Importer(
    format="codex",
    description="Rollouts of Codex, with each delegated agent as a speaker of its own.",
    recognises=_is_rollout,
    find_runs=_find_runs,
)
