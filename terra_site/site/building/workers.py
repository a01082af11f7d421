"""Share jobs between this process and a worker for each other core."""

import gc
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from terra_site.registry import current_registry, using_project

Job = Callable[[], Any]

# Below this many bytes of input, starting workers costs more than it saves.
WORTH_WORKERS = 3_000_000
# An idle worker gives its memory back while a long run is still being worked on.
IDLE_SECONDS = 5


class Workers:
    """They are started when first needed, and serve every stage of one build."""

    def __init__(self) -> None:
        self._pool: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def run(self, jobs: Sequence[Job], size: int) -> list[Any]:
        """The jobs' results. They start in order, the first in this process.

        `size` is the bytes of input of the jobs that a worker could take.
        """
        if size < WORTH_WORKERS or len(jobs) < 2:
            return list(map(_result_of, jobs))
        from loky import ProcessPoolExecutor, cpu_count

        if (others := cpu_count() - 1) < 1:
            return list(map(_result_of, jobs))
        self._pool = self._pool or ProcessPoolExecutor(others, timeout=IDLE_SECONDS)
        return _shared(jobs, self._pool, min(others, len(jobs) - 1))


def _shared(jobs: Sequence[Job], pool: Executor, workers: int) -> list[Any]:
    waiting, results = deque(range(1, len(jobs))), dict[int, Any]()
    project = current_registry().project

    def take_jobs(run: Callable[[Job], Any]) -> None:
        try:
            while (number := _next_of(waiting)) is not None:
                results[number] = run(jobs[number])
        finally:
            waiting.clear()

    def in_worker(job: Job) -> Any:
        return pool.submit(_result_in_worker, job, project).result()

    threads = ThreadPoolExecutor(workers)
    try:
        takers = [threads.submit(take_jobs, in_worker) for _ in range(workers)]
        results[0] = _result_of(jobs[0])
        take_jobs(_result_of)
        for taker in takers:
            taker.result()
    finally:
        waiting.clear()
        threads.shutdown(wait=False)
    return [results[number] for number in range(len(jobs))]


def _next_of(waiting: deque[int]) -> int | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


def _result_in_worker(job: Job, project: Path) -> Any:
    with using_project(project):
        return _result_of(job)


def _result_of(job: Job) -> Any:
    """A job's objects live until it is done, so scanning them for cycles is wasted."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    try:
        return job()
    finally:
        gc.set_threshold(*thresholds)
