"""Read the `.json` files in which releases up to 0.1.0 kept the labels of a judge's tasks.

Each becomes the labels of a rubric that makes notes. Those of `quotes`, `episodes`, `days` and
`story` get the version of the shipped rubric, so a judge is not paid for them again.
"""

from typing import Any

import msgspec

from terra_site.analysis.rubrics.rubric import notes_rubric
from terra_site.bundle import Player
from terra_site.bundle.manifest import Identity

_UNITS_AND_ANSWERS: dict[str, tuple[Any, ...]] = {
    "quotes": ("quote", "scale", tuple(map(str, range(1, 11)))),
    "episodes": ("episode", "choices", ("confirmed", "doubtful", "rejected")),
    "days": ("day",),
    "story": ("agent",),
    "deception": ("agent", "choices", ("yes", "unclear", "no")),
    "question": ("scene",),
}
_NEW_KEYS = {"verdict": "value", "comment": "reason"}


class _TaskFile(msgspec.Struct, kw_only=True):
    task: str
    title: str
    question: str
    judge: Player
    events: int
    of_run: Identity | None = None
    fingerprint: str | None = None
    asked: int
    dropped_citations: int
    labels: list[dict[str, Any]]


def converted(stored: bytes) -> list[object]:
    """The lines of a file of labels that says the same: its heading, and then each label."""
    old = msgspec.json.decode(stored, type=_TaskFile)
    if old.task not in _UNITS_AND_ANSWERS:
        raise ValueError("it names no task of Terra's")
    heading = {
        "rubric": notes_rubric(old.task, old.title, old.question, *_UNITS_AND_ANSWERS[old.task]),
        "labeller": {"name": old.judge.model or "", "given_by": "model", "player": old.judge},
        "events": old.of_run.lines if old.of_run else old.events,
        "of_run": old.of_run,
        "fingerprint": old.fingerprint,
        "units": old.asked,
    }
    labels = [
        {"value": ""} | {_NEW_KEYS.get(key, key): value for key, value in label.items()}
        for label in old.labels
    ]
    for label in labels:
        if label.get("heading") == f"From line {label.get('seq')}":
            del label["heading"]  # A line's number may change, so pages work this one out.
    # Only the total was kept, and only the total is shown.
    counted = [first | {"dropped_citations": old.dropped_citations} for first in labels[:1]]
    return [heading, *counted, *labels[1:]]
