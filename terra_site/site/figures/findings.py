"""What charts show, put briefly: in a sentence, or in small bars. It describes, and never tests."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from terra_site.analysis.measure import Measure
from terra_site.english import listed
from terra_site.site.rendering.numbers import in_unit

MOST_NAMED = 3
MOST_MEASURES = 6
# A gap of this many points in a share counts as much as one number being far above another.
_WIDE_GAP = 0.5


def ranking_sentence(
    scope: str, means: Mapping[str, float], dots: Mapping[str, Sequence[float]], unit: str
) -> str:
    """Which group is highest and which lowest. `scope` is such as `In this run`."""
    top, bottom = max(means, key=means.__getitem__), min(means, key=means.__getitem__)
    high, low = in_unit(means[top], unit), in_unit(means[bottom], unit)
    if len(means) == 1:
        return f"{scope}, {top} comes to {high}{_spread(dots[top], unit)}."
    if high == low:
        return f"{scope}, {'both' if len(means) == 2 else 'all'} come to {high}."
    highest, lowest = (
        _named([group for group, mean in means.items() if in_unit(mean, unit) == shown])
        for shown in (high, low)
    )
    overlap = " Their dots overlap." if min(dots[top]) <= max(dots[bottom]) else ""
    return f"{scope}, {highest} highest, at {high}, and {lowest} lowest, at {low}.{overlap}"


def baseline_sentence(name: str, levels: Mapping[str, float], unit: str) -> str:
    ends = dict.fromkeys(in_unit(end(levels.values()), unit) for end in (min, max))
    return f"“{name}” would give {' to '.join(ends)}."


def series_sentence(points: Sequence[tuple[str, object, float]], unit: str) -> str:
    """`points` are each a series' name, a moment and a value, in order of time."""
    name, when, peak = max(points, key=lambda point: point[2])
    shown, last = in_unit(peak, unit), [point for point in points if point[0] == name][-1]
    if all(value == peak for _, _, value in points):
        return f"It stays at {shown} throughout."
    ending = "" if last[2] == peak else f", and ends at {in_unit(last[2], unit)}"
    return f"{name[:1].upper()}{name[1:]} reaches the highest point, {shown} ({when}){ending}."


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
    found: Iterable[tuple[Measure, Mapping[str, float], str]], labs: Mapping[str, str | None]
) -> list[GlancePanel]:
    """`found` has each measure's value by group, and its anchor. `labs` has each group's lab."""
    panels = []
    for measure, values, anchor in found:
        differs = len({in_unit(value, measure.unit) for value in values.values()}) > 1
        if differs and not measure.only_against_chance:
            bars = [GlanceBar(name, labs[name], value) for name, value in values.items()]
            panels.append(GlancePanel(measure, sorted(bars, key=lambda bar: -bar.value), anchor))
    chosen = sorted(panels, key=lambda panel: (panel.measure.headline is None, -panel.gap))
    return sorted(chosen[:MOST_MEASURES], key=lambda panel: -panel.gap)
