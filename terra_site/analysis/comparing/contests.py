"""Read a run's manifest as a contest: its sides, and the share of the win that each one took."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from terra_site.bundle.manifest import Agent, Manifest, Result

NO_RESULT = "no winner or rank is recorded"
ONLY_SCORES = "only scores are recorded, which do not say who won"
NO_OPPONENT = "no opponent's result is recorded"
NO_WINNER = "nobody is recorded as having won"
SELF_PLAY = "every side was played by the same models"
UNKNOWN_MODEL = "a player's model is not recorded"
SWAPPED = "a player's model was swapped during play"


@dataclass(frozen=True)
class Side:
    """A team, or an agent that plays for itself."""

    seats: tuple[Agent, ...]
    share: float
    """Of the win. The shares of a contest add up to 1."""

    @property
    def models(self) -> dict[str, float]:
        """By model, the share of the side's seats that it played."""
        counts = Counter(seat.model_label for seat in self.seats)
        return {model: count / len(self.seats) for model, count in counts.items()}


@dataclass(frozen=True)
class Contest:
    run: str
    sides: tuple[Side, ...]

    @property
    def why_not_rated(self) -> str:
        """Why it says nothing of which model is stronger, or an empty text if it does."""
        seats = [seat for side in self.sides for seat in side.seats]
        if any(seat.model is None for seat in seats):
            return UNKNOWN_MODEL
        if any(map(was_swapped, seats)):
            return SWAPPED
        first = self.sides[0].models
        return SELF_PLAY if all(side.models == first for side in self.sides[1:]) else ""

    @property
    def shares(self) -> dict[str, dict[int, float]]:
        """By model, the share of each side on which it played, under the side's index."""
        found = defaultdict[str, dict[int, float]](dict)
        for index, side in enumerate(self.sides):
            for seat in side.seats:
                found[seat.model_label][index] = side.share
        return found


def seats_of(manifest: Manifest) -> list[Agent]:
    """The agents of which something is recorded, such as a role or a score."""
    return [agent for agent in manifest.cast if not agent.narrator and agent.result != Result()]


def was_swapped(seat: Agent) -> bool:
    return any(player.model_label != seat.model_label for player in seat.earlier)


def contest_of(run: str, manifest: Manifest) -> Contest | str:
    """The contest, or the reason why the run was none."""
    seats = seats_of(manifest)
    won = _who_won(seats)
    if not won:
        return ONLY_SCORES if any(seat.result.score is not None for seat in seats) else NO_RESULT
    sides = _sides(seats, won)
    winners = sum(has_won for _, has_won in sides)
    if len(sides) < 2:
        return NO_OPPONENT
    if not winners:
        return NO_WINNER
    return Contest(run, tuple(Side(members, has_won / winners) for members, has_won in sides))


def _who_won(seats: Sequence[Agent]) -> dict[str, bool]:
    """By agent, where that is known. A rank decides only for those with no `won`."""
    stated = {seat.id: seat.result.won for seat in seats if seat.result.won is not None}
    ranks = {seat.id: seat.result.rank for seat in seats if seat.result.rank is not None}
    best = min(ranks.values(), default=1) if len(ranks) == len(seats) else 1
    return {agent: rank == best for agent, rank in ranks.items()} | stated


def _sides(seats: Sequence[Agent], won: dict[str, bool]) -> list[tuple[tuple[Agent, ...], bool]]:
    """Each with whether it won. A team whose members fared differently did not play as one."""
    teams = defaultdict[str | None, list[Agent]](list)
    for seat in seats:
        teams[seat.result.team].append(seat)
    sides: list[tuple[tuple[Agent, ...], bool]] = []
    for team, members in teams.items():
        results = {won[seat.id] for seat in members if seat.id in won}
        if team is not None and len(results) == 1:
            sides.append((tuple(members), results.pop()))
        else:
            sides += [((seat,), won[seat.id]) for seat in members if seat.id in won]
    return sides
