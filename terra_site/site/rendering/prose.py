"""The only route from a model's text to HTML. All of it stays visible, and none of it acts.

Text is shown as typed, with its line breaks and indents. Only three sorts of mark are surely
formatting, and give way to what they mean: a closed code fence, the rules of a regular table, and
`**` round whole words. All else here chooses a typeface, so a wrong guess loses nothing.

A Markdown parser will not do. It reads a comment as a heading, a diff as a list and a power as
bold type, and drops their marks and indents.
"""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from markupsafe import Markup

from terra_site.analysis.language.verbatim import with_bold

# A block with a longer line wraps. Any other keeps its columns, and scrolls if it must.
WIDEST_UNWRAPPED = 120

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_FENCE = re.compile(
    r"""(?mx) ^[ ]*+ (?P<marks>`{3,}+) (?P<language>[\w+\#.-]*+) [ ]*+ \n
    (?: (?P<code>(?:.*+\n)*?) [ ]*+ (?P=marks) [ ]*+ $ | (?s:.*) )"""
)
_BLANK_LINE = re.compile(r"(?<=[^\n])\n\n")
_TABLE = re.compile(
    r"(?m)^(?P<head>\|.*\|) *\n(?P<rule>\|(?: *:?-+:? *\|)++) *(?P<body>(?:\n\|.*\| *$)++)"
)
_RULE = re.compile(r"(?m)^[-|:+= ]*--[-|:+= ]*$")
_HEADING = re.compile(r"(?m)^#{2,6} .+|\A# .+\Z")
# Of code, a diff, a board or columns. Each is tried at the start of every line.
_LAID_OUT = re.compile(
    r"""(?mx) ^(?:
      (?:\t|[ ]{2}) [ \t]*+ (?![-*•+]\ |\d+[.)]\ ) \S  # An indent, but not of a list.
    | @@\ | \+\+\+\ | [-+][ ]{2} | -.*\n\+ | [}\])]+[;,]?$
    | (?:def|class)\ \w+[(:] | import\ [\w.]+$ | from\ [\w.]+\ import\ | [\w.]+\(.*\);?$
    | [-+]?[a-z_][\w.\[\]]*+\ [-+*/]?=\ [^ ]
    | [!-~]{1,2}(?:\ [!-~]{1,2}){2,}\n. | [-.\#XO_*+=@~\d]{3,}+\n[-.\#XO_*+=@~\d]{3}
    )"""
)
_COLUMNS = re.compile(r"[\t─-▟]|\|[^|\n]*+\n[^|\n]*+\||\{\n|--\+--")
_GAP = re.compile(r"  (?<=[^\s.!?:*-]  ) *+\S")


def prose(text: str) -> Markup:
    """A line of speech is one paragraph, exactly as typed. A longer text may have blocks."""
    if "\n" not in text:
        return Markup(_element("p", _escaped(text)))
    blocks = list(_blocks(text.replace("\r\n", "\n")))
    if len(blocks) == 1 and blocks[0].startswith("<p>"):
        return Markup(blocks[0])
    return Markup('<div class="formatted">{}</div>'.format("\n".join(blocks)))


def _blocks(text: str) -> Iterator[str]:
    end = 0
    for fence in _FENCE.finditer(text) if "```" in text else ():
        yield from _unfenced(text[end : fence.start()])
        is_closed = bool(fence["code"])
        yield _code(fence["code"], fence["language"]) if is_closed else _code(fence[0])
        end = fence.end()
    yield from _unfenced(text[end:])


def _unfenced(text: str) -> Iterator[str]:
    end = 0
    for table in _TABLE.finditer(text) if "|\n|" in text.replace(" ", "") else ():
        if rows := _regular_rows(table):
            yield from _paragraphs(text[end : table.start()])
            yield _table(rows)
            end = table.end()
    yield from _paragraphs(text[end:])


def _paragraphs(text: str) -> Iterator[str]:
    paragraphs = _BLANK_LINE.split(text.strip("\n")) if text.strip() else []
    for is_laid_out, alike in groupby(paragraphs, _is_laid_out):
        if is_laid_out:
            yield _code("\n\n".join(alike))
        else:
            yield from (_element("p", _inline(paragraph)) for paragraph in alike)


def _is_laid_out(paragraph: str) -> bool:
    return bool(_LAID_OUT.search(paragraph) or _COLUMNS.search(paragraph) or _GAP.search(paragraph))


def _regular_rows(table: re.Match[str]) -> list[list[str]] | None:
    """None for a board, which has a rule between all its rows, and where a cell may hold a bar."""
    lines = [table["head"], *table["body"][1:].split("\n")]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    is_regular = {len(row) for row in rows} == {table["rule"].count("|") - 1}
    has_own_bars = "\\|" in table[0] or any(cell.count("`") % 2 for row in rows for cell in row)
    return rows if is_regular and not has_own_bars and not _RULE.search(table["body"]) else None


def _table(rows: list[list[str]]) -> str:
    shown = (
        "<tr>{}</tr>".format(" ".join(_element("td" if n else "th", _inline(c)) for c in row))
        for n, row in enumerate(rows)
    )
    return _element('table class="typed" tabindex="0"', "\n".join(shown))


def _code(text: str, language: str = "") -> str:
    """It runs from left to right whatever its script, or its columns would not line up."""
    label = f"<small>{language}</small>\n" if language else ""
    fits = max(map(len, text.split("\n"))) <= WIDEST_UNWRAPPED
    attributes = 'class="code columns" tabindex="0"' if fits else 'class="code"'
    # A browser drops a line break that comes straight after the tag.
    return f"<pre {attributes}>\n{label}{_escaped(text)}</pre>"


def _inline(text: str) -> str:
    shown = with_bold(_escaped(text), "<strong>", "</strong>")
    return _HEADING.sub(r"<b>\g<0></b>", shown) if "#" in shown else shown


def _element(tag: str, content: str) -> str:
    direction = ' dir="auto"' if not content.isascii() and _RIGHT_TO_LEFT.search(content) else ""
    return f"<{tag}{direction}>{content}</{tag.partition(' ')[0]}>"


def _escaped(text: str) -> str:
    """A browser drops a null character, so its symbol stands for it."""
    return html.escape(text, quote=False).replace("\0", "␀")
