"""The standings of a collection, as a stored table."""

from collections.abc import Sequence
from dataclasses import replace

from terra_site.analysis.comparing.observations import independent_runs
from terra_site.analysis.comparing.standings import Standings, standings_of
from terra_site.analysis.run import Run
from terra_site.derived.store import collection_table

NOT_INDEPENDENT = "the run is unfinished, a fork or a copy, or is marked as not compared"


@collection_table
def standings(runs: Sequence[Run]) -> Standings:
    counted = {each.id: each.manifest for each in independent_runs([run.bundle for run in runs])}
    found = standings_of(counted)
    if others := sorted(run.id for run in runs if run.id not in counted):
        return replace(found, left_out=found.left_out | {NOT_INDEPENDENT: others})
    return found
