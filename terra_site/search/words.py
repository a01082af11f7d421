"""Text to searchable words. Each pattern means the same to `regex` and to a browser."""

import re
import unicodedata

import regex

_APOSTROPHE = "['`\u2018\u2019\u02bb\u02bc]"
_ACCENTS = r"\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\u0591-\u05bd\u064b-\u0652"
_INVISIBLE = r"\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f"
_SCRIPTS = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar")
# These set no space between words (Korean, before particles), so each character is a word.
_UNSPACED = "".join(rf"\p{{Script={script}}}" for script in _SCRIPTS) + "\u30fc"
_NOT_WORD = r"\p{C}\p{P}\p{S}\p{Z}"

_PLAIN_LETTERS = {"ς": "σ", "ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
# So that Iris’s is found by Iris, and l’école by école. Any other apostrophe joins.
_APOSTROPHES = (
    (rf"{_APOSTROPHE}(?<=s.)s(?!\p{{L}})", ""),
    (rf"{_APOSTROPHE}(?<=(?<!\p{{L}})(?:l|d|qu).)", " "),
    (_APOSTROPHE, ""),
)
RESPELLINGS = ((f"[{_ACCENTS}{_INVISIBLE}]", ""), *_PLAIN_LETTERS.items(), *_APOSTROPHES)
WORD = rf"[^{_NOT_WORD}{_UNSPACED}]+|[^{_NOT_WORD}]"
EMOJI = r"\p{Extended_Pictographic}"
# Typed for an apostrophe, but Unicode would decompose it to a space.
ACUTE = "\u00b4"

_RESPELT_LETTER = re.compile(f"[{_ACCENTS}{_INVISIBLE}{''.join(_PLAIN_LETTERS)}]")
_APOSTROPHE_RULES = [(regex.compile(pattern), spelling) for pattern, spelling in _APOSTROPHES]
_WORD = regex.compile(WORD)
_EMOJI = regex.compile(EMOJI)
_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))


def fold(text: str) -> str:
    """`text` without case, accents or apostrophes."""
    text = unicodedata.normalize("NFKD", text.replace(ACUTE, "'")).lower()
    text = _RESPELT_LETTER.sub(lambda found: _PLAIN_LETTERS.get(found[0], ""), text)
    for pattern, spelling in _APOSTROPHE_RULES:
        text = pattern.sub(spelling, text)
    return unicodedata.normalize("NFC", text)


def words_in(text: str) -> list[str]:
    # Most lines are plain, and this is several times quicker for them.
    plain = text.lower() if text.isascii() and "'" not in text and "`" not in text else fold(text)
    if plain.isascii():
        return plain.encode().translate(_ASCII_WORDS).decode().split()
    return list(_WORD.findall(plain))


def tokens_in(text: str) -> list[str]:
    """What is indexed: the words, then any emoji, which thus never break a phrase."""
    return words_in(text) + emoji_in(text)


def emoji_in(text: str) -> list[str]:
    return [] if text.isascii() else list(_EMOJI.findall(text))


def name_key(name: str) -> str:
    """What a filter compares, so that `model:GPT-5.1` and `model:"gpt 5 1"` are the same."""
    return " ".join(tokens_in(name))
