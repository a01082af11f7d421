"""A pin, a hidden quote or a citation must go on meaning the line that it was written for.

It names only an id and a number, and another run may take the id. So each build remembers what
the cited lines said, and the next one stops if the same words in the owner's file now mean others.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import msgspec

from terra_site.bundle import Bundle
from terra_site.bundle.beside import renumbering_path, require_in_place
from terra_site.bundle.citations import CitedNumber, citing_files
from terra_site.bundle.identity import line_of
from terra_site.errors import BadInput, TerraError
from terra_site.replacing import replacing


class _Cited(msgspec.Struct):
    seal: str = ""
    lines: dict[str, str] = {}
    """By citation, a hash of its line."""


def check_cited_lines(project: Path, runs: Path, memory: Path) -> None:
    """`memory` is a file that lasts from one build to the next."""
    for plan in runs.glob(renumbering_path(Path("*")).name):
        require_in_place(Bundle(runs / plan.stem[1:]))
    by_run: dict[str, dict[CitedNumber, str]] = {}
    for file in citing_files(project):
        for number in file.numbers:
            by_run.setdefault(number.run, {})[number] = file.place_of(number)
    before, now, faults = _remembered(memory), {}, list[str]()
    for run, places in by_run.items():
        now[run] = earlier = before.get(run, _Cited())
        # A run that is absent or damaged is reported by the build, unless it is excluded.
        with suppress(TerraError):
            now[run] = _cited_in(Bundle(runs / run), list(places), earlier)
        faults += _faults(places, earlier, now[run], memory)
    if faults:
        raise BadInput("\n".join(faults))
    if now != before:
        memory.parent.mkdir(parents=True, exist_ok=True)
        with replacing(memory) as draft:
            draft.write_bytes(msgspec.json.encode(now))


def _remembered(memory: Path) -> dict[str, _Cited]:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(memory.read_bytes(), type=dict[str, _Cited])
    return {}


def _cited_in(bundle: Bundle, numbers: list[CitedNumber], earlier: _Cited) -> _Cited:
    if earlier.seal == bundle.manifest.seal and earlier.lines.keys() == {n.entry for n in numbers}:
        return earlier
    seqs = {number.seq for number in numbers if number.seq is not None}
    last = max(seqs, default=-1)
    hashes: dict[int | None, str] = {
        event.seq: hashlib.sha256(line_of(event)[1].encode()).hexdigest()[:16]
        for event in takewhile(lambda event: event.seq <= last, bundle.events())
        if event.seq in seqs
    }
    return _Cited(
        bundle.manifest.seal, {n.entry: hashes[n.seq] for n in numbers if n.seq in hashes}
    )


def _faults(
    places: dict[CitedNumber, str], earlier: _Cited, now: _Cited, memory: Path
) -> Iterator[str]:
    """A line that was renumbered is still among those that were cited."""
    known = {None, *earlier.lines.values()}
    for number, place in places.items():
        if number.seq is None:
            yield (
                f"{place}: {number.typed} was a line of {number.run} that the new reading of "
                "its log lacks. Give the number of another line, or take this out."
            )
        elif number.entry in earlier.lines and now.lines.get(number.entry) not in known:
            yield (
                f"{place}: line {number.seq} was chosen in another run that had the id "
                f"{number.run}. Change this or take it out. To keep it, delete {memory}."
            )
