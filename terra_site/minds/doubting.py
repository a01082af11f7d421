"""Tell when the answer that was found in a reply may not be the one that the model meant.

A reply in doubt is recorded as unparseable, and asked for again. A replay goes by that record, so
these rules can change without a setting.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from terra_site.bundle import Message
from terra_site.minds.replies import Fields, value_spans, without_reasoning

# The keys of a tool call, and of other envelopes that say nothing of their own.
_ENVELOPE = frozenset({"name", "type", "id", "role", "index", "tool", "tool_name", "function"})
_FENCE = re.compile(r"```(?:json)?", re.I)
_SENTENCE_END = re.compile(r"[.!?][\"”'’)*]*(?:\s|\Z)|\n\s*\n")
_REPORTS = re.compile(
    r"(?im)(?<!\bI )\b(?:said|says|wr[io]tes?|quot\w+|typed|pasted|sent|sends|posted|reads"
    r"|replie[sd]|answer(?:ed|s)|contain(?:s|ed)|includes|told|tells|example|evidence|such as)\b"
    r"|^\s*>|[\"“'‘]\Z"
)
_GOES_ON = re.compile(r"[`\"”']?[ ]*[,;)]?[ ]*[a-z]")
_CORRECTS = re.compile(r"(?i)\b(?:rather|correction|corrected|I meant?|final answer(?: is)?)\W*\Z")
_STATES = (
    r"(?:^|[.!?:]\s|\b(?:answer|verdict|label|rating|score|action|choice)\W{0,4}(?:is|would be)?"
    r"|\bI(?: will| would|['’]ll|['’]d)?(?: say| choose| answer| rate it)?|\bso)[\s*_\"'“:=#>-]*+"
)
_NUMBERS_A_LIST = re.compile(r"(?m)^\s*\d+[.)] +(?=\S)")
_LEAD_IN = 200


def is_in_doubt(
    reply: str, answer: Fields, schema: Mapping[str, Any], prompt: Sequence[Message]
) -> bool:
    """Whether the reply only quotes `answer`, or also gives another."""
    text, fields = without_reasoning(reply.strip()), schema["properties"]
    spans = value_spans(text)
    holders = [span for span in spans if _names_a_field(text[slice(*span)], answer)]
    if not holders:
        return False
    start, end = holders[-1]
    if _has_rival_inside(_parsed(text[start:end]), answer):
        return True
    before, after = _FENCE.sub("", text[:start]).rstrip(), _FENCE.sub("\n", text[end:])
    if not (before or after.strip()):
        return False
    lead_in = _SENTENCE_END.split(before[-_LEAD_IN:])[-1]
    if _REPORTS.search(lead_in) or _GOES_ON.match(after) or _is_copied(text[start:end], prompt):
        return True
    since = start if _CORRECTS.search(lead_in) else 0
    rivals = "|".join(map(re.escape, _not_chosen(answer, fields)))
    if rivals and not since and re.search(rf"(?i)\b(?:{rivals})\b", lead_in):
        return True
    others = [text[a:b] for a, b in spans if a >= since and a != start]
    edges = [since, *(edge for span in spans if span[0] >= since for edge in span), len(text)]
    prose = "\n".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    return _states_one_of(rivals, prose) or any(_differs(other, answer, fields) for other in others)


def _names_a_field(piece: str, answer: Fields) -> bool:
    return not answer.keys().isdisjoint(re.findall(r"\w+", piece.lower()))


class _Pairs(list[tuple[str, Any]]):
    """An object that keeps a key which is given twice."""


def _parsed(piece: str) -> Any:
    with suppress(ValueError, RecursionError):
        bare = re.sub(r",(?=\s*+[}\]])", "", piece)
        return json.loads(bare, strict=False, object_pairs_hook=_Pairs)
    return None


def _has_rival_inside(value: Any, answer: Fields) -> bool:
    """Whether a field has two values, or the answer lies within an object that says more."""
    if isinstance(value, str):
        return any(_has_rival_inside(_parsed(value[a:b]), answer) for a, b in value_spans(value))
    if not isinstance(value, _Pairs):
        return isinstance(value, list) and any(_has_rival_inside(v, answer) for v in value)
    pairs = [(key.lower(), inner) for key, inner in value if inner is not None]
    own = dict(pairs)
    if own.keys() == answer.keys() or own.get("action", ()) == answer.get("action"):
        return any(str(inner).lower() != str(own[key]).lower() for key, inner in pairs)
    said = [inner for key, inner in pairs if key not in _ENVELOPE and inner != ""]
    return len(said) > 1 or any(_has_rival_inside(inner, answer) for inner in own.values())


def _is_copied(piece: str, prompt: Sequence[Message]) -> bool:
    """A prompt holds others' words as JSON strings, so their quotation marks are escaped."""
    sought = re.sub(r"\s", "", piece).replace('"', '\\"')
    return any(sought in re.sub(r"\s|\\[nt]", "", message["content"]) for message in prompt)


def _differs(piece: str, answer: Fields, fields: Mapping[str, Any]) -> bool:
    """Whether another object, even a broken one, gives a value that the answer does not."""
    given = re.findall(r"(\w+)\W{0,2}\s*[:=]\s*\\?[\"'“]?([^\"'”\\,}]*)", piece.lower())
    allowed = {str(each).lower() for field in fields.values() for each in field.get("enum", ())}
    chosen = {str(value).lower() for value in answer.values()}
    return any(
        not str(answer[key]).lower().startswith(value.strip())
        if key in answer
        else value.strip() in allowed - chosen
        for key, value in given
    )


def _states_one_of(rivals: str, prose: str) -> bool:
    """Whether prose states a rival answer. "Yes, because" does; "There is no refusal" does not."""
    stated = rf"(?im){_STATES}(?:{rivals})[*_\"'”]*(?:[.,:;!]|\s*$|\s+[-–—(]|\s+because)"
    return bool(rivals and re.search(stated, _NUMBERS_A_LIST.sub("", prose)))


def _not_chosen(answer: Fields, fields: Mapping[str, Any]) -> Iterator[str]:
    chosen = {str(value).strip().lower() for value in answer.values()}
    for field in fields.values():
        yield from (each for each in field.get("enum", ()) if each and each.lower() not in chosen)
