"""The tables over a collection of runs, such as a study or a folder of games."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from terra_site.analysis.catalogue import all_measures, headline_measures
from terra_site.analysis.comparing.claims import Claim, Placed, claims
from terra_site.analysis.comparing.observations import Observation, is_compared, values_of
from terra_site.analysis.comparing.results import StudyResult
from terra_site.analysis.language.distinctive import favourite_words
from terra_site.analysis.providers.fallbacks import FallbackMet, pooled
from terra_site.analysis.run import RubricInForce, Run
from terra_site.bundle.facts import why_not_compared
from terra_site.bundle.store import StudyRuns, studies_among
from terra_site.derived import tables
from terra_site.derived.store import collection_table

VOICE_TOPICS = ("Voice", "Repetition")


class Voice(NamedTuple):
    """How one model talks, beside the others that played in the same collection."""

    figures: dict[str, tuple[float, float | None]]
    """By measure, its mean over observations, and that of the other models if any played."""
    favourite_words: list[str]


@collection_table
def voices(runs: Sequence[Run]) -> dict[str, Voice]:
    """By model. Means are over observations, so that one long run does not outweigh the rest."""
    words, observed = defaultdict[str, Counter[str]](Counter), defaultdict(list)
    for run in (run for run in runs if not why_not_compared(run.manifest)):
        for model, own in tables.words_of_models(run).items():
            words[model].update(own)
        for each in (each for each in tables.observations(run) if each.facet == "model"):
            observed[each.group].append(each)
    everyones, figures = sum(words.values(), Counter[str]()), _voice_figures(observed)
    return {
        model: Voice(figures[model], favourite_words(words[model], everyones - words[model]))
        for model in observed
    }


def _voice_figures(
    observed: dict[str, list[Observation]],
) -> dict[str, dict[str, tuple[float, float | None]]]:
    figures: dict[str, dict[str, tuple[float, float | None]]] = defaultdict(dict)
    for name in (each.name for each in headline_measures() if each.topic in VOICE_TOPICS):
        values = {model: values_of(own, name) for model, own in observed.items()}
        for model in filter(values.get, values):
            others = [value for other, own in values.items() if other != model for value in own]
            figures[model][name] = fmean(values[model]), fmean(others) if others else None
    return figures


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
