"""What the names in a log probably mean. The words are in `vocabulary.yml`."""

import re
from functools import lru_cache
from pathlib import Path

import yaml

from terra_site.bundle import Kind
from terra_site.importers import rows

_TABLE = yaml.safe_load(Path(__file__).with_suffix(".yml").read_bytes())

FIELDS: dict[str, list[str]] = {role: names.split() for role, names in _TABLE["fields"].items()}
WORDS = {meaning: frozenset(words.split()) for meaning, words in _TABLE["words"].items()}
SPEAKERS = {sort: frozenset(names.split()) for sort, names in _TABLE["speakers"].items()}
HINTS = {meaning: frozenset(words.split()) for meaning, words in _TABLE["hints"].items()}
CHAT_ROLES = SPEAKERS["assistants"] | SPEAKERS["harness"] | {"user"}
WON = {word: won for won, words in _TABLE["won"].items() for word in words.split()}

_MISSING = frozenset(_TABLE["missing"].split())
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ONLY_UNHEARD = frozenset({"private", "privately", "secret", "hidden", "strategy", "planning"})
_LONGEST_TYPE = 60

folded = lru_cache(maxsize=8192)(rows.folded)


@lru_cache(maxsize=8192)
def words_of(name: str) -> frozenset[str]:
    """The words of a name in snake case, camel case or plain writing."""
    return frozenset(word.lower() for word in _WORD.findall(name))


def is_missing(cell: str) -> bool:
    """Whether a cell is a way of writing that there is no value."""
    return len(cell) < 12 and cell.strip().lower() in _MISSING


def is_private(name: str) -> bool:
    """Whether a field of this name holds words that nobody was meant to hear."""
    words = words_of(name)
    return bool(words & WORDS["thought"]) and not words & WORDS["not_words"]


def is_surely_private(name: str) -> bool:
    """`inner_monologue` and `private_notes` are. `reason` and `judge_reasoning` need not be."""
    words = words_of(name)
    rest = words - HINTS["fillers"] - HINTS["unheard"]
    allowed = WORDS["thought"] if words & HINTS["unheard"] else HINTS["thoughts"]
    return bool(rest) and rest <= allowed and "public" not in words


def is_confidential(name: str) -> bool:
    """Whether a type such as `private` could as well be words for one listener as a thought."""
    return words_of(name) & WORDS["thought"] <= _ONLY_UNHEARD


def is_harness(speaker: str) -> bool:
    return folded(speaker) in SPEAKERS["harness"]


def is_narrator(speaker: str) -> bool:
    return is_harness(speaker) or folded(speaker) in SPEAKERS["hosts"]


@lru_cache(maxsize=8192)
def kind_of_type(name: str) -> Kind | None:
    """What a type of row probably is. None where its name does not say."""
    words = words_of(name) if len(name) <= _LONGEST_TYPE else frozenset()
    if (snake := re.sub(r"[\s-]+", "_", name.strip().lower())) in list(Kind):
        return Kind(snake)
    is_talk = bool(words & WORDS["said"])
    # A private chat is still heard by someone.
    if words & (WORDS["thought"] - _ONLY_UNHEARD if is_talk else WORDS["thought"]):
        return Kind.THOUGHT
    for kind in (Kind.TURN_MISSED, Kind.REMOVED, Kind.DIED, Kind.VOTED):
        if words & WORDS[kind] and (kind == Kind.TURN_MISSED or not is_talk):
            return Kind.NARRATED if words & WORDS["not_itself"] else kind
    if words & {"tool", "function"}:
        return Kind.NARRATED if words & {"result", "response", "output"} else Kind.ACTED
    if is_talk:
        return Kind.SAID
    return next((k for k in (Kind.MOVED, Kind.ACTED, Kind.NARRATED) if words & WORDS[k]), None)
