"""The owner's rules under `redact`: what they match in a text, however it is spelt or escaped."""

import html
import json
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from urllib.parse import unquote

import msgspec
import regex

from terra_site.bundle.events import storable
from terra_site.site.publishing import Pattern
from terra_site.userfiles import YamlFile

Span = tuple[int, int]

MARK = "[redacted]"
_MOST_LONGER_WORDS = 20

# A line break in raw JSON ends a word, and is no letter n.
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
# A pattern that looks at what is round it may match a field, but not the file that holds the field.
_ANCHOR = re.compile(r"(?<!\[)\^|\$|\\[AZ]|\(\?<?[=!]")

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

# One character each. The backslashes double whenever JSON is stored in JSON.
_ESCAPE = re.compile(
    r"""(?=[\\&%])(?:
      \\{1,8}u[dD][89abAB][0-9a-fA-F]{2} \\{1,8}u[0-9a-fA-F]{4}
    | \\{1,8}(?:u[0-9a-fA-F]{4} | ["/nrt]) | \\\\
    | &(?:amp;)?\#?[A-Za-z0-9]{1,31};
    | %[0-7][0-9a-fA-F] | %[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3}
    )""",
    re.VERBOSE,
)

_COMPUTED = re.compile(r"[0-9a-f]{8,}|[A-Za-z0-9+/]{40,}|(?<![\w.])\d{1,6}\.\d+(?![\w.])")
# The hash that names a part of a prompt, and the longest text that turns up in one by chance.
_PART_NAME, _LONGEST_IN_PART_NAME = re.compile(r"[A-Za-z0-9_-]{12}"), 6
# A telephone number has at least seven. Times, counts and years have fewer.
_MOST_DIGITS_IN_FIGURE = 6


class Matches(msgspec.Struct):
    """What the rules met, by their places in the list."""

    used: set[int] = set()
    longer_words: dict[int, set[str]] = {}
    """Words that hold a rule's text, and were left."""
    parts: dict[int, set[str]] = {}
    """Words of a full name that stood alone, and were left."""


class Redactor:
    def __init__(self, rules: Sequence[str | Pattern]) -> None:
        self._rules = [
            (re.compile(rule.regex), False)
            if isinstance(rule, Pattern)
            else (_literal_pattern(rule), True)
            for rule in rules
        ]
        self._anchored = any(_ANCHOR.search(r.regex) for r in rules if isinstance(r, Pattern))
        self._parts_unseen = {
            (number, part): _literal_pattern(part)
            for number, rule in enumerate(rules)
            for part in (_name_parts(rule) if isinstance(rule, str) else ())
        }
        self.changes = 0
        self.matches = Matches(set(), defaultdict(set), defaultdict(set))

    def text(self, text: str) -> str:
        left = self.blanked(text, self.spans(text))
        for (number, part), pattern in list(self._parts_unseen.items()):
            if any(is_whole(left, *found.span()) for found in pattern.finditer(left)):
                self.matches.parts[number].add(part)
                del self._parts_unseen[number, part]
        return left

    def alias(self, name: str) -> str:
        """The name, redacted, with its rule's number so that two such names stay apart."""
        if (blanked := self.text(name)) == name:
            return name
        matching = (n for n, (pattern, _) in enumerate(self._rules, 1) if pattern.search(name))
        return f"{blanked} {next(matching, 0)}"

    def blanked(self, text: str, spans: Iterable[Span]) -> str:
        pieces, done = [], 0
        for start, end in spans:
            pieces += [text[done:start], MARK]
            done = end
        self.changes += bool(pieces)
        return "".join([*pieces, text[done:]])

    def spans(self, text: str) -> list[Span]:
        """The stretches to withhold, in order and apart, however they are escaped."""
        if not self._rules:
            return []
        found = list(self._spans_as_written(text))
        if "\\" in text or "&" in text or "%" in text:
            plain = Unescaped(text)
            if plain.text != text:
                found += map(plain.original, self._spans_as_written(plain.text))
        return merged(found)

    def may_match(self, text: str) -> bool:
        """A quick look at a whole file, which counts as no match."""
        return self._anchored or self._occurs_in(text) or self._occurs_in(Unescaped(text).text)

    def _occurs_in(self, text: str) -> bool:
        return any(pattern.search(text) for pattern, _ in self._rules)

    def _spans_as_written(self, text: str) -> Iterator[Span]:
        offset = 0
        for piece in text.split(MARK):
            for number in range(len(self._rules)):
                for start, end in self._spans_of_rule(number, piece):
                    self.matches.used.add(number)
                    yield offset + start, offset + end
            offset += len(piece) + len(MARK)

    def _spans_of_rule(self, number: int, text: str) -> Iterator[Span]:
        pattern, literal = self._rules[number]
        at = 0
        while at < len(text) and (match := pattern.search(text, at)):
            start, end = match.span()
            at = start + 1
            if start < end and (not literal or is_whole(text, start, end)):
                at = end
                yield start, end
            elif literal and not _ESCAPED_SPACE.fullmatch(text, max(start - 2, 0), start):
                longer = self.matches.longer_words[number]
                if len(longer) < _MOST_LONGER_WORDS:
                    longer.add(_word_around(text, start, end).lower())


def is_chance(text: str, span: Span) -> bool:
    """Whether a match in code or data is only a short figure, or a piece of a hash or a decimal."""
    start, end = span
    found = text[start:end]
    if len(found) <= _LONGEST_IN_PART_NAME and _PART_NAME.fullmatch(text):
        return True
    if not any(map(str.isalpha, found)) and sum(map(str.isdigit, found)) <= _MOST_DIGITS_IN_FIGURE:
        return True
    nearby = _COMPUTED.finditer(text, max(start - 64, 0), end + 64)
    return any(
        each.start() <= start and end <= each.end() and each.span() != span for each in nearby
    )


def merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def rule_warnings(
    rules: Sequence[str | Pattern], met: Iterable[Matches], file: YamlFile
) -> Iterator[str]:
    """Where a rule may not do what the owner meant."""
    matches = list(met)
    for number, rule in enumerate(rules):
        text = rule if isinstance(rule, str) else rule.regex
        if not any(number in each.used for each in matches):
            problem = f"'{text}' matches nothing that is published. Check its spelling."
            yield file.fault(["redact", number], problem)
        if longer := sorted({w for each in matches for w in each.longer_words.get(number, ())}):
            # A name's own forms, such as Annie, come before words that only happen to hold it.
            longer.sort(key=lambda word: not word.startswith(text.lower()))
            listed = ", ".join(longer[:_MOST_LONGER_WORDS])
            more = " and more" if len(longer) >= _MOST_LONGER_WORDS else ""
            problem = f"'{text}' is blanked as a whole word. These are left: {listed}{more}."
            yield file.fault(["redact", number], problem)
        if parts := sorted({word for each in matches for word in each.parts.get(number, ())}):
            problem = f"'{text}' is blanked only in full. These are left: {', '.join(parts)}."
            yield file.fault(["redact", number], f"{problem} Add any that should go too.")


def _literal_pattern(literal: str) -> re.Pattern[str]:
    """In any letter case, spaced or hyphenated, and with or without its accents and apostrophes."""
    composed, decomposed = (unicodedata.normalize(form, literal) for form in ("NFC", "NFD"))
    bare = regex.sub(r"(?<=[A-Za-z])\p{M}+", "", decomposed)
    forms = [literal, composed, decomposed, bare, composed.casefold()]
    # An id keeps only the words: `St. John & Sons` is `st-john-sons`.
    words = re.findall(r"\w+", re.sub("['’]", "", bare))
    if bare.isascii() and sum(word.isalpha() for word in words) > 1:
        forms.append(" ".join(words))
    patterns = [*map(_in_any_spacing, dict.fromkeys(forms)), *_number_patterns(composed.strip())]
    return re.compile("|".join(patterns), re.IGNORECASE)


def _name_parts(literal: str) -> list[str]:
    """The words of a full name, each of which may give it away alone."""
    words = regex.findall(r"\p{L}[\p{L}\p{M}'’]+", literal)
    names = [word for word in words if not word.islower()] or words
    return names if len(words) > 1 else []


def _number_patterns(literal: str) -> Iterator[str]:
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


def _in_any_spacing(form: str) -> str:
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


def _word_around(text: str, start: int, end: int) -> str:
    before, after = _WORD_AT_END.match(text, 0, start), _WORD.match(text, end)
    return text[before.start() if before else start : after.end() if after else end]


class Unescaped:
    """Text as it reads once its JSON, HTML and URL escapes are undone."""

    def __init__(self, escaped: str) -> None:
        self._ends, self._shifts = [0], [0]
        self.text = _ESCAPE.sub(self._undo, escaped)

    def original(self, span: Span) -> Span:
        """Where a stretch of `text` stands in the escaped text."""
        start, end = (at + self._shifts[bisect_right(self._ends, at) - 1] for at in span)
        return start, end

    def _undo(self, escape: re.Match[str]) -> str:
        plain = _plain(escape[0])
        self._shifts.append(self._shifts[-1] + len(escape[0]) - len(plain))
        self._ends.append(escape.end() - self._shifts[-1])
        return plain


@lru_cache(1000)
def _plain(escape: str) -> str:
    if escape[0] == "&":
        return html.unescape(html.unescape(escape))
    if escape[0] == "%":
        return unquote(escape)
    if escape == "\\\\":
        return "\\"
    return storable(json.loads('"' + re.sub(r"\\+", r"\\", escape) + '"'))
