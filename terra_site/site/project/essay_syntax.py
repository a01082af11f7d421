"""Find `{{ quote(...) }}` and the like in the owner's Markdown, and near misses too.

Markdown leaves a marker where each one stood, so code blocks are untouched. The evidence goes in
afterwards, so a model's text never passes through Python-Markdown.
"""

import difflib
import html
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from markdown import Markdown
from markdown.extensions import Extension
from markdown.inlinepatterns import InlineProcessor
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor

NAMES = ("quote", "passage", "chart", "finding")
MARKER = re.compile(r"(<p>)?<span data-evidence=([0-9a-f]+)></span>(?(1)(</p>)?)")

_CALL = r"\{\{\s*(?:" + "|".join(NAMES) + r")\s*\((?:(?!\n\s*\n).)*?\}\}(?!\s*[\"'”]\s*\))"
_ATTEMPT = r"\{ ?[{%]?\s*(?P<name>[A-Za-z_]+)(?:\s*\(|\s+(?=[\"“']))(?P<rest>[^\n<]*)"
_NAMES_A_RUN = re.compile(r"\s*(?:run=)?[\"“'][\w.-]+[\"”']")
_CITES_A_LINE = re.compile(r"\s*[\"“'][\w.-]+[\"”']\s*,\s*\d")
_IN_HTML = re.compile(
    rf"<(pre|code|script|style|textarea)\b.*?</\1>|<!--.*?-->|(?P<call>{_CALL})|{_ATTEMPT}"
    r"|<[A-Za-z][^<>]*>|<span class=\"arithmatex\">.*?</span>",
    re.S,
)
_CODE = re.compile(r"^[ >]*(```+|~~~+).*?^[ >]*\1|(`+)[^\n]*?\2|<!--.*?-->", re.M | re.S)
# In Python-Markdown's order: before backslash escapes and after code spans; after raw HTML is back.
_AFTER_CODE_SPANS, _AFTER_RAW_HTML = 185, 15


class Redacts(Protocol):
    def text(self, text: str, /) -> str: ...


class EvidenceSyntax(Extension):
    def __init__(self, redactor: Redacts | None) -> None:
        super().__init__()
        self._redactor = redactor

    def extendMarkdown(self, md: Markdown) -> None:
        if self._redactor:
            md.preprocessors.register(_Redacting(self._redactor), "terra-redact", 100)
        md.inlinePatterns.register(_Marking(_CALL, md), "terra-evidence", _AFTER_CODE_SPANS)
        md.postprocessors.register(_MarkingTheRest(md), "terra-evidence", _AFTER_RAW_HTML)


def redacted_but_for_calls(text: str, redactor: Redacts) -> str:
    """A call's words are checked against the archive before they are redacted."""
    pieces = re.split(f"({_CALL})", text, flags=re.S)
    pieces[::2] = map(redactor.text, pieces[::2])
    return "".join(pieces)


class _Redacting(Preprocessor):
    def __init__(self, redactor: Redacts) -> None:
        self._redactor = redactor

    def run(self, lines: list[str]) -> list[str]:
        return redacted_but_for_calls("\n".join(lines), self._redactor).split("\n")


class _Marking(InlineProcessor):
    def handleMatch(self, match: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        marker = _marker(self.unescape(match[0]))
        return self.md.htmlStash.store(marker), match.start(), match.end()


class _MarkingTheRest(Postprocessor):
    """Calls inside raw HTML, and mistyped ones, which fail when they are evaluated."""

    def run(self, text: str) -> str:
        return _IN_HTML.sub(lambda m: _marker(html.unescape(m[0])) if _is_meant(m) else m[0], text)


def _is_meant(match: re.Match[str]) -> bool:
    if not match["name"]:
        return bool(match["call"])
    near = difflib.get_close_matches(match["name"].lower(), NAMES, cutoff=0.7)
    if match[0].startswith("{{"):
        return bool(near or _CITES_A_LINE.match(match["rest"]))
    return bool(near and _NAMES_A_RUN.match(match["rest"]))


def _marker(call: str) -> str:
    return f"<span data-evidence={call.encode().hex()}></span>"


def call_of(marker: re.Match[str]) -> str:
    return bytes.fromhex(marker[2]).decode()


def place_of(call: str, sources: Iterable[Path]) -> str | None:
    """The file and line where the call first stands outside code. A blog repeats its posts."""
    # Markdown may have taken out indentation and the marks of a quotation, or curled quotes.
    pieces = re.findall(r"\w+|[{}()]", call.partition("[redacted]")[0])
    pattern = re.compile(r"(?<!\{)" + r"[^\w{}()]*".join(map(re.escape, pieces)) + r"(?![\w}])")
    for source in filter(Path.is_file, sources):
        text = _CODE.sub(lambda code: "\n" * code[0].count("\n"), source.read_text("utf-8-sig"))
        numbers = [text.count("\n", 0, match.start()) for match in pattern.finditer(text)]
        if numbers:
            lines = text.split("\n")
            # An indented one is code, unless it is in a list or a note.
            number = min(numbers, key=lambda n: lines[n].startswith(("    ", "\t")))
            return f"{source}:{number + 1}"
    return None
