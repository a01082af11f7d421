"""Recognise a run in any archive, under any id.

A run's identity is who said and did what, in order, and which models played them.

- It can be taken of any number of lines from the start, so a run that was resumed, or a log that
  has grown, still begins with the identity that it had.
- It does not depend on a file's name, encoding or line ends, nor on the run's id or title.
- The models are those that the log or the config recorded. A cast that the owner gives later
  changes nothing, and a model that is not recorded contradicts none.
- It is made from the text, so a copy that withholds some text must not carry the original's.

A fork's parent is the run with the `Manifest.uid` that the fork recorded. Where an older run has
none, the recorded id is a hint, and the parent must also have the fork's past.
"""

import copy
import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile, zip_longest

import msgspec

from terra_site.bundle.events import Event
from terra_site.bundle.manifest import Agent, Identity, Lineage, Manifest
from terra_site.bundle.reader import Bundle
from terra_site.errors import TerraError

Line = tuple[str | None, str]


def identity_of(
    bundle: Bundle, lines: int | None = None, events: Iterable[Event] | None = None
) -> Identity:
    """The identity of a run's first `lines`, or of all. Give `events` if they are read already."""
    digest, count = hashlib.sha256(), 0
    for event in islice(bundle.events() if events is None else events, lines):
        digest.update(msgspec.json.encode(line_of(event)))
        count += 1
    return Identity(count, digest.hexdigest()[:32], recorded_models(bundle.manifest))


def beginnings(
    bundle: Bundle, lengths: Collection[int], events: Iterable[Event] | None = None
) -> Iterator[Identity]:
    """The run's identity after each of these numbers of lines, from one pass over it."""
    digest, models = hashlib.sha256(), recorded_models(bundle.manifest)
    if 0 in lengths:
        yield Identity(0, digest.hexdigest()[:32], models)
    events = bundle.events() if events is None else events
    for count, event in enumerate(islice(events, max([0, *lengths])), 1):
        digest.update(msgspec.json.encode(line_of(event)))
        if count in lengths:
            yield Identity(count, digest.hexdigest()[:32], models)


def line_of(event: Event) -> Line:
    """Who said or did what, however the text was saved."""
    text = event.text.replace("\r\n", "\n").replace("\r", "\n")
    return event.actor, unicodedata.normalize("NFC", text).strip()


def recorded_models(manifest: Manifest) -> dict[str, str]:
    if manifest.source and manifest.source.models is not None:
        return manifest.source.models
    return hashed_models(manifest.cast)


def hashed_models(cast: Iterable[Agent]) -> dict[str, str]:
    """A hash of each agent's first model. The owner's cast may be there to hide the name."""
    return {
        agent.id: hashlib.sha256(model.casefold().encode()).hexdigest()[:8]
        for agent in cast
        if (model := (*agent.earlier, agent)[0].model)
    }


class KnownRuns:
    """Finds runs by identity. It reads only those whose first line is the one sought."""

    def __init__(self, bundles: Iterable[Bundle]) -> None:
        self._unread: dict[Line | None, list[Bundle]] = defaultdict(list)
        self._lengths: dict[Line | None, set[int]] = defaultdict(set)
        self._by_words: dict[str, list[tuple[Identity, Bundle]]] = defaultdict(list)
        for bundle in bundles:
            with suppress(TerraError):
                if opening := _opening(bundle):
                    self._unread[opening].append(bundle)

    def at_start_of(self, bundle: Bundle) -> list[tuple[Identity, Bundle]]:
        """The runs of which `bundle` is a copy, or a copy that has grown, longest first."""
        opening = _opening(bundle)
        for known in self._unread.pop(opening, ()):
            with suppress(TerraError):
                identity = identity_of(known)
                self._lengths[opening].add(identity.lines)
                self._by_words[identity.words].append((identity, known))
        return [
            (identity, known)
            for beginning in reversed(list(beginnings(bundle, self._lengths[opening])))
            for identity, known in self._by_words.get(beginning.words, ())
            if identity.agrees_with(beginning)
        ]


def _opening(bundle: Bundle) -> Line | None:
    return next(map(line_of, bundle.events()), None)


def with_local_parents(bundles: Sequence[Bundle]) -> list[Bundle]:
    """The same runs, with each fork naming its parent by the id that it has among them."""
    by_origin: dict[tuple[str, int | None], list[Bundle]] = defaultdict(list)
    for bundle in bundles:
        by_origin[bundle.manifest.scenario, bundle.manifest.seed].append(bundle)
    ids, resolved = {bundle.id for bundle in bundles}, []
    for bundle in bundles:
        if lineage := bundle.manifest.lineage:
            candidates = by_origin[bundle.manifest.scenario, bundle.manifest.seed]
            absent = f"another archive's {lineage.parent}" if lineage.parent in ids else None
            parent = _parent_among(candidates, bundle, lineage) or absent or lineage.parent
            bundle = _with_parent(parent, bundle, lineage)
        resolved.append(bundle)
    return resolved


def _parent_among(candidates: Sequence[Bundle], fork: Bundle, lineage: Lineage) -> str | None:
    others = [bundle for bundle in candidates if bundle is not fork]
    if lineage.parent_identity:
        likely = [b for b in others if b.manifest.uid == lineage.parent_identity]
    else:
        # Importing adds a number to an id that is taken.
        named = [b for b in others if lineage.parent in (b.id, b.id.rpartition("-")[0])]
        older = [b for b in named if (b.manifest.created or "") <= (fork.manifest.created or "")]
        likely = [b for b in older if b.manifest.identity is None]
    likely.sort(key=lambda b: (not _gave_its_title(b, fork), b.id != lineage.parent))
    return next((b.id for b in likely if b.manifest.identity or _same_past(b, fork, lineage)), None)


def _gave_its_title(parent: Bundle, fork: Bundle) -> bool:
    return fork.manifest.title.startswith(f"{parent.manifest.title} (")


def _same_past(parent: Bundle, fork: Bundle, lineage: Lineage) -> bool:
    pasts = (
        takewhile(lambda event: event.step < lineage.at_step, bundle.events())
        for bundle in (parent, fork)
    )
    return all(one == other for one, other in zip_longest(*pasts))


def _with_parent(parent: str, fork: Bundle, lineage: Lineage) -> Bundle:
    renamed = copy.copy(fork)
    local = msgspec.structs.replace(lineage, parent=parent)
    renamed.manifest = msgspec.structs.replace(fork.manifest, lineage=local)
    return renamed
