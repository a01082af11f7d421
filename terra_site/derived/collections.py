"""The tables over a collection of runs, such as a study or a folder of games."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from terra_site.analysis.catalogue import all_measures, headline_measures
from terra_site.analysis.comparing.claims import Claim, Placed, claims
from terra_site.analysis.comparing.observations import Observation, is_compared, values_of
from terra_site.analysis.comparing.results import StudyResult
from terra_site.analysis.providers.fallbacks import FallbackMet, pooled
from terra_site.analysis.run import RubricInForce, Run
from terra_site.bundle.facts import why_not_compared
from terra_site.bundle.store import StudyRuns, studies_among
from terra_site.derived import tables
from terra_site.derived.store import collection_table

VOICE_TOPICS = ("Voice", "Repetition")


class VoiceFigure(NamedTuple):
    """One measure of a model's talk, beside the others that played in the same collection."""

    own: float
    others: float | None
    observations: int


Voice = dict[str, VoiceFigure]
"""By measure."""


@collection_table
def voices(runs: Sequence[Run]) -> dict[str, Voice]:
    """By model. Means are over observations, so that one long run does not outweigh the rest."""
    observed, found = defaultdict(list), defaultdict[str, Voice](dict)
    for each in observations_of(run for run in runs if not why_not_compared(run.manifest)):
        if each.facet == "model":
            observed[each.group].append(each)
    for name in (each.name for each in headline_measures() if each.topic in VOICE_TOPICS):
        values = {model: values_of(own, name) for model, own in observed.items()}
        for model in filter(values.get, values):
            others = [value for other, own in values.items() if other != model for value in own]
            mean = fmean(others) if others else None
            found[model][name] = VoiceFigure(fmean(values[model]), mean, len(values[model]))
    return dict(found)


@collection_table
def study_claims(runs: Sequence[Run]) -> list[Claim]:
    """`runs` are all those of one study."""
    [own] = studies_among(run.bundle for run in runs).values()
    placed = _placed(own)
    found = observations_of(run for run in runs if run.id in placed)
    return claims(own.study.design, placed, found, all_measures(*runs), own.study.id)


def study_result(own: StudyRuns, rubrics: Sequence[RubricInForce]) -> StudyResult:
    runs, placed = [Run(bundle, rubrics) for bundle in own.runs.values()], _placed(own)
    found = observations_of(run for run in runs if run.id in placed)
    made, known = study_claims(runs), all_measures(*runs)
    return StudyResult(own.study, own.runs, placed, found, made, known, rubrics)


def _placed(own: StudyRuns) -> dict[str, Placed]:
    """The runs that count."""
    has_conditions = bool(own.study.design.conditions)
    return {
        run: Placed(manifest.condition if has_conditions else None, manifest.study.replicate)
        for run, bundle in own.runs.items()
        if (manifest := bundle.manifest).study and is_compared(bundle)
    }


def observations_of(runs: Iterable[Run]) -> list[Observation]:
    return [each for run in runs for each in tables.observations(run)]


def fallbacks_of(runs: Iterable[Run]) -> list[FallbackMet]:
    return pooled(met for run in runs for met in tables.fallbacks(run))
