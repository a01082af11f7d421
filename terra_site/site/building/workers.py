"""Share jobs between this process and a worker for each other core."""

import gc
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from terra_site.analysis.rubrics.in_force import RubricInForce, rubrics_in_force
from terra_site.analysis.rubrics.measures import using_rubrics
from terra_site.registry import current_registry, using_project

Job = Callable[[], Any]

# An idle worker gives its memory back while a long run's pages are still being made.
IDLE_SECONDS = 2


def core_count() -> int:
    from loky import cpu_count

    return int(cpu_count())


def run_on_cores(jobs: Sequence[Job]) -> list[Any]:
    """Their results. They start in order, the first of them here, where Terra is loaded already."""
    from loky import ProcessPoolExecutor

    helpers = min(len(jobs), core_count()) - 1
    if helpers < 1:
        return list(map(result_of, jobs))
    project, rubrics = current_registry().project, rubrics_in_force()
    waiting, results = deque(range(1, len(jobs))), dict[int, Any]()
    workers = ProcessPoolExecutor(helpers, timeout=IDLE_SECONDS)

    def take_jobs(run: Callable[[Job], Any]) -> None:
        try:
            while (number := _next_of(waiting)) is not None:
                results[number] = run(jobs[number])
        finally:
            waiting.clear()

    def in_worker(job: Job) -> Any:
        return workers.submit(_result_in_worker, job, project, rubrics).result()

    with ThreadPoolExecutor(helpers) as threads:
        try:
            takers = [threads.submit(take_jobs, in_worker) for _ in range(helpers)]
            results[0] = result_of(jobs[0])
            take_jobs(result_of)
            for taker in takers:
                taker.result()
        finally:
            waiting.clear()
            workers.shutdown(kill_workers=True)
    return [results[number] for number in range(len(jobs))]


def _next_of(waiting: deque[int]) -> int | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


def _result_in_worker(job: Job, project: Path, rubrics: Sequence[RubricInForce]) -> Any:
    with using_project(project), using_rubrics(rubrics):
        return result_of(job)


def result_of(job: Job) -> Any:
    """A job's objects live until it is done, so scanning them for cycles is wasted."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    try:
        return job()
    finally:
        gc.set_threshold(*thresholds)
