"""A study's result: what its page, the view `comparisons` and an essay's finding all show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from terra_site.analysis.catalogue import without_baselines
from terra_site.analysis.comparing.claims import (
    Claim,
    Placed,
    family_size,
    missing_measures,
)
from terra_site.analysis.comparing.observations import Observation
from terra_site.analysis.measure import Measure
from terra_site.analysis.run import RubricInForce
from terra_site.bundle import Bundle, Player, StudyMembership
from terra_site.english import counted

COMPARISON_COLUMNS = (
    "measure topic first second first_mean:DOUBLE second_mean:DOUBLE paired:BOOLEAN n:INTEGER "
    "difference:DOUBLE low:DOUBLE high:DOUBLE d:DOUBLE p:DOUBLE alpha:DOUBLE verdict reliability "
    "advice first_by_judge:DOUBLE second_by_judge:DOUBLE"
)


@dataclass(frozen=True)
class StudyResult:
    study: StudyMembership
    runs: dict[str, Bundle]
    placed: dict[str, Placed]
    """The runs that count."""
    found: Sequence[Observation]
    claims: Sequence[Claim]
    known: Mapping[str, Measure]
    """All the measures of its runs, chance levels included."""
    rubrics: Sequence[RubricInForce]

    @property
    def title(self) -> str:
        return self.study.title or self.study.id

    @property
    def players(self) -> list[Player]:
        return [player for bundle in self.runs.values() for player in bundle.manifest.players]

    @cached_property
    def measures(self) -> dict[str, Measure]:
        return without_baselines(self.known)

    @property
    def missing_measures(self) -> list[str]:
        return missing_measures(self.study.design, self.found, self.known)

    @property
    def family_size(self) -> int:
        return family_size(self.claims, len(self.missing_measures))

    def claims_on(self, measure: str) -> list[Claim]:
        return [claim for claim in self.claims if claim.first.measure == measure]

    def reliability(self, measure: str) -> str:
        """The measure's own, with what this study adds to it. Empty if no labeller made it."""
        if not (own := self.known[measure].reliability):
            return ""
        sentences = [own]
        if self.known[measure].judging:
            sentences.append("Charts show the judge's own figures, uncorrected.")
        labelled = len({each.run for each in self.found if measure in each.values})
        if labelled < len(self.placed):
            sentences.append(f"Only {labelled} of {counted(len(self.placed), 'run')} have labels.")
        if self._was_edited(measure.partition(".")[0]):
            sentences.append("The rubric was edited after the study began.")
        return " ".join(sentences)

    def _was_edited(self, rubric: str) -> bool:
        now = {each.rubric.version for each in self.rubrics if each.rubric.name == rubric}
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
            estimate = (gap.size, gap.estimate) if gap else (None, None)
            strength = (gap.d, gap.p) if gap and not claim.doubt else (None, None)
            test = (*estimate, *(claim.interval or (None, None)), *strength)
            outcome = (claim.alpha, claim.verdict, reliabilities[first.measure])
            advice = claim.doubt and claim.doubt.advice
            by_judge = (s.correction and s.correction.judges_mean for s in (first, second))
            yield first.measure, claim.topic, *sides, *test, *outcome, advice, *by_judge
