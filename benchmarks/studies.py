"""How often a study claims a difference that is not there, and finds one that is.

The verdicts are those of the study page's own code. docs/benchmarks.md describes the simulations.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.figures import Figure
from terra_site.analysis.catalogue import all_measures
from terra_site.analysis.comparing.claims import CHANCE, SUPPORTED, WITHIN, Claim, Placed, claims
from terra_site.analysis.comparing.observations import (
    FACETS,
    TIER_OF_LAB,
    Check,
    Observation,
    groups_of,
)
from terra_site.analysis.measure import Judging
from terra_site.bundle import Player, StudyDesign
from terra_site.engine.casting import deal
from terra_site.studies.design import read_study

STUDIES = 200
JUDGED_STUDIES = 500
SPREAD = 0.5
PLANTED_LAB = "Anthropic"
ADDRESSEES = 10
IN_GROUP, IN_GROUP_CHANCE = "in_group_share", "in_group_chance_by_home"
# For each of two labs, the share of lines that the judge wrongly takes for a yes.
JUDGES = {"often": (0.2, 0.02), "seldom": (0.05, 0.0)}


def measure(scratch: Path) -> Iterator[Figure]:
    yield from _village_figures()
    yield from _judge_figures()


def _percent(hits: Sequence[object]) -> float:
    return 100 * sum(map(bool, hits)) / len(hits)


def _village_figures() -> Iterator[Figure]:
    simulation = _Simulation()
    detail = f"{STUDIES} studies of {simulation.design.replicates} replicates"
    null = [simulation.supported(seed, 1) for seed in range(STUDIES)]
    name = "Studies that claim a difference where there is none"
    yield Figure(name, _percent(null), "%", 7, None, detail)
    of_a_lab = [any(map(_is_within_a_lab, own)) for own in null]
    name = "Those that do so of a lab's tiers or its in-group share"
    yield Figure(name, _percent(of_a_lab), "%", 7, None, detail)
    for each in (simulation, _Simulation(rounds=2)):
        found = [any(map(_is_planted, each.supported(seed, 2))) for seed in range(STUDIES)]
        name = "Studies that find a doubling of line length"
        detail = f"{STUDIES} studies of {each.design.replicates} replicates"
        yield Figure(name, _percent(found), "%", None, 90, detail)


def _is_within_a_lab(claim: Claim) -> bool:
    facet = claim.first.observations[0].facet
    return facet == TIER_OF_LAB or (claim.topic == CHANCE and facet == "lab")


def _is_planted(claim: Claim) -> bool:
    rising = claim.topic == WITHIN and claim.difference and claim.difference.estimate > 0
    ours = claim.first.measure == "words_per_line" and claim.first.name.startswith(PLANTED_LAB)
    return bool(ours and rising)


class _Simulation:
    def __init__(self, rounds: int = 1) -> None:
        study = read_study("village-study")
        replicates = rounds * study.design.replicates
        self.design = msgspec.structs.replace(study.design, replicates=replicates)
        runs = list(self.design.runs("simulated"))
        self._placed = {run.id: Placed(run.condition, run.replicate) for run in runs}
        self._seatings = {
            run.id: [config.models[g].player for g in deal(config, [()] * config.population)]
            for run in runs
            for config in [study.plan(run).config]
        }
        self._groups = {run: list(_groups(players)) for run, players in self._seatings.items()}
        self._population = study.common.config.population
        self._names = [*self.design.primary_measures, IN_GROUP_CHANCE]
        known = all_measures()
        wanted = [each for name in self._names for each in (name, *known[name].baselines)]
        self._known = {name: known[name] for name in wanted}

    def supported(self, seed: int, factor: float) -> list[Claim]:
        chance, names = np.random.default_rng(seed), self._names
        personas = chance.lognormal(0, SPREAD, (self._population, len(names)))
        found = []
        for run, players in self._seatings.items():
            labs = np.array([player.lab for player in players])
            values = personas * chance.lognormal(0, SPREAD, len(names))
            values *= chance.lognormal(0, SPREAD, personas.shape)
            values[labs == PLANTED_LAB, names.index("words_per_line")] *= factor
            by_lot = ((labs[:, np.newaxis] == labs).sum(axis=1) - 1) / (len(labs) - 1)
            values[:, names.index(IN_GROUP)] = chance.binomial(ADDRESSEES, by_lot) / ADDRESSEES
            values[:, names.index(IN_GROUP_CHANCE)] = by_lot
            for facet, group, lab, seats in self._groups[run]:
                means = values[seats].mean(axis=0).tolist()
                own = {name: (mean, 1) for name, mean in zip(names, means, strict=True)}
                found.append(Observation(run, None, facet, group, lab, True, own))
        made = claims(self.design, self._placed, found, self._known)
        return [claim for claim in made if claim.verdict == SUPPORTED]


def _groups(players: Sequence[Player]) -> Iterator[tuple[str, str, str | None, list[int]]]:
    """Each group's facet, name, lab and seats."""
    for facet in FACETS:
        names = [groups_of(player)[facet] for player in players]
        for group in sorted(set(names)):
            seats = [seat for seat, name in enumerate(names) if name == group]
            labs = {players[seat].lab for seat in seats}
            yield facet, group, labs.pop() if len(labs) == 1 else None, seats


def _judge_figures() -> Iterator[Figure]:
    seeds = range(JUDGED_STUDIES)
    for how, errors in JUDGES.items():
        for checked in (60, 300):
            case = f"a judge that {how} errs by lab, {checked} lines checked"
            null = [judged_study(seed, (0.2, 0.2), errors, checked) for seed in seeds]
            trusting = [judged_study(seed, (0.2, 0.2), errors, None) for seed in seeds]
            detail = f"{JUDGED_STUDIES} studies; {_supported(trusting):.0f}% if it is trusted"
            yield Figure(f"False claims with {case}", _supported(null), "%", 5, None, detail)
            real = [judged_study(seed, (0.2, 0.5), errors, checked) for seed in seeds]
            held = [c.interval[0] <= 0.2 - 0.5 <= c.interval[1] for c in real if c.interval]
            detail = f"{len(held)} got an interval; {_supported(real):.0f}% find 0.2 against 0.5"
            name = f"Intervals that hold the truth with {case}"
            yield Figure(name, _percent(held), "%", None, 94, detail)


def _supported(made: Sequence[Claim]) -> float:
    return _percent([claim.verdict == SUPPORTED for claim in made])


def judged_study(
    seed: int, shares: tuple[float, float], errors: tuple[float, float], checked: int | None
) -> Claim:
    """Two labs' true shares of yes, in nine runs. With `checked` None, the judge is trusted."""
    chance = np.random.default_rng(seed)
    design = StudyDesign(replicates=9, rotation_period=3)
    runs = list(design.runs("judged"))
    cells = [(run.id, lab) for run in runs for lab in range(2)]
    lengths = chance.integers(40, 160, len(cells))
    dealt = np.zeros(lengths.sum(), bool)
    dealt[chance.choice(len(dealt), checked or 0, replace=False)] = True
    found = []
    for (run, lab), seen in zip(cells, np.split(dealt, lengths.cumsum()[:-1]), strict=True):
        truth = chance.random(len(seen)) < chance.beta(30 * shares[lab], 30 * (1 - shares[lab]))
        judge = truth | (chance.random(len(seen)) < errors[lab] * chance.uniform(0, 2))
        pairs = zip(judge[seen].tolist(), truth[seen].tolist(), strict=True)
        values = {"judged": (float(judge.mean()), len(seen))}
        checks = {"judged": [Check(1, *pair) for pair in pairs]}
        found.append(
            Observation(run, None, "lab", f"Lab {lab}", f"Lab {lab}", True, values, checks)
        )
    judging = None if checked is None else Judging("judged", 0, 1, lambda run: [])
    known = {"judged": replace(all_measures()["question_share"], name="judged", judging=judging)}
    placed = {run.id: Placed(run.condition, run.replicate) for run in runs}
    [claim] = claims(design, placed, found, known)
    return claim
