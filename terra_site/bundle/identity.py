"""A run's identity: who said and did what, in order, and which models played them.

- It can be taken of any number of lines from the start, so a run that was resumed, or a log that
  has grown, still begins with the identity that it had.
- It does not depend on a file's name, encoding or line ends, nor on the run's id or title.
- The models are those that the log or the config recorded. A cast that the owner gives later
  changes nothing, and a model that is not recorded contradicts none.
- It is made from the text, so a copy that withholds some text must not carry the original's.
"""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice

import msgspec

from terra_site.bundle.events import Event
from terra_site.bundle.manifest import Agent, Identity, Manifest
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
