"""The heavy parts of a build, each run's pages among them, spread over the cores."""

import gc
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from terra_site.analysis.rubrics.in_force import RubricInForce, rubrics_in_force
from terra_site.analysis.rubrics.measures import using_rubrics
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.registry import current_registry, using_project
from terra_site.site.building.output import files_under
from terra_site.site.project.publishing import Publishing
from terra_site.site.rendering.render import Renderer
from terra_site.site.section import Copy, all_sections, sections_of_run, tabs_of
from terra_site.site.views import CitedLine, RunView, SiteView

# Below this many bytes of events, starting workers costs more than it saves.
WORTH_WORKERS = 3_000_000

FILES = "files"
DIGESTS = "digests.json"


@dataclass(frozen=True)
class RunJob:
    """All that a run's pages are made from."""

    bundle: Bundle
    relatives: dict[str, Bundle]
    citations: Sequence[CitedLine]
    publishing: Publishing
    renderer: Renderer

    def key(self, site: SiteView) -> object:
        stamps = [(run, site.stamps[run]) for run in (self.bundle.id, *self.relatives)]
        return ["run", stamps, self.citations, self.publishing.model_dump(), self.renderer]

    def write(self, folder: Path) -> None:
        renderer = self.renderer
        # Copies, so that what they read is let go when this job ends.
        view = RunView(
            Run(copy(self.bundle)),
            self.publishing,
            {run: copy(bundle) for run, bundle in self.relatives.items()},
            self.citations,
            renderer.site_name,
            renderer.site_url,
            tabs_of,
        )
        digests = {}
        for section in sections_of_run(view.run):
            renderer.write(section.run_pages(view), view, folder / FILES)
            if section.digest:
                digests[section.name] = section.digest(view)
        (folder / DIGESTS).write_bytes(msgspec.json.encode(digests))


def section_files(name: str, hook: str, site: SiteView, renderer: Renderer) -> dict[str, Path]:
    """By address, the files that one site-wide hook of one section gives."""
    section = next(section for section in all_sections() if section.name == name)
    folder, files = site.cache.scratch(), dict[str, Path]()
    for output in getattr(section, hook)(site):
        if isinstance(output, Copy):
            files |= files_under(output.source, output.address)
        else:
            renderer.write([output], site, folder)
    return files | files_under(folder)


def run_all(jobs: Sequence[Callable[[], Any]], size: int) -> list[Any]:
    if size < WORTH_WORKERS or len(jobs) < 2:
        return list(map(_result_of, jobs))
    from joblib import Parallel, cpu_count, delayed

    # An idle worker gives its memory back while a long run's pages are still being made.
    workers = Parallel(min(len(jobs), cpu_count()), return_as="generator", idle_worker_timeout=10)
    project, rubrics = current_registry().project, rubrics_in_force()
    others = workers(delayed(_result_in_worker)(job, project, rubrics) for job in jobs[:-1])
    with warnings.catch_warnings(), closing(others):
        # After a fault, the work that is cancelled is no news.
        warnings.filterwarnings("ignore", r"\d+ tasks", module="joblib")
        # This process has Terra loaded already, and would else stand idle.
        last = _result_of(jobs[-1])
        return [*others, last]


def _result_in_worker(
    job: Callable[[], Any], project: Path, rubrics: Sequence[RubricInForce]
) -> Any:
    with using_project(project), using_rubrics(rubrics):
        return _result_of(job)


def _result_of(job: Callable[[], Any]) -> Any:
    """A job's objects live until it is done, so scanning them for cycles is wasted."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    try:
        return job()
    finally:
        gc.set_threshold(*thresholds)
