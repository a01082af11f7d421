"""Find `{{ quote(...) }}` and the like in the owner's Markdown, and near misses too.

Markdown leaves a marker where each one stood, so code blocks are untouched. The evidence goes in
afterwards, so a model's text never passes through Python-Markdown. Nor does SQL, which Markdown
would take for emphasis, lists and HTML: it is put into hexadecimal until Markdown is done.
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

QUERIES = ("value", "table", "plot")
NAMES = ("quote", "passage", "chart", "finding", "standings", *QUERIES)
MARKER = re.compile(r"(<p>)?<span data-evidence=([0-9a-f]+)></span>(?(1)(</p>)?)")
FRONT_MATTER = re.compile(r"(?:---\n.*?\n(?:---|\.\.\.)\n)?", re.S)

_CALL = r"\{\{\s*(?:" + "|".join(NAMES) + r")\s*\((?:(?!\n\s*\n).)*?\}\}(?!\s*[\"'”]\s*\))"
_STRING = "|".join(
    rf"{mark}(?:\\.|[^\\])*?{mark}{ending}"
    for mark, ending in (('"""', '(?!")'), ("'''", "(?!')"), ('"', ""), ("'", ""))
)
_QUERY_OPENING = r"\{\{\s*(?:" + "|".join(QUERIES) + r")\s*\("
_QUERY_ARGUMENTS = rf"(?>{_STRING}|[^\"'(){{}}])*"
_QUERY = rf"{_QUERY_OPENING}{_QUERY_ARGUMENTS}\)\s*\}}\}}"
_CODE_OR_QUERY = re.compile(
    rf"{CODE.pattern}|{_QUERY_OPENING}(?P<arguments>{_QUERY_ARGUMENTS})\)\s*\}}\}}", CODE.flags
)
_ENCODED = re.compile(r"terraquery([0-9a-f]+)z")
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", '"': '"', "'": "'"}
_NAME = r"[^\W\d][\w.-]*"
# Any name counts, known or not. In TeX such braces follow a command, with no space inside them.
_ANY_CALL = re.compile(
    rf"(?:\{{ ?[{{%][-+]?\s+|(?<![\w}}^])\{{ ?[{{%][-+]?){_NAME}(?:\s*\(|\s+[\"“'])"
    rf"|\{{\{{{_NAME}\([\"“']"
)
_ATTEMPT = rf"\{{ ?(?:[{{%][-+]?)?\s*(?P<name>{_NAME})(?:\s*\(|\s+(?=[\"“']))(?P<rest>[^\n<]*)"
_NAMES_A_RUN = re.compile(r"\s*(?:run=)?[\"“']+(?:[\w.-]+[\"”']|(?i:select|from|with) )")
_IN_HTML = re.compile(
    rf"<(pre|code|script|style|textarea)\b.*?</\1>|<!--.*?-->|(?P<call>{_CALL})|{_ATTEMPT}"
    r"|<(?:span|div) class=\"arithmatex\">.*?</(?:span|div)>|(?P<tag><[A-Za-z][^<>]*>)",
    re.S,
)
# In Python-Markdown's order: before backslash escapes and after code spans; after raw HTML is back.
_AFTER_CODE_SPANS, _AFTER_RAW_HTML = 185, 15
_BETWEEN_FENCES_AND_HTML = 22


class Redacts(Protocol):
    def text(self, text: str, /) -> str: ...


class EvidenceSyntax(Extension):
    def __init__(self, redactor: Redacts | None) -> None:
        super().__init__()
        self._redactor = redactor

    def extendMarkdown(self, md: Markdown) -> None:
        if self._redactor:
            md.preprocessors.register(_Redacting(self._redactor), "terra-redact", 100)
        md.preprocessors.register(_Encoding(md), "terra-queries", _BETWEEN_FENCES_AND_HTML)
        md.inlinePatterns.register(_Marking(_CALL, md), "terra-evidence", _AFTER_CODE_SPANS)
        md.postprocessors.register(_MarkingTheRest(md), "terra-evidence", _AFTER_RAW_HTML)


def redacted_but_for_calls(text: str, redactor: Redacts) -> str:
    """A call's words are checked against the archive before they are redacted."""
    pieces = re.split(f"({_QUERY}|{_CALL})", text, flags=re.S)
    pieces[::2] = map(redactor.text, pieces[::2])
    return "".join(pieces)


class _Redacting(Preprocessor):
    def __init__(self, redactor: Redacts) -> None:
        self._redactor = redactor

    def run(self, lines: list[str]) -> list[str]:
        return redacted_but_for_calls("\n".join(lines), self._redactor).split("\n")


class _Encoding(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        return _CODE_OR_QUERY.sub(_encoded, "\n".join(lines)).split("\n")


def _encoded(match: re.Match[str]) -> str:
    if not match["arguments"]:
        return match[0]
    start, end = (at - match.start() for at in match.span("arguments"))
    return f"{match[0][:start]}terraquery{_unindented(match).encode().hex()}z{match[0][end:]}"


def _unindented(query: re.Match[str]) -> str:
    """Its arguments, less the margin of the note or the quotation that it stands in."""
    line = query.string[query.string.rfind("\n", 0, query.start()) + 1 : query.start()]
    margin = line.removesuffix(line.lstrip("> "))
    return re.sub(rf"\n(?:{margin}|{margin.rstrip()}(?=\n))", "\n", query["arguments"])


def _decoded(encoded: re.Match[str]) -> str:
    return bytes.fromhex(encoded[1]).decode()


def in_python(call: str) -> str:
    """The call on one line. In SQL, line breaks and the backslashes of a pattern stay as typed."""

    def literal(string: re.Match[str]) -> str:
        marks = 3 if string["text"].startswith(('"""', "'''")) else 1
        text = string["text"][marks:-marks]
        if string["raw"]:
            return repr(text)
        return repr(re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), text))

    if re.match(_QUERY_OPENING, call):
        call = re.sub(rf"(?s)(?P<raw>\br)?(?P<text>{_STRING})", literal, call)
    return call.replace("\n", " ")


class _Marking(InlineProcessor):
    def handleMatch(self, match: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        marker = _marker(self.unescape(match[0]))
        return self.md.htmlStash.store(marker), match.start(), match.end()


class _MarkingTheRest(Postprocessor):
    """Calls inside raw HTML, and mistyped ones, which fail when they are evaluated.

    A query that is still encoded after that stood in code, and is put back as it was typed.
    """

    def run(self, text: str) -> str:
        marked = _IN_HTML.sub(_marked, text)
        return _ENCODED.sub(lambda code: html.escape(_decoded(code), quote=False), marked)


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
    return f"<span data-evidence={_ENCODED.sub(_decoded, call).encode().hex()}></span>"


def call_of(marker: re.Match[str]) -> str:
    return bytes.fromhex(marker[2]).decode()


def place_of(call: str, sources: Sequence[Path]) -> str | None:
    """The file and line where the call first stands outside code. A blog repeats its posts."""
    if place := _place_of_query(call, sources):
        return place
    # Markdown may have taken out indentation and the marks of a quotation, or curled quotes.
    pieces = re.findall(r"\w+|[{}()]", call.partition("[redacted]")[0])
    # Where it changed more than that, the call's opening has to do.
    return _place_of(pieces, r"(?![\w}])", sources) or _place_of(pieces[:3], "", sources)


def _place_of_query(call: str, sources: Sequence[Path]) -> str | None:
    """Two queries may differ in a single sign."""
    wanted = call.partition("(")[2].rpartition(")")[0].split()
    name = re.findall(r"\w+", call)[:1]
    for source in filter(Path.is_file, sources):
        text = source.read_text("utf-8-sig")
        for each in _CODE_OR_QUERY.finditer(text):
            is_alike = each["arguments"] and re.findall(r"\w+", each[0])[:1] == name
            if is_alike and _unindented(each).split() == wanted:
                line = text.count("\n", 0, each.start()) + 1
                return f"{source}:{line}"
    return None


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
