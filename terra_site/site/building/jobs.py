"""The heavy parts of a build, each run's pages among them, spread over the cores."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec

from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, layout
from terra_site.site.building.output import files_under
from terra_site.site.building.workers import Job, core_count, result_of, run_on_cores
from terra_site.site.project.publishing import Publishing
from terra_site.site.rendering.render import Renderer
from terra_site.site.section import Copy, all_sections, sections_of_run, tabs_of
from terra_site.site.views import CitedLine, RunView, SiteView

# Below this many bytes of events, starting workers costs more than it saves.
WORTH_WORKERS = 3_000_000
# Each half of a split run holds all its lines, which past this takes too much memory.
LARGEST_SPLIT = 100_000_000

FILES = "files"
DIGESTS = "digests.json"

Digests = dict[str, msgspec.Raw]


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

    @cached_property
    def size(self) -> int:
        return (self.bundle.path / layout.EVENTS).stat().st_size

    def write(self, folder: Path) -> None:
        _write_digests(folder, self.write_part(folder))

    def write_part(self, folder: Path, apart: bool | None = None) -> Digests:
        """The sections that stand apart, or those that do not, or by default all."""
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
            if apart not in (None, section.stands_apart):
                continue
            renderer.write(section.run_pages(view), view, folder / FILES)
            if section.digest:
                digests[section.name] = msgspec.Raw(msgspec.json.encode(section.digest(view)))
        return digests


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


def run_all(jobs: Sequence[Job], size: int) -> list[Any]:
    return run_on_cores(jobs) if size >= WORTH_WORKERS else list(map(result_of, jobs))


def write_runs(jobs: Sequence[RunJob], others: Sequence[Job], site: SiteView) -> list[Any]:
    """Put the runs' pages in the cache, beside the `others`, whose results it gives."""
    jobs = sorted(jobs, key=lambda job: -job.size)
    size = sum(job.size for job in jobs)
    first: list[Job] = [partial(site.cache.entry, job.key(site), job.write) for job in jobs[:1]]
    rest = [partial(site.cache.entry, job.key(site), job.write) for job in jobs[1:]]
    draft = site.cache.scratch() if jobs and _is_worth_splitting(jobs[0], size) else None
    if draft:
        first = [partial(jobs[0].write_part, draft, apart) for apart in (False, True)]
    results = run_all([*first, *others, *rest], size)
    if draft:
        _write_digests(draft, results[0] | results[1])
        site.cache.keep(jobs[0].key(site), draft)
    return results[len(first) : len(first) + len(others)]


def _is_worth_splitting(largest: RunJob, size: int) -> bool:
    """Whether a core would else stand idle while it is built."""
    is_in_range = WORTH_WORKERS <= largest.size <= LARGEST_SPLIT
    return is_in_range and largest.size * core_count() > size


def _write_digests(folder: Path, digests: Digests) -> None:
    (folder / DIGESTS).write_bytes(msgspec.json.encode(digests))
