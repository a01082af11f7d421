"""What a judge said of a run. `terra annotate` writes it beside the bundle, a file for each task.

A site is built from these files and never calls the judge. Citations are checked again on reading,
since a file may have been edited and a line redacted.
"""

import hashlib
from collections.abc import Iterable, Sequence

import msgspec

from terra_site.analysis.language.verbatim import verbatim_span
from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Event, Player
from terra_site.bundle.manifest import Identity
from terra_site.bundle.store import annotations_folder
from terra_site.errors import BadInput

QUOTES = "quotes"
EPISODES = "episodes"


class Citation(msgspec.Struct, frozen=True):
    seq: int
    words: str


class Label(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    seq: int
    """The first line of what was judged."""
    heading: str = ""
    agent: str | None = None
    episode: str | None = None
    """An episode's anchor."""
    abridged: bool = False
    """The judge was shown only some of the lines."""
    score: int | None = None
    verdict: str = ""
    comment: str = ""
    citations: tuple[Citation, ...] = ()


class Annotation(msgspec.Struct, frozen=True, kw_only=True):
    task: str
    title: str
    question: str
    judge: Player
    events: int
    """How long the run was."""
    of_run: Identity | None = None
    fingerprint: str | None = None
    """What the first releases recorded in place of `of_run`."""
    asked: int
    """With the items that got no usable reply."""
    dropped_citations: int
    cost: float | None
    labels: tuple[Label, ...]


def fingerprint(events: Sequence[Event]) -> str:
    """A hash that identifies the run, less all that redaction can change."""
    shape = msgspec.json.encode([(event.step, event.time, event.kind) for event in events])
    return hashlib.sha256(shape).hexdigest()[:16]


def fingerprint_of(run: Run, events: int) -> str:
    """Of the run's first `events`. Many files of labels ask for the same."""
    if (key := (fingerprint, events)) not in run.results:
        run.results[key] = fingerprint(run.events[:events])
    return str(run.results[key])


def verbatim_citations(run: Run, citations: Iterable[Citation]) -> tuple[Citation, ...]:
    """The citations whose words are in the line that they name, spelt as the line has them."""
    return tuple(
        Citation(citation.seq, span)
        for citation in citations
        if 0 <= citation.seq < len(run.events)
        and (span := verbatim_span(run.events[citation.seq].text, citation.words))
    )


@once_per_run
def annotations(run: Run) -> list[Annotation]:
    found = []
    for path in sorted(annotations_folder(run.bundle.path).glob("[!.]*.json")):
        try:
            annotation = msgspec.json.decode(path.read_bytes(), type=Annotation)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BadInput(f"{path}: damaged: {error}. Delete it, and annotate again.") from None
        if annotation.fingerprint == fingerprint_of(run, annotation.events):
            found.append(_checked(run, annotation))
    return found


def _checked(run: Run, annotation: Annotation) -> Annotation:
    labels = tuple(
        msgspec.structs.replace(label, citations=verbatim_citations(run, label.citations))
        for label in annotation.labels
        if 0 <= label.seq < len(run.events)
    )
    return msgspec.structs.replace(annotation, labels=labels)


def labels_for(run: Run, task: str) -> list[tuple[Player, Label]]:
    """The run's labels from every judge that was set the task."""
    chosen = (annotation for annotation in annotations(run) if annotation.task == task)
    return [(annotation.judge, label) for annotation in chosen for label in annotation.labels]
