"""An episode made ready for its card: its lines in context, and how a claim spread."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from terra_site.analysis.episode import Episode
from terra_site.analysis.run import Run
from terra_site.analysis.social.talk import lines_after, lines_before
from terra_site.bundle import Event, Player

FEWEST_SHOWN = 3
MOST_SHOWN = 12
# Long lines take the room of several.
CHARACTERS_SHOWN = 2000
MAX_CONTEXT_CHARACTERS = 700

LANE_WIDTH = 150
ROW_HEIGHT = 46
MAX_DRAWN = 20


class LineGroup(NamedTuple):
    """Lines that are shown together, and what stands above them."""

    events: list[Event]
    remark: str = ""
    passed_over: int = 0
    """How many of the episode's lines come before these, and are not shown."""


def beats(run: Run, episode: Episode) -> list[LineGroup]:
    shown, remarks = _shown(run, episode), episode.evidence.get("remarks", {})
    places = {seq: place for place, seq in enumerate(episode.seqs)}
    found, previous = [LineGroup(_short(lines_before(run, shown[0], 1)))], -1
    for event, following in zip(shown, [*shown[1:], None], strict=True):
        limit = following.seq if following else len(run.events)
        after = _short(lines_after(run, event, 1))
        events = [event, *(line for line in after if line.seq < limit and line.seq not in places)]
        beat = LineGroup(events, remarks.get(event.seq, ""), places[event.seq] - previous - 1)
        if beat.remark or beat.passed_over:
            found.append(beat)
        else:
            found[-1].events.extend(events)
        previous = places[event.seq]
    return [beat for beat in found if beat.events]


def _shown(run: Run, episode: Episode) -> list[Event]:
    """What a card shows: the lines that it remarks on, and how the episode begins and ends."""
    events = [run.events[seq] for seq in episode.seqs]
    usual_length = fmean(len(event.text) for event in events[:MOST_SHOWN]) or 1
    count = min(MOST_SHOWN, max(FEWEST_SHOWN, int(CHARACTERS_SHOWN / usual_length)))
    if len(events) <= count:
        return events
    remarked = list(episode.evidence.get("remarks", {}))[:MOST_SHOWN]
    ending = count // 3
    shown = {*remarked, *episode.seqs[: count - ending], *episode.seqs[-ending:]}
    return [event for event in events if event.seq in shown]


def _short(events: list[Event]) -> list[Event]:
    return [event for event in events if len(event.text) <= MAX_CONTEXT_CHARACTERS]


class SpreadNode(NamedTuple):
    x: float
    y: float
    seq: int
    name: str
    player: Player


@dataclass(frozen=True)
class Spread:
    """A lane for each lab, and a row for each agent in the order in which it took the claim up."""

    lanes: list[SpreadNode]
    """The first agent of each."""
    nodes: list[SpreadNode]
    arrows: list[tuple[SpreadNode, SpreadNode]]
    width: int
    height: int


def spread(run: Run, links: Sequence[tuple[int, int | None]]) -> Spread:
    nodes = {node.seq: node for node in _nodes(run, [seq for seq, _ in links[:MAX_DRAWN]])}
    lanes = {node.x: node for node in reversed(nodes.values())}
    arrows = [(nodes[source], nodes[seq]) for seq, source in links[:MAX_DRAWN] if source in nodes]
    size = len(lanes) * LANE_WIDTH, (len(nodes) + 1) * ROW_HEIGHT
    return Spread(sorted(lanes.values()), list(nodes.values()), arrows, *size)


def _nodes(run: Run, seqs: list[int]) -> Iterator[SpreadNode]:
    lanes: dict[str | None, int] = {}
    for row, event in enumerate(run.events[seq] for seq in seqs):
        player = run.player_of(event) or Player()
        x = LANE_WIDTH * lanes.setdefault(player.lab, len(lanes))
        yield SpreadNode(
            x, ROW_HEIGHT * (row + 1.4), event.seq, run.name_of(event.actor or ""), player
        )
