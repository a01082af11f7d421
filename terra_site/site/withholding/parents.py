"""A fork of an excluded run, less that run's id. All else is as it was, so it still replays."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec

from terra_site.bundle import Bundle
from terra_site.bundle.store import annotations_folder
from terra_site.site.withholding.copying import write_copy
from terra_site.site.withholding.rules import MARK, Redactor


def ancestors(run: str, parents: Mapping[str, str]) -> list[str]:
    """A run's ancestors, its parent first."""
    line = [run]
    while (parent := parents.get(line[-1])) and parent not in line:
        line.append(parent)
    return line[1:]


def write_with_aliases(
    fork: Bundle, parent: str, aliases: Mapping[str, str], target: Path
) -> Bundle:
    """`aliases` has what to call each of its excluded ancestors."""
    # A run's title is its id unless it is given one, and a fork's is made from its parent's.
    title, lineage = fork.manifest.title, fork.manifest.lineage
    for run, alias in aliases.items():
        title = Redactor([run]).text(title).replace(MARK, alias)
    if lineage and parent in aliases:
        lineage = msgspec.structs.replace(lineage, parent=aliases[parent])
    config = {key: title if key == "title" else value for key, value in fork.config().items()}
    manifest = msgspec.structs.replace(fork.manifest, title=title, lineage=lineage)
    calls = ((call, fork.messages(call)) for call in fork.calls())
    write_copy(fork, target, manifest, config, calls, fork.events())
    if annotations_folder(fork.path).exists():
        shutil.copytree(annotations_folder(fork.path), annotations_folder(target))
    return Bundle(target)
