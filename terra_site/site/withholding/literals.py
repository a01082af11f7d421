"""A rule that is plain text: its spellings, and where a word ends."""

import re
import unicodedata
from collections.abc import Iterator

import regex

# These set no space between words (Korean, before particles), so a rule matches anywhere in them.
_SCRIPTS = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")
_UNSPACED = "".join(rf"\p{{scx={script}}}" for script in _SCRIPTS)
_BETWEEN_WORDS = r"(?:[\s_*`\u2010-\u2014-]+|[.+]|(?-i:(?<=[a-z])(?=[A-Z])))"
_SPACED_LETTER = regex.compile(rf"(?![{_UNSPACED}])[\p{{L}}\p{{M}}]")
_BETWEEN_DIGITS = r"[\s()./,'’_*`\u200b\u2010-\u2015\u2212-]{0,3}"
# With fewer, as in `12:30` or `4.10`, the same digits are as a rule something else.
_FEWEST_DIGITS = 5
# A telephone number starts with a zero at home, and with its country's code abroad.
_DIALLED = re.compile(r"(?:(?:\+|00)\d{1,3}[ .-]+(?:\(0\))?|\(?0)(?P<own>(?:[ ().-]*\d){8,12})")
_DIALLING = rf"(?:(?:\+|00)\d{{1,3}}{_BETWEEN_DIGITS})?(?:0{_BETWEEN_DIGITS})?"
_ZEROS = "0０٠۰०"
_POSSESSIVE_IN_ID = re.compile(r"s[-_]\w")
_WORD_AT_END, _WORD = regex.compile(r"(?r)\w{0,40}"), regex.compile(r"\w{0,40}")


def literal_pattern(literal: str) -> re.Pattern[str]:
    """In any letter case, spaced or hyphenated, and with or without its accents and apostrophes."""
    composed, decomposed = (unicodedata.normalize(form, literal) for form in ("NFC", "NFD"))
    bare = regex.sub(r"(?<=[A-Za-z])\p{M}+", "", decomposed)
    forms = [literal, composed, decomposed, bare, composed.casefold()]
    # An id keeps only the words: `St. John & Sons` is `st-john-sons`.
    words = re.findall(r"\w+", re.sub("['’]", "", bare))
    if bare.isascii() and sum(word.isalpha() for word in words) > 1:
        forms.append(" ".join(words))
    patterns = [*map(_spaced_anyhow, dict.fromkeys(forms)), *_grouped_anyhow(composed.strip())]
    return re.compile("|".join(patterns), re.IGNORECASE)


def name_parts(literal: str) -> list[str]:
    """The words of a full name, each of which may give it away alone."""
    words = regex.findall(r"\p{L}[\p{L}\p{M}'’]+", literal)
    names = [word for word in words if not word.islower()] or words
    return names if len(words) > 1 else []


def _grouped_anyhow(literal: str) -> Iterator[str]:
    """A number, or a code that holds one, however its digits are grouped."""
    if sum(map(str.isdecimal, literal)) < _FEWEST_DIGITS:
        return
    if dialled := _DIALLED.fullmatch(literal):
        yield _DIALLING + _in_any_groups(dialled["own"])
    elif re.fullmatch(r"\+\d{10,}", literal):  # It does not say where the country's code ends.
        yield from (f"0?{_in_any_groups(literal[start:])}" for start in (2, 3, 4))
    elif re.fullmatch(r"(?:[ ().-]*\d){9,11}", literal):
        yield _DIALLING + _in_any_groups(literal)
    yield _in_any_groups(literal)


def _in_any_groups(text: str) -> str:
    return _BETWEEN_DIGITS.join(
        f"[{''.join(chr(ord(zero) + int(c)) for zero in _ZEROS)}]" if c.isdecimal() else c
        for c in text
        if c.isalnum()
    )


def _spaced_anyhow(form: str) -> str:
    words = re.split(r"\s+|(?<=\w)-(?=\w)", form.strip())
    spaced = _BETWEEN_WORDS.join(map(re.escape, words))
    # An id drops the apostrophe of O'Brien.
    return re.sub(r"(?<=\w)(['’])(?=\w\w\w)|['’]", lambda m: "['’]?" if m[1] else "['’]", spaced)


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether no word runs on at either end. `ann2`, `AnnSmith` and `anns-house` hold Ann."""
    possessive = text[end - 1].isalpha() and _POSSESSIVE_IN_ID.match(text, end)
    return not _runs_on(text, start) and (bool(possessive) or not _runs_on(text, end))


def _runs_on(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return False
    before, after = text[at - 1], text[at]
    if _SPACED_LETTER.match(before) and _SPACED_LETTER.match(after):
        return not (before.islower() and after.isupper())
    return before.isdigit() and after.isdigit()


def word_round(text: str, start: int, end: int) -> str:
    before, after = _WORD_AT_END.match(text, 0, start), _WORD.match(text, end)
    return text[before.start() if before else start : after.end() if after else end]
