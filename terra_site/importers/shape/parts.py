"""The events that one row holds: thoughts, then a deed, then speech."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import msgspec

from terra_site.bundle import Kind, Outcome
from terra_site.bundle.events import OWN_WORDS, THE_LOG_HAS
from terra_site.importers.shape.content import (
    MessagePiece,
    pieces_of,
    plain_text,
    thoughts_in,
    tool_calls,
)
from terra_site.importers.shape.expressions import (
    PLACEHOLDER,
    Used,
    Value,
    as_text,
    evaluate,
    holds,
    is_blank,
    paths_of,
)
from terra_site.importers.shape.failures import failure_in
from terra_site.importers.shape.logmap import TypeRule
from terra_site.importers.shape.vocabulary import (
    FIELDS,
    WORDS,
    folded,
    is_confidential,
    is_missing,
    is_private,
    words_of,
)
from terra_site.importers.shape.walking import Row

MOST_DETAILS = 8
LONGEST_DETAIL = 120
TOOL_RESULT: dict[str, Any] = {"form": "tool result", "routine": True}

_OF_THE_LOG = frozenset(
    name for role in ("round", "runs", "persona", "model", "time", "day") for name in FIELDS[role]
)
_PLAIN_SPEECH = WORDS["said"] - {
    *("whisper", "whispers", "dm", "shout", "question", "answer", "accusation", "defense"),
    *("defence", "opening", "closing", "rebuttal"),
} | {"public", "agent", "player", "assistant", "user", "history", "turns", "turn", "log", "events"}


class Who(IntEnum):
    """In a narration: a name that is known only once the whole run has been read."""

    SPEAKER = 0
    TO = 1


Narration = list[str | Who]


class RowPart(msgspec.Struct, array_like=True):
    kind: str
    text: Narration
    data: dict[str, Any] = {}
    is_wordless: bool = False
    """The row was to hold words, and held none."""


@dataclass(kw_only=True, slots=True)
class RowContent:
    row: Row
    used: Used
    rule: TypeRule
    type: str
    ignores_type: bool
    """Its rule says all that it is."""
    kind: str | None
    """What the map or the row's type says that it is."""
    is_exact: bool
    """The row names one of Terra's own kinds, so its text stands as it is."""
    is_private: bool
    is_tool: bool
    by_agent: bool
    has_target: bool
    failures: dict[str, str]

    def value(self, value: Value | None) -> Any:
        return evaluate(value, self.row.scope, self.used)


def parts_of(content: RowContent) -> tuple[list[RowPart], list[str]]:
    """The row's events, and the sorts of content in it that cannot be shown."""
    pieces = list(_pieces(content))
    unshown = [piece.text for piece in pieces if piece.kind is None]
    pieces = [piece for piece in pieces if piece.kind]
    parts = _missed_turn(content, pieces) or list(_parts(content, pieces))
    if not parts and unshown:
        parts = [RowPart(Kind.ACTED, [Who.SPEAKER, f" sends: {', '.join(unshown)}."])]
    elif not parts and content.by_agent and _is_a_row_of_speech(content):
        told: Narration = [Who.SPEAKER, " gives no words."]
        parts = [RowPart(Kind.TURN_MISSED, told, {"reason": Outcome.EMPTY}, is_wordless=True)]
    given = {key: content.value(value) for key, value in content.rule.data.items()}
    for part in parts[-1:]:
        part.data = part.data | {key: value for key, value in given.items() if not is_blank(value)}
        if content.rule.notable:
            part.data["notable"] = True
    return parts, unshown


def _is_a_row_of_speech(content: RowContent) -> bool:
    if content.kind or content.ignores_type:
        return content.kind == Kind.SAID
    has_the_field = any(
        path[0] in content.row.scope for path in paths_of(content.rule.text) if path
    )
    return bool(content.rule.text) and (has_the_field or not _details(content, set(content.used)))


def _is_silent_deed(content: RowContent, kind: str | None, pieces: list[MessagePiece]) -> bool:
    if content.ignores_type:
        return kind is None and bool(content.rule.tells)
    if pieces or not content.type:
        return False
    # `bid_ask` has a word of speech in its name, and is still none.
    is_mixed = bool(words_of(content.type) - WORDS["said"] - _PLAIN_SPEECH)
    is_doubtful = kind == Kind.SAID and is_mixed and not content.rule.kind
    return kind is None or (is_doubtful and bool(_details(content, set(content.used))))


def _pieces(content: RowContent) -> Iterator[MessagePiece]:
    for field in content.rule.thought:
        for piece in thoughts_in(content.value(field)):
            if piece.text.strip(" .…\n") and not is_missing(piece.text):
                yield piece
    text = content.value(content.rule.text)
    is_as_it_stands = not content.by_agent or (content.is_exact and content.kind != Kind.SAID)
    if not (is_as_it_stands and isinstance(text, str)):
        yield from _with_its_answer(pieces_of(text))
    elif text.strip():
        yield MessagePiece(Kind.SAID, plain_text(text))
    yield from tool_calls(content.value(content.rule.tools))


def _with_its_answer(pieces: list[MessagePiece]) -> list[MessagePiece]:
    """Where a reply has no speech, its other fields are its answer, and are kept as deeds."""
    if any(piece.kind == Kind.SAID for piece in pieces):
        return pieces
    return [MessagePiece(Kind.ACTED, f"{p.text}: {p.value}") if p.value else p for p in pieces]


def _missed_turn(content: RowContent, pieces: list[MessagePiece]) -> list[RowPart]:
    if not content.by_agent:
        return []
    words = "\n\n".join(piece.text for piece in pieces)
    if content.kind == Kind.TURN_MISSED:
        reason = failure_in(words, content.failures) or Outcome.UNAVAILABLE
        told: Narration = [
            Who.SPEAKER,
            f" misses a turn: {words or _details(content, content.used)}",
        ]
        told = [words] if content.is_exact else told
        return [RowPart(Kind.TURN_MISSED, told, {"reason": reason})]
    for piece in pieces:
        if piece.kind in OWN_WORDS and (found := failure_in(piece.text, content.failures)):
            told = [Who.SPEAKER, f" misses a turn. {THE_LOG_HAS}{words}"]
            return [RowPart(Kind.TURN_MISSED, told, {"reason": found})]
    return []


def _parts(content: RowContent, pieces: list[MessagePiece]) -> Iterator[RowPart]:
    kind = _settled_kind(content)
    words = "\n\n".join(piece.text for piece in pieces if piece.kind == Kind.SAID).strip()
    is_deed = kind is not None and kind not in OWN_WORDS
    deed = content.value(content.rule.deed)
    # Words beside a field for the deed are speech. Words in a row of a deed's type describe it.
    describes = is_deed and (
        is_blank(deed) or content.rule.kind or kind not in (Kind.ACTED, Kind.MOVED)
    )
    spoken = []
    for piece in pieces:
        if piece.kind != Kind.SAID:
            yield _of_piece(piece)
        elif not describes and piece.text.strip():
            spoken.append(_own_words(content, piece.text, None if is_deed else kind))
    failed = content.rule.failed and content.value(content.rule.failed)
    is_bare = content.ignores_type and not (words or content.rule.tells or holds(deed))
    if is_bare and kind == Kind.NARRATED:
        return
    if (
        is_deed
        or failed
        or _is_silent_deed(content, kind, pieces)
        or _is_a_deed(deed, kind, content)
    ):
        account = words if describes else ""
        yield _deed(content, kind if is_deed else None, deed, account, bool(failed))
    yield from spoken


def _settled_kind(content: RowContent) -> str | None:
    kind = content.kind
    if content.is_tool:
        return Kind.NARRATED
    if content.rule.kind or content.is_exact:
        return kind
    if content.ignores_type and not (content.rule.speaker or content.rule.role):
        return Kind.NARRATED
    if kind in (Kind.DIED, Kind.REMOVED) and content.by_agent == content.has_target:
        # An agent with a target only tries, and with neither there is nobody to lose.
        return Kind.ACTED if content.by_agent else Kind.NARRATED
    if kind in (Kind.VOTED, Kind.TURN_MISSED, Kind.MOVED) and not content.by_agent:
        return Kind.NARRATED
    if kind == Kind.THOUGHT and content.has_target and is_confidential(content.type):
        return Kind.SAID
    # An agent's summary or final word is still its own.
    return None if kind == Kind.NARRATED and content.by_agent else kind


def _is_a_deed(deed: Any, kind: str | None, content: RowContent) -> bool:
    return not is_blank(deed) and not (kind in OWN_WORDS and deed == content.type)


def _of_piece(piece: MessagePiece) -> RowPart:
    if piece.kind == Kind.ACTED:
        if piece.tool:
            return RowPart(Kind.ACTED, [Who.SPEAKER, f" uses {piece.text}"], {"tool": piece.tool})
        return RowPart(Kind.ACTED, [Who.SPEAKER, f": {piece.text}"])
    data = dict(TOOL_RESULT) if piece.kind == Kind.NARRATED else {}
    return RowPart(str(piece.kind), [piece.text], data)


def _own_words(content: RowContent, text: str, kind: str | None) -> RowPart:
    kind = Kind.THOUGHT if content.is_private else kind or Kind.SAID
    form = content.rule.form
    is_telling = content.kind in OWN_WORDS and words_of(content.type) - _PLAIN_SPEECH - {kind}
    if form is None and is_telling and not content.is_exact:
        form = content.type.replace("_", " ").lower()
    return RowPart(kind, [text], {"form": form} if form else {})


def _deed(content: RowContent, kind: str | None, deed: Any, words: str, failed: bool) -> RowPart:
    kind = Kind.REJECTED if failed else kind or (Kind.ACTED if content.by_agent else Kind.NARRATED)
    data = dict(TOOL_RESULT) if content.is_tool else {}
    if content.rule.cause:
        data["cause"] = content.rule.cause
    if content.rule.form:
        data["form"] = content.rule.form
    if content.rule.tells:
        return RowPart(kind, [*_told(content), *([f" “{words}”"] if words else [])], data)
    has_set_words = kind in (Kind.VOTED, Kind.DIED, Kind.REMOVED)
    if words and (content.is_exact or not has_set_words):
        return RowPart(kind, [words], data if is_blank(deed) else data | {"deed": deed})
    if not is_blank(deed) and (deed != content.type or not has_set_words):
        data["deed"] = deed
    details = _details(content, content.used)
    after = (f" ({details})" if details else "") + (f": {words}" if words else ".")
    return RowPart(kind, [*_usual_narration(content, kind, deed), after], data)


def _told(content: RowContent) -> Iterator[str | Who]:
    for position, piece in enumerate(PLACEHOLDER.split(content.rule.tells or "")):
        if position % 2 == 0:
            yield piece
        elif piece in ("speaker", "to"):
            yield Who[piece.upper()]
        else:
            yield _readable(content.value(piece))


def _usual_narration(content: RowContent, kind: str, deed: Any) -> Narration:
    if kind == Kind.VOTED:
        return (
            [Who.SPEAKER, " votes for ", Who.TO] if content.has_target else [Who.SPEAKER, " votes"]
        )
    if kind in (Kind.DIED, Kind.REMOVED):
        return [Who.SPEAKER, " dies" if kind == Kind.DIED else " is out of the game"]
    what = (
        (content.type or kind).replace("_", " ") if is_blank(deed) else _readable(deed).rstrip(".")
    )
    told: Narration = [Who.SPEAKER, f": {what}"] if content.by_agent else [what.capitalize()]
    return [*told, " → ", Who.TO] if content.has_target else told


def _details(content: RowContent, used: Used) -> str:
    """A row with no words is told by its short fields, which are added to `used`."""
    details: list[str] = []
    for name, value in content.row.fields.items():
        if (name,) in used or is_blank(value) or len(details) == MOST_DETAILS:
            continue
        is_bookkeeping = words_of(name) & (WORDS["not_words"] | {"key", "secret", "password"})
        if is_bookkeeping or is_private(name) or folded(name) in _OF_THE_LOG:
            continue
        is_wanted = not isinstance(value, dict)
        if is_wanted and len(text := _readable(value)) <= LONGEST_DETAIL:
            details.append(f"{name.replace('_', ' ').strip()}: {text}")
            used.add((name,))
    return "; ".join(details)


def _readable(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_readable, value))
    if isinstance(value, dict):
        return ", ".join(f"{key} {_readable(inner)}" for key, inner in value.items())
    return as_text(value)
