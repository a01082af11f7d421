"""Which model plays which agent, and how a command names either."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations, count, zip_longest
from math import gcd

import msgspec

from terra_site.bundle import Agent
from terra_site.bundle.manifest import Result
from terra_site.bundle.results import sides_among
from terra_site.engine.config import RunConfig
from terra_site.engine.protocols import Seat
from terra_site.engine.randomness import seeded
from terra_site.errors import BadInput, suggest
from terra_site.gateway.groups import Group
from terra_site.userfiles import YamlFile


def deal(
    config: RunConfig, strata: Sequence[Sequence[Hashable]], pinned: Mapping[int, int] = {}
) -> list[int]:
    """The index of the group that plays each persona, by seed unless it is among `pinned`.

    `strata` has a row per persona, such as its home, age band and job. Labs, and then groups, are
    spread over each column as evenly as swapping pairs can make them. Over `rotation_period`
    rotations each group plays each persona that is not pinned equally often.
    """
    pattern = _pattern(config)
    everyone = range(len(pattern) + len(pinned))
    personas = [persona for persona in everyone if persona not in pinned]
    seeded(config.casting_seed, "deal").shuffle(personas)
    labs = [_lab_key(config, group) for group in pattern]
    _balance(personas, [list(enumerate(row)) for row in strata], labs, pattern)
    dealt = {p: pattern[(slot + config.rotation) % len(pattern)] for slot, p in enumerate(personas)}
    return [pinned[persona] if persona in pinned else dealt[persona] for persona in everyone]


def rotation_period(config: RunConfig) -> int:
    pattern = _pattern(config)
    return next(n for n in count(1) if pattern[n:] + pattern[:n] == pattern)


def cast_member(config: RunConfig, seat: Seat) -> Agent:
    swaps = config.swaps_of(seat.id)
    *earlier, latest = [config.seat_groups[seat.group].player, *(swap.to.player for swap in swaps)]
    return Agent(
        **msgspec.structs.asdict(latest),
        id=seat.id,
        name=seat.name,
        persona=seat.persona,
        traits=seat.traits,
        result=msgspec.convert(sides_among(seat.traits), Result),
        earlier=tuple(
            msgspec.structs.replace(player, until_step=swap.step)
            for player, swap in zip(earlier, swaps, strict=True)
        ),
    )


def _lab_key(config: RunConfig, group: int) -> str:
    return config.models[group].player.lab or config.models[group].model


def _pattern(config: RunConfig) -> list[int]:
    """Group indexes, labs taking turns, repeating as early as the groups' sizes allow."""
    unpinned = [group.agents - len(group.plays) for group in config.models]
    repeats = gcd(*unpinned) or 1
    by_lab: dict[str, list[list[int]]] = {}
    for index, agents in enumerate(unpinned):
        by_lab.setdefault(_lab_key(config, index), []).append([index] * (agents // repeats))
    return _interleave(_interleave(groups) for groups in by_lab.values()) * repeats


def _interleave(lists: Iterable[list[int]]) -> list[int]:
    return [item for row in zip_longest(*lists) for item in row if item is not None]


def _balance(
    personas: list[int],
    strata: Sequence[Sequence[Hashable]],
    labs: Sequence[str],
    groups: Sequence[int],
) -> None:
    """Swap personas between slots while that lowers the sum of squared cell counts."""
    cells: Counter[tuple[Hashable, Hashable]] = Counter()

    def seat(slot: int, sign: int) -> int:
        change = 0
        for stratum in strata[personas[slot]]:
            for owner, weight in ((labs[slot], 10), (groups[slot], 1)):
                change += weight * (2 * sign * cells[owner, stratum] + 1)
                cells[owner, stratum] += sign
        return change

    def swap(first: int, second: int) -> int:
        change = seat(first, -1) + seat(second, -1)
        personas[first], personas[second] = personas[second], personas[first]
        return change + seat(first, 1) + seat(second, 1)

    for slot in range(len(personas)):
        seat(slot, 1)
    improved = any(strata)
    while improved:
        improved = False
        for first, second in combinations(range(len(personas)), 2):
            if swap(first, second) < 0:
                improved = True
            else:
                swap(first, second)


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
