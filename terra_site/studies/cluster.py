"""Run a study on Dask distributed, in shifts.

Each shift has an allowance from the study's budget. If its worker dies, the run goes back to where
the shift began, and the whole allowance counts as spent.
"""

import secrets
from collections import Counter, deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from terra_site.bundle import Attempt, Bundle, CallKey, Status, layout
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput, Paused, TerraError
from terra_site.gateway.pacing.budget import BudgetSpent, dollars
from terra_site.gateway.pacing.ledger import spent_by
from terra_site.gateway.pacing.limits import Limits
from terra_site.replacing import replacing
from terra_site.studies.progress import StudyProgress
from terra_site.studies.shift import Returned, Shift, ShiftOver, files_of, project_extensions, work

SHIFT_SECONDS = 60.0
MOST_LOSSES = 3
# All the shifts in flight together start with one part in this many of the budget.
BUDGET_PARTS = 10


class Dispatcher:
    def __init__(
        self, limits: Limits, progress: StudyProgress, watch: Callable[[StudyProgress], None]
    ) -> None:
        self._limits, self._progress, self._watch = limits, progress, watch
        self._budget = progress.budget
        self._extensions = project_extensions()
        self._flying: dict[Any, tuple[Path, float | None]] = {}
        self._waiting: deque[Path] = deque()
        self._doublings: Counter[Path] = Counter()
        self._losses: Counter[Path] = Counter()

    def run(self, address: str, paths: Sequence[Path], jobs: int | None) -> None:
        try:
            import distributed
        except ImportError:
            raise BadInput("--cluster needs Dask: pip install 'distributed>=2025.1'") from None
        try:
            client = distributed.Client(address, timeout=20)
        except (OSError, ValueError) as error:
            raise TerraError(f"No Dask scheduler answers at {address}: {error}") from None
        self._waiting.extend(paths)
        with client:
            jobs = jobs or max(1, sum(client.nthreads().values()))
            while self._waiting or self._flying:
                self._dispatch(client, jobs)
                try:
                    done = distributed.wait(list(self._flying), return_when="FIRST_COMPLETED").done
                except KeyboardInterrupt:
                    self._stop_waiting(Paused("Interrupted."))
                    self._doublings.clear()
                    jobs, done = 0, ()
                for future in done:
                    self._land(future)
                if not jobs:
                    self._stop_waiting(Paused("Interrupted."))

    def _dispatch(self, client: Any, jobs: int) -> None:
        cap = self._budget.cap
        while self._waiting and len(self._flying) < jobs:
            path, allowance = self._waiting[0], None
            if cap is not None:
                wanted = cap / BUDGET_PARTS / jobs * 2 ** self._doublings[path]
                if wanted > self._free() and self._flying:
                    return
                allowance = min(wanted, self._free())
            limits, token = self._limits.shared_by(jobs), f"terra-{secrets.token_hex(8)}"
            shift = Shift(
                token, path.name, files_of(path), limits, allowance, SHIFT_SECONDS, self._extensions
            )
            self._flying[client.submit(work, shift, key=token)] = (
                self._waiting.popleft(),
                allowance,
            )

    def _free(self) -> float:
        held = sum(allowance or 0 for _, allowance in self._flying.values())
        return max(0.0, (self._budget.cap or 0) - self._budget.spent - held)

    def _land(self, future: Any) -> None:
        path, allowance = self._flying.pop(future)
        before = spent_by(Bundle(path))
        try:
            returned = future.result()
        except Exception as crash:
            returned, self._losses[path] = None, MOST_LOSSES
            self._progress.faults[path.name] = crash
        _write_off(path, allowance) if returned is None else _bring_home(path, returned)
        spent = spent_by(Bundle(path)) - before
        self._budget.spent += spent
        self._decide(path, returned, allowance or 0, spent)
        self._watch(self._progress)

    def _decide(
        self, path: Path, returned: Returned | None, allowance: float, spent: float
    ) -> None:
        fault = returned and returned.fault
        self._losses[path] += returned is None
        if self._losses[path] >= MOST_LOSSES:
            self._progress.faults.setdefault(path.name, TerraError("Its workers kept dying."))
        elif returned is None or isinstance(fault, ShiftOver):
            self._waiting.appendleft(path)
        elif isinstance(fault, BudgetSpent) and (spent or self._flying or allowance < self._free()):
            self._doublings[path] += not spent and self._doublings[path] < 20
            self._waiting.appendleft(path)
        elif isinstance(fault, BudgetSpent):
            cap = dollars(self._budget.cap or 0)
            self._progress.faults[path.name] = BudgetSpent(f"The budget of {cap} is spent.")
        elif fault:
            self._progress.faults[path.name] = fault
        else:
            self._progress.complete += 1

    def _stop_waiting(self, cause: Exception) -> None:
        while self._waiting:
            self._progress.faults[self._waiting.pop().name] = cause


def _bring_home(path: Path, returned: Returned) -> None:
    """In the order of writing, so that a kill here leaves a bundle that can be resumed."""
    with BundleWriter(path) as writer:
        writer.update_manifest(status=Status.RUNNING)
        for name in (*layout.JOURNALS, layout.MANIFEST):
            with replacing(path / name) as draft:
                draft.write_bytes(returned.files[name])


def _write_off(path: Path, allowance: float | None) -> None:
    with BundleWriter(path) as writer:
        paid = [agent for agent in writer.manifest.cast if not agent.scripted]
        if paid:
            call = CallKey(writer.manifest.steps, paid[0].id, "shift", 0).id
            error = "A worker died, and its shift's calls were lost."
            model, cost = paid[0].model or "", allowance or 0.0
            status = writer.manifest.status
            writer.update_manifest(status=Status.RUNNING)
            writer.append_attempt(
                Attempt(call=call, model=model, cause="lost", error=error, seconds=0, cost=cost)
            )
            writer.update_manifest(status=status)
