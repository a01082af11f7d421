"""A study as its runs record it. There is no other record: the bundles are all a reader needs."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from terra_site.bundle.names import slug


class PlannedRun(NamedTuple):
    id: str
    condition: str | None
    replicate: int
    """From 1."""


class StudyDesign(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The study as planned. Where its runs disagree, the one with the most replicates holds."""

    replicates: int = 1
    """Runs per condition."""
    conditions: tuple[str, ...] = ()
    """Their names, in the file's order; the first is the reference. Empty if there are none."""
    paired: bool = True
    """Runs with the same replicate share a seed and a rotation, whatever their condition."""
    rotation_period: int = 1
    """Each group has played each persona equally often after this many replicates. 1: no moves."""
    primary_measures: tuple[str, ...] = ()
    """The measures named before any run. Empty if the file names none."""
    rubrics: tuple[tuple[str, str], ...] = ()
    """The name and version of each rubric among them, as it stood when the run began."""
    seed: int | None = None
    """The one that the runs' seeds are drawn from. None where it was not recorded."""

    def runs(self, study: str) -> Iterator[PlannedRun]:
        """Replicate by replicate, so that a study that stops early is still balanced."""
        for replicate in range(1, self.replicates + 1):
            for condition in self.conditions or (None,):
                parts = (study, condition and slug(condition), f"{replicate:02}")
                yield PlannedRun("-".join(filter(None, parts)), condition, replicate)


class StudyMembership(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    title: str = ""
    replicate: int | None = None
    design: StudyDesign = StudyDesign()
    """In every one of its runs, so that a missing run can be noticed."""
