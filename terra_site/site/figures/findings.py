"""What charts show, put briefly: in a sentence, or in small bars. It describes, and never tests."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from terra_site.analysis.measure import Measure
from terra_site.bundle import Manifest
from terra_site.bundle.facts import why_not_compared
from terra_site.english import counted, listed
from terra_site.site.rendering.numbers import in_unit

FEWEST_RANKED = 5
"""A figure that rests on fewer runs, or within a run on fewer lines or turns, is not ranked."""
MOST_NAMED = 3
MOST_MEASURES = 6
# A gap of this many points in a share counts as much as one number being far above another.
_WIDE_GAP = 0.5


class Size(NamedTuple):
    """What a figure rests on: its n."""

    n: int
    noun: str
    """In the plural, such as `runs`."""
    is_exact: bool = False
    """The figure is a plain fact, such as an agent's coins, and one is enough to rank it."""

    @property
    def is_thin(self) -> bool:
        return self.n < FEWEST_RANKED and not self.is_exact

    def __str__(self) -> str:
        if self.n != 1:
            return f"{self.n:,} {self.noun}"
        return f"1 {self.noun[:-1]}" if re.fullmatch(r"\w+[^e]s|lines", self.noun) else "n = 1"


class Level(NamedTuple):
    """One group's figure."""

    value: float
    size: Size


def ranking_sentence(
    scope: str, levels: Mapping[str, Level], dots: Mapping[str, Sequence[float]], unit: str
) -> str:
    """Which group is highest and which lowest. `scope` is such as `In this run`."""
    if len(levels) == 1:
        [(group, (value, size))] = levels.items()
        figure = f"{in_unit(value, unit)} ({size})"
        return f"{scope}, {group} comes to {figure}{_spread(dots[group], unit)}."
    ranked = {group: level for group, level in levels.items() if not level.size.is_thin}
    thin = [level.size for level in levels.values() if level.size.is_thin]
    if len(ranked) < 2:
        needed = f"two rows with at least {FEWEST_RANKED} {thin[0].noun}"
        return f"Nothing is ranked: that takes {needed}. {_unranked(scope, levels, unit)}"
    top, bottom = (end(ranked, key=lambda group: ranked[group].value) for end in (max, min))
    high, low = (in_unit(ranked[group].value, unit) for group in (top, bottom))
    highest, lowest = (
        {group: each.size for group, each in ranked.items() if in_unit(each.value, unit) == shown}
        for shown in (high, low)
    )
    if high == low:
        said = f"{'both' if len(ranked) == 2 else 'all'} come to {high} ({_each(highest)})."
    else:
        said = f"{_named(list(highest))} highest, at {high} ({_each(highest)}), "
        said += f"and {_named(list(lowest))} lowest, at {low} ({_each(lowest)})."
        said += " Their dots overlap." if min(dots[top]) <= max(dots[bottom]) else ""
    if thin:
        said += f" That leaves out {counted(len(thin), 'row')} with fewer than {FEWEST_RANKED}"
        said += f" {thin[0].noun}."
    return f"{scope}, {said}"


def why_not_ranked(measure: Measure, manifest: Manifest | None = None) -> str:
    """Empty if the groups of this measure's chart compare. `manifest` is given for one run's."""
    if manifest and why_not_compared(manifest):
        return "this run is left out of all comparisons"
    return "each row compares only with its own chance level" * measure.only_against_chance


def unranked_sentence(reason: str, sizes: Mapping[str, Size]) -> str:
    return f"Nothing is ranked: {reason}. The figures rest on {_each(sizes)}."


def _unranked(scope: str, levels: Mapping[str, Level], unit: str) -> str:
    if len(levels) > MOST_NAMED:
        return f"These have {_each({group: level.size for group, level in levels.items()})}."
    told = [
        f"{group} comes to {in_unit(value, unit)} ({size})"
        for group, (value, size) in sorted(levels.items())
    ]
    return f"{scope}, {listed(told)}."


def _each(sizes: Mapping[str, Size]) -> str:
    least, most = min(sizes.values()), max(sizes.values())
    span = str(most) if least == most else f"{least.n:,} to {most}"
    return f"{span} each" if len(sizes) > 1 else span


def baseline_sentence(name: str, levels: Mapping[str, float], unit: str) -> str:
    ends = dict.fromkeys(in_unit(end(levels.values()), unit) for end in (min, max))
    return f"“{name}” would give {' to '.join(ends)}."


class Point(NamedTuple):
    series: str
    when: object
    value: float
    size: Size | None
    """None where the value is a plain count or level."""


def series_sentence(points: Sequence[Point], unit: str) -> str:
    """Each series' points are in order of time."""
    firm = [point for point in points if not (point.size and point.size.is_thin)]
    sizes = [point.size for point in points if point.size]
    if not firm:
        return f"No peak is named, since no point rests on more than {max(sizes)}."
    peak = max(firm, key=lambda point: point.value)
    shown, last = in_unit(peak.value, unit), [p for p in points if p.series == peak.series][-1]
    among = counted(len(firm), "point")
    if len(firm) < len(points):
        among += f" with at least {FEWEST_RANKED} {sizes[0].noun}"
    if all(point.value == peak.value for point in firm):
        return f"It stays at {shown} throughout ({among})."
    where = f"{peak.when}; {peak.size}" if peak.size else peak.when
    is_end_told = last.value != peak.value and last in firm
    ending = f", and ends at {in_unit(last.value, unit)}" if is_end_told else ""
    name = peak.series[:1].upper() + peak.series[1:]
    return f"{name} reaches the highest of {among}, {shown} ({where}){ending}."


def _named(groups: Sequence[str]) -> str:
    if len(groups) > MOST_NAMED:
        return f"{groups[0]} and {len(groups) - 1} others are"
    return f"{listed(groups)} {'is' if len(groups) == 1 else 'are'}"


def _spread(values: Sequence[float], unit: str) -> str:
    low, high = in_unit(min(values), unit), in_unit(max(values), unit)
    return "" if low == high else f" in all, and ranges from {low} to {high}"


class GlanceBar(NamedTuple):
    name: str
    lab: str | None
    value: float
    size: Size


class GlancePanel(NamedTuple):
    measure: Measure
    bars: list[GlanceBar]
    """The longest first."""
    anchor: str
    """Of the measure's whole chart."""

    @property
    def longest(self) -> float:
        return max(abs(bar.value) for bar in self.bars)

    @property
    def gap(self) -> float:
        gap = self.bars[0].value - self.bars[-1].value
        return gap / (_WIDE_GAP if self.measure.unit == "share" else self.longest)


def at_a_glance(
    found: Iterable[tuple[Measure, Mapping[str, Level], str]], labs: Mapping[str, str | None]
) -> list[GlancePanel]:
    """`found` has each measure's level by group, and its anchor. Thin groups are left out."""
    panels = []
    for measure, levels, anchor in found:
        bars = [GlanceBar(name, labs[name], *own) for name, own in levels.items()]
        bars = [bar for bar in bars if not bar.size.is_thin]
        differs = len({in_unit(bar.value, measure.unit) for bar in bars}) > 1
        if differs and not measure.only_against_chance:
            panels.append(GlancePanel(measure, sorted(bars, key=lambda bar: -bar.value), anchor))
    chosen = sorted(panels, key=lambda panel: (panel.measure.headline is None, -panel.gap))
    return sorted(chosen[:MOST_MEASURES], key=lambda panel: -panel.gap)
