"""How one model talks beside the others that played the same sort of run."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from terra_site.analysis.comparing.observations import Observation, values_of
from terra_site.analysis.measure import Measure, headline_measures

TOPICS = ("Voice", "Repetition")


class VoiceFigure(NamedTuple):
    measure: Measure
    own: float
    others: float | None
    """None where no other model played."""


def voice_of(model: str, found: Sequence[Observation]) -> Iterator[VoiceFigure]:
    """Means over observations, so that one long run does not outweigh the rest."""
    by_model = [each for each in found if each.facet == "model"]
    for measure in (each for each in headline_measures() if each.topic in TOPICS):
        own = values_of((each for each in by_model if each.group == model), measure.name)
        others = values_of((each for each in by_model if each.group != model), measure.name)
        if own:
            yield VoiceFigure(measure, fmean(own), fmean(others) if others else None)
