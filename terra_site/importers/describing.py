"""What the owner of an archive says of an imported run: its title, its source and its cast.

That is kept when another reading of the log replaces the run. In all else the log wins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec.structs import replace

from terra_site.bundle import Agent, Bundle, Player, layout
from terra_site.bundle.credentials import without_credentials
from terra_site.bundle.facts import Facts, facts_of
from terra_site.bundle.identity import recorded_models
from terra_site.bundle.manifest import Result
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput
from terra_site.importers.cast import Cast
from terra_site.importers.staging import amend_understanding, understanding_of

_CAST_FIELDS = ("model", "lab", "tier", "narrator")
_OWNERS_FIELDS = ("title", "description", "collection", "run_noun")

P = TypeVar("P", bound=Player)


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


def describe(
    runs: Sequence[Path], about: About, cast: Cast | None = None, confirm: bool = False
) -> None:
    """Describe imported runs, as `terra describe` does. Only their manifests change."""
    if own := [path.name for path in runs if Bundle(path).manifest.source is None]:
        raise BadInput(f"{own[0]} was not imported. Terra's own runs take a title from the config.")
    for path in runs:
        with BundleWriter(path) as writer:
            describe_one(writer, about, cast, is_one_of_several=len(runs) > 1)
        if confirm and understanding_of(Bundle(path).manifest).is_unconfirmed:
            amend_understanding(path, trusted_as="confirmed")


def describe_one(
    writer: BundleWriter, about: About, cast: Cast | None, is_one_of_several: bool
) -> None:
    """Describe one run. A title that is given to several is followed by each one's own."""
    manifest = writer.manifest
    if manifest.source is None or (about == About() and cast is None):
        return
    changes = _given(about, "description", "collection", "run_noun")
    of_source = _source_changes(about)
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


def _source_changes(about: About) -> dict[str, Any]:
    changes = _given(about, "credit", "licence")
    if about.source is not None:
        source = about.source.strip()
        is_address = "://" in source or not source or "credit" in changes
        changes["url" if is_address else "credit"] = source or None
    return {name: value and without_credentials(value) for name, value in changes.items()}


class Change(StrEnum):
    """How a log stands to its earlier run."""

    GROWN = "extends"
    NEW_MAP = "is read by another map than"
    NEW_TERRA = "is read by another version of Terra than"
    NEW_RESULTS = "has other results than"


def carry_over(earlier: Bundle, writer: BundleWriter, change: Change) -> None:
    """Give the new run what the owner had said of the earlier one."""
    old, manifest = earlier.manifest, writer.manifest
    if not (old.source and manifest.source):
        return
    mapped = _map_of(writer.bundle) if change == Change.NEW_MAP else {}
    kept = {name: getattr(old, name) for name in _OWNERS_FIELDS if name not in mapped}
    credit = {name: getattr(old.source, name) for name in ("credit", "licence", "url")}
    # What the earlier map read wrongly must not pass for the owner's.
    maps_models = change == Change.NEW_MAP and not {"model", "cast"}.isdisjoint(_map_of(earlier))
    must_infer = old.source.models is None and not maps_models
    before, cast = {agent.id: agent for agent in old.cast}, []
    recast: dict[str, tuple[str, ...]] = {}
    for agent in manifest.cast:
        was = before.get(agent.id, agent)
        given = old.source.recast.get(agent.id, ()) if agent.id in before else ()
        if must_infer:
            given = (*given, *_not_in_the_log(was, agent, change))
        cast.append(_recast(agent, was, given))
        recast |= {agent.id: tuple(dict.fromkeys(given))} if given else {}
    source = replace(manifest.source, **credit, recast=recast)
    kept = {name: value for name, value in kept.items() if value}
    writer.update_manifest(**kept, cast=tuple(cast), source=source)


def has_other_results(stored: Bundle, again: Bundle) -> bool:
    """Whether a log with the same lines now gives results or quantities that the run lacks."""
    old, new = stored.manifest, again.manifest
    before = {agent.id: agent.result for agent in old.cast}
    quantities = (set(facts_of(each, Facts).agent_quantities) for each in (new, old))
    return bool(set.difference(*quantities)) or any(
        agent.result not in (Result(), before.get(agent.id)) for agent in new.cast
    )


def take_facts(stored: Bundle, again: Bundle) -> bool:
    """Update a run's facts from a log with the same lines, which may now call them invalid."""
    if stored.manifest.facts == again.manifest.facts:
        return False
    with BundleWriter(stored.path) as writer:
        writer.update_manifest(facts=again.manifest.facts, notes=again.manifest.notes)
    return True


def _map_of(bundle: Bundle) -> dict[str, Any]:
    return yaml.safe_load(bundle.inputs().get(layout.IMPORT_MAP, "")) or {}


def _not_in_the_log(old: Agent, new: Agent, change: Change) -> Iterator[str]:
    """The fields that the owner gave, where an older bundle does not say which."""
    has_own_model = bool(old.model) and (not new.model or change == Change.NEW_TERRA)
    if has_own_model or new.model == old.model:
        fields = (name for name in ("model", "lab", "tier") if getattr(old, name))
        yield from (name for name in fields if getattr(old, name) != getattr(new, name))
    if old.narrator != new.narrator and not new.model and change != Change.NEW_MAP:
        yield "narrator"


def _recast(new: Agent, old: Agent, given: Sequence[str]) -> Agent:
    """Apply the owner's changes to the model that they were about, not to a successor."""
    changes = {name: getattr(old, name) for name in given}
    new = replace(new, narrator=changes.pop("narrator", new.narrator))
    earlier = [*map(_relabelled, new.earlier, old.earlier), *new.earlier[len(old.earlier) :]]
    if (place := len(old.earlier)) < len(earlier):
        earlier[place] = replace(earlier[place], **changes)
        changes = {}
    return replace(new, **changes, earlier=tuple(earlier))


def _relabelled(new: P, old: Player) -> P:
    return replace(new, lab=old.lab, tier=old.tier) if new.model == old.model else new
