"""Compare texts in any script, and tell what a field's name means.

Texts are compared by their phrases: the stretches between marks of punctuation. A phrase stays the
same when a reader cuts a line out of a reply, or a log quotes it in a prompt or in JSON.
"""

import re
from functools import lru_cache

_MARKS = (
    r"\x00-\x1f!-/:-@\[-`{-\xbf\u060c\u061f\u0964\u2000-\u2bff\u3000-\u303f\ud800-\udfff"
    r"\ufe00-\ufe0f\uff01-\uff0f\uff1a-\uff1f\U0001f000-\U0001ffff"
)
_PHRASE = re.compile(rf"[^ {_MARKS}][^{_MARKS}]+[^ {_MARKS}]")
_ESCAPE = re.compile(r"\\{1,8}(?:u([0-9a-fA-F]{4})|[nrt])")
_WITHOUT_SPACES = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"(?<!\S)[^\s\d]+(?!\S)")
_SENTENCE_END = re.compile(r"[^\d\s][.!?…。\uff01\uff1f\u061f\u0964][\"'”»」*)]*(?:\s|<|$)")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")

PRIVATE = re.compile(
    r"\b(?:think(?:ing)?|thoughts?|reason(?:s|ing)?|rationale|scratch ?pad|reflections?|monologue"
    r"|private|secret|hidden|inner|cot|gedanken?|pensées?|raisonnement|pensamientos?|razonamiento"
    r"|pensamentos?|raciocínio|мысл[ьи]|рассуждени[ея])\b|思考|想法|推理|内心|心声|생각|속마음|추론",
    re.I,
)
SPOKEN = re.compile(
    r"\b(?:text|content|message|msg|utterance|statement|speech|says?|said|words|reply|response"
    r"|answer|chat|public)\b"
)


def phrases(text: str) -> list[str]:
    if "\\" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "\n", text)
    return _PHRASE.findall(text)


def word_count(text: str) -> int:
    """Of its start. In a script without spaces, two characters count as a word."""
    start = text[:400]
    return len(_WORD.findall(start)) + len(_WITHOUT_SPACES.findall(start)) // 2


def is_prose(text: str) -> bool:
    """A sentence or more, as against a name, a label or a date."""
    words = word_count(text)
    return words >= 8 or (words >= 3 and _SENTENCE_END.search(text[:400]) is not None)


@lru_cache(4096)
def spelt_out(name: str) -> str:
    """`playReason` and `play_reason` are both `play reason`."""
    return " ".join(_NAME_PART.findall(name[:200])).lower()


@lru_cache(4096)
def is_named_private(name: str) -> bool:
    words = spelt_out(name)
    return bool(PRIVATE.search(words)) and not re.search(r"\b(finish|stop|end|public)\b", words)


def quoted(text: str, most: int = 50) -> str:
    """Its start, on one line, and safe to print."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: most * 4]).split())
    return f"“{line[:most].rstrip()}…”" if len(line) > most else f"“{line}”"
