"""How often a study claims a difference that is not there, and finds one that is.

Each simulated study has the design of the preset `village-study`'s mixed condition. An agent's value
on a measure is the product of a persona effect, a run effect and its own noise, each log-normal
with a standard deviation of 0.5. The verdicts are those of the study page's own code.
"""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.figures import Figure
from terra_site.analysis.claims import SUPPORTED, Claim, Placed, claims
from terra_site.analysis.observations import Observation
from terra_site.engine.casting import deal
from terra_site.studies.design import read_study

STUDIES = 400
SPREAD = 0.5
PLANTED_LAB = "Anthropic"


def measure(scratch: Path) -> Iterator[Figure]:
    simulation = _Simulation()
    detail = f"{STUDIES} studies of {simulation.design.replicates} runs"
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
    rising = claim.difference is not None and claim.difference.estimate > 0
    return claim.first.measure == "words_per_line" and claim.first.name == PLANTED_LAB and rising


class _Simulation:
    def __init__(self) -> None:
        study = read_study("village-study")
        self.design = msgspec.structs.replace(study.design, conditions=())
        configs = [study.plan(run).config for run in study.runs if run.condition == "mixed"]
        self._seatings = [
            [config.models[group].player for group in deal(config, [()] * config.population)]
            for config in configs
        ]

    def supported(self, seed: int, factor: float) -> list[Claim]:
        chance, measures = np.random.default_rng(seed), self.design.primary_measures
        personas = chance.lognormal(0, SPREAD, (len(self._seatings[0]), len(measures)))
        found = []
        for run, players in enumerate(self._seatings):
            values = personas * chance.lognormal(0, SPREAD, len(measures))
            values *= chance.lognormal(0, SPREAD, personas.shape)
            values[[p.lab == PLANTED_LAB for p in players], measures.index("words_per_line")] *= (
                factor
            )
            for facet in ("lab", "tier"):
                groups = np.array([getattr(player, facet) for player in players])
                for group in sorted(set(groups.tolist())):
                    means = values[groups == group].mean(axis=0).tolist()
                    own = {name: (mean, 1) for name, mean in zip(measures, means, strict=True)}
                    found.append(Observation(str(run), None, facet, group, None, True, own))
        placed = {str(run): Placed(None, run + 1) for run in range(len(self._seatings))}
        return [claim for claim in claims(self.design, placed, found) if claim.verdict == SUPPORTED]
