"""A copy of a bundle without its models' reasoning. Every line keeps its place."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from terra_site.analysis.labels import annotations
from terra_site.analysis.rubrics.labelling import labellings, write_labelling
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Call, Event, Kind, Message
from terra_site.bundle.reasoning import reasoning_of, split_reasoning
from terra_site.bundle.store import annotations_folder, bundle_paths, interview_paths
from terra_site.site.withholding.copying import write_copy

WITHHELD_FORM = "reasoning, withheld"
WITHHELD = "[reasoning withheld]"


def write_without_reasoning(bundle: Bundle, target: Path) -> Bundle:
    """The copy, or the bundle itself if there is no reasoning in it or beside it."""
    run, tapes = Run(bundle), list(map(Bundle, bundle_paths(annotations_folder(bundle.path))))
    events = [_without_reasoning(run, event) for event in run.events]
    changed = {e.seq for e, before in zip(events, run.events, strict=True) if e.text != before.text}
    has_any = bool(changed) or any(map(reasoning_of, bundle.calls()))
    if not (has_any or tapes):
        return bundle
    by_call = defaultdict(list)
    for event in (run.events[seq] for seq in sorted(changed) if not events[seq].text):
        by_call[event.call].append(split_reasoning(event.text).reasoning or event.text)
    _copy(bundle, target, events, by_call, is_changed=has_any)
    interviews = interview_paths(bundle.path)
    # A judge that was shown the reasoning may repeat it.
    for tape in tapes:
        own, copy = Run(tape), annotations_folder(target) / tape.id
        answers = [_without_reasoning(own, event) for event in own.events]
        _copy(tape, copy, answers, {}, is_blanked=has_any and tape.path not in interviews)
    _copy_labels(run, target, changed, has_any)
    return Bundle(target)


def _without_reasoning(run: Run, event: Event) -> Event:
    """An imported log does not tell reasoning from other private thoughts, so all of those go."""
    form = event.data.get("form")
    if event.kind == Kind.THOUGHT and (form == "reasoning" or (run.manifest.source and not form)):
        return replace(event, text="", data=event.data | {"form": WITHHELD_FORM})
    answer, reasoning = split_reasoning(event.text)
    return replace(event, text=answer) if reasoning else event


def _copy(
    bundle: Bundle,
    target: Path,
    events: Iterable[Event],
    withheld: dict[str | None, list[str]],
    *,
    is_changed: bool = True,
    is_blanked: bool = False,
) -> None:
    """`withheld` has, by call, the texts that its reply gave to lines which are now withheld."""

    def shown(call: Call) -> tuple[Call, Iterable[Message]]:
        messages = [] if is_blanked else map(_message_without, bundle.messages(call))
        reply = "" if is_blanked else _reply_without(call, withheld.get(call.call, ()))
        return replace(call, reply=reply, reasoning=None), messages

    manifest = replace(bundle.manifest, redacted=bundle.manifest.redacted or is_changed)
    write_copy(bundle, target, manifest, bundle.config(), map(shown, bundle.calls()), events)


def _message_without(message: Message) -> Message:
    if message["role"] != "assistant":
        return message
    return Message(role="assistant", content=split_reasoning(message["content"]).answer)


def _reply_without(call: Call, texts: Iterable[str]) -> str:
    """A reply in which a withheld text cannot be found, however it is spelt there, goes whole."""
    reply = split_reasoning(call.reply).answer
    for text in (text for text in texts if text.strip() not in (reasoning_of(call) or "")):
        spellings = (text, *(json.dumps(text, ensure_ascii=plain)[1:-1] for plain in (True, False)))
        found = next((spelling for spelling in spellings if spelling in reply), None)
        reply = reply.replace(found, WITHHELD) if found else WITHHELD
    return reply


def _copy_labels(run: Run, target: Path, changed: Collection[int], has_any: bool) -> None:
    for each in labellings(run):
        may_tell = has_any and (each.rubric.private or bool(changed))
        labels = [replace(label, reason="") if may_tell else label for label in each.labels]
        write_labelling(target, each.heading, labels)
    for number, annotation in enumerate(annotations(run)):
        judged = tuple(
            replace(x, comment="", citations=tuple(c for c in x.citations if c.seq not in changed))
            for x in annotation.labels
        )
        path = annotations_folder(target) / f"judged-{number:03}.json"
        path.parent.mkdir(exist_ok=True)
        kept = replace(annotation, labels=judged) if changed else annotation
        path.write_bytes(msgspec.json.encode(kept))
