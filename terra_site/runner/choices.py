"""Agents and models, as a command names them."""

from collections.abc import Sequence

from terra_site.engine.config import RunConfig
from terra_site.engine.protocols import Seat
from terra_site.errors import BadInput, suggest
from terra_site.gateway.groups import Group
from terra_site.userfiles import YamlFile


def seat_named(given: str, seats: Sequence[Seat], option: str) -> Seat:
    """Find an agent by its id, its name, or one word of its name."""
    folded = given.strip().casefold()
    matches = [seat for seat in seats if folded in (seat.id, seat.name.casefold())] or [
        seat for seat in seats if folded in seat.name.casefold().split()
    ]
    if len(matches) != 1:
        ids = [seat.id for seat in matches or seats]
        raise BadInput(f"{option}: '{given}' names no single agent. {suggest(given, ids)}")
    return matches[0]


def group_named(model: str, config: RunConfig, option: str) -> Group:
    """A model of the config keeps its settings. Another's can be given as `{model: ..., ...}`."""
    known = next((group for group in config.groups if group.model == model), None)
    return known or new_group(model, option)


def new_group(model: str, option: str) -> Group:
    spelt_out = model.startswith("{")
    file = YamlFile.parse(model, option) if spelt_out else YamlFile(option, {"model": model}, None)
    return file.validate(Group)
