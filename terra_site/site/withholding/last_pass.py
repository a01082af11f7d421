"""The last pass: every file that is about to be published, against the owner's rules.

Pages and the owner's text files are blanked. Anything else that holds withheld text stops the
build. A file that has not changed since it was last checked is not read again.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from terra_site.bundle.checksums import file_checksum
from terra_site.derived.store import file_stamp, stamp
from terra_site.errors import BadInput
from terra_site.site.building.cache import Cache
from terra_site.site.building.output import Files
from terra_site.site.publishing import Pattern
from terra_site.site.withholding.contents import Unreadable, as_text, texts_in
from terra_site.site.withholding.markup import Leak, blanked_page, check_data, without_emphasis
from terra_site.site.withholding.rules import Matches, Redactor
from terra_site.site.withholding.vocabulary import is_term

_PAGES = (".html", ".htm", ".xml", ".svg")
# Blanking a word in these could break them without a sign.
_CODE = (".js", ".mjs", ".css")
_COPY = "blanked"


class Authorship(NamedTuple):
    owners: Mapping[str, Path]
    """By address, the source of each file that the owner wrote."""
    fixed: Container[str]
    """The addresses of code and styles that are just as Terra or a library ships them."""


class _Checked(msgspec.Struct, array_like=True):
    blanked: bool
    matches: Matches


class LastPass:
    """Checks each file that is about to be published against the owner's rules."""

    def __init__(self, rules: Sequence[str | Pattern], cache: Cache) -> None:
        self._rules, self._cache = rules, cache
        self._record = cache.entry(["last pass", rules], lambda _: None) / "checked.json"
        self._before: dict[str, _Checked] = {}
        if self._record.exists():
            self._before = msgspec.json.decode(self._record.read_bytes(), type=dict[str, _Checked])
        self._checked: dict[str, _Checked] = {}
        self.warnings: list[str] = []

    @property
    def matches(self) -> Iterator[Matches]:
        return (checked.matches for checked in self._checked.values())

    def cleared(self, files: Files, authorship: Callable[[Files], Authorship]) -> dict[str, Path]:
        """The files, some replaced by blanked copies."""
        if not self._rules:
            return dict(files)
        owners, fixed = authorship(files)
        cleared = {
            address: path if address in fixed else self._clear(address, path, owners.get(address))
            for address, path in sorted(files.items())
        }
        draft = self._cache.scratch() / self._record.name
        draft.write_bytes(msgspec.json.encode(self._checked))
        draft.replace(self._record)
        return cleared

    def _clear(self, address: str, path: Path, source: Path | None) -> Path:
        state = file_checksum(path) if self._cache.is_scratch(path) else file_stamp(path)
        key = stamp(address, state, bool(source), self._rules)
        checked = self._before.get(key)
        if not checked or (checked.blanked and not self._cache.find(key)):
            checked = self._check(key, address, path, source)
        self._checked[key] = checked
        if source and checked.blanked and not address.endswith(".html"):
            self.warnings.append(f"{source} is published with its redacted text blanked.")
        copy = checked.blanked and self._cache.find(key)
        return copy / _COPY if copy else path

    def _check(self, key: str, address: str, path: Path, source: Path | None) -> _Checked:
        redactor, content = Redactor(self._rules), path.read_bytes()
        _check_name(address, source, redactor)
        try:
            blanked = _blanked(address, content, bool(source), redactor)
        except Leak as leak:
            advice = "Take it out of the file" if source else "Remove it at its source"
            raise BadInput(
                f"{source or address}: this holds {leak}, which publish.yml redacts, where it "
                f"cannot be blanked, so nothing was published. {advice}, or narrow the rule."
            ) from None
        except Unreadable as fault:
            raise BadInput(
                f"{source or address}: this cannot be checked for redacted text, so nothing was "
                f"published: {fault}. Unpack it, or remove it."
            ) from None
        if blanked != content:
            self._cache.entry(key, lambda folder: (folder / _COPY).write_bytes(blanked))
        return _Checked(blanked != content, _news(redactor.matches, blanked != content, source))


def _news(matches: Matches, blanked: bool, source: Path | None) -> Matches:
    """The matches, less those in Terra's own words and those known from the runs already."""
    longer = {
        rule: {word for word in words if not is_term(word)}
        for rule, words in matches.longer_words.items()
        if source
    }
    return Matches(matches.used if blanked else set(), longer)


def _check_name(address: str, source: Path | None, redactor: Redactor) -> None:
    try:
        if source:
            _check_all(address.removesuffix(".html").removesuffix("index"), redactor)
        else:
            check_data(address, redactor)
    except Leak as leak:
        raise BadInput(
            f"{source or address}: its address, {address}, holds {leak}, which publish.yml "
            "redacts, so nothing was published. Rename it."
        ) from None


def _blanked(address: str, content: bytes, is_owners: bool, redactor: Redactor) -> bytes:
    text, name = as_text(content), address.lower()
    if text is not None and name.endswith(_PAGES):
        return _blanked_markup(text, is_owners, redactor).encode()
    if text is not None and is_owners and not name.endswith(_CODE):
        return redactor.text(text).encode()
    check = _check_all if is_owners and not name.endswith(_CODE) else check_data
    for place, each in texts_in(address, content, redactor.may_match):
        try:
            check(each, redactor)
        except Leak as leak:
            member = place.partition(": ")[2]
            raise Leak(leak.text, member) from None
    return content


def _blanked_markup(html: str, is_owners: bool, redactor: Redactor) -> str:
    if redactor.may_match(html):
        html = blanked_page(html, redactor)
    if is_owners and (plain := without_emphasis(html)) != html and redactor.may_match(plain):
        blanked = blanked_page(plain, redactor)
        return html if blanked == plain else blanked
    return html


def _check_all(text: str, redactor: Redactor) -> None:
    for start, end in redactor.spans(text):
        raise Leak(text[start:end])
