"""Have a model label many runs, under one budget. A unit that has a label is never asked again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from terra_site.analysis.rubrics.labelling import UnitLabel, add_labels
from terra_site.analysis.rubrics.standing import shares_a_lab
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.beside import judges_tapes
from terra_site.bundle.store import annotations_folder
from terra_site.errors import Paused, TerraError
from terra_site.gateway.pacing.budget import Budget, dollars
from terra_site.gateway.pacing.ledger import spent_by
from terra_site.gateway.pacing.limits import USUAL_CONCURRENCY, Limits
from terra_site.gateway.pacing.pool import Pool
from terra_site.gateway.providers.routes import Route
from terra_site.gateway.requests import all_landed
from terra_site.gateway.tape import Tape
from terra_site.judge.rubric_judge import RubricJudge
from terra_site.judge.showing import UnitShower
from terra_site.judge.tapes import judge_tape
from terra_site.judge.units import Unit, drawn, heading_for, kept_labels, sample
from terra_site.search.units import units_of

# A judge that cannot answer at all should not be paid to fail on a whole archive.
FAILURES_BEFORE_ANY_ANSWER = 20


@dataclass
class ScanProgress:
    runs: int
    budget: Budget
    runs_done: int = 0
    labelled: int = 0
    failed: int = 0
    known: int = 0
    """Units that had a label already."""
    failed_before: int = 0

    @property
    def has_answered(self) -> bool:
        return bool(self.labelled or self.known)

    def __str__(self) -> str:
        return (
            f"{self.runs_done:,} of {self.runs:,} runs: {self.labelled:,} labelled, "
            f"{self.failed:,} failed, {self.known:,} known already; {dollars(self.budget.spent)}."
        )


@dataclass
class RunWork:
    """What is left to ask about one run."""

    run: Run
    units: int
    labels: dict[Unit, UnitLabel]
    to_ask: list[Unit]


@dataclass(frozen=True)
class Scan:
    bundles: Sequence[Bundle]
    judge: RubricJudge
    budget: float | None = None
    """For all that this judge has spent and will spend on this rubric, over these runs."""
    limit: int | None = None
    """Only a random sample of this many units."""
    retry_failed: bool = False

    @property
    def judges_own_lab(self) -> bool:
        return any(shares_a_lab(self.judge.labeller, bundle) for bundle in self.bundles)

    def spent(self) -> float:
        used = (bundle for bundle in self.bundles if self._tape(bundle).exists())
        own = (self._tape(bundle) for bundle in used if self._tape(bundle) in judges_tapes(bundle))
        return sum(spent_by(Bundle(tape)) for tape in own)

    def work(self) -> Iterator[RunWork]:
        rubric = self.judge.rubric
        chosen = sample(self.bundles, rubric, self.limit) if self.limit else None
        for run in map(Run, self.bundles):
            units = units_of(run, rubric)
            labels = kept_labels(run, rubric, self.judge.labeller, units)
            done = {u for u, label in labels.items() if label.value or not self.retry_failed}
            wanted = set(units if chosen is None else chosen[run.id]) - done
            yield RunWork(
                run, len(units), labels, [each.unit for each in sorted(drawn(run, wanted))]
            )

    def run(
        self, limits: Limits | None = None, watch: Callable[[object], None] = lambda _: None
    ) -> ScanProgress:
        """Raises `Paused` with all labels so far kept."""
        Route.to(self.judge.group, self.budget is not None)
        pool = Pool(limits, Budget(self.budget, self.spent()))
        progress = ScanProgress(len(self.bundles), pool.budget)
        try:
            pool.run(self._label_runs(pool, progress, watch))
        except Paused as pause:
            raise Paused(
                f"Paused. {pause}\nThe labels so far are kept. To go on, give the command again, "
                "or raise --budget."
            ) from None
        return progress

    def _tape(self, bundle: Bundle) -> Path:
        return annotations_folder(bundle.path) / self.judge.tape_name

    async def _label_runs(
        self, pool: Pool, progress: ScanProgress, watch: Callable[[object], None]
    ) -> None:
        for work in self.work():
            pool.halt.check()
            answered = sum(label.value is not None for label in work.labels.values())
            progress.known += answered
            progress.failed_before += 0 if self.retry_failed else len(work.labels) - answered
            if work.to_ask:
                await self._label_run(work, pool, progress, watch)
            progress.runs_done += 1
            watch(progress)

    async def _label_run(
        self, work: RunWork, pool: Pool, progress: ScanProgress, watch: Callable[[object], None]
    ) -> None:
        run, judge = work.run, self.judge
        shower, pending = UnitShower(run, judge.rubric), iter(work.to_ask)
        tape_path, given = self._tape(run.bundle), list[UnitLabel]()

        async def take_units(tape: Tape) -> None:
            for unit in pending:
                tape.halt.check()
                label = await judge.label(unit, shower.show(unit), tape, work.labels.get(unit))
                given.append(label)
                progress.labelled += label.value is not None
                progress.failed += label.value is None
                watch(progress)
                if progress.failed >= FAILURES_BEFORE_ANY_ANSWER and not progress.has_answered:
                    tape.halt.stop(TerraError(f"The judge gave no usable reply. See {tape_path}."))

        provider = judge.group.model.partition("/")[0]
        workers = pool.limits.rates_for(provider).concurrency or USUAL_CONCURRENCY
        with judge_tape(run, tape_path, judge.rubric.title, judge.group, pool) as tape:
            try:
                await all_landed(take_units(tape) for _ in range(workers))
            finally:
                heading = heading_for(run, judge.rubric, judge.labeller, work.units)
                add_labels(run.bundle, heading, given)
