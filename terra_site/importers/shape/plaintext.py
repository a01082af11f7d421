"""The rows of a transcript in plain text, where a label or a heading starts each turn."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from terra_site.bundle import Kind
from terra_site.importers.shape.expressions import first_group, matches, search
from terra_site.importers.shape.logmap import LogMap, TypeRule
from terra_site.importers.shape.vocabulary import folded, is_private, words_of
from terra_site.importers.shape.walking import TextRow

LONGEST_LABEL_LINE = 400
"""Only this much of a line's start is searched for a label."""

_WORDS_OF_THE_SPEAKER = frozenset({"response", "speech", "message", "says", "reply", "statement"})
_RULE = re.compile(r"\s*(?:[-=_*─]\s*){3,}")
_FENCE = "```"
_NO_RULE = TypeRule()


def type_of_label(label: str) -> Kind | None:
    """A label such as `Thought:` or `Action:` is no speaker, but a part of a speaker's turn."""
    if folded(label) in _WORDS_OF_THE_SPEAKER or words_of(label) > {"public"}:
        return Kind.SAID
    if folded(label) == "action":
        return Kind.ACTED
    return Kind.THOUGHT if is_private(label) and not re.search(r"[(\[]|Agent|Bot", label) else None


def top_of(head: str, patterns: dict[str, str]) -> dict[str, Any]:
    """What a map's `top` finds. A pattern with named groups gives an entry for each match."""
    head = head.replace("\r\n", "\n")
    top: dict[str, Any] = {}
    for name, pattern in patterns.items():
        if found := matches(f"(?m){pattern}", head):
            entries = [each.groupdict() for each in found]
            top[name] = entries if entries[0] else (first_group(found[0]) or "").strip()
    return top


def plain_rows(lines: Iterable[str], log_map: LogMap) -> Iterator[TextRow]:
    """Each has `text`, and perhaps `speaker`, `type`, `scene` and its pattern's other groups."""
    rules = log_map.sources
    for row in _cut_into_rows(lines, log_map):
        rule = rules.get(row.pattern, _NO_RULE)
        if row["text"] or "speaker" in row or rule.tells or rule.lines:
            yield row


def _cut_into_rows(lines: Iterable[str], log_map: LogMap) -> Iterator[TextRow]:
    patterns = [log_map.turns] if isinstance(log_map.turns, str) else list(log_map.sources)
    not_speakers = set(map(folded, log_map.not_speakers))
    last: dict[str, str] = {}
    row, text = _row(1, "", last, {"type": Kind.NARRATED}), list[str]()
    speaker: str | None = None
    for number, line in enumerate(lines, 1):
        start = line[:LONGEST_LABEL_LINE].rstrip("\r\n")
        if log_map.sources:
            start = start.replace("\N{NO-BREAK SPACE}", " ")
        fields: dict[str, str | None]
        if heading := log_map.scenes and search(log_map.scenes, start):
            last = last | {"scene": (first_group(heading) or "").strip()}
            speaker, pattern, fields, line = None, "", {"type": Kind.NARRATED}, ""
        elif found := _turn_in(start, patterns, not_speakers):
            pattern, turn = found
            groups = {name: value for name, value in turn.groupdict().items() if value}
            is_a_label = speaker and isinstance(log_map.turns, str)
            part = type_of_label(groups.get("speaker", "")) if is_a_label else None
            speaker = speaker if part else groups.get("speaker")
            fields = {"type": part} | groups | {"speaker": speaker}
            line = line[turn.end() :]
            if log_map.sources:
                last, line = last | groups, groups.get("text", "") + line
        elif speaker and (label := _label_in(start, log_map)):
            pattern, fields, line = "", {"speaker": speaker, "type": label[0]}, line[label[1] :]
            if not _finished(row, text)["text"]:
                # The turn's words are all in its parts, so it was not missed.
                row.pop("speaker", None)
        else:
            text.append(line)
            continue
        yield _finished(row, text)
        row, text = _row(number, pattern, last, fields), [line]
    yield _finished(row, text)


def _turn_in(start: str, patterns: list[str], not_speakers: set[str]) -> tuple[str, Any] | None:
    for pattern in patterns:
        turn = search(pattern, start)
        if turn and folded(turn.groupdict().get("speaker") or "") not in not_speakers:
            return pattern, turn
    return None


def _label_in(start: str, log_map: LogMap) -> tuple[Kind, int] | None:
    """The type of the part that a line starts, and where its label ends."""
    label: Any = log_map.parts and search(log_map.parts, start)
    type = type_of_label(first_group(label) or "") if label else None
    return (type, label.end()) if type else None


def _row(line: int, pattern: str, last: dict[str, str], fields: dict[str, Any]) -> TextRow:
    fields = {"scene": last.get("scene")} | fields
    row = TextRow({name: value for name, value in fields.items() if value})
    row.line, row.pattern, row.last = line, pattern, last
    return row


def _finished(row: TextRow, lines: list[str]) -> TextRow:
    """Rules between turns, and a code fence round the whole file, are nobody's words."""
    is_fence_open = sum(line.startswith(_FENCE) for line in lines) % 2
    while lines and (not lines[-1].strip() or _RULE.fullmatch(lines[-1])):
        lines.pop()
    if is_fence_open and lines and re.fullmatch(rf"{_FENCE}\w*\s*", lines[-1]):
        lines.pop()
    row["text"] = "".join(lines).strip()
    return row
