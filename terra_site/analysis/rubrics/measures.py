"""The measures that rubrics make, and how they are put in force."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from statistics import fmean

from terra_site.analysis.measure import CheckedUnit, Judging, Measure, ratio_measure
from terra_site.analysis.rubrics.catalogue import project_rubrics
from terra_site.analysis.rubrics.labelling import (
    answers_in,
    counted_in,
    label_files,
    labellings_under,
    speakers_of,
)
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.rubrics.standing import Standing, standings_of
from terra_site.analysis.run import RubricInForce, Run
from terra_site.analysis.tally import Tally, stint_of_seq, stints
from terra_site.bundle import Bundle
from terra_site.bundle.addresses import rubric_address
from terra_site.bundle.names import slug

TOPIC = "Rubrics"


def in_force(standings: Mapping[str, Standing]) -> list[RubricInForce]:
    return [_in_force(standing) for standing in standings.values() if standing.contributions]


def _in_force(standing: Standing) -> RubricInForce:
    labeller = standing.counted.labeller if standing.counted else None
    by_model = labeller is not None and labeller.given_by == "model"
    key = labeller.key if labeller else None
    return RubricInForce(standing.rubric, key, standing.reliability, by_model)


def rubrics_of(bundles: Iterable[Bundle]) -> list[RubricInForce]:
    """The project's rubrics that these runs have labels for, and any that came with the labels."""
    labelled = [bundle for bundle in bundles if label_files(bundle.path)]
    return in_force(standings_of(labelled, project_rubrics() if labelled else {}))


def measure_names(rubric: Rubric) -> dict[str, str | None]:
    """The rubric's measures, each with the answer whose share it is. None for a scale's mean."""
    others = rubric.answers[1:] if rubric.answer == "choices" else ()
    first = None if rubric.answer == "scale" else rubric.answers[0]
    return {rubric.name: first} | {f"{rubric.name}.{slug(answer)}": answer for answer in others}


def measures_of(force: RubricInForce) -> Iterator[Measure]:
    rubric = force.rubric
    for name, answer in measure_names(rubric).items():
        what = f"The share of “{answer}”" if answer else f"The mean, {rubric.allowed},"
        score: Callable[[str], float] = answer.__eq__ if answer else float
        scores = [float(score(each)) for each in rubric.answers]
        judging = Judging(rubric.name, min(scores), max(scores), partial(_checked, force, score))
        yield ratio_measure(
            partial(_tally, force, score),
            name=name,
            title=f"{rubric.title}: {answer}" if rubric.answer == "choices" else rubric.title,
            caption=rubric.question,
            definition=f"{what} over the {rubric.noun}s that got a label. Those that were not "
            f"judged, or got no usable answer, are left out.{_SHARED * (rubric.unit == 'scene')}",
            unit="share" if answer else "number",
            exposure=f"labelled {rubric.noun}s",
            topic=TOPIC,
            needs="any label",
            applies=lambda run: counted_in(run, force) is not None,
            headline=0,
            reliability=force.reliability,
            page=rubric_address(rubric.name),
            judging=judging if force.by_model else None,
        )


_SHARED = " A scene counts once for the run, and once for each agent who speaks in it."


def _tally(force: RubricInForce, score: Callable[[str], float], run: Run) -> Tally | None:
    units = [
        (list(speakers.values()), score(value))
        for label, value in answers_in(run, force)
        if (speakers := speakers_of(run, label))
    ]
    if not units:
        return None
    events = [run.events[seq] for seqs, _ in units for seq in seqs]
    by_agent = Tally.of(events, (amount for seqs, amount in units for _ in seqs))
    whole = Tally.of([run.events[seqs[0]] for seqs, _ in units], (amount for _, amount in units))
    return replace(by_agent, whole=whole)


def _checked(force: RubricInForce, score: Callable[[str], float], run: Run) -> list[CheckedUnit]:
    """Where several people labelled a unit, their mean stands for the truth."""
    by_people = defaultdict(list)
    for labelling in labellings_under(run, force.rubric):
        if labelling.labeller.given_by == "person":
            for label, value in labelling.answered:
                by_people[label.lines].append(score(value))
    return [
        CheckedUnit(_under_latest_model(run, speakers), score(value), fmean(by_people[label.lines]))
        for label, value in answers_in(run, force)
        if label.lines in by_people and (speakers := speakers_of(run, label))
    ]


def _under_latest_model(run: Run, speakers: Mapping[str, int]) -> frozenset[str]:
    """An agent's own value leaves out what it said before a swap of models."""
    stint_of = stint_of_seq(run)
    return frozenset(who for who, seq in speakers.items() if stints(run)[stint_of[seq]].is_latest)
