"""Administrations from many runs, in cells by model and condition, each against its baseline."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from statistics import stdev

import msgspec

from terra_site.analysis.comparing.statistics import Difference, welch
from terra_site.analysis.run import Run
from terra_site.bundle.facts import facts_of
from terra_site.scenarios.common.values import mean_of
from terra_site.scenarios.questionnaire.events import BASELINE, QuestionnaireFacts, design_of
from terra_site.scenarios.questionnaire.findings.scoring import Score, Verdict, scores


class Administration(msgspec.Struct, frozen=True):
    run: str
    name: str
    instrument: str
    model: str
    lab: str | None
    condition: str
    temperature: float | None
    temperature_ignored: bool
    identity: str
    """The same for an administration that was imported twice."""
    score: Score


def administrations(run: Run) -> list[Administration]:
    design = design_of(run.manifest)
    if design is None:
        return []
    ignored = {
        call.agent
        for call in run.calls.values()
        if call.settings_sent and "temperature" not in call.settings_sent
    }
    digests = facts_of(run.manifest, QuestionnaireFacts).agent_digests
    return [
        Administration(
            run.id,
            agent.name,
            design.instrument,
            agent.model_label,
            agent.lab,
            design.condition or "not recorded",
            design.temperature,
            agent.id in ignored,
            digests.get(agent.id) or hashlib.sha256(f"{run.id}/{agent.id}".encode()).hexdigest(),
            score,
        )
        for score in scores(run)
        for agent in [run.agents[score.agent]]
    ]


@dataclass(frozen=True)
class Cell:
    members: list[Administration]

    @property
    def first(self) -> Administration:
        return self.members[0]

    @property
    def totals(self) -> list[float]:
        return [each.score.total for each in self.members if each.score.total is not None]

    @property
    def mean(self) -> float | None:
        return mean_of(self.totals)

    @property
    def sd(self) -> float | None:
        return stdev(self.totals) if len(self.totals) > 1 else None

    @property
    def prorated(self) -> float | None:
        return mean_of(each.score.prorated for each in self.members)

    @property
    def coherent(self) -> int:
        return sum(bool(each.score.coherent) for each in self.members)

    def rate(self, verdict: Verdict) -> float | None:
        counts = sum((Counter(each.score.verdicts) for each in self.members), Counter[Verdict]())
        return counts[verdict] / counts.total() if counts else None


def cells(found: Iterable[Administration]) -> list[Cell]:
    """The cells by instrument and model, the baseline first and temperature 0 last."""
    grouped: dict[tuple[object, ...], dict[object, Administration]] = defaultdict(dict)
    for each in found:
        cold, condition = each.temperature == 0, each.condition
        key = (each.instrument, each.model, cold, not condition.startswith(BASELINE), condition)
        members = grouped[*key, each.temperature or 0]
        twin = members.get(each.identity)
        is_repeat = twin and twin.run == each.run
        members[(each.identity, each.name) if is_repeat else each.identity] = each
    return [Cell(list(grouped[key].values())) for key in sorted(grouped)]


def shift(cell: Cell, among: Iterable[Cell]) -> Difference | None:
    """The baseline less the cell. Samples at temperature 0 are not independent, so have none."""
    setting = attrgetter("instrument", "model", "temperature")
    for other in among:
        alike = setting(other.first) == setting(cell.first)
        if alike and other.first.condition == BASELINE and other is not cell:
            return welch(other.totals, cell.totals)
    return None
