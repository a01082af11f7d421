"""ShareGPT: a record for each chat, whose turns have `from` and `value`. Each chat is a run.

`gpt` is the format's word for whatever replies, so it names no model.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from terra_site.bundle.reasoning import split_reasoning
from terra_site.errors import BadInput
from terra_site.importers.databases import is_parquet, table_rows
from terra_site.importers.dialogue import (
    SYSTEM_PROMPT,
    Dialogue,
    Record,
    Thread,
    blocks_of,
    first_records,
    object_at,
    parsed,
    records_in,
    words_in,
    write_dialogue,
)
from terra_site.importers.importer import MAX_RUNS_IN_A_FILE, ForeignRun, Importer
from terra_site.importers.naming import Naming
from terra_site.importers.rows import folded
from terra_site.importers.shape.expressions import as_text, is_blank

_MARK = re.compile(r'(?i)"from"\s*:\s*"\s*(human|user|system|gpt)|"role"\s*:\s*"function_call"')
_CHATS_SAMPLED = 20
_LISTS = ("conversations", "conversation", "items", "messages")
_ROLES = {
    **dict.fromkeys(("human", "user"), "user"),
    **dict.fromkeys(("gpt", "assistant", "chatgpt", "bard", "bing", "model"), "assistant"),
    **dict.fromkeys(("functioncall", "toolcall"), "call"),
    **dict.fromkeys(("observation", "tool", "function"), "result"),
    **dict.fromkeys(("functionresponse", "toolresponse"), "result"),
    "system": "system",
}
_OTHER_KEYS = {"role": "from", "content": "value"}
_ALTERNATIVES = ("chosen", "rejected")
_REASONING = ("reasoning_content", "reasoning")
_READ_IN_A_CHAT = {"id", "model", "system", "tools", *_LISTS, *_ALTERNATIVES}
_READ_IN_A_TURN = {"from", "value", "name", "tool_calls", "tool_call_id", *_REASONING}
# As Hermes and Glaive write them within a turn.
_CALL = re.compile(r"<(tool_call|functioncall)>\s*(\{.*?)(?:</\1>|\Z)", re.DOTALL)
_RESULT = re.compile(r"</?tool_response>")


def _turns_of(chat: Record) -> list[Record]:
    return next((blocks_of(turns) for key in _LISTS if (turns := parsed(chat.get(key)))), [])


def _with_usual_keys(turn: Record) -> Record:
    if "from" in turn:
        return turn
    return {_OTHER_KEYS.get(key, key): value for key, value in turn.items()}


def _role_of(turn: Record) -> str | None:
    return _ROLES.get(folded(as_text(turn.get("from")))) if "value" in turn else None


def _is_sharegpt(path: Path, head: str) -> bool:
    """Turns from named characters are another sort of log, and so are plain chats with roles."""
    chats = table_rows(path, "rows") if is_parquet(path) else first_records(path, head, _MARK)
    for turns in map(_turns_of, islice(chats, _CHATS_SAMPLED)):
        if any("from" in turn or turn.get("role") == "function_call" for turn in turns):
            return all(_role_of(_with_usual_keys(turn)) for turn in turns)
    return False


def _chats_in(path: Path) -> Iterator[tuple[int, Record]]:
    return enumerate(table_rows(path, "rows"), 1) if is_parquet(path) else records_in(path)


def _find_runs(files: list[Path], skip: Callable[[str], None]) -> Iterator[ForeignRun]:
    naming = Naming(files)
    for path in files:
        try:
            chats = _chats_in(path)
            first = list(islice(chats, 2))
            for number, (line, chat) in enumerate(chain(first, chats), 1):
                if number > MAX_RUNS_IN_A_FILE:
                    raise BadInput(
                        f"{path}:{line}: this chat and those after it are past the limit of "
                        f"{MAX_RUNS_IN_A_FILE:,} runs in a file. Split it."
                    )
                key = as_text(chat.get("id"))[:40] or str(number)
                name, about = naming.of_run(path, key if len(first) > 1 else "")
                read = partial(_read, path, f"line {line}, chat {number}", chat)
                write = partial(write_dialogue, read, about | {"run_noun": "chat"})
                yield ForeignRun(name=name, files=(path,), identity=str(number), write=write)
        except BadInput as fault:
            skip(str(fault))


def _read(path: Path, place: str, chat: Record, dialogue: Dialogue) -> None:
    turns, model = _turns_of(chat), as_text(chat.get("model")).removeprefix("Model: ")
    if not turns:
        raise BadInput(f"{path}: {place}: there are no turns under 'conversations'.")
    dialogue.unused_fields.update(_unread(chat, _READ_IN_A_CHAT))
    dialogue.context(as_text(chat.get("system")), SYSTEM_PROMPT)
    dialogue.context(as_text(chat["tools"]) if parsed(chat.get("tools")) else "", "tools on offer")
    for number, turn in enumerate(map(_with_usual_keys, turns), 1):
        if not (role := _role_of(turn)):
            raise BadInput(
                f"{path}: {place}: turn {number} needs a 'value', and a 'from' such as human, gpt, "
                "system, function_call or observation. --map reads other layouts."
            )
        dialogue.begin(f"{place}, turn {number}")
        dialogue.unused_fields.update(_unread(turn, _READ_IN_A_TURN))
        _turn(dialogue, turn, role, model)
    for key in _ALTERNATIVES:
        # The two may come from different models, and the chat does not say which.
        for turn in blocks_of(chat.get(key))[-1:]:
            text = as_text(_with_usual_keys(turn).get("value", turn.get("text")))
            dialogue.reply(Thread("assistant"), text, form=f"{key} reply")


def _unread(record: Record, read: set[str]) -> list[str]:
    return [name for name, value in record.items() if name not in read and not is_blank(value)]


def _turn(dialogue: Dialogue, turn: Record, role: str, model: str) -> None:
    text, name = words_in(turn["value"]), as_text(turn.get("name")).strip()
    thread = Thread(name if name and role == "assistant" else "assistant", model)
    if role == "system":
        dialogue.context(text, SYSTEM_PROMPT)
    elif role == "user":
        dialogue.prompt(thread, text, name or "user")
    elif role == "result":
        for result in _RESULT.split(text):
            dialogue.result(result.strip(), turn.get("tool_call_id"))
    else:
        text, reasoning = split_reasoning(text)
        given = as_text(next((turn[key] for key in _REASONING if turn.get(key)), None))
        given = "" if given.strip() == text.strip() else given
        dialogue.think(thread, "\n\n".join(dict.fromkeys(filter(None, [given, reasoning]))))
        calls = [parsed(found[2].strip()) for found in _CALL.finditer(text)]
        if role == "call" and not calls:
            calls = blocks_of(parsed(text))
        else:
            dialogue.reply(thread, _CALL.sub("", text).strip())
        for call in blocks_of([*calls, *blocks_of(parsed(turn.get("tool_calls")) or None)]):
            inner = object_at(call, "function") or call
            arguments = inner.get("arguments", inner.get("parameters", inner.get("text", inner)))
            dialogue.use(thread, inner.get("name"), arguments, call.get("id"))


IMPORTER = Importer(
    format="sharegpt",
    description="Chats in the ShareGPT format, as JSON or Parquet, with their tool calls.",
    recognises=_is_sharegpt,
    find_runs=_find_runs,
)
