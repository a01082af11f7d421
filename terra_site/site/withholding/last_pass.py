"""The last pass: the owner's files and every page, against the rules under `redact`.

Pages and the owner's text files are blanked. Any other file of theirs that holds redacted text
stops the build. Terra's data files are not read, since they are made from copies of runs that have
been checked. A file that has not changed since it was last checked is not read again.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from terra_site.bundle.checksums import file_checksum
from terra_site.derived.store import file_stamp, stamp
from terra_site.errors import BadInput
from terra_site.replacing import replacing
from terra_site.site.building.cache import Cache
from terra_site.site.publishing import Pattern
from terra_site.site.withholding.contents import Unreadable, as_text, texts_in
from terra_site.site.withholding.markup import Leak, PageRedactor
from terra_site.site.withholding.rules import Matches, Redactor

_PAGES = (".html", ".htm", ".xml", ".svg")
# Blanking a word in these could break them without a sign.
_CODE = (".js", ".mjs", ".css")
# The one file besides pages that is filled from a template, or kept from the last site.
_ROBOTS, _WORDS_OF_ROBOTS = "robots.txt", "User-agent Allow Disallow Sitemap"
_COPY = "blanked"

_Files = Mapping[str, Path]


class Authorship(NamedTuple):
    owners: Mapping[str, Path]
    """By address, the source of each file that the owner wrote."""
    fixed: Container[str]
    """The addresses of code and styles that are just as Terra or a library ships them."""
    shipped_code: str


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

    def cleared(self, files: _Files, authorship: Callable[[_Files], Authorship]) -> dict[str, Path]:
        """The files, some replaced by blanked copies."""
        cleared = dict(files)
        if not self._rules:
            return cleared
        owners, fixed, shipped_code = authorship(files)
        public = "\n".join([shipped_code, _WORDS_OF_ROBOTS, *files])
        for address, path in sorted(files.items()):
            if address in owners or (address.endswith((*_PAGES, _ROBOTS)) and address not in fixed):
                cleared[address] = self._clear(address, path, owners.get(address), public)
        with replacing(self._record) as draft:
            draft.write_bytes(msgspec.json.encode(self._checked))
        return cleared

    def _clear(self, address: str, path: Path, source: Path | None, public: str) -> Path:
        state = file_checksum(path) if self._cache.is_scratch(path) else file_stamp(path)
        key = stamp(address, state, bool(source), self._rules)
        checked = self._before.get(key)
        if not checked or (checked.blanked and not self._cache.find(key)):
            redactor, content = Redactor(self._rules), path.read_bytes()
            shown = _shown(address, content, source, redactor, public)
            if blanked := shown != content:
                self._cache.entry(key, lambda folder: (folder / _COPY).write_bytes(shown))
            # The longer words in a page are Terra's, or known from its runs and its Markdown.
            is_whole_file = source and source.suffix.lower() == Path(address).suffix.lower()
            longer = redactor.matches.longer_words if is_whole_file else {}
            used = redactor.matches.used if blanked else set()
            checked = _Checked(blanked, Matches(used, longer))
        self._checked[key] = checked
        if source and checked.blanked and not address.endswith(".html"):
            self.warnings.append(f"{source} is published with its redacted text blanked.")
        copy = checked.blanked and self._cache.find(key)
        return copy / _COPY if copy else path


def _shown(
    address: str, content: bytes, source: Path | None, redactor: Redactor, public: str
) -> bytes:
    """The file as it may be published. `source` is None unless the owner wrote it."""
    name = address.removesuffix(".html").removesuffix("index")
    for start, end in redactor.spans(name) if source else ():
        raise BadInput(
            f"{source}: its address, {address}, holds '{name[start:end]}', which publish.yml "
            "redacts, so nothing was published. Rename it."
        )
    try:
        return _blanked(address, content, bool(source), redactor, PageRedactor(redactor, public))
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


def _blanked(
    address: str, content: bytes, is_owners: bool, redactor: Redactor, pages: PageRedactor
) -> bytes:
    text, name = as_text(content), address.lower()
    is_code = name.endswith(_CODE) or not is_owners
    if text is not None and name.endswith(_PAGES):
        return (pages.owners_page(text) if is_owners else pages.page(text)).encode()
    if text is not None and not is_code:
        return redactor.text(text).encode()
    for place, each in texts_in(address, content, redactor.may_match):
        if is_code:
            pages.check_code(each)
        elif spans := redactor.spans(each):
            member = place.partition(": ")[2]
            raise Leak(f"'{each[slice(*spans[0])]}'" + (f", in {member}" if member else ""))
    return content
