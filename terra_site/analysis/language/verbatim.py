"""Take words out of a line without changing them."""

import re
from functools import lru_cache

import regex

from terra_site.tokens import Words

MAX_QUOTED_CHARACTERS = 140

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_PIECE = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
# Scripts without spaces do not show where a word ends, so they may be cut between any characters.
_LETTER = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=SA}]]\p{M}*"
_JOINER = r"(?:['‐‑·\-\xad\u200c\u2060]|_+)"
_IN_A_NUMBER = r"[.,:/٫٬\xa0\u2009\u202f]"
_HAN_DIGIT = "[〇零一二三四五六七八九十百千万萬億亿]"
_INSIDE_A_WORD = regex.compile(
    rf"""(?x)
      (?<={_LETTER}) (?={_JOINER}?{_LETTER}) | (?<={_LETTER}{_JOINER}) (?={_LETTER})
    | (?<=\d) (?={_IN_A_NUMBER}\d) | (?<=\d{_IN_A_NUMBER}) (?=\d)
    | (?<=(?<![\w.\-])[\-−.]) (?=\.?\d)  # After a minus sign, or a leading decimal point.
    | (?<={_HAN_DIGIT}) (?={_HAN_DIGIT}) | (?<=[\p{{Katakana}}ー]) (?=[\p{{Katakana}}ー])
    | (?=[\p{{M}}\p{{Emoji_Modifier}}\u200d]) | (?<=\u200d)  # Within one character.
    """,
    regex.VERSION1,
)
_CODE_OR_BOLD = re.compile(
    r"""(?x)
      `[^`\n]+`
    | (?<![^\s"“—\u3000-\u9fff\uff01-\uff1f]) \*\*
      (?P<bold>(?=["“‘'`$€£]?[^\W_]) (?:[^*`()\[\]{}\n]|\([^*()\n]*\)|`[^*`\n]+`)++) (?<!\s) \*\*
      (?=[.,:;!?"”’)]*+(?:[\s—\u3000-\ud7af\uff01-\uff1f]|\Z))
    """
)


def verbatim_span(text: str, cited: str) -> str | None:
    """The stretch of `text` that is `cited`, but for spacing and the shape of quotation marks.

    It starts and ends at a word: "unusual" does not hold "usual", "can't" "can", nor "1,000" "1".
    """
    pieces, straight = cited.translate(_STRAIGHT).split(), text.translate(_STRAIGHT)
    sought = r"\s+".join(map(re.escape, pieces))
    for found in re.finditer(f"(?=({sought}))", straight) if pieces else ():
        if not any(_INSIDE_A_WORD.match(straight, edge) for edge in found.span(1)):
            return text[found.start(1) : found.end(1)]
    return None


def with_bold(text: str, opening: str = "", closing: str = "") -> str:
    """The text with other marks, by default none, in place of each `**` that surely means bold.

    Those stand round whole words, outside code. `2**3**2` and `f(**a, **b)` stay as they are.
    """
    if "**" not in text:
        return text
    return _CODE_OR_BOLD.sub(
        lambda m: f"{opening}{m['bold']}{closing}" if m["bold"] else m[0], text
    )


@lru_cache(maxsize=64)
def _pieces(text: str) -> tuple[list[re.Match[str]], list[str]]:
    """Each piece's place, and its letters in lower case. A line is asked about several times."""
    pieces = list(_PIECE.finditer(text))
    return pieces, [piece[0].lower() for piece in pieces]


def span_of(text: str, phrase: Words) -> tuple[int, int] | None:
    """Where the words first stand in `text`, whatever their capitals and punctuation."""
    (pieces, plain), wanted = _pieces(text), _PIECE.findall(" ".join(phrase))
    for start, piece in enumerate(plain if wanted else ()):
        if piece == wanted[0] and plain[start : start + len(wanted)] == wanted:
            return pieces[start].start(), pieces[start + len(wanted) - 1].end()
    return None


def as_written(text: str, phrase: Words) -> str:
    """The words with the capitals and punctuation that `text` gives them."""
    span = span_of(text, phrase)
    return text[span[0] : span[1]] if span else " ".join(phrase)


def quoted(text: str, phrase: Words | None = None) -> str:
    """The text, or a phrase of it, on one line and in quotation marks. A long one is cut short."""
    text = with_bold(text)
    shown = " ".join((as_written(text, phrase) if phrase else text).split())
    if len(shown) > MAX_QUOTED_CHARACTERS:
        shown = shown[:MAX_QUOTED_CHARACTERS].rsplit(" ", 1)[0] + " …"
    return f"“{shown}”"
