"""Which run is a fork's parent. Ids change on import and recur among archives, so a name is only
a hint: the parent is the run with the uid that the fork recorded, and the same past."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile, zip_longest

import msgspec

from terra_site.bundle.manifest import Lineage
from terra_site.bundle.reader import Bundle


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
