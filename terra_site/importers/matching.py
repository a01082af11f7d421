"""Which line is which, in two readings of one log. A line in any doubt has no match."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from terra_site.bundle import Bundle
from terra_site.bundle.identity import line_of

# A text this long, which each reading has once, is the same line whoever is said to speak it.
LONG_ENOUGH_TO_TELL = 20


class _Line(NamedTuple):
    seq: int
    actor: str | None
    text: str
    time: float | None
    neighbours: tuple[int, int] = (-1, -1)
    """The matched lines before and after it, by their seqs in the new reading."""


def matching_lines(earlier: Bundle, later: Bundle) -> dict[int, int]:
    """Map each seq of the earlier reading to the seq of the same line in the later, if certain."""
    old, new = _lines(earlier), _lines(later)
    if len(old) <= len(new) and all(a[:3] == b[:3] for a, b in zip(old, new, strict=False)):
        return {line.seq: line.seq for line in old}
    single = _paired(old, new, lambda line: line.text, most=1)
    names = _new_names((old[a].actor, new[b].actor) for a, b in single.items())
    old = [line._replace(actor=names.get(line.actor, line.actor)) for line in old]
    moves = {a: b for a, b in single.items() if len(old[a].text) >= LONG_ENOUGH_TO_TELL}
    moves |= _paired(old, new, lambda line: (line.actor, line.text), most=1)
    if moves and all(old[a].time == new[b].time for a, b in moves.items()):
        moves |= _paired(old, new, lambda line: (line.actor, line.text, line.time), most=1)
    # Repeated lines match in order, where both readings have as many between the same two lines.
    rest = _unmatched(old, moves), _unmatched(new, {seq: seq for seq in moves.values()})
    return moves | _paired(*rest, lambda line: (line.actor, line.text, line.neighbours))


def _lines(bundle: Bundle) -> list[_Line]:
    return [_Line(event.seq, *line_of(event), event.time) for event in bundle.events()]


def _paired(
    old: Iterable[_Line],
    new: Iterable[_Line],
    key: Callable[[_Line], Hashable],
    most: int | None = None,
) -> dict[int, int]:
    """The lines whose key both readings have equally often, and no more than `most` times."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, lines in enumerate((old, new)):
        for line in lines:
            groups[key(line)][side].append(line.seq)
    alike = (pair for pair in groups.values() if len(pair[0]) == len(pair[1]))
    return {
        a: b
        for before, after in alike
        if most is None or len(before) <= most
        for a, b in zip(before, after, strict=True)
    }


def _new_names(pairs: Iterable[tuple[str | None, str | None]]) -> dict[str | None, str | None]:
    """What each speaker is most often called in the new reading."""
    return dict(pair for pair, _ in reversed(Counter(pairs).most_common()))


def _unmatched(lines: Sequence[_Line], matched: dict[int, int]) -> list[_Line]:
    found, waiting, before = list[_Line](), list[_Line](), -1
    for line in (*lines, None):
        if line and line.seq not in matched:
            waiting.append(line)
        else:
            after = matched[line.seq] if line else -1
            found += (each._replace(neighbours=(before, after)) for each in waiting)
            waiting, before = [], after
    return found
