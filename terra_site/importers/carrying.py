"""What the owner told of a run stays when another reading replaces it. In all else the log wins."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any, TypeVar

import yaml
from msgspec.structs import replace

from terra_site.bundle import Agent, Bundle, Player, layout
from terra_site.bundle.writer import BundleWriter

_DESCRIBED = ("title", "description", "collection", "run_noun")

P = TypeVar("P", bound=Player)


class Change(StrEnum):
    """How a log stands to its earlier run."""

    GROWN = "extends"
    NEW_MAP = "is read by another map than"
    NEW_TERRA = "is read by another version of Terra than"


def carry_over(earlier: Bundle, writer: BundleWriter, change: Change) -> None:
    old, manifest = earlier.manifest, writer.manifest
    if not (old.source and manifest.source):
        return
    mapped = _map_of(writer.bundle) if change == Change.NEW_MAP else {}
    kept = {name: getattr(old, name) for name in _DESCRIBED if name not in mapped}
    credit = {name: getattr(old.source, name) for name in ("credit", "licence", "url")}
    # What the earlier map read wrongly must not pass for the owner's.
    maps_models = change == Change.NEW_MAP and not {"model", "cast"}.isdisjoint(_map_of(earlier))
    is_unsaid = old.source.models is None and not maps_models
    before, cast = {agent.id: agent for agent in old.cast}, []
    recast: dict[str, tuple[str, ...]] = {}
    for agent in manifest.cast:
        was = before.get(agent.id, agent)
        given = old.source.recast.get(agent.id, ()) if agent.id in before else ()
        if is_unsaid:
            given = (*given, *_not_in_the_log(was, agent, change))
        cast.append(_recast(agent, was, given))
        recast |= {agent.id: tuple(dict.fromkeys(given))} if given else {}
    source = replace(manifest.source, **credit, recast=recast)
    kept = {name: value for name, value in kept.items() if value}
    writer.update_manifest(**kept, cast=tuple(cast), source=source)


def take_facts(stored: Bundle, again: Bundle) -> bool:
    """A log with the same lines may say more of them by now, such as that they are invalid."""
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
    """A model that has taken over since is not the one that the owner spoke of."""
    changes = {name: getattr(old, name) for name in given}
    new = replace(new, narrator=changes.pop("narrator", new.narrator))
    earlier = [*map(_relabelled, new.earlier, old.earlier), *new.earlier[len(old.earlier) :]]
    if (place := len(old.earlier)) < len(earlier):
        earlier[place] = replace(earlier[place], **changes)
        changes = {}
    return replace(new, **changes, earlier=tuple(earlier))


def _relabelled(new: P, old: Player) -> P:
    return replace(new, lab=old.lab, tier=old.tier) if new.model == old.model else new
