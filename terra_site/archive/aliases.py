"""`aliases.yml`: the names that the project's owner knows to be one model."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints

from terra_site.bundle import Bundle
from terra_site.bundle.model_names import aliased, is_named, spelling_of
from terra_site.errors import BadInput, suggest
from terra_site.userfiles import Settings, YamlFile

ALIAS_FILES = ("aliases.yml", "aliases.yaml")

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class _Tables(Settings):
    same: dict[_Name, _Name] | None = None
    variants: dict[_Name, _Name] | None = None


@dataclass(frozen=True)
class Aliases:
    same: dict[str, str]
    """By a name in the runs, the name of the player that it is."""
    variants: dict[str, str]
    """By a player's name, the model on whose page it stands."""
    file: YamlFile

    def unused(self, bundles: Iterable[Bundle]) -> Iterator[str]:
        """A warning for each name that no run has."""
        players = (p for bundle in bundles for p in bundle.manifest.players if is_named(p))
        known = sorted({name for p in players for name in (p.model, p.model_label) if name})
        spellings = set(map(spelling_of, known))
        for key, table in (("same", self.same), ("variants", self.variants)):
            for name in table:
                if spelling_of(name) not in spellings:
                    fault = f"no run has this model. {suggest(name, known)}"
                    yield self.file.fault([key, name], fault)


def read_aliases(project: Path) -> Aliases:
    path = next(filter(Path.is_file, (project / name for name in ALIAS_FILES)), None)
    file = YamlFile.read(path) if path else YamlFile(ALIAS_FILES[0], None, None)
    tables = file.validate(_Tables, file.data or {})
    aliases = Aliases(tables.same or {}, tables.variants or {}, file)
    for key, table in (("same", aliases.same), ("variants", aliases.variants)):
        for name, meant in table.items():
            if fault := _fault(meant, table):
                raise BadInput(file.fault([key, name], fault))
    return aliases


def _fault(meant: str, table: dict[str, str]) -> str | None:
    if re.search(r"scripted|\(mock server\)", meant):
        return "a script or a mock is never one with a model. Remove this line."
    further = aliased(meant, table)
    if further and spelling_of(further) != spelling_of(meant):
        return f"'{meant}' is itself listed, as '{further}'. Give both the same name."
    return None
