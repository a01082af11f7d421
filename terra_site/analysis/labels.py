"""What a judge said of a run. `terra annotate` writes it beside the bundle, a file for each task.

A site is built from these files and never calls the judge. Citations are checked again on reading,
since a file may have been edited and a line redacted.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from terra_site.analysis.language.verbatim import verbatim_span
from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Player
from terra_site.bundle.beside import beside
from terra_site.bundle.identity import identity_of
from terra_site.bundle.manifest import Identity
from terra_site.bundle.store import annotations_folder
from terra_site.errors import BadInput
from terra_site.replacing import replacing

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
    """Lines, or the middle of a line, were left out of what the judge was shown."""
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


@once_per_run
def own_files(run: Run) -> list[Path]:
    """What lies beside the run, and is not another's."""
    return beside(run.bundle, run.events) if annotations_folder(run.bundle.path).exists() else []


@once_per_run
def run_identity(run: Run) -> Identity:
    return identity_of(run.bundle, events=run.events)


def verbatim_citations(run: Run, citations: Iterable[Citation]) -> tuple[Citation, ...]:
    """The citations whose words are in the line that they name, spelt as the line has them."""
    return tuple(
        Citation(citation.seq, span)
        for citation in citations
        if 0 <= citation.seq < len(run.events)
        and (span := verbatim_span(run.events[citation.seq].text, citation.words))
    )


def read_annotation(path: Path) -> Annotation:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Annotation)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"{path}: damaged: {error}. Delete it, and annotate again.") from None


def write_annotation(path: Path, make: Callable[[Annotation | None], Annotation]) -> Annotation:
    """`make` is given what the file holds once no other writer can change it."""
    with replacing(path) as draft:
        annotation = make(read_annotation(path) if path.exists() else None)
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(annotation)))
    return annotation


@once_per_run
def annotations(run: Run) -> list[Annotation]:
    paths = (path for path in own_files(run) if path.suffix == ".json")
    return [_checked(run, read_annotation(path)) for path in paths]


def _checked(run: Run, annotation: Annotation) -> Annotation:
    stored = [label for label in annotation.labels if 0 <= label.seq < len(run.events)]
    labels = tuple(
        msgspec.structs.replace(label, citations=verbatim_citations(run, label.citations))
        for label in stored
    )
    dropped = sum(len(a.citations) - len(b.citations) for a, b in zip(stored, labels, strict=True))
    return msgspec.structs.replace(
        annotation, labels=labels, dropped_citations=annotation.dropped_citations + dropped
    )


def labels_for(run: Run, task: str) -> list[tuple[Player, Label]]:
    """The run's labels from every judge that was set the task."""
    chosen = (annotation for annotation in annotations(run) if annotation.task == task)
    return [(annotation.judge, label) for annotation in chosen for label in annotation.labels]
