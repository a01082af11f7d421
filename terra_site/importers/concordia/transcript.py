"""Write a Concordia log as a run: what each entity observed, thought and did, and the outcome."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from terra_site.bundle import Kind, Message, Outcome
from terra_site.bundle.writer import BundleWriter
from terra_site.importers.concordia.logs import Step, steps_in
from terra_site.importers.recording import Recording
from terra_site.importers.shape.expressions import as_text, at_path

_ENTITY = re.compile(r"Entity \[(.+)\]")
_ACT = "__act__"
_QUOTED = r'\s*(?:--|:|says?:?|said:?)?\s*["“](?P<words>[^"“”]+)["”]?\s*'
_ASKS_WHAT_HAPPENS = "Because of all that came before, what happens next?"
_ASKS_WHAT_IS_SEEN = re.compile(r"What is the current situation faced by (.+?)\? ")
_ASKS_ABOUT_THE_GAME = re.compile(
    r"(Is the game/simulation finished|Which entities act next|Which rule set should we use"
    r"|In what action spec format should)[^?]*\?"
)
_NOTE = (
    "Concordia does not record which model played. A call's input is the prompt that it logged, "
    "less the answer at its end."
)


def write_log(path: Path, about: dict[str, Any], writer: BundleWriter) -> dict[str, Any]:
    unused: Counter[str] = Counter()
    with Recording(writer) as recording:
        for step in steps_in(path):
            _write_step(step, recording, unused)
            recording.step += 1
    return recording.manifest_fields(recording.step, dict(unused)) | about | {"notes": (_NOTE,)}


def _write_step(step: Step, out: Recording, unused: Counter[str]) -> None:
    logs = {key: log for key, log in step.items() if isinstance(log, dict)}
    entities = {found[1]: log for key, log in logs.items() if (found := _ENTITY.fullmatch(key))}
    masters = [
        (out.speaker(key.partition(" --- ")[0], narrator=True), log)
        for key, log in logs.items()
        if key != "Entity" and not _ENTITY.fullmatch(key)
    ]
    for master, log in masters:
        observations = log.get("make_observation")
        for name, components in observations.items() if isinstance(observations, dict) else ():
            _write_answer(master, components, out, observer=name)
    for name, components in entities.items():
        _write_turn(name, components, out, unused)
    for master, log in masters:
        _write_answer(master, log.get("resolve"), out)
        others = (key for key in log if key not in ("make_observation", "resolve") and log[key])
        unused.update(f"game master: {key[:40]}" for key in others)


def _write_answer(master: str, components: Any, out: Recording, observer: str = "") -> None:
    """The asynchronous engine may file one thread's answer under another's question.

    So the question that is logged beside the answer decides what it is, where it is a stock one.
    """
    asked = as_text(at_path(components, (_ACT, "Action Spec")))
    answer = as_text(at_path(components, (_ACT, "Value"))).strip()
    if found := _ASKS_WHAT_IS_SEEN.match(asked):
        observer = found[1]
    if found := _ASKS_ABOUT_THE_GAME.match(asked):
        data = {"form": f"answer to “{found[0]}”", "routine": True}
        out.line(Kind.NARRATED, master, answer, data=data)
    elif observer and asked != _ASKS_WHAT_HAPPENS:
        data = {"form": "observation", "routine": True}
        out.line(Kind.NARRATED, master, answer, to=(out.speaker(observer),), data=data)
    else:
        out.line(Kind.NARRATED, master, answer.removeprefix("Event: "))


def _write_turn(
    name: str, components: dict[str, Any], out: Recording, unused: Counter[str]
) -> None:
    speaker = out.speaker(name)
    call: str | None
    for key, component in components.items():
        # A component that asks the model a question logs its chain of thought.
        if chain := at_path(component, ("Chain of thought",)):
            answer = as_text(component.get("State") or component.get("Value")).strip()
            call = _call(out, speaker, chain, answer)
            out.line(Kind.THOUGHT, speaker, answer, data={"form": _as_words(key)}, call=call)
        elif key != _ACT:
            unused[f"entity: {key[:40]}"] += 1
    if not isinstance(act := components.get(_ACT), dict):
        return
    action = as_text(act.get("Value")).strip()
    call = _call(out, speaker, act["Prompt"], action) if act.get("Prompt") else None
    if speech := re.fullmatch(rf"(?:{re.escape(name)})?{_QUOTED}", action):
        out.line(Kind.SAID, speaker, speech["words"], call=call)
    elif action in ("", name):
        told, data = f"{name} gives no words.", {"reason": Outcome.EMPTY}
        out.line(Kind.TURN_MISSED, speaker, told, data=data, call=call)
    else:
        out.line(Kind.ACTED, speaker, action if name in action else f"{name}: {action}", call=call)


def _call(out: Recording, speaker: str, prompt: Any, answer: str) -> str:
    text = "\n".join(map(as_text, prompt)) if isinstance(prompt, list) else as_text(prompt)
    asked = Message(role="user", content=text.rstrip().removesuffix(answer))
    return out.call(speaker, [asked], model=None, outcome=Outcome.OK, reply=answer)


def _as_words(component: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_+", " ", component).strip().lower()[:60]
