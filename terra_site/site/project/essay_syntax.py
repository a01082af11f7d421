"""Find `{{ quote(...) }}` and the like in the owner's Markdown, and near misses too.

Markdown leaves a marker where each one stood, so code blocks are untouched. The evidence goes in
afterwards, so a model's text never passes through Python-Markdown.
"""

import difflib
import html
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from markdown import Markdown
from markdown.extensions import Extension
from markdown.inlinepatterns import InlineProcessor
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor

from terra_site.bundle.citations import CODE
from terra_site.errors import BadInput

NAMES = ("quote", "passage", "chart", "finding")
MARKER = re.compile(r"(<p>)?<span data-evidence=([0-9a-f]+)></span>(?(1)(</p>)?)")
FRONT_MATTER = re.compile(r"(?:---\n.*?\n(?:---|\.\.\.)\n)?", re.S)

_CALL = r"\{\{\s*(?:" + "|".join(NAMES) + r")\s*\((?:(?!\n\s*\n).)*?\}\}(?!\s*[\"'”]\s*\))"
_NAME = r"[^\W\d][\w.-]*"
# Any name counts, known or not. In TeX such braces follow a command, with no space inside them.
_ANY_CALL = re.compile(
    rf"(?:\{{ ?[{{%][-+]?\s+|(?<![\w}}^])\{{ ?[{{%][-+]?){_NAME}(?:\s*\(|\s+[\"“'])"
    rf"|\{{\{{{_NAME}\([\"“']"
)
_ATTEMPT = rf"\{{ ?(?:[{{%][-+]?)?\s*(?P<name>{_NAME})(?:\s*\(|\s+(?=[\"“']))(?P<rest>[^\n<]*)"
_NAMES_A_RUN = re.compile(r"\s*(?:run=)?[\"“'][\w.-]+[\"”']")
_IN_HTML = re.compile(
    rf"<(pre|code|script|style|textarea)\b.*?</\1>|<!--.*?-->|(?P<call>{_CALL})|{_ATTEMPT}"
    r"|<(?:span|div) class=\"arithmatex\">.*?</(?:span|div)>|(?P<tag><[A-Za-z][^<>]*>)",
    re.S,
)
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
        return _IN_HTML.sub(_marked, text)


def _marked(match: re.Match[str]) -> str:
    text = html.unescape(match[0])
    if match["tag"]:
        call = _ANY_CALL.search(text)
        return _marker(call[0]) + match[0] if call else match[0]
    return _marker(text) if match["call"] or (match["name"] and _is_meant(match)) else match[0]


def _is_meant(attempt: re.Match[str]) -> bool:
    """With one brace, only what looks like one of our calls. `{char(x)}` is not."""
    if _ANY_CALL.match(attempt.string, attempt.start()):
        return True
    near = difflib.get_close_matches(attempt["name"].lower(), NAMES, cutoff=0.7)
    return bool(near and _NAMES_A_RUN.match(attempt["rest"]))


def check_front_matter(source: Path) -> None:
    """A title or a description is not Markdown, so a call there would be published as typed."""
    head = FRONT_MATTER.match(source.read_text("utf-8-sig")) if source.is_file() else None
    if head and (call := _ANY_CALL.search(head[0])):
        line = head[0].count("\n", 0, call.start()) + 1
        raise BadInput(f"{source}:{line}: a call cannot stand in a page's front matter.")


def _marker(call: str) -> str:
    return f"<span data-evidence={call.encode().hex()}></span>"


def call_of(marker: re.Match[str]) -> str:
    return bytes.fromhex(marker[2]).decode()


def place_of(call: str, sources: Sequence[Path]) -> str | None:
    """The file and line where the call first stands outside code. A blog repeats its posts."""
    # Markdown may have taken out indentation and the marks of a quotation, or curled quotes.
    pieces = re.findall(r"\w+|[{}()]", call.partition("[redacted]")[0])
    # Where it changed more than that, the call's opening has to do.
    return _place_of(pieces, r"(?![\w}])", sources) or _place_of(pieces[:3], "", sources)


def _place_of(pieces: Sequence[str], ending: str, sources: Sequence[Path]) -> str | None:
    pattern = re.compile(r"(?<!\{)" + r"[^\w{}()]*".join(map(re.escape, pieces)) + ending)
    for source in filter(Path.is_file, sources):
        text = CODE.sub(lambda code: "\n" * code[0].count("\n"), source.read_text("utf-8-sig"))
        numbers = [text.count("\n", 0, match.start()) for match in pattern.finditer(text)]
        if numbers:
            lines = text.split("\n")
            # An indented one is code, unless it is in a list or a note.
            number = min(numbers, key=lambda n: lines[n].startswith(("    ", "\t")))
            return f"{source}:{number + 1}"
    return None
