"""Which lines belong to one conversation."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from terra_site.bundle import Event, Kind

LONGEST_PAUSE_SECONDS = 900
MOST_LINES = 30


@dataclass
class _Talk:
    start: int
    time: float
    lines: int = 0


class Scenes:
    """Reads a run's events in order.

    A recorded scene is taken as it is. Where a log records none, speech in one place is a scene
    until it pauses or grows long. Any other event stands alone.
    """

    def __init__(self) -> None:
        self._recorded: dict[str, int] = {}
        self._talk_at: dict[str | None, _Talk] = {}

    def start_of(self, event: Event) -> int:
        """The seq at which the event's scene began."""
        if event.scene is not None:
            return self._recorded.setdefault(event.scene, event.seq)
        if event.kind != Kind.SAID:
            return event.seq
        time = event.time or 0.0
        talk = self._talk_at.get(event.place)
        if not talk or talk.lines == MOST_LINES or time - talk.time > LONGEST_PAUSE_SECONDS:
            talk = self._talk_at[event.place] = _Talk(event.seq, time)
        talk.time = time
        talk.lines += 1
        return talk.start


def events_by_scene(events: Iterable[Event]) -> dict[int, list[Event]]:
    """By the seq at which each scene began."""
    scenes, by_start = Scenes(), defaultdict(list)
    for event in events:
        by_start[scenes.start_of(event)].append(event)
    return by_start
