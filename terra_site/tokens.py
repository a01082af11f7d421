"""Cut text into words. Analysis counts these, and the rooms make prompts from them, so a change
here must leave old runs replaying: see `bundle/upgrade.py`."""

import re
import sys
import unicodedata
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

import regex

Words = tuple[str, ...]

_WORD_LISTS = Path(__file__).parent / "analysis" / "wordlists"
# Scripts written without spaces are counted as word processors and readers roughly would:
# a word per Chinese character, per run of kana, and per four letters of Thai and its neighbours.
_LETTERS = r"(?:[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]]\p{M}*)++"
_WORD = regex.compile(
    r"\p{Han}|\p{Hiragana}+|\p{Katakana}[\p{Katakana}ー]*|\p{Line_Break=SA}{1,4}"
    rf"|{_LETTERS}(?:(?:['-]|(?<=\d)[.,:](?=\d)){_LETTERS})*",
    regex.VERSION1,
)


def words(text: str) -> Words:
    """In lower case. "Don't", "two-ten" and "3.5" are one word each; punctuation is none."""
    return tuple(chain.from_iterable(map(words_between_spaces, text.lower().split())))


@lru_cache(maxsize=1 << 17)
def words_between_spaces(chunk: str) -> Words:
    """`chunk` is in lower case, and holds no space."""
    if (bare := chunk.rstrip(".,?!")).isascii() and bare.isalnum():  # Nearly all, and far quicker.
        return (sys.intern(bare),)
    plain = unicodedata.normalize("NFKC", chunk).lower().replace("’", "'")
    return tuple(map(sys.intern, _WORD.findall(plain)))


def listed_words(name: str) -> list[str]:
    """The English words of `wordlists/NAME.txt`, in order.

    The file spells them as `words` does. In it `#` starts a comment.
    """
    text = (_WORD_LISTS / f"{name}.txt").read_text("utf-8")
    return re.sub("#.*", "", text).split()


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(listed_words(name))
