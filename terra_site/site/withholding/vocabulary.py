"""Terra's and Material's own words, which a rule may share without anybody's text being at stake.

They are read from the code and the templates, and only once a rule has matched something.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from terra_site.derived.store import PACKAGE
from terra_site.site.project.material import theme_folder
from terra_site.site.rendering.templates import PACKAGED
from terra_site.site.withholding.escapes import Span

_WORD = re.compile(r"[^\W\d_]+")
_TERM = re.compile(r"[a-z][a-z0-9_.]*")
_COMMENT = re.compile(r"\{#.*?#\}|/\*.*?\*/|(?<!:)//[^\n]*", re.S)
_MARKUP = re.compile(r"\{[{%].*?[%}]\}|</?\w+|[<>\"]", re.S)
_COMPUTED = re.compile(r"[0-9a-f]{8,}|[A-Za-z0-9+/]{40,}|(?<![\w.])\d{1,6}\.\d+(?![\w.])")
# The hash that names a part of a prompt, in which a short name turns up by chance.
_PART_NAME, _BY_CHANCE = re.compile(r"[A-Za-z0-9_-]{12}"), 6
# A phone number has at least seven. Times, counts and years have fewer.
_MOST_DIGITS = 6
# Only these write sentences into a site. Those of other packages and modules are for a terminal.
_ON_PAGES = {"site", "analysis", "search", "bundle", "findings", "pages", "events.py"}


def is_term(text: str) -> bool:
    """Whether it is a key or a kind such as Terra's code reads: `turn_missed`, `town.voted`."""
    return bool(_TERM.fullmatch(text)) and _words().issuperset(_WORD.findall(text))


def is_fixed_phrase(text: str) -> bool:
    """Whether a template has just this between two pieces of markup."""
    return " ".join(text.split()) in _phrases()


def could_be_ours(text: str, span: Span) -> bool:
    """Whether Terra may have put this into its own data or markup: a term, a figure or a hash."""
    start, end = span
    if end - start <= _BY_CHANCE and _PART_NAME.fullmatch(text):
        return True
    found = " ".join(_WORD.findall(text[start:end].lower()))
    if sum(map(str.isdigit, text[start:end])) <= _MOST_DIGITS and (not found or _is_ours(found)):
        return True
    nearby = _COMPUTED.finditer(text, max(start - 64, 0), end + 64)
    return any(
        each.start() <= start and end <= each.end() and each.span() != span for each in nearby
    )


@cache
def _is_ours(words: str) -> bool:
    return words in _words() or f" {words} " in _running_text()


@cache
def _words() -> frozenset[str]:
    return frozenset(_running_text().split())


@cache
def _running_text() -> str:
    code = (text for path in sorted(PACKAGE.rglob("*.py")) for text in _names_and_strings(path))
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join([*code, *_templates()]))
    return f" {' '.join(_WORD.findall(text.lower()))} "


@cache
def _phrases() -> frozenset[str]:
    return frozenset(" ".join(p.split()) for text in _templates() for p in _MARKUP.split(text))


def _templates() -> Iterator[str]:
    theme = theme_folder()
    paths = [p for p in PACKAGED.rglob("*") if p.suffix in (".html", ".js", ".css", ".xml", ".txt")]
    paths += [p for p in theme.glob("partials/**/*.html") if p.parent.name != "languages"]
    paths += [*theme.glob("*.html"), theme / "partials/languages/en.html"]
    return (_COMMENT.sub("", path.read_text("utf-8")) for path in paths)


def _names_and_strings(path: Path) -> Iterator[str]:
    on_pages = _ON_PAGES.intersection(path.relative_to(PACKAGE).parts)
    pending: list[ast.AST] = [ast.parse(path.read_bytes())]
    while pending:
        match node := pending.pop():
            case ast.Expr(value=ast.Constant()):  # A docstring.
                continue
            case ast.Constant(value=str(text)) if on_pages or " " not in text:
                yield text
            case ast.AnnAssign(target=ast.Name(id=name)) | ast.keyword(arg=str(name)):
                yield name
        pending += ast.iter_child_nodes(node)
