"""What the files hold and the bundles lack: prose, deeds, and turns that were not missed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from terra_site.bundle import Kind
from terra_site.bundle.events import OWN_WORDS, THE_LOG_HAS
from terra_site.importers.audit.evidence import Evidence, Faults
from terra_site.importers.audit.raw import LINE, Record, Value
from terra_site.importers.audit.text import (
    PRIVATE,
    SPOKEN,
    is_named_private,
    is_prose,
    phrases,
    quoted,
    spelt_out,
    word_count,
)

# How a run was set up, and how it came out, is not its talk.
_NOT_TALK = re.compile(
    r"\b(?:tools|functions|schema|parameters|config|configuration|settings|specification|personas?"
    r"|description|system prompt|system message|winners?|scores?|rewards?|outcome|reductions)\b"
)
_DEED = re.compile(
    r"(?:\w+ )?(?:votes?|voted|ballots?|bids?|moves?|actions?|offer|guess|clue|choice|decision)"
    r"(?: (?:for|target|ask|cast|taken|amount))?"
)
_NO_DEED = re.compile(r"\b(?:max|min|num|n|total|legal|available|valid|possible|tool|up|down|is)\b")
_OF_SPEAKING = re.compile(r"speak|sa(?:y|id)|talk|chat|message|reply|think|none|$")
_MOST_SOUGHT = 20
_TAG = re.compile(r"</?[\w -]{1,30}>")
_TAGGED = re.compile(r"<([^<>/\n]{2,30})>([^<]+)</\1>")


def unread_prose(evidence: Evidence) -> Faults:
    by_field: dict[str, list[Value]] = defaultdict(list)
    for value in evidence.raw.values:
        if not value.is_ignored:
            by_field[value.path].append(value)
    found = []
    for path, values in by_field.items():
        if _NOT_TALK.search(spelt_out(path)):
            continue
        distinct = {value.text: value for value in reversed(values)}
        unread = {
            lost: value
            for value in reversed(distinct.values())
            if (lost := _unread_part(value, evidence.kept.has_phrase))
        }
        if len(unread) == 1 < len(distinct) and _is_a_placeholder(unread, values):
            continue
        if unread and _is_talk_lost(evidence, list(unread.values()), len(distinct)):
            found.append((path, unread))
    for path, unread in sorted(found, key=lambda each: -sum(map(len, each[1]))):
        # A reader may join texts with a space, or cut one at a space, which changes its phrases.
        sought = islice(unread.items(), _MOST_SOUGHT)
        surely = (each for each in sought if _unread_part(each[1], evidence.kept.has_within))
        if not (first := next(surely, None)):
            continue
        lost, value = first
        count = f"{len(unread):,} {'text' if len(unread) == 1 else 'texts'}"
        if path == LINE:
            what, mend = "Lines of the file are", "match them with a pattern"
        else:
            what, mend = f"Prose in {quoted(path, 80)} is", _mend(evidence, "read the field")
        yield f"{what} not read ({count}): {mend}.", value.record.place, lost


def _is_a_placeholder(unread: dict[str, Value], field: list[Value]) -> bool:
    """Such as "No reason given.", which a harness writes where a model wrote nothing."""
    (value,) = unread.values()
    return sum(other.text == value.text for other in field) > 2


def _mend(evidence: Evidence, advice: str) -> str:
    if evidence.kept.is_by_a_map:
        return f"{advice}, or list it under ignore"
    return "the reader of this format leaves it out, but a map can read it"


def _unread_part(value: Value, is_kept: Callable[[str], bool]) -> str:
    """The prose of a value that is nowhere in the bundles, if it is private or most of it."""
    own = phrases(_TAG.sub("\n", value.text))
    lost = [phrase for phrase in own if not is_kept(phrase)]
    if not lost:
        return ""
    for tag, words in _TAGGED.findall(value.text) if "</" in value.text else ():
        if is_named_private(tag) and (inner := phrases(words)) and set(inner) <= set(lost):
            return str(words)
    is_labelled = any(len(phrase) < 30 and PRIVATE.fullmatch(phrase) for phrase in lost)
    if 2 * sum(map(len, lost)) < sum(map(len, own)) and not is_labelled:
        return ""
    if len(lost) == len(own):
        is_words = is_prose(value.text) or (_is_named_talk(value) and word_count(value.text) > 1)
        return value.text if is_words else ""
    is_words = is_prose(value.text) and any(word_count(phrase) > 2 for phrase in lost)
    return " … ".join(lost) if is_words else ""


def _is_named_talk(value: Value) -> bool:
    return is_named_private(value.key) or bool(SPOKEN.search(spelt_out(value.key)))


def _is_talk_lost(evidence: Evidence, unread: list[Value], distinct: int) -> bool:
    kept, first = evidence.kept, unread[0]
    if kept.is_cut:
        # The rest of the field may be in the part of the bundles that was not looked at.
        return len(unread) == distinct > kept.runs
    if len(unread) <= kept.rows_left_out and len(unread) < distinct:
        return False
    if first.path == LINE:
        # Which lines a map skips cannot be known without its patterns.
        return not kept.skips_rows and len(unread) > max(2, distinct // 20)
    if not _is_named_talk(first):
        # A format's own reader knows its bookkeeping. And a field of labels may have a long one.
        is_usual = 10 * len(unread) > evidence.raw.filled[first.path] or len(unread) == distinct
        return kept.is_by_a_map and is_usual and len(unread) > kept.runs
    # One text for each run is its title or its task, unless it is plainly somebody's.
    sorts = (first.key, *(record.type() for record in first.record.lineage()))
    is_somebodys = any(map(is_named_private, sorts)) or bool(evidence.agents_in(first.record))
    is_somebodys |= any(each.fields.get("role") == "assistant" for each in first.record.lineage())
    holds_the_talk = first.record in evidence.around_speech
    is_partly_read = len(unread) < distinct
    return len(unread) > kept.runs or is_partly_read or (is_somebodys and not holds_the_talk)


def dropped_deeds(evidence: Evidence) -> Faults:
    deeds = sum(
        line.event.kind not in (*OWN_WORDS, Kind.TURN_MISSED, Kind.NARRATED)
        or (line.event.kind == Kind.NARRATED and len(line.event.text.split()) > 2)
        for line in evidence.kept.lines
    )
    by_field: dict[str, list[tuple[Record, object]]] = defaultdict(list)
    for record in evidence.raw.records:
        for key, deed in _deeds_in(record):
            path = f"{record.path}.{key}".lstrip(".")
            is_a_column = record in evidence.spoken_records and not (
                isinstance(deed, str) and deed in evidence.kept.agents
            )
            if not (is_a_column or evidence.raw.ignores(path) or _NOT_TALK.search(spelt_out(path))):
                by_field[path].append((record, deed))
    for path, rows in by_field.items():
        if deeds == 0 or (len(rows) > 4 * deeds and evidence.agents_in(rows[0][0])):
            yield (
                f"Votes, bids or moves in {quoted(path, 80)} are dropped ({len(rows):,}): "
                f"{_mend(evidence, 'read the field as deeds')}.",
                rows[0][0].place,
                str(rows[0][1]),
            )


def _deeds_in(record: Record) -> Iterator[tuple[str, object]]:
    for key, value in record.fields.items():
        is_a_type = spelt_out(key) in ("type", "kind", "event", "event type")
        name = value[:80] if is_a_type and isinstance(value, str) else key
        if not _names_a_deed(name) or value in (None, [], {}):
            continue
        if not (isinstance(value, str) and _OF_SPEAKING.match(value.strip().lower())):
            yield key, value


@lru_cache(4096)
def _names_a_deed(name: str) -> bool:
    return bool(_DEED.fullmatch(spelt_out(name))) and not _NO_DEED.search(spelt_out(name))


def false_missed_turns(evidence: Evidence) -> Faults:
    """A row that is like a spoken one, but for its blank words, is a missed turn. No other is."""
    missed = [
        line
        for line in evidence.kept.lines
        if line.event.kind == Kind.TURN_MISSED
        and line.event.data.get("reason") == "empty"
        and not (line.event.call or THE_LOG_HAS in line.event.text)
    ]
    if not missed or evidence.raw.is_plain_text:
        return
    spoken = evidence.spoken_records
    keys, types = {value.key for value in evidence.spoken}, {record.type() for record in spoken}
    usual = {key for record in spoken for key in _filled(record)}
    paths = {record.path for record in spoken}
    blank, others = 0, []
    for record in evidence.raw.records:
        filled = _filled(record)
        words = {key for key in record.fields if key in keys or SPOKEN.fullmatch(spelt_out(key))}
        if words & filled:
            continue
        if words and (not spoken or (filled <= usual and record.type() in types)):
            blank += 1
        elif record.path in paths and missed[0].name in record.labels().values():
            others.append(record)
    if len(missed) > blank and (others or not evidence.raw.is_cut):
        yield (
            f"Turns are called missed that the log does not call so ({len(missed) - blank:,}): "
            "say what those rows are, under types.",
            others[0].place if others else evidence.raw.name,
            missed[0].event.text,
        )


def _filled(record: Record) -> set[str]:
    return {
        key
        for key, value in record.fields.items()
        if (value.strip() if isinstance(value, str) else value not in (None, [], {}))
    }
