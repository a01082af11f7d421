"""The measures that some runs have: those declared in code, their rubrics and their quantities."""

from collections.abc import Iterator, Mapping
from itertools import starmap

from terra_site.analysis.levels import Histories, histories, quantities_of
from terra_site.analysis.measure import Measure, Value, declared_measures
from terra_site.analysis.rubrics.measures import measures_of
from terra_site.analysis.run import Run

QUANTITIES = "The world's quantities"


def all_measures(*runs: Run) -> dict[str, Measure]:
    """By name. A quantity of these runs takes the place of a declared measure of its name."""
    rubrics = {force.rubric.name: force for run in runs for force in run.rubrics}
    quantities = {k: about for run in runs for k, about in quantities_of(run.manifest).items()}
    added = [
        *(measure for force in rubrics.values() for measure in measures_of(force)),
        *starmap(quantity_measure, quantities.items()),
    ]
    return declared_measures() | {measure.name: measure for measure in added}


def main_measures(*runs: Run) -> dict[str, Measure]:
    return without_baselines(all_measures(*runs))


def without_baselines(measures: Mapping[str, Measure]) -> dict[str, Measure]:
    """The measures, less those that are another's chance level."""
    baselines = {name for measure in measures.values() for name in measure.baselines}
    return {name: measure for name, measure in measures.items() if name not in baselines}


def headline_measures(*runs: Run) -> list[Measure]:
    ranked = (each for each in main_measures(*runs).values() if each.headline is not None)
    return sorted(ranked, key=lambda measure: measure.headline or 0)


def quantity_measure(name: str, about: str) -> Measure:
    def history(run: Run) -> Histories:
        return histories(run).get(name, {})

    def last_values(run: Run) -> Iterator[Value]:
        return (Value(who, own.values[-1], len(own.values)) for who, own in history(run).items())

    return Measure(
        name=name,
        title=name.replace("_", " ").capitalize(),
        caption=about[:1].upper() + about[1:].rstrip(".") + "." if about else "",
        definition="A quantity that the run records. The value is the last that it had.",
        unit="number",
        exposure="values taken",
        compute=last_values,
        applies=lambda run: name in quantities_of(run.manifest),
        topic=QUANTITIES,
        headline=0,
        history=history,
    )
