"""Find withheld text where a later prompt quotes it: whole, clipped, rewrapped or escaped."""

import re
from collections import defaultdict
from collections.abc import Iterator

from terra_site.site.withholding.escapes import Span, Unescaped
from terra_site.site.withholding.rules import merged

WITHHELD = "[reasoning withheld]"

# Fewer words than this are shared by chance, unless they are all of a text.
_PHRASE = 5
# In Chinese, Japanese and Korean, each character counts as a word.
_WORD = re.compile(r"[^\W\u2e80-\ud7af]+|\w")

_Words = tuple[str, ...]


class Echoes:
    """Is told texts in the order in which they arose. What was public first stays public."""

    def __init__(self) -> None:
        self._public: set[int] = set()
        self._withheld: set[int] = set()
        self._short: dict[str, set[int]] = defaultdict(set)
        """By its first word, the lengths of the texts that are shorter than a phrase."""
        self._shown: dict[str, str] = {}

    def note_public(self, text: str) -> None:
        words = _words(text)
        for length in range(1, _PHRASE + 1):
            self._public.update(map(hash, _phrases(words, length)))

    def withhold(self, text: str) -> None:
        words = _words(text)
        if 0 < len(words) < _PHRASE:
            self._short[words[0]].add(len(words))
        phrases = map(hash, _phrases(words, min(len(words), _PHRASE)))
        self._withheld.update(phrase for phrase in phrases if phrase not in self._public)

    def shown(self, text: str) -> str:
        """The text less its echoes. What is left of it is public from now on."""
        return "\n\n".join(map(self._shown_paragraph, text.split("\n\n")))

    def _shown_paragraph(self, text: str) -> str:
        if text not in self._shown:
            shown = text
            for start, end in reversed(merged(list(self._spans(text)))):
                shown = f"{shown[:start]}{WITHHELD}{shown[end:]}"
            self.note_public(shown)
            self._shown[text] = shown
        return self._shown[text]

    def _spans(self, text: str) -> Iterator[Span]:
        plain = Unescaped(text)
        found = list(_WORD.finditer(plain.text)) if self._withheld else []
        words = tuple(word[0].lower() for word in found)
        for at, word in enumerate(words):
            for length in (_PHRASE, *self._short.get(word, ())):
                if hash(phrase := words[at : at + length]) in self._withheld:
                    yield plain.original((found[at].start(), found[at + len(phrase) - 1].end()))


def _words(text: str) -> _Words:
    return tuple(word.lower() for word in _WORD.findall(Unescaped(text).text))


def _phrases(words: _Words, length: int) -> Iterator[_Words]:
    return zip(*(words[start:] for start in range(length)), strict=False)
