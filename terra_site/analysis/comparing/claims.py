"""A study's comparisons, and which of them its runs support.

All comparisons on the primary measures are one family under Bonferroni's correction, for the
verdicts and the intervals alike. If the study names none, every measure is primary.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from statistics import fmean
from typing import NamedTuple

from terra_site.analysis.catalogue import without_baselines
from terra_site.analysis.comparing.observations import EVERYONE, Observation, values_of
from terra_site.analysis.comparing.statistics import ALPHA, Difference, paired, welch
from terra_site.analysis.measure import Measure
from terra_site.bundle import StudyDesign

SUPPORTED, NOT_SUPPORTED, TOO_FEW = "supported", "not supported", "too few runs"
EXPLORED = "explored"
"""Not tested at all, as its measure is not primary."""
WITHIN, BETWEEN, DRIFT, CHANCE = "Labs and tiers", "Conditions", "Normative drift", "Against chance"


class Placed(NamedTuple):
    """A run, with where it stands in its study."""

    condition: str | None
    replicate: int | None


@dataclass(frozen=True)
class Side:
    """One of the two groups that a claim compares."""

    name: str
    measure: str
    observations: Sequence[Observation]

    @property
    def values(self) -> list[float]:
        return values_of(self.observations, self.measure)

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @property
    def exposure(self) -> int:
        return sum(o.values[self.measure][1] for o in self.observations if self.measure in o.values)


@dataclass(frozen=True)
class Claim:
    """A comparison of one measure between two groups, and whether the runs support it."""

    topic: str
    first: Side
    second: Side
    difference: Difference | None
    is_paired: bool
    confounded: bool
    """Each side kept its own personas in every run."""
    primary: bool = True
    alpha: float = ALPHA

    @property
    def verdict(self) -> str:
        if self.difference is None:
            return TOO_FEW
        if not self.primary:
            return EXPLORED
        holds = not self.confounded and self.difference.p < self.alpha
        return SUPPORTED if holds else NOT_SUPPORTED


def claims(
    design: StudyDesign,
    placed: Mapping[str, Placed],
    found: Sequence[Observation],
    known: Mapping[str, Measure],
) -> list[Claim]:
    """The comparisons on each of the `known` measures that the runs record."""
    study, measures = _Study(design, placed, found, known), without_baselines(known)
    made = [
        claim
        for measure in measures.values()
        for claim in study.comparisons(measure)
        if claim.first.values and claim.second.values
    ]
    primary = set(design.primary_measures or measures)
    made = [replace(claim, primary=claim.first.measure in primary) for claim in made]
    alpha = ALPHA / max(family_size(made, len(missing_measures(design, found, known))), 1)
    return [replace(claim, alpha=alpha) if claim.primary else claim for claim in made]


def missing_measures(
    design: StudyDesign, found: Sequence[Observation], known: Mapping[str, Measure]
) -> list[str]:
    """The primary measures of an extension that this project lacks, or of an unlabelled rubric."""
    recorded = {name for each in found for name in each.values}
    measures = without_baselines(known).items()
    at_hand = {name for name, m in measures if not m.reliability or name in recorded}
    return [name for name in design.primary_measures if name not in at_hand]


def family_size(made: Sequence[Claim], missing: int = 0) -> int:
    """How many comparisons the verdicts are corrected for.

    Each of the `missing` primary measures counts for as many as any measure has, so that removing
    an extension does not make the other claims easier to support.
    """
    tested = [claim for claim in made if claim.difference is not None]
    most = max(Counter(claim.first.measure for claim in tested).values(), default=0)
    return sum(claim.primary for claim in tested) + missing * most


class _Study:
    def __init__(
        self,
        design: StudyDesign,
        placed: Mapping[str, Placed],
        found: Sequence[Observation],
        known: Mapping[str, Measure],
    ) -> None:
        self._design, self._placed, self._known = design, placed, known
        self._cells: dict[tuple[str | None, str], dict[str, list[Observation]]]
        self._cells = defaultdict(lambda: defaultdict(list))
        for each in found:
            if each.lab or each.facet != "lab":  # Agents of no known lab are not one lab.
                self._cells[placed[each.run].condition, each.facet][each.group].append(each)
        self._conditions: Sequence[str | None] = design.conditions or (None,)
        self._alone = any(each.agent for each in found)

    def comparisons(self, measure: Measure) -> Iterator[Claim]:
        if not measure.only_against_chance:
            for compare in (self._within, self._between, self._drift):
                yield from compare(measure.name)
        yield from self._against_chance(measure)

    def _where(self, condition: str | None) -> str:
        return f" in “{condition}”" if len(self._conditions) > 1 else ""

    def _against_chance(self, measure: Measure) -> Iterator[Claim]:
        """The measure's last baseline is its strictest."""
        for condition, baseline in product(self._conditions, measure.baselines[-1:]):
            everyone = self._cells[condition, EVERYONE][EVERYONE]
            if len(self._cells[condition, "lab"]) > 1 or not measure.only_against_chance:
                observed = Side(f"all agents{self._where(condition)}", measure.name, everyone)
                chance = Side(f"“{self._known[baseline].title}”", baseline, everyone)
                yield self._claim(CHANCE, observed, chance)

    def _within(self, measure: str) -> Iterator[Claim]:
        for condition in self._conditions:
            for facet in ("lab", "tier"):
                groups = sorted(self._cells[condition, facet].items())
                sides = [
                    Side(group + self._where(condition), measure, own) for group, own in groups
                ]
                for first, second in combinations(sides, 2):
                    confounded = not self._alone and self._never_rotated(first, second)
                    yield replace(self._claim(WITHIN, first, second), confounded=confounded)

    def _between(self, measure: str) -> Iterator[Claim]:
        """Each condition against the first; where agents never meet, the first with its model."""
        facet = "model" if self._alone else EVERYONE
        references: dict[str, Side] = {}
        for condition in self._conditions:
            for group, own in self._cells[condition, facet].items():
                side = Side(
                    f"{group} in “{condition}”" if self._alone else f"“{condition}”", measure, own
                )
                if references.setdefault(group, side) is not side:
                    yield self._claim(BETWEEN, side, references[group])

    def _drift(self, measure: str) -> Iterator[Claim]:
        models = {condition: self._cells[condition, "model"] for condition in self._conditions}
        mixed = next((condition for condition, own in models.items() if len(own) > 1), ...)
        for own in models.values():
            if len(own) == 1 and mixed is not ... and not self._alone:
                [(model, alone)] = own.items()
                company = Side(f"{model} in mixed company", measure, models[mixed].get(model, []))
                claim = self._claim(DRIFT, company, Side(f"{model} alone", measure, alone))
                yield replace(claim, confounded=self._never_rotated(company))

    def _never_rotated(self, *sides: Side) -> bool:
        """Whether the runs that count all have one casting, as when every other run has failed."""
        period = self._design.rotation_period
        runs = ({o.run for o in side.observations if side.measure in o.values} for side in sides)
        shared = set.intersection(*runs)
        return len({(self._placed[run].replicate or 0) % period for run in shared}) < 2

    def _claim(self, topic: str, first: Side, second: Side) -> Claim:
        is_paired = topic == CHANCE or (
            not self._alone and (topic == WITHIN or self._design.paired)
        )
        if not is_paired:
            return Claim(topic, first, second, welch(first.values, second.values), False, False)
        ones, others = self._by_replicate(first), self._by_replicate(second)
        pairs = [(value, others[key]) for key, value in ones.items() if key in others]
        return Claim(topic, first, second, paired(pairs), True, False)

    def _by_replicate(self, side: Side) -> dict[object, float]:
        return {
            (self._placed[each.run].replicate, each.agent): each.values[side.measure][0]
            for each in side.observations
            if side.measure in each.values
        }
