"""One view of how labs or models differ: small bar charts of the measures where they do most."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from terra_site.analysis.measure import Measure
from terra_site.site.rendering.numbers import in_unit

MOST_MEASURES = 6
# A gap of this many points in a share counts as much as one number being far above another.
_WIDE_GAP = 0.5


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
