"""Blank out text in a copy of a bundle. The copy is valid, and says that it is redacted."""

import json
import re
import shutil
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from terra_site.bundle import Bundle, Call, Message, layout
from terra_site.bundle.events import storable
from terra_site.bundle.store import annotations_folder
from terra_site.bundle.writer import BundleWriter, new_bundle
from terra_site.errors import BadInput
from terra_site.site.publishing import Pattern

T = TypeVar("T")

MARK = "[redacted]"

# Terra's own vocabulary, not anybody's text: a page could not be made without it.
_STRUCTURE = frozenset({"kind", "role", "outcome", "follows", "purpose", "status", "clock"})
_IDS = frozenset(
    {"id", "actor", "agent", "place", "to", "audience", "call", "scene", "from", "home"}
)
_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/nrt])+')


class Redactor:
    def __init__(self, rules: Sequence[str | Pattern]) -> None:
        self._patterns = [
            re.compile(rule.regex) if isinstance(rule, Pattern) else _as_written_anyhow(rule)
            for rule in rules
        ]
        self.changes = 0

    def text(self, text: str) -> str:
        redacted = self._blank(text)
        if "\\" in redacted:
            # A raw reply is JSON, where the same words may be spelt with escapes.
            plain = _JSON_ESCAPES.sub(lambda m: storable(json.loads(f'"{m[0]}"')), redacted)
            if (blanked := self._blank(plain)) != plain:
                redacted = blanked
        self.changes += redacted != text
        return redacted

    def _blank(self, text: str) -> str:
        for pattern in self._patterns:
            text = MARK.join(pattern.sub(MARK, piece) for piece in text.split(MARK))
        return text


def _as_written_anyhow(literal: str) -> re.Pattern[str]:
    """In any letter case, spaced or hyphenated, and with either form of apostrophe or accent."""
    forms = dict.fromkeys(unicodedata.normalize(form, literal) for form in ("NFC", "NFD"))
    spaced = "|".join(r"[\s_-]+".join(map(re.escape, form.split())) for form in forms)
    return re.compile(re.sub("['’]", "['’]", spaced), re.IGNORECASE)


class _Copier:
    """Copies one bundle. An id made from a redacted name would give it away, so it is replaced."""

    def __init__(self, redactor: Redactor, bundle: Bundle, model_inputs: bool = True) -> None:
        self._redactor = redactor
        self._model_inputs = model_inputs
        named = [(agent.id, agent.name) for agent in bundle.manifest.cast]
        named += [(place.id, place.name) for place in bundle.manifest.places]
        hidden = [id for id, name in named if any(redactor.text(t) != t for t in (id, name))]
        self._new_ids = {id: f"redacted-{number}" for number, id in enumerate(hidden, 1)}

    def copy(self, bundle: Bundle, target: Path) -> None:
        manifest = self.record(msgspec.structs.replace(bundle.manifest, checksums={}, seal=""))
        manifest = msgspec.structs.replace(manifest, redacted=True)
        inputs = {name: self._redactor.text(text) for name, text in bundle.inputs().items()}
        with new_bundle(target, manifest, self.value(bundle.config()), inputs) as writer:
            for call in bundle.calls():
                writer.append_call(self._call(call, bundle, writer))
            for attempt in bundle.attempts():
                writer.append_attempt(self.record(attempt))
            writer.append_events(map(self.record, bundle.events()))

    def record(self, record: T) -> T:
        return msgspec.convert(self.value(msgspec.to_builtins(record)), type(record))

    def value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self._new_ids.get(k, k): self.value(item, k) for k, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item, key) for item in value]
        if not isinstance(value, str) or key in _STRUCTURE:
            return value
        if value in self._new_ids or key in _IDS:
            value = ":".join(self._new_ids.get(piece, piece) for piece in value.split(":"))
        return value if value in self._new_ids.values() else self._redactor.text(value)

    def _call(self, call: Call, bundle: Bundle, writer: BundleWriter) -> Call:
        # The hashes go too: a short secret could be guessed back from them.
        bare = msgspec.structs.replace(call, messages=(), schema=None, request_hash=None)
        if not self._model_inputs:
            return self.record(bare)
        messages = writer.store_messages(
            Message(role=message["role"], content=self._redactor.text(message["content"]))
            for message in bundle.messages(call)
        )
        schema = call.schema and writer.store_schema(
            self.value(json.loads(bundle.parts[call.schema]))
        )
        return msgspec.structs.replace(self.record(bare), messages=messages, schema=schema)


def write_redacted(bundle: Bundle, redactor: Redactor, folder: Path) -> Bundle:
    """The bundle's redacted copy in `folder`, or the bundle itself if no rule matches in it."""
    study = bundle.manifest.study
    for name in (bundle.id, study.id if study else ""):
        if redactor.text(name) != name:
            raise BadInput(
                f"{bundle.path}: the id '{name}' holds text that publish.yml redacts, and is part "
                "of page addresses. Rename the run's folder, or exclude the run."
            )
    draft, target = folder / "draft" / bundle.id, folder / bundle.id
    copier = _Copier(redactor, bundle)
    copier.copy(bundle, draft)
    _copy_annotations(annotations_folder(bundle.path), annotations_folder(draft), copier)
    if redactor.changes:
        for path in draft.parent.iterdir():
            shutil.rmtree(folder / path.name, ignore_errors=True)
            path.rename(folder / path.name)
    shutil.rmtree(draft.parent)
    return Bundle(target) if redactor.changes else bundle


def write_without_inputs(bundle: Bundle, target: Path) -> Bundle:
    _Copier(Redactor([]), bundle, model_inputs=False).copy(bundle, target)
    return Bundle(target)


def _copy_annotations(source: Path, target: Path, copier: _Copier) -> None:
    for path in sorted(source.rglob("[!.]*.json*")):
        if path.name == layout.PARTS:
            continue
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        content = path.read_bytes()
        documents = content.split(b"\n")[:-1] if path.suffix == ".jsonl" else [content]
        redacted = (copier.value(json.loads(document)) for document in documents)
        copy.write_bytes(b"".join(msgspec.json.encode(value) + b"\n" for value in redacted))
