"""The measures that rubrics make, and how they are put in force."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from terra_site.analysis.measure import Measure, ratio_measure
from terra_site.analysis.rubrics.catalogue import project_rubrics
from terra_site.analysis.rubrics.labelling import answers_in, counted_in, label_files, speakers_of
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.rubrics.standing import Standing, standings_of
from terra_site.analysis.run import RubricInForce, Run
from terra_site.analysis.tally import Tally
from terra_site.bundle import Bundle
from terra_site.bundle.addresses import rubric_address
from terra_site.bundle.names import slug

TOPIC = "Rubrics"


def in_force(standings: Mapping[str, Standing]) -> list[RubricInForce]:
    return [
        RubricInForce(s.rubric, s.counted.labeller.key if s.counted else None, s.reliability)
        for s in standings.values()
        if s.contributions
    ]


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
        yield ratio_measure(
            partial(_tally, force, answer.__eq__ if answer else float),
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
