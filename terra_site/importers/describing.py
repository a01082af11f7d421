"""What the owner of an archive says of an imported run: its title, its source and its cast."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from terra_site.bundle import Bundle
from terra_site.bundle.credentials import without_credentials
from terra_site.bundle.identity import recorded_models
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput
from terra_site.importers.cast import Cast

_CAST_FIELDS = ("model", "lab", "tier", "narrator")


@dataclass(frozen=True, kw_only=True)
class About:
    """None leaves a thing as it is, and an empty text takes it away."""

    title: str | None = None
    description: str | None = None
    collection: str | None = None
    run_noun: str | None = None
    source: str | None = None
    """An address, or else whom to credit."""
    credit: str | None = None
    licence: str | None = None


def describe(runs: Sequence[Path], about: About, cast: Cast | None = None) -> None:
    """Only the manifests change."""
    if own := [path.name for path in runs if Bundle(path).manifest.source is None]:
        raise BadInput(f"{own[0]} was not imported. Terra's own runs take a title from the config.")
    for path in runs:
        with BundleWriter(path) as writer:
            describe_one(writer, about, cast, is_one_of_several=len(runs) > 1)


def describe_one(
    writer: BundleWriter, about: About, cast: Cast | None, is_one_of_several: bool
) -> None:
    """A title for several runs is followed by each one's own."""
    manifest = writer.manifest
    if manifest.source is None or (about == About() and cast is None):
        return
    changes, of_source = _given(about, "description", "collection", "run_noun"), _of_source(about)
    if title := (about.title or "").strip():
        own = manifest.title.removeprefix(f"{title}: ")
        changes["title"] = f"{title}: {own}" if is_one_of_several else title
    if cast:
        changes["cast"] = cast.applied_to(manifest.cast)
        recast = dict(manifest.source.recast)
        for old, new in zip(manifest.cast, changes["cast"], strict=True):
            changed = (name for name in _CAST_FIELDS if getattr(old, name) != getattr(new, name))
            if fields := tuple(dict.fromkeys((*recast.get(old.id, ()), *changed))):
                recast[old.id] = fields
        of_source |= {"models": recorded_models(manifest), "recast": recast}
    writer.update_manifest(**changes, source=msgspec.structs.replace(manifest.source, **of_source))


def _given(about: About, *names: str) -> dict[str, Any]:
    values = {name: getattr(about, name) for name in names}
    return {name: value.strip() or None for name, value in values.items() if value is not None}


def _of_source(about: About) -> dict[str, Any]:
    changes = _given(about, "credit", "licence")
    if about.source is not None:
        source = about.source.strip()
        is_address = "://" in source or not source or "credit" in changes
        changes["url" if is_address else "credit"] = source or None
    return {name: value and without_credentials(value) for name, value in changes.items()}
