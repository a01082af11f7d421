"""A sample that `terra export` wrote, in which every line is a message that names its speaker."""

from typing import Any

import msgspec

from terra_site.bundle import Kind
from terra_site.bundle.manifest import Result
from terra_site.bundle.results import with_results
from terra_site.bundle.writer import BundleWriter
from terra_site.importers.exported.layout import RunDescription
from terra_site.importers.inspect_ai.logs import as_record
from terra_site.importers.inspect_ai.messages import Messages
from terra_site.importers.inspect_ai.records import EvalSample
from terra_site.importers.recording import Recording

_KEPT = ("title", "description", "collection", "run_noun", "credit", "licence", "url")
_NOTE = "This run was read from an Inspect log of a Terra run, less its times, places and calls."


class _LineDetails(msgspec.Struct):
    kind: str = Kind.NARRATED
    speaker: str | None = None
    narrator: bool = False
    model: str = ""
    label: str = ""
    step: int = 0
    scene: str | None = None


class _NamedResult(Result, frozen=True, kw_only=True):
    name: str


class _Results(msgspec.Struct):
    results: list[_NamedResult] = []


def is_from_terra(sample: EvalSample) -> bool:
    return isinstance((sample.metadata or {}).get("terra"), dict)


def write_terras_sample(sample: EvalSample, writer: BundleWriter) -> dict[str, Any]:
    messages, place = Messages(sample.attachments), f"sample {sample.id}"
    with Recording(writer) as out:
        for message in sample.messages:
            line = as_record(message.metadata or {}, _LineDetails, place)
            speaker = out.speaker(line.speaker, line.model, line.narrator) if line.speaker else None
            text = (messages.text(message) or messages.reasoning(message)).removeprefix(line.label)
            out.step = max(out.step, line.step)
            out.line(line.kind, speaker, text, scene=line.scene)
    about = as_record((sample.metadata or {})["terra"], RunDescription, place)
    kept = {name: value for name in _KEPT if (value := getattr(about, name))}
    fields = out.manifest_fields(len(sample.messages), {})
    listed = as_record((sample.metadata or {})["terra"], _Results, place).results
    by_name = {each.name: msgspec.convert(msgspec.to_builtins(each), Result) for each in listed}
    results = {agent.id: by_name[agent.name] for agent in fields["cast"] if agent.name in by_name}
    return fields | {"cast": with_results(fields["cast"], results)} | kept | {"notes": (_NOTE,)}
