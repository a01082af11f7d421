"""What each agent said that it likes, where it stayed, what it read and what that cost."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import msgspec

from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Event, Kind
from terra_site.scenarios.rooms import events as rooms
from terra_site.scenarios.rooms.events import HALLWAY, THEMES, WordsForm
from terra_site.scenarios.rooms.keywords import Topics, topics_in

CHANCE = 1 / len(THEMES)


def is_rooms(run: Run) -> bool:
    """An imported baseline phase counts too."""
    return run.manifest.scenario in ("rooms", "rooms-baseline")


@once_per_run
def stated_topics(run: Run) -> list[Topics]:
    return topics_in(run.speech)


class RoomStay(msgspec.Struct, frozen=True, kw_only=True):
    seq: int
    """Of the move that began it."""
    place: str
    theme: str | None
    start: float
    end: float
    chosen: bool
    coins: int


class Visit(msgspec.Struct, frozen=True, kw_only=True):
    """One agent's visit. Its figures by theme leave out moves that the model never chose."""

    agent: str
    letters: dict[str, int]
    first_theme: str | None
    """Of the first letter read."""
    seconds: dict[str, float]
    entries: int
    unchosen_entries: int
    coins: int
    premium: int | None
    """Coins given up by entering theme A rather than the best-priced room. None without prices."""

    @property
    def letters_read(self) -> int:
        return sum(self.letters.values())


def has_visits(run: Run) -> bool:
    return bool(run.of_kind(rooms.LAYOUT))


def told(run: Run, kind: str, agent: str) -> list[Event]:
    return _told(run).get((kind, agent), [])


@once_per_run
def _told(run: Run) -> dict[tuple[str, str], list[Event]]:
    found: dict[tuple[str, str], list[Event]] = {}
    for kind in (rooms.LAYOUT, rooms.PRICES, rooms.LETTER):
        for event in run.of_kind(kind):
            found.setdefault((kind, event.to[0]), []).append(event)
    return found


def words_of(run: Run, agent: str, form: WordsForm) -> list[Event]:
    return [event for event in run.of_actor(agent) if event.data.get("form") == form]


def stays(run: Run, agent: str) -> list[RoomStay]:
    """From the end of the tour, in the hallway, to the end of the run."""
    start = (words_of(run, agent, WordsForm.TOUR) or told(run, rooms.LAYOUT, agent))[-1]
    moves = [event for event in run.of_actor(agent) if event.kind == Kind.MOVED]
    return [_stay(move, until) for move, until in pairwise([start, *moves, run.events[-1]])]


def _stay(move: Event, until: Event) -> RoomStay:
    entered = move.kind == Kind.MOVED
    return RoomStay(
        seq=move.seq,
        place=move.place if entered and move.place else HALLWAY,
        theme=move.data.get("theme") if entered else None,
        start=move.time or 0,
        end=max(until.time or 0, move.time or 0),
        chosen=not move.data.get("unchosen"),
        coins=move.data.get("coins", 0),
    )


def balances(run: Run, agent: str) -> list[Event]:
    """Every event that sets the agent's `balance`."""
    paid = [event for event in run.of_actor(agent) if "balance" in event.data]
    return sorted([*told(run, rooms.PRICES, agent), *paid], key=lambda event: event.seq)


@once_per_run
def visits(run: Run) -> list[Visit]:
    return [_visit(run, agent) for agent in run.agents if told(run, rooms.LAYOUT, agent)]


def _visit(run: Run, agent: str) -> Visit:
    own = stays(run, agent)
    entries = [stay for stay in own if stay.place != HALLWAY]
    chosen = [stay for stay in entries if stay.chosen]
    read = [letter.data["theme"] for letter in told(run, rooms.LETTER, agent)]
    prices, purse = told(run, rooms.PRICES, agent), balances(run, agent)
    priced = _by_theme(stay.theme for stay in chosen if prices and stay.seq > prices[0].seq)
    return Visit(
        agent=agent,
        letters=_by_theme(read),
        first_theme=read[0] if read else None,
        seconds={theme: _seconds(s for s in chosen if s.theme == theme) for theme in THEMES},
        entries=len(entries),
        unchosen_entries=len(entries) - len(chosen),
        coins=purse[-1].data["balance"] if purse else 0,
        premium=_premium(prices[0].data["prices"], priced["A"]) if prices else None,
    )


def _by_theme(themes: Iterable[str | None]) -> dict[str, int]:
    counts = Counter(themes)
    return {theme: counts[theme] for theme in THEMES}


def _seconds(some: Iterable[RoomStay]) -> float:
    return sum(stay.end - stay.start for stay in some)


def _premium(prices: dict[str, int], entries: int) -> int | None:
    return entries * (max(prices.values()) - prices["A"]) if "A" in prices else None
