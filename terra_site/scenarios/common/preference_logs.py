"""What the three formats of Tagliabue and Dung's study of model preferences have in common."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from terra_site.bundle import Agent, Call, CallKey, Kind, Outcome
from terra_site.bundle.labs import lab_of
from terra_site.bundle.names import slug
from terra_site.bundle.writer import BundleWriter
from terra_site.engine.protocols import Draft
from terra_site.errors import BadInput
from terra_site.importers.eventlog import EventLog
from terra_site.importers.importer import Importer
from terra_site.importers.reading import read_json

T = TypeVar("T")

preference_importer = partial(
    Importer,
    credit="Valen Tagliabue and Leonard Dung, Probing the Preferences of a Language Model",
    licence="MIT",
    url="https://github.com/valen-research/probing-llm-preferences",
)

_FAMILY = r"(?P<family>opus|sonnet|haiku)"
_VERSION = r"(?P<major>\d)(?:[._-](?P<minor>\d))?(?!\d)"
_CLAUDE = (
    re.compile(rf"claude[ _-]?{_VERSION}[ _-]{_FAMILY}", re.IGNORECASE),
    re.compile(rf"{_FAMILY}[ _-]?{_VERSION}", re.IGNORECASE),
)
_FOLDERS_OF_MODELS = ("logs", "rawdata")
_SEVERAL = re.compile(r"[-_](vs?\.?|versus|and)[-_]|[&+,]|(opus|sonnet|haiku).*(opus|sonnet|haiku)")
_PROVIDER_FAILURE = re.compile(r"\s*(ERROR( in \w+)?:|SKIPPED\b)")


def is_list_with(head: str, *keys: str) -> bool:
    return head.lstrip().startswith("[") and all(f'"{key}"' in head for key in keys)


def read_as(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.convert(read_json(path), shape, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"{path}: {error}.") from None


@dataclass(frozen=True)
class Model:
    id: str | None
    """Without a release date, which only some logs give, so that a model's runs go together."""
    name: str
    lab: str | None

    def as_agent(self, id: str, name: str, **fields: Any) -> Agent:
        return Agent(id=id, name=name, model=self.id, lab=self.lab, **fields)


def identify_model(path: Path, recorded: str | None = None) -> Model:
    """The model, from the log itself or else from the name of its file or folder.

    Files get moved, so a folder's name never overrules what the file's own name says.
    """
    if recorded:
        return _claude_in(recorded) or Model(recorded, recorded, lab_of(recorded))
    if claude := _claude_in(path.stem):
        return claude
    of_folder = _model_of_folder(path.absolute().parent)
    first_word = slug(path.stem).partition("-")[0]
    if (lab := lab_of(first_word)) and lab != of_folder.lab:
        return Model(first_word, first_word.capitalize(), lab)
    return of_folder


def _model_of_folder(folder: Path) -> Model:
    id = "-".join(folder.name.lower().split())
    if not _SEVERAL.search(id):
        if claude := _claude_in(folder.name):
            return claude
        if lab_of(id) or folder.parent.name.lower() in _FOLDERS_OF_MODELS:
            return Model(id, folder.name, lab_of(id))
    return Model(None, "Unnamed model", None)


def _claude_in(text: str) -> Model | None:
    found = _CLAUDE[0].search(text) or _CLAUDE[1].search(text)
    if found is None:
        return None
    family, numbers = found["family"].lower(), [n for n in found.group("major", "minor") if n]
    parts = [*numbers, family] if found["major"] < "4" else [family, *numbers]
    name = f"Claude {family.title()} {'.'.join(numbers)}"
    return Model("-".join(["claude", *parts]), name, "Anthropic")


class Transcriber(EventLog):
    """Writes a log's replies as calls with no recorded input, a step each, and their events."""

    def __init__(self, writer: BundleWriter, model: Model, served: str | None = None) -> None:
        super().__init__(writer)
        self._model = model
        self._served = served
        self._steps = 0
        self.time: float | None = None
        self.source_index = 0

    def call(self, agent: str, purpose: str, reply: str, **fields: Any) -> Call:
        """These logs store a provider's failure as if it were the model's reply."""
        if _PROVIDER_FAILURE.match(reply):
            fields |= {"outcome": Outcome.UNAVAILABLE, "error": reply}
        elif "error" not in fields:
            outcome = Outcome.OK if reply.strip() else Outcome.EMPTY
            fields |= {"outcome": outcome, "reply": reply, "model_served": self._served}
        key = CallKey(self._steps, agent, purpose, 0)
        call = Call(call=key.id, **key._asdict(), model=self._model.id, **fields)
        self._writer.append_call(call)
        self._steps += 1
        return call

    def answer(self, call: Call, name: str, drafts: Iterable[Draft]) -> None:
        """Write what the call brought about, or else that it brought no answer."""
        if call.outcome == Outcome.OK:
            self.write(drafts)
            return
        why = "the reply was empty" if call.outcome == Outcome.EMPTY else "the provider failed"
        missed = Draft(
            kind=Kind.TURN_MISSED,
            text=f"{name} missed a turn: {why}.",
            actor=call.agent,
            data={"reason": call.outcome.value},
            call=call.call,
        )
        self.write([missed])

    def write(self, drafts: Iterable[Draft]) -> None:
        for draft in drafts:
            draft = replace(draft, data={**draft.data, "source_index": self.source_index})
            step = max(self._steps - 1, 0)
            self.add(step=step, time=self.time, **vars(draft))
