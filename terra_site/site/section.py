"""What a section of the site is, and what it can put out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from terra_site.analysis.run import Run
from terra_site.analysis.scope import Applies, by_default, scoped
from terra_site.bundle import Manifest
from terra_site.registry import Registry, once_per_registry
from terra_site.site.views import Link, RunView, SiteView


@dataclass(frozen=True, kw_only=True)
class Page:
    """A template, rendered into the site's shell.

    Beside `context` the template gets `page`, `root` (the way up to the site's root, such as
    `../../`) and `view`. A run's page is put under the run's heading and tabs.
    """

    address: str
    """From the site's root."""
    title: str
    template: str
    context: Mapping[str, Any] = field(default_factory=dict)
    description: str = ""
    assets: Sequence[str] = ()
    """Its own `.css` and `.js` files, by their names under `assets/`."""
    first_scripts: Sequence[str] = ()
    """Assets that a reader waits for. They run before the theme's script, not after it."""
    tab: str | None = None
    """The label of the run's tab that it stands under, if not the tab with its own address."""


@dataclass(frozen=True)
class File:
    address: str
    content: bytes


@dataclass(frozen=True)
class Copy:
    """A file, or all the files of a folder, published as they are."""

    address: str
    source: Path


Output = Page | File | Copy


@dataclass(frozen=True)
class Panel:
    """A piece of a run's overview. Its template gets `panel` (the context), `root` and `view`."""

    template: str
    context: Mapping[str, Any]
    order: int = 50
    assets: Sequence[str] = ()


@dataclass(frozen=True)
class Premise:
    """What a sort of run is, for a reader who has never met one."""

    title: str
    text: str
    conditions: Mapping[str, str] = field(default_factory=dict)
    """By name, what each of its conditions means."""


def _nothing(view: object) -> tuple[()]:
    return ()


@dataclass(frozen=True, kw_only=True)
class Section:
    """A part of the site. A run's hooks are cached by `RunView`, so they read nothing else."""

    name: str
    applies: Applies = by_default
    """The runs that it has pages for. Its site-wide pages are made if there is any such run."""
    tabs: Callable[[RunView], Iterable[Link]] = _nothing
    panels: Callable[[RunView], Iterable[Panel]] = _nothing
    run_pages: Callable[[RunView], Iterable[Output]] = _nothing
    digest: Callable[[RunView], object] | None = None
    """The little that site-wide pages need of a run, as anything that msgspec encodes."""
    site_pages: Callable[[SiteView], Iterable[Output]] = _nothing
    links: Callable[[SiteView], Iterable[Link]] = _nothing
    """Site-wide pages to offer on the front page."""
    archive_files: Callable[[SiteView], Iterable[Output]] | None = None
    """Heavy work on the bundles themselves. It runs beside the runs' pages, so without digests."""
    variant: Callable[[Manifest], str | None] = lambda manifest: None
    """What sets a run apart within its scenario, so that it is not compared with the others."""
    premise: Callable[[Manifest], Premise | None] = lambda manifest: None


@once_per_registry
def all_sections(registry: Registry) -> list[Section]:
    return list(map(scoped, registry.parts("SECTION", Section, lambda each: each.name).values()))


def sections_of_run(run: Run) -> list[Section]:
    return [section for section in all_sections() if section.applies(run)]


def sections_of_site(site: SiteView) -> list[Section]:
    runs = list(map(Run, site.bundles))
    return [s for s in all_sections() if s.applies is by_default or any(map(s.applies, runs))]


def tabs_of(view: RunView) -> list[Link]:
    tabs = [tab for section in sections_of_run(view.run) for tab in section.tabs(view)]
    return sorted(tabs, key=lambda tab: tab.order)


def data_script(address: str, data: object) -> File:
    """Data for `Terra.load(address)`. A page opened from disk can load scripts, but not JSON."""
    # Parsed from a string, where a key such as `__proto__` is only a key.
    arguments = msgspec.json.encode([address, msgspec.json.encode(data).decode()])[1:-1]
    return File(address, b"Terra.receive(" + arguments.replace(b"<", b"\\u003c") + b");\n")
