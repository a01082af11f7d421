"""Blank text in a finished page, leaving its markup and code as they are."""

import json
import re
from contextlib import suppress

from terra_site.site.withholding.contents import json_strings
from terra_site.site.withholding.rules import Redactor
from terra_site.site.withholding.vocabulary import could_be_ours, is_fixed_phrase

_PIECE = re.compile(
    r"""(?P<opening><(?P<language>script|style)\b[^>]*>)(?P<code>.*?)(?=</(?P=language)>)
    | <!--(?P<comment>.*?)-->
    | (?P<tag><[/!?]?[A-Za-z](?:"[^"]*"|'[^']*'|[^'">])*>)
    | (?P<text>[^<]+)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""([\w:-]+)(\s*=\s*)("[^"]*"|'[^']*'|[^\s"'>]+)""")
_FOR_PEOPLE = ("title", "alt", "aria-label", "placeholder", "download", "data-run-title")
_DESCRIBING = re.compile(
    r"""<meta (?:name|property)="(?:description|author|keywords|og:(?!type))"""
)
_OUTSIDE = re.compile(r"""["']?(?:https?:|mailto:|tel:|//)""")
# Drawings and hashes, in which any short text turns up by chance.
_NOT_TEXT = re.compile(r"""d=|points=|viewBox=|content="default-src|\w+=["']data:(?!text/csv)""")
_EMPHASIS = re.compile(r"</?(?:em|strong|i|mark|u|ins|del|sub|sup)>")
_ENTITY = re.compile(r"&#?\w+;")


class Leak(Exception):
    """Withheld text stands where it cannot be blanked."""

    def __init__(self, text: str, member: str = "") -> None:
        super().__init__(f"'{text}', in {member}" if member else f"'{text}'")
        self.text = text


def blanked_page(html: str, redactor: Redactor) -> str:
    def piece(match: re.Match[str]) -> str:
        if match["text"]:
            return _text(match["text"], redactor)
        if match["tag"]:
            return _tag(match["tag"], redactor)
        if match["opening"]:
            _check_code(match["code"], redactor)
            return _tag(match["opening"], redactor) + match["code"]
        return f"<!--{_text(match['comment'], redactor)}-->"

    return _PIECE.sub(piece, html)


def without_emphasis(html: str) -> str:
    """`Ann <em>Smith</em>` reads as one name."""
    return _EMPHASIS.sub("", html)


def check_data(text: str, redactor: Redactor) -> None:
    """Of a text that Terra wrote for its own scripts to read."""
    for start, end in redactor.spans(text):
        if not could_be_ours(text, (start, end)):
            raise Leak(text[start:end])


def _text(text: str, redactor: Redactor) -> str:
    spans = redactor.spans(text)
    if not spans or is_fixed_phrase(text):
        return text
    entities = [entity.span() for entity in _ENTITY.finditer(text)]
    outside = (s for s in spans if not any(a < s[0] and s[1] < b for a, b in entities))
    return redactor.blanked(text, outside)


def _tag(tag: str, redactor: Redactor) -> str:
    def attribute(match: re.Match[str]) -> str:
        name, equals, value = match.groups()
        quote = value[0] if value[0] in "\"'" else ""
        inner = value[1:-1] if quote else value
        if _NOT_TEXT.match(match[0]):
            return match[0]
        described = name == "content" and _DESCRIBING.match(tag)
        if name in _FOR_PEOPLE or described or _OUTSIDE.match(value):
            inner = _text(inner, redactor)
        else:
            spans = (span for span in redactor.spans(inner) if not could_be_ours(inner, span))
            inner = redactor.blanked(inner, spans)
        return f"{name}{equals}{quote}{inner}{quote}"

    return _ATTRIBUTE.sub(attribute, tag)


def _check_code(code: str, redactor: Redactor) -> None:
    texts = [code]
    with suppress(ValueError):
        texts = list(json_strings(json.loads(code)))
    for text in texts:
        check_data(text, redactor)
