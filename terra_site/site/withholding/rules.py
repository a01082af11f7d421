"""The owner's rules, applied to text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from terra_site.site.publishing import Pattern
from terra_site.site.withholding.escapes import Span, Unescaped
from terra_site.site.withholding.literals import is_whole, literal_pattern, name_parts, word_round

MARK = "[redacted]"
MOST_LONGER_WORDS = 20

# A line break in raw JSON ends a word, and is no letter n.
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
# A pattern that looks at what is round it may match a field, but not the file that holds the field.
_ANCHOR = re.compile(r"(?<!\[)\^|\$|\\[AZ]|\(\?<?[=!]")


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
            else (literal_pattern(rule), True)
            for rule in rules
        ]
        self._anchored = any(_ANCHOR.search(r.regex) for r in rules if isinstance(r, Pattern))
        self._parts_unseen = {
            (number, part): literal_pattern(part)
            for number, rule in enumerate(rules)
            for part in (name_parts(rule) if isinstance(rule, str) else ())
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
                if len(longer) < MOST_LONGER_WORDS:
                    longer.add(word_round(text, start, end).lower())


def merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
