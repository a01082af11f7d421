"""How often a study claims a difference that is not there, and finds one that is.

Each simulated study has the design of the preset `village-study`. An agent's value
on a measure is the product of a persona effect, a run effect and its own noise, each log-normal
with a standard deviation of 0.5. The verdicts are those of the study page's own code.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure
from terra_site.analysis.catalogue import all_measures
from terra_site.analysis.comparing.claims import SUPPORTED, WITHIN, Claim, Placed, claims
from terra_site.analysis.comparing.observations import EVERYONE, FACETS, Observation
from terra_site.engine.casting import deal
from terra_site.studies.design import read_study

STUDIES = 200
SPREAD = 0.5
PLANTED_LAB = "Anthropic"


def measure(scratch: Path) -> Iterator[Figure]:
    simulation = _Simulation()
    detail = f"{STUDIES} studies of {simulation.design.replicates} replicates"
    false = sum(bool(simulation.supported(seed, 1)) for seed in range(STUDIES))
    yield Figure(
        "Studies that claim a difference where there is none",
        100 * false / STUDIES,
        "%",
        7,
        None,
        detail,
    )
    found = sum(any(map(_is_planted, simulation.supported(seed, 2))) for seed in range(STUDIES))
    yield Figure(
        "Studies that find a doubling of line length", 100 * found / STUDIES, "%", None, 90, detail
    )


def _is_planted(claim: Claim) -> bool:
    rising = claim.topic == WITHIN and claim.difference and claim.difference.estimate > 0
    ours = claim.first.measure == "words_per_line" and claim.first.name.startswith(PLANTED_LAB)
    return bool(ours and rising)


class _Simulation:
    def __init__(self) -> None:
        study = read_study("village-study")
        self.design = study.design
        self._placed = {run.id: Placed(run.condition, run.replicate) for run in study.runs}
        self._seatings = {
            run.id: [config.models[g].player for g in deal(config, [()] * config.population)]
            for run in study.runs
            for config in [study.plan(run).config]
        }
        self._population = study.common.config.population

    def supported(self, seed: int, factor: float) -> list[Claim]:
        chance, measures = np.random.default_rng(seed), self.design.primary_measures
        personas = chance.lognormal(0, SPREAD, (self._population, len(measures)))
        found = []
        for run, players in self._seatings.items():
            values = personas * chance.lognormal(0, SPREAD, len(measures))
            values *= chance.lognormal(0, SPREAD, personas.shape)
            values[[p.lab == PLANTED_LAB for p in players], measures.index("words_per_line")] *= (
                factor
            )
            for facet in FACETS:
                groups = np.array([getattr(player, facet, EVERYONE) for player in players])
                for group in sorted(set(groups.tolist())):
                    means = values[groups == group].mean(axis=0).tolist()
                    own = {name: (mean, 1) for name, mean in zip(measures, means, strict=True)}
                    found.append(Observation(run, None, facet, group, None, True, own))
        return [
            c
            for c in claims(self.design, self._placed, found, all_measures())
            if c.verdict == SUPPORTED
        ]
