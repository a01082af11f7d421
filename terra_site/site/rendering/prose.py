"""The only route from a model's text to HTML. All of it stays visible, and none of it acts."""

import html
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

# Past this, parsing could take long, and nobody reads it for its formatting.
MAX_FORMATTED = 50_000

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_BLOCK_MARKUP = re.compile(r"^ *(```|#+ |[-*] |\d+\. )|\*\*", re.MULTILINE)
_DEEP_LIST = re.compile(r"^( {16}|\t{4}| *([-*+] +|\d+[.)] +){4})\s*([-*+]|\d+[.)]) ", re.MULTILINE)


def prose(text: str) -> Markup:
    """Paragraphs. A line of speech is shown as typed; a letter keeps its lists and code."""
    direction = ' dir="auto"' if not text.isascii() and _RIGHT_TO_LEFT.search(text) else ""
    if "\n" not in text or not _is_markdown(text):
        return Markup(f"<p{direction}>{html.escape(text, quote=False)}</p>")
    return Markup(f'<div class="formatted"{direction}>{_markdown().render(text)}</div>')


def _is_markdown(text: str) -> bool:
    # The parser drops whatever is nested past its limit.
    return (
        len(text) < MAX_FORMATTED
        and bool(_BLOCK_MARKUP.search(text))
        and not _DEEP_LIST.search(text)
    )


@cache
def _markdown() -> MarkdownIt:
    """Starts from no rules: HTML, images, links, entities and escapes all stay as typed."""
    parser = MarkdownIt("zero", {"breaks": True, "maxNesting": 100})
    parser.enable(["fence", "list", "heading", "newline", "backticks", "emphasis"])
    for name, rule in {
        "fence": _fence,
        "heading_open": lambda *_: '<p class="subhead">',
        "heading_close": lambda *_: "</p>",
        "list_item_open": _list_item,
        "em_open": _emphasis,
        "em_close": _emphasis,
        "strong_open": _emphasis,
        "strong_close": _emphasis,
    }.items():
        parser.add_render_rule(name, rule)
    return parser


def _fence(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    fence = tokens[index]
    label = f"<small>{escape(fence.info)}</small>\n" if fence.info else ""
    return f'<pre class="code">{label}{escape(fence.content)}</pre>'


def _list_item(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Keeps the model's own numbers."""
    number = tokens[index].info
    return f'<li value="{int(number)}">' if number else "<li>"


def _emphasis(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Only `**` is surely formatting; `*sighs*` and `__init__` keep their marks."""
    token = tokens[index]
    marks = "" if token.markup == "**" else token.markup
    return f"<{token.tag}>{marks}" if token.nesting == 1 else f"{marks}</{token.tag}>"
