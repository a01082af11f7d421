"""How far a run or a study has got, as one line of text."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from terra_site.gateway.pacing.budget import Budget, dollars


@dataclass(kw_only=True)
class Progress:
    run: str
    budget: Budget
    steps: int = 0
    moment: str = ""
    agents: int = 0
    dead: int = 0
    calls: int = 0
    unpriced_calls: int = 0
    replaying: bool = False
    has_person: bool = False
    """Someone types at the terminal, so nothing else may draw on it."""

    def __str__(self) -> str:
        facts = [
            self.moment,
            f"step {self.steps:,}",
            f"{self.agents - self.dead} of {self.agents} alive",
            f"{self.calls:,} calls",
            self._cost(),
            "replaying the record" if self.replaying else "",
        ]
        return f"{self.run}: {' · '.join(filter(None, facts))}"

    def _cost(self) -> str:
        spent, cap = self.budget.spent, self.budget.cap
        if self.unpriced_calls:
            return f"at least {dollars(spent)}" if spent else "cost unknown"
        return dollars(spent) if cap is None else f"{dollars(spent)} of {dollars(cap)}"


# Called after every call and every step, so it should be quick.
Watch = Callable[[Progress], None]


@dataclass
class StudyProgress:
    study: str
    paths: list[Path]
    budget: Budget
    complete: int = 0
    faults: dict[str, Exception] = field(default_factory=dict)
    """By run, why it is not complete."""

    def __str__(self) -> str:
        stopped = f", {len(self.faults)} stopped" if self.faults else ""
        done = f"{self.complete} of {len(self.paths)} runs complete{stopped}"
        return f"{self.study}: {done} · {dollars(self.budget.spent)}"
