"""Run a study on Dask distributed.

A worker plays a run for a while, called a shift, and the bundle travels there and back as bytes.
Each shift has an allowance from the study's budget. If its worker dies, the run goes back to where
the shift began, and the whole allowance counts as spent.
"""

import secrets
import tempfile
import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from time import monotonic
from typing import Any

from terra_site.bundle import Attempt, Bundle, CallKey, Status, layout
from terra_site.bundle.checksums import content_files
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput, Paused, TerraError
from terra_site.gateway.pacing.budget import Budget, BudgetSpent, dollars, spent_by
from terra_site.gateway.pacing.limits import Limits
from terra_site.gateway.pacing.pool import Pool
from terra_site.registry import current_registry, using_project
from terra_site.registry.extensions import FOLDER
from terra_site.replacing import replacing
from terra_site.runner.execute import play
from terra_site.runner.progress import Progress, StudyProgress

Files = dict[str, bytes]

_unpacking = threading.Lock()
SHIFT_SECONDS = 60.0
MOST_WORKER_DEATHS = 3
# All the shifts in flight together start with one part in this many of the budget.
BUDGET_PARTS = 10


class ShiftOver(Paused):
    """The run goes on in another shift."""


@dataclass(frozen=True)
class Shift:
    token: str
    run: str
    files: Files
    limits: Limits
    allowance: float | None
    """The most that it may spend."""
    seconds: float
    extensions: Files
    """The files of the project's extensions. Installed ones must be installed on the worker."""


@dataclass(frozen=True)
class ShiftResult:
    files: Files
    fault: TerraError | None


def _files_of(path: Path) -> Files:
    return {name: (path / name).read_bytes() for name in (layout.MANIFEST, *content_files(path))}


def _project_extensions() -> Files:
    registry = current_registry()
    own = (each for each in registry.extensions if each.path.parent == registry.project / FOLDER)
    files = (file for extension in own for file in extension.files)
    return {file.relative_to(registry.project).as_posix(): file.read_bytes() for file in files}


def run_shift(shift: Shift) -> ShiftResult | None:
    """Play a shift on a worker. Return None if another worker began it and died.

    Dask reruns a dead worker's task, which would spend the allowance twice.
    """
    from distributed import Event

    begun = Event(shift.token)
    if begun.is_set():
        return None
    begun.set()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, shift.run)
        _write(shift.files, path)
        try:
            with using_project(_project_with(shift.extensions)):
                _play(Bundle(path), shift)
        except TerraError as fault:
            return ShiftResult(_files_of(path), fault)
        return ShiftResult(_files_of(path), None)


def _write(files: Files, folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _project_with(extensions: Files) -> Path:
    """One folder for all of a study's shifts on this worker, so that they share their modules."""
    with _unpacking:
        return Path(_unpacked(tuple(extensions.items())).name)


@cache
def _unpacked(files: tuple[tuple[str, bytes], ...]) -> tempfile.TemporaryDirectory[str]:
    project = tempfile.TemporaryDirectory()
    _write(dict(files), Path(project.name))
    return project


def _play(bundle: Bundle, shift: Shift) -> None:
    pool, deadline = Pool(shift.limits, Budget(shift.allowance)), monotonic() + shift.seconds
    recorded = sum(1 for _ in bundle.calls())

    def watch(progress: Progress) -> None:
        if progress.calls > recorded and monotonic() > deadline:
            pool.halt.stop(ShiftOver("Between two shifts on the cluster."))

    pool.run(play(bundle.path, pool, watch))


class Dispatcher:
    def __init__(
        self, limits: Limits, progress: StudyProgress, watch: Callable[[StudyProgress], None]
    ) -> None:
        self._limits, self._progress, self._watch = limits, progress, watch
        self._budget = progress.budget
        self._extensions = _project_extensions()
        self._running: dict[Any, tuple[Path, float | None]] = {}
        self._waiting: deque[Path] = deque()
        self._doublings: Counter[Path] = Counter()
        self._worker_deaths: Counter[Path] = Counter()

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
            while self._waiting or self._running:
                self._dispatch(client, jobs)
                try:
                    done = distributed.wait(list(self._running), return_when="FIRST_COMPLETED").done
                except KeyboardInterrupt:
                    # Wait for the shifts that are running, and start no more.
                    jobs, done = 0, ()
                for future in done:
                    self._collect(future)
                if not jobs:
                    self._cancel_waiting(Paused("Interrupted."))

    def _dispatch(self, client: Any, jobs: int) -> None:
        cap = self._budget.cap
        while self._waiting and len(self._running) < jobs:
            path, allowance = self._waiting[0], None
            if cap is not None:
                wanted = cap / BUDGET_PARTS / jobs * 2 ** self._doublings[path]
                if wanted > self._unallocated() and self._running:
                    return
                allowance = min(wanted, self._unallocated())
            limits, token = self._limits.shared_by(jobs), f"terra-{secrets.token_hex(8)}"
            shift = Shift(
                token,
                path.name,
                _files_of(path),
                limits,
                allowance,
                SHIFT_SECONDS,
                self._extensions,
            )
            future = client.submit(run_shift, shift, key=token)
            self._running[future] = self._waiting.popleft(), allowance

    def _unallocated(self) -> float:
        held = sum(allowance or 0 for _, allowance in self._running.values())
        return max(0.0, (self._budget.cap or 0) - self._budget.spent - held)

    def _collect(self, future: Any) -> None:
        path, allowance = self._running.pop(future)
        before = spent_by(Bundle(path))
        try:
            result = future.result()
        except Exception as crash:
            result, self._worker_deaths[path] = None, MOST_WORKER_DEATHS
            self._progress.faults[path.name] = crash
        if result is None:
            _record_lost_shift(path, allowance)
        else:
            _store_result(path, result)
        spent = spent_by(Bundle(path)) - before
        self._budget.spent += spent
        self._requeue_or_finish(path, result, allowance or 0, spent)
        self._watch(self._progress)

    def _requeue_or_finish(
        self, path: Path, result: ShiftResult | None, allowance: float, spent: float
    ) -> None:
        fault = result and result.fault
        self._worker_deaths[path] += result is None
        if self._worker_deaths[path] >= MOST_WORKER_DEATHS:
            self._progress.faults.setdefault(path.name, TerraError("Its workers kept dying."))
        elif result is None or isinstance(fault, ShiftOver):
            self._waiting.appendleft(path)
        elif isinstance(fault, BudgetSpent) and (
            spent or self._running or allowance < self._unallocated()
        ):
            self._doublings[path] += not spent and self._doublings[path] < 20
            self._waiting.appendleft(path)
        elif isinstance(fault, BudgetSpent):
            cap = dollars(self._budget.cap or 0)
            self._progress.faults[path.name] = BudgetSpent(f"The budget of {cap} is spent.")
        elif fault:
            self._progress.faults[path.name] = fault
        else:
            self._progress.complete += 1

    def _cancel_waiting(self, cause: Exception) -> None:
        while self._waiting:
            self._progress.faults[self._waiting.pop().name] = cause


def _store_result(path: Path, result: ShiftResult) -> None:
    """Replace the files in the order of writing, so that a bundle can be resumed after a kill."""
    with BundleWriter(path) as writer:
        writer.update_manifest(status=Status.RUNNING)
        for name in (*layout.JOURNALS, layout.MANIFEST):
            with replacing(path / name) as draft:
                draft.write_bytes(result.files[name])


def _record_lost_shift(path: Path, allowance: float | None) -> None:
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
