"""Find cited words in the line that they are said to come from."""

import re

from terra_site.tokens import Words

MAX_QUOTED_CHARACTERS = 140

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_PIECE = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


def verbatim_span(text: str, cited: str) -> str | None:
    """The stretch of `text` that is `cited`, but for spacing and the shape of quotation marks."""
    pieces = cited.translate(_STRAIGHT).split()
    found = re.search(r"\s+".join(map(re.escape, pieces)), text.translate(_STRAIGHT))
    return text[found.start() : found.end()] if found and pieces else None


def as_written(text: str, phrase: Words) -> str:
    """The words with the capitals and punctuation that `text` gives them."""
    pieces = list(_PIECE.finditer(text))
    plain = [piece[0].lower() for piece in pieces]
    wanted = _PIECE.findall(" ".join(phrase))
    for start in range(len(plain)):
        if wanted and plain[start : start + len(wanted)] == wanted:
            return text[pieces[start].start() : pieces[start + len(wanted) - 1].end()]
    return " ".join(phrase)


def quoted(text: str, phrase: Words | None = None) -> str:
    """The text, or a phrase of it, on one line and in quotation marks. A long one is cut short."""
    shown = " ".join((as_written(text, phrase) if phrase else text).replace("**", "").split())
    if len(shown) > MAX_QUOTED_CHARACTERS:
        shown = shown[:MAX_QUOTED_CHARACTERS].rsplit(" ", 1)[0] + " …"
    return f"“{shown}”"
