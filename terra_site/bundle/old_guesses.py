"""Tell which of the guesses that Terra once imported unasked were of plain logs.

The logs are not at hand, so this goes by the stored map and by what it left unused. It describes
maps as they were then, and so does not follow today's guesser. In doubt, a log was not plain.
"""

import re
from functools import lru_cache
from pathlib import Path

import yaml
from msgspec.structs import replace

from terra_site.bundle import layout
from terra_site.bundle.manifest import Manifest, Understanding

_SPEAKER = re.compile(
    r"(speaker|agent|sender|author|actor|character|player|persona|participant|user)(name|id)?"
    r"|name|from|who|role"
)
_WORDS = re.compile(r"(message)?(text|content)|message|msg|utterance|line|body|speech|statement")
_ONLY_LABELS = frozenset({
    *("to", "audience", "place", "scene", "time", "day", "model", "lab", "tier", "stand_in"),
    *("name", "runs", "title", "description", "sheet", "by_column", "cast", "kind", "private"),
    *("thought", "tools"),
})  # fmt: skip
_MAY_HOLD_LINES = re.compile(
    r"thought|think|reasoning|scratch|reflect|private|response|repl(y|ies)|answer|message|text"
    r"|content|speech|chat|action|output|vote|log|\(within",
    re.IGNORECASE,
)
_ONE_FIELD = re.compile(r'(?:\w+\.)*(\w+|"[^"]+")')


def with_old_guess_judged(manifest: Manifest, bundle: Path) -> Manifest:
    """The manifest, in which a guess that was of a plain log is now said to be."""
    source = manifest.source
    if not (source and source.understood and source.understood.is_unconfirmed):
        return manifest
    try:
        log_map = (bundle / layout.INPUTS / layout.IMPORT_MAP).read_text("utf-8")
    except (OSError, UnicodeError):
        return manifest
    if not (_is_plain_map(log_map) and _left_no_lines(source.understood)):
        return manifest
    understood = replace(source.understood, trusted_as="plain")
    return replace(manifest, source=replace(source, understood=understood))


@lru_cache(maxsize=256)
def _is_plain_map(text: str) -> bool:
    """One list of rows of one type, whose speaker and words are fields of the usual names."""
    try:
        fields = dict(yaml.safe_load(text))
    except (yaml.YAMLError, TypeError, ValueError, RecursionError):
        return False
    speakers = [fields.pop(key) for key in ("speaker", "role") if key in fields]
    words, rows = fields.pop("text", None), fields.pop("rows", "rows")
    return (
        bool(speakers)
        and all(_SPEAKER.fullmatch(_name_of(speaker)) for speaker in speakers)
        and bool(_WORDS.fullmatch(_name_of(words)) and _name_of(rows))
        and fields.keys() <= _ONLY_LABELS
    )


def _name_of(value: object) -> str:
    """The letters of a field's own name. Empty for anything more than a path to one field."""
    path = _ONE_FIELD.fullmatch(value) if isinstance(value, str) else None
    return re.sub(r"[\W_]", "", path[1]).lower() if path else ""


def _left_no_lines(understood: Understanding) -> bool:
    """A row with no words, beside unused fields, may have been a move and not a missed turn."""
    has_wordless = any(each.startswith("Rows with no words") for each in understood.warnings)
    return not (
        any(map(_MAY_HOLD_LINES.search, understood.unused_fields))
        or (has_wordless and understood.unused_fields)
    )
