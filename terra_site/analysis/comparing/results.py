"""A study's result: what its page, the view `comparisons` and an essay's finding all show."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from terra_site.analysis.comparing.claims import (
    Claim,
    Placed,
    claims,
    family_size,
    missing_measures,
)
from terra_site.analysis.comparing.observations import Observation, is_compared
from terra_site.analysis.measure import Measure, all_measures, main_measures
from terra_site.analysis.rubrics.in_force import rubrics_in_force
from terra_site.bundle import Bundle, Manifest, Player, StudyMembership
from terra_site.bundle.store import StudyRuns
from terra_site.english import counted

COMPARISON_COLUMNS = (
    "measure topic first second first_mean:DOUBLE second_mean:DOUBLE paired:BOOLEAN n:INTEGER "
    "difference:DOUBLE low:DOUBLE high:DOUBLE d:DOUBLE p:DOUBLE alpha:DOUBLE verdict reliability"
)


@dataclass(frozen=True)
class StudyResult:
    study: StudyMembership
    runs: dict[str, Bundle]
    placed: dict[str, Placed]
    """The runs that count."""
    found: Sequence[Observation]
    claims: Sequence[Claim]

    @property
    def title(self) -> str:
        return self.study.title or self.study.id

    @property
    def players(self) -> list[Player]:
        return [player for bundle in self.runs.values() for player in bundle.manifest.players]

    @cached_property
    def measures(self) -> dict[str, Measure]:
        return main_measures(*_manifests(self.runs))

    @property
    def missing_measures(self) -> list[str]:
        return missing_measures(self.study.design, self.found, _manifests(self.runs))

    @property
    def family_size(self) -> int:
        return family_size(self.claims, len(self.missing_measures))

    def claims_on(self, measure: str) -> list[Claim]:
        return [claim for claim in self.claims if claim.first.measure == measure]

    def reliability(self, measure: str) -> str:
        """The measure's own, with what this study adds to it. Empty if no labeller made it."""
        if not (own := (all_measures() | self.measures)[measure].reliability):
            return ""
        sentences = [own]
        labelled = len({each.run for each in self.found if measure in each.values})
        if labelled < len(self.placed):
            sentences.append(f"Only {labelled} of {counted(len(self.placed), 'run')} have labels.")
        if self._was_edited(measure.partition(".")[0]):
            sentences.append("The rubric was edited after the study began.")
        return " ".join(sentences)

    def _was_edited(self, rubric: str) -> bool:
        now = {each.rubric.version for each in rubrics_in_force() if each.rubric.name == rubric}
        designs = (b.manifest.study.design for b in self.runs.values() if b.manifest.study)
        planned = {version for d in designs for name, version in d.rubrics if name == rubric}
        return bool(planned - now)

    def rows(self) -> Iterator[tuple[object, ...]]:
        """As `COMPARISON_COLUMNS` has them."""
        measures = {claim.first.measure for claim in self.claims}
        reliabilities = {measure: self.reliability(measure) or None for measure in measures}
        for claim in self.claims:
            first, second, gap = claim.first, claim.second, claim.difference
            sides = (first.name, second.name, first.mean, second.mean, claim.is_paired)
            interval = (gap and gap.interval(claim.alpha)) or (None, None)
            test = (gap.size, gap.estimate, *interval, gap.d, gap.p) if gap else (None,) * 6
            outcome = (claim.alpha, claim.verdict, reliabilities[first.measure])
            yield first.measure, claim.topic, *sides, *test, *outcome


def result_of(own: StudyRuns, observe: Callable[[Bundle], Iterable[Observation]]) -> StudyResult:
    design = own.study.design
    placed = {
        run: Placed(manifest.condition if design.conditions else None, manifest.study.replicate)
        for run, bundle in own.runs.items()
        if (manifest := bundle.manifest).study and is_compared(bundle)
    }
    found = [each for run in placed for each in observe(own.runs[run])]
    made = claims(design, placed, found, _manifests(own.runs))
    return StudyResult(own.study, own.runs, placed, found, made)


def _manifests(runs: Mapping[str, Bundle]) -> list[Manifest]:
    return [bundle.manifest for bundle in runs.values()]
