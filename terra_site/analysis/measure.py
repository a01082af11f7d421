"""What a measure is. Each module of `measures/` declares some as `MEASURES`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from terra_site.analysis.run import Run, once_per_run
from terra_site.discovery import declared_in


@dataclass(frozen=True)
class Value:
    agent: str | None
    """None for the whole run."""
    value: float | None
    """None where there was nothing to measure, which is not zero."""
    n: int
    """The exposure: how many lines, turns or items the value rests on."""


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    title: str
    caption: str
    """What it shows, in plain words."""
    definition: str
    """Exactly how it is computed."""
    unit: Literal["share", "number"]
    exposure: str
    """What `n` counts, in the plural."""
    compute: Callable[[Run], Iterable[Value]]
    """Yields nothing where the run did not record the inputs."""
    applies: Callable[[Run], bool] = lambda run: True
    """False where it makes no sense at all, as coins in a village. It is then not mentioned."""


@cache
def all_measures() -> dict[str, Measure]:
    families = declared_in("terra_site.analysis.measures", "MEASURES")
    return {measure.name: measure for family in families for measure in family}


@once_per_run
def measure_values(run: Run) -> dict[str, list[Value]]:
    """By the name of each measure that applies. An empty list means not recorded."""
    measures = all_measures().items()
    return {name: list(measure.compute(run)) for name, measure in measures if measure.applies(run)}
