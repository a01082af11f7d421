"""The bundles as the site may show them. Every page is made from these, never from the archive."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from terra_site.bundle import Bundle, Status, layout
from terra_site.bundle.store import DEFAULT_RUNS, annotations_folder, bundle_paths
from terra_site.errors import BadInput, suggest
from terra_site.site.cache import Cache, files_stamp, stamp
from terra_site.site.keys import check_no_key
from terra_site.site.publishing import Publishing
from terra_site.site.redaction import Redactor, write_redacted
from terra_site.userfiles import YamlFile


@dataclass(frozen=True)
class Published:
    bundles: dict[str, Bundle]
    stamps: dict[str, str]
    warnings: list[str]
    elsewhere: set[str]
    """The runs in the project's own archive that the one being built lacks."""


def published_bundles(
    runs: Path, project: Path, publishing: Publishing, choices: YamlFile, cache: Cache
) -> Published:
    paths = {path.name: path for path in bundle_paths(runs)}
    elsewhere = {path.name for path in bundle_paths(project / DEFAULT_RUNS)} - paths.keys()
    _check_run_ids(publishing, choices, [*paths, *sorted(elsewhere)])
    published = Published({}, {}, [], elsewhere)
    for run, path in paths.items():
        if run not in publishing.exclude:
            files = files_stamp([path, annotations_folder(path)])
            key = stamp(files, publishing.model_dump(include={"redact", "model_inputs"}))
            folder = cache.entry(["published", key], partial(_prepare, path, publishing))
            published.bundles[run] = Bundle(folder / run if (folder / run).exists() else path)
            published.stamps[run] = key
    published.warnings.extend(
        f"{run} is a fork of the excluded run {lineage.parent}, "
        f"and shows all that happened in it before step {lineage.at_step}."
        for run, bundle in published.bundles.items()
        if (lineage := bundle.manifest.lineage) and lineage.parent in publishing.exclude
    )
    return published


def _check_run_ids(publishing: Publishing, choices: YamlFile, known: list[str]) -> None:
    """A misspelt id would publish the very thing that was to be held back."""
    named: list[tuple[list[str | int], str]] = [
        (["exclude", index], run) for index, run in enumerate(publishing.exclude)
    ]
    for key, quotes in (("pin", publishing.quotes.pin), ("hide", publishing.quotes.hide)):
        named += [(["quotes", key, index], quote.run) for index, quote in enumerate(quotes)]
    for keys, run in named:
        if run not in known:
            raise BadInput(choices.fault(keys, f"there is no run '{run}'. {suggest(run, known)}"))


def _prepare(path: Path, publishing: Publishing, folder: Path) -> None:
    """Check a bundle, and leave a copy in `folder` unless it can be shown as it is."""
    bundle = Bundle(path)
    if bundle.manifest.status == Status.RUNNING:
        bundle = _snapshot(bundle, folder / path.name)
    if publishing.redact:
        bundle = write_redacted(bundle, Redactor(publishing.redact), folder)
    for source in (bundle.path, annotations_folder(bundle.path)):
        for file in sorted(source.rglob("[!.]*")):
            if file.is_file() and (publishing.model_inputs or file.name != layout.PARTS):
                check_no_key(file, path.parent / file.relative_to(source.parent))


def _snapshot(bundle: Bundle, copy: Path) -> Bundle:
    """Hold a run in progress still, so that its pages and its search index agree."""
    shutil.copytree(bundle.path, copy, ignore=shutil.ignore_patterns(".*", *layout.JOURNALS))
    # Against the order of writing, so that nothing copied refers to something that is not.
    for journal in reversed(layout.JOURNALS):
        shutil.copy(bundle.path / journal, copy)
    if annotations_folder(bundle.path).exists():
        shutil.copytree(annotations_folder(bundle.path), annotations_folder(copy))
    return Bundle(copy)
