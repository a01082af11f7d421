"""Blank out text in a copy of a bundle. The copy is valid, and says that it is redacted."""

import re
import shutil
from collections import defaultdict
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from terra_site.analysis.rubrics.labelling import Labelling
from terra_site.bundle import Bundle, Event, Manifest, Message
from terra_site.bundle.calls import Attempt
from terra_site.bundle.names import unused
from terra_site.bundle.store import annotations_folder, bundle_paths
from terra_site.errors import BadInput
from terra_site.site.withholding.copying import Edit, WholeCall, as_redacted, write_copy
from terra_site.site.withholding.labels import redacted_labelling
from terra_site.site.withholding.rules import MARK, Redactor
from terra_site.site.withholding.vocabulary import is_term

T = TypeVar("T")

# Where one of Terra's own terms is nobody's text, and a page could not be made without it.
_STRUCTURE = frozenset(
    {"kind", "role", "outcome", "follows", "purpose", "status", "clock", "recorded_kinds"}
    | {"map_origin"}
)
_HASHES = frozenset({"fingerprint", "digest", "identity", "parent_identity", "rubrics"})
_IDS = frozenset(
    {"id", "actor", "agent", "place", "to", "audience", "call", "scene", "from", "home"}
)
# Places in the run, which nobody wrote.
_POSITIONS = frozenset({"seq", "cites", "memories", "at_step", "step"})
# Pages calculate with these, so one that is withheld is left out.
_QUANTITIES = frozenset({"amount", "wanted", "seconds"})
# In a scenario's own data, a shorter number is a count that its pages need.
_LONG_NUMBER = 1000
_PROMPT_HASH = re.compile(r"(?<=:)[0-9a-f]{12,}(?=:)")


def replaced_ids(manifest: Manifest, redactor: Redactor) -> dict[str, str]:
    """An id made from a redacted name would give it away, so each has a new one."""
    named = [(agent.id, agent.name) for agent in manifest.cast]
    named += [(place.id, place.name) for place in manifest.places]
    hidden = [id for id, name in named if any(redactor.text(t) != t for t in (id, name))]
    return {id: f"redacted-{number}" for number, id in enumerate(hidden, 1)}


class _Redacted(Edit):
    def __init__(
        self, bundle: Bundle, redactor: Redactor, versions: Mapping[str, str], model_inputs: bool
    ) -> None:
        self._redactor, self._versions, self._model_inputs = redactor, versions, model_inputs
        self._new_ids = replaced_ids(bundle.manifest, redactor)
        self._is_plain_log = bundle.manifest.scenario in ("table", "transcript")
        self._labellers: dict[tuple[str, str], list[str]] = defaultdict(list)
        # A judge's calls are named by a hash of the prompt, which could give a secret away.
        for tape in map(Bundle, bundle_paths(annotations_folder(bundle.path))):
            for id in (*(each.call for each in tape.calls()), *(a.call for a in tape.attempts())):
                if named := _PROMPT_HASH.search(id):
                    self._new_ids.setdefault(named[0], f"prompt-{len(self._new_ids)}")
        self._given_out = set(self._new_ids.values())

    def manifest(self, manifest: Manifest) -> Manifest:
        if (study := manifest.study) and self._versions:
            rubrics = tuple((name, self._versions.get(v, v)) for name, v in study.design.rubrics)
            self._redactor.changes += rubrics != study.design.rubrics
            design = replace(study.design, rubrics=rubrics)
            manifest = replace(manifest, study=replace(study, design=design))
        return self.record(replace(as_redacted(manifest), checksums={}, seal="", of_run=None))

    def config(self, config: dict[str, Any]) -> dict[str, Any]:
        return self._pairs(config)

    def inputs(self, inputs: dict[str, str]) -> dict[str, str]:
        return self._pairs(inputs) if self._model_inputs else {}

    def call(self, whole: WholeCall) -> WholeCall:
        # The hash goes too: a short secret could be guessed back from it.
        bare = self.record(replace(whole.call, messages=(), schema=None, request_hash=None))
        if not self._model_inputs:
            return WholeCall(bare, (), None)
        messages = (
            Message(role=self._unless_term(m["role"]), content=self._redactor.text(m["content"]))
            for m in whole.messages
        )
        return WholeCall(bare, messages, self.value(whole.schema))

    def attempt(self, attempt: Attempt) -> Attempt:
        return self.record(attempt)

    def event(self, event: Event) -> Event:
        return self.record(event)

    def labelling(self, labelling: Labelling) -> Labelling:
        shown = redacted_labelling(labelling, self._redactor, self._labellers)
        labels = [replace(each, call=self.value(each.call, "call")) for each in shown.labels]
        return Labelling(shown.heading, labels)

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
            case int() | float() if key not in _POSITIONS and self._is_withheld(value):
                return MARK
        return value

    def _is_withheld(self, number: float) -> bool:
        written = str(abs(number)).removesuffix(".0")
        if isinstance(number, bool) or not (spans := self._redactor.spans(written)):
            return False
        is_long = abs(number) >= _LONG_NUMBER
        is_free = self._is_plain_log or len(written) > len(str(_LONG_NUMBER)) + 1
        is_withheld = is_long or (is_free and spans == [(0, len(written))])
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


def check_ids(bundle: Bundle, redactor: Redactor) -> None:
    study = bundle.manifest.study
    for name in (bundle.id, study.id if study else ""):
        if redactor.spans(name):
            raise BadInput(
                f"{bundle.path}: the id '{name}' holds text that publish.yml redacts, and is part "
                "of page addresses. Rename the run's folder, or exclude the run."
            )


def write_redacted(
    bundle: Bundle, redactor: Redactor, versions: Mapping[str, str], target: Path
) -> Bundle:
    """The redacted copy, or the bundle itself if no rule matches in it.

    `versions` has, by a rubric's version, that of its redacted form. `target` needs a folder of its
    own.
    """
    copy = write_copy(bundle, target, _Redacted(bundle, redactor, versions, model_inputs=True))
    if redactor.changes:
        return copy
    shutil.rmtree(target.parent)
    return bundle


def write_without_inputs(bundle: Bundle, target: Path) -> Bundle:
    """The copy, or the bundle itself if it holds no model's input."""
    if not (bundle.parts or bundle.inputs() or bundle_paths(annotations_folder(bundle.path))):
        return bundle
    return write_copy(bundle, target, _Redacted(bundle, Redactor([]), {}, model_inputs=False))
