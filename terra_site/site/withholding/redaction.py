"""Blank out text in a copy of a bundle. The copy is valid, and says that it is redacted."""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from terra_site.analysis.rubrics.labelling import label_files, read_labelling, write_labelling
from terra_site.bundle import Bundle, Call, Manifest, Message
from terra_site.bundle.names import unused
from terra_site.bundle.store import annotations_folder, bundle_paths
from terra_site.bundle.writer import BundleWriter, new_bundle
from terra_site.errors import BadInput
from terra_site.site.withholding.labels import redacted_labelling
from terra_site.site.withholding.rules import MARK, Redactor
from terra_site.site.withholding.vocabulary import is_term

__all__ = ["MARK", "Redactor", "replaced_ids", "write_redacted", "write_without_inputs"]

T = TypeVar("T")

# Where one of Terra's own terms is nobody's text, and a page could not be made without it.
_STRUCTURE = frozenset(
    {"kind", "role", "outcome", "follows", "purpose", "status", "clock", "task", "recorded_kinds"}
    | {"map_origin"}
)
_HASHES = frozenset({"fingerprint", "digest", "identity", "parent_identity", "rubrics"})
_IDS = frozenset(
    {"id", "actor", "agent", "place", "to", "audience", "call", "scene", "from", "home"}
)
# Places in the run, which nobody wrote.
_POSITIONS = frozenset({"seq", "cites", "memories", "events", "lines", "asked", "at_step", "step"})
# Pages calculate with these, so one that is withheld is left out.
_QUANTITIES = frozenset({"amount", "wanted", "seconds"})
# Under Terra's own keys, a smaller whole number is a count that a page needs.
_LONG_NUMBER = 1000
_PROMPT_HASH = re.compile(r"(?<=:)[0-9a-f]{12,}(?=:)")


def replaced_ids(manifest: Manifest, redactor: Redactor) -> dict[str, str]:
    """An id made from a redacted name would give it away, so each has a new one."""
    named = [(agent.id, agent.name) for agent in manifest.cast]
    named += [(place.id, place.name) for place in manifest.places]
    hidden = [id for id, name in named if any(redactor.text(t) != t for t in (id, name))]
    return {id: f"redacted-{number}" for number, id in enumerate(hidden, 1)}


class _Copier:
    """Copies one bundle, with its judges' labels and tapes."""

    def __init__(self, redactor: Redactor, bundle: Bundle, model_inputs: bool = True) -> None:
        self._redactor = redactor
        self._model_inputs = model_inputs
        self._new_ids = replaced_ids(bundle.manifest, redactor)
        self._given_out = set(self._new_ids.values())
        self._agents = {agent.id for agent in bundle.manifest.cast}

    def copy(self, bundle: Bundle, target: Path) -> None:
        self._copy_bundle(bundle, target)
        source, folder = annotations_folder(bundle.path), annotations_folder(target)
        for tape in map(Bundle, bundle_paths(source)):
            self._number_prompts(tape)
            self._copy_bundle(tape, folder / tape.id)
        for labels in sorted(source.glob("[!.]*.json")):
            folder.mkdir(exist_ok=True)
            redacted = self.value(_read_labels(labels))
            (folder / labels.name).write_bytes(msgspec.json.encode(redacted) + b"\n")
        self._copy_rubric_labels(bundle, target)

    def _number_prompts(self, tape: Bundle) -> None:
        """A judge's calls are named by a hash of the prompt, which could give a secret away."""
        for id in (*(each.call for each in tape.calls()), *(a.call for a in tape.attempts())):
            if named := _PROMPT_HASH.search(id):
                self._new_ids.setdefault(named[0], f"prompt-{len(self._new_ids)}")
        self._given_out.update(self._new_ids.values())

    def _copy_rubric_labels(self, bundle: Bundle, target: Path) -> None:
        labellers: dict[str, list[str]] = defaultdict(list)
        for stored in map(read_labelling, label_files(bundle.path)):
            taken = labellers[f"{stored.rubric.name} {stored.rubric.version}"]
            shown = redacted_labelling(stored, self._redactor, taken)
            labels = (replace(each, call=self.value(each.call, "call")) for each in shown.labels)
            write_labelling(target, shown.heading, labels)

    def _copy_bundle(self, bundle: Bundle, target: Path) -> None:
        manifest = self.record(replace(bundle.manifest, checksums={}, seal=""))
        manifest = replace(manifest, redacted=True)
        inputs = self._pairs(bundle.inputs()) if self._model_inputs else {}
        with new_bundle(target, manifest, self.value(bundle.config()), inputs) as writer:
            for call in bundle.calls():
                writer.append_call(self._call(call, bundle, writer))
            for attempt in bundle.attempts():
                writer.append_attempt(self.record(attempt))
            writer.append_events(map(self.record, bundle.events()))

    def record(self, record: T) -> T:
        fields = msgspec.structs.asdict(record)  # type: ignore[arg-type]
        changes = {
            name: self.value(value, name)
            for name, value in fields.items()
            if value and not isinstance(value, int | float | Enum)
        }
        return type(record)(**fields | changes)

    def value(self, value: Any, key: str = "") -> Any:
        match value:
            case str():
                return self._text(value, key)
            case dict():
                return self._pairs(value)
            case list() | tuple():
                return type(value)(self.value(item, key) for item in value)
            case msgspec.Struct():
                return self.record(value)
            case int() | float() if key not in _POSITIONS and self._is_withheld(value, key):
                return MARK
        return value

    def _is_withheld(self, number: float, key: str) -> bool:
        written = str(abs(number)).removesuffix(".0")
        if isinstance(number, bool) or not (spans := self._redactor.spans(written)):
            return False
        is_ours = written.isdigit() and (is_term(key) or key in self._agents)
        is_withheld = abs(number) >= _LONG_NUMBER or (spans == [(0, len(written))] and not is_ours)
        self._redactor.changes += is_withheld
        return is_withheld

    def _pairs(self, pairs: Mapping[str, Any]) -> dict[str, Any]:
        copy: dict[str, Any] = {}
        for key, item in pairs.items():
            name = self._new_ids.get(key) or self._unless_term(key)
            shown = self.value(item, key)
            if not (key in _QUANTITIES and shown == MARK):
                copy[unused(name, copy) if name in copy else name] = shown
        return copy

    def _text(self, text: str, key: str) -> str:
        if key in _STRUCTURE:
            return self._unless_term(text)
        if key in _HASHES and len(text) >= 16 and not text.strip("0123456789abcdef"):
            return text
        if text in self._new_ids or key in _IDS:
            text = ":".join(self._new_ids.get(piece, piece) for piece in text.split(":"))
        return text if text in self._given_out else self._redactor.text(text)

    def _unless_term(self, text: str) -> str:
        spans = self._redactor.spans(text)
        return self._redactor.blanked(text, spans) if spans and not is_term(text) else text

    def _call(self, call: Call, bundle: Bundle, writer: BundleWriter) -> Call:
        # The hashes go too: a short secret could be guessed back from them.
        bare = replace(call, messages=(), schema=None, request_hash=None)
        if not self._model_inputs:
            return self.record(bare)
        messages = writer.store_messages(
            Message(
                role=self._unless_term(message["role"]),
                content=self._redactor.text(message["content"]),
            )
            for message in bundle.messages(call)
        )
        schema = call.schema and writer.store_schema(
            self.value(json.loads(bundle.parts[call.schema]))
        )
        return replace(self.record(bare), messages=messages, schema=schema)


def write_redacted(bundle: Bundle, redactor: Redactor, folder: Path) -> Bundle:
    """The bundle's redacted copy in `folder`, or the bundle itself if no rule matches in it."""
    study = bundle.manifest.study
    for name in (bundle.id, study.id if study else ""):
        if redactor.text(name) != name:
            raise BadInput(
                f"{bundle.path}: the id '{name}' holds text that publish.yml redacts, and is part "
                "of page addresses. Rename the run's folder, or exclude the run."
            )
    draft, target = folder / ".draft" / bundle.id, folder / bundle.id
    _Copier(redactor, bundle).copy(bundle, draft)
    if redactor.changes:
        for path in draft.parent.iterdir():
            shutil.rmtree(folder / path.name, ignore_errors=True)
            path.rename(folder / path.name)
    shutil.rmtree(draft.parent)
    return Bundle(target) if redactor.changes else bundle


def write_without_inputs(bundle: Bundle, target: Path) -> Bundle:
    _Copier(Redactor([]), bundle, model_inputs=False).copy(bundle, target)
    return Bundle(target)


def _read_labels(path: Path) -> Any:
    try:
        return msgspec.json.decode(path.read_bytes())
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"{path}: damaged: {error}. Delete it, and annotate again.") from None
