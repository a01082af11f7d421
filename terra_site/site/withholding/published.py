"""The bundles as the site may show them. Every page is made from these, never from the archive."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from terra_site.analysis.rubrics.catalogue import project_rubrics
from terra_site.analysis.rubrics.labelling import label_files
from terra_site.analysis.rubrics.measures import in_force
from terra_site.analysis.rubrics.standing import Standing, standings_of
from terra_site.bundle import Bundle, Status, layout
from terra_site.bundle.lineage import with_local_parents
from terra_site.bundle.store import DEFAULT_RUNS, annotations_folder, studies_among
from terra_site.bundle.verify import require_undamaged, run_folders
from terra_site.errors import BadInput, TerraError, suggest
from terra_site.site.building.cache import Cache, files_stamp, stamp
from terra_site.site.project.publishing import Publishing, QuoteChoices
from terra_site.site.withholding.keys import check_no_key
from terra_site.site.withholding.labels import redacted_rubric
from terra_site.site.withholding.parents import ancestors, write_with_aliases
from terra_site.site.withholding.quotes import shown_choices
from terra_site.site.withholding.reasoning import write_without_reasoning
from terra_site.site.withholding.redaction import replaced_ids, write_redacted
from terra_site.site.withholding.rules import Matches, Redactor
from terra_site.userfiles import YamlFile

# Hidden, so that no run has these names.
_PREPARED, _STAGE = ".prepared.json", ".stage"
_UNREASONED = ".without-reasoning"
_SHAPE_THE_COPY = {"redact", "model_inputs", "reasoning"}


@dataclass(frozen=True)
class Published:
    bundles: dict[str, Bundle]
    stamps: dict[str, str]
    warnings: list[str]
    elsewhere: set[str]
    """The runs in the project's own archive that the one being built lacks."""
    archive: dict[str, Path] = field(default_factory=dict)
    """Every run as it is stored, to check the owner's words against. Never to be shown."""
    parents: dict[str, str] = field(default_factory=dict)
    """Of each fork in the archive, by the id that the parent has there."""
    new_ids: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each run, the ids that redaction replaced."""
    matches: list[Matches] = field(default_factory=list)
    standings: dict[str, Standing] = field(default_factory=dict)
    """Of each rubric that has labels in the published runs."""
    studies_elsewhere: set[str] = field(default_factory=set)
    """Those with runs `elsewhere`, and none in the archive that is being built."""


class _Prepared(msgspec.Struct):
    copy: str | None
    """Within the cache's entry; None if the bundle is shown as it is."""
    new_ids: dict[str, str]
    matches: Matches


def published_bundles(
    runs: Path, project: Path, publishing: Publishing, choices: YamlFile, cache: Cache
) -> Published:
    paths = {path.name: path for path in run_folders(runs)}
    elsewhere = {path.name for path in run_folders(project / DEFAULT_RUNS)} - paths.keys()
    _check_run_ids(publishing, choices, [*paths, *sorted(elsewhere)])
    shown = {run: path for run, path in paths.items() if run not in publishing.exclude}
    stamps = {run: _checked_stamp(path, cache) for run, path in shown.items()}
    published = Published({}, {}, [], elsewhere, paths, _parents(paths.values()))
    for run, path in shown.items():
        _add(published, path, stamps[run], publishing, cache)
    _add_rubrics(published, Redactor(publishing.redact))
    absent = studies_among(_readable(project / DEFAULT_RUNS / run for run in elsewhere))
    published.studies_elsewhere.update(absent.keys() - studies_among(published.bundles.values()))
    return published


def published_choices(published: Published, publishing: Publishing, cache: Cache) -> Publishing:
    """`publishing`, with its pins and hidden quotes as they apply to the published bundles."""

    def write(folder: Path) -> None:
        choices = shown_choices(publishing, published.archive, published.parents)
        (folder / "quotes.json").write_bytes(choices.model_dump_json().encode())

    if not (publishing.quotes.pin or publishing.quotes.hide):
        return publishing
    entry = cache.entry(["quote choices", published.stamps, publishing.model_dump()], write)
    quotes = QuoteChoices.model_validate_json((entry / "quotes.json").read_bytes())
    return publishing.model_copy(update={"quotes": quotes})


def _checked_stamp(path: Path, cache: Cache) -> str:
    """A stamp of the run's files, which are read for damage only when it changes."""
    files = files_stamp([path, annotations_folder(path)])
    cache.entry(["undamaged", files], lambda _: _require_undamaged(path))
    return files


def _readable(paths: Iterable[Path]) -> list[Bundle]:
    bundles = []
    for path in paths:
        with suppress(TerraError):  # An excluded run may be damaged.
            bundles.append(Bundle(path))
    return bundles


def _parents(paths: Iterable[Path]) -> dict[str, str]:
    bundles = _readable(paths)
    with suppress(TerraError):
        bundles = with_local_parents(bundles)
    return {b.id: b.manifest.lineage.parent for b in bundles if b.manifest.lineage}


def _add(
    published: Published, path: Path, files: str, publishing: Publishing, cache: Cache
) -> None:
    run, parent = path.name, published.parents.get(path.name, "")
    aliases = {
        ancestor: f"withheld-{publishing.exclude.index(ancestor) + 1}"
        for ancestor in ancestors(run, published.parents)
        if ancestor in publishing.exclude
    }
    key = stamp(files, parent, aliases, publishing.model_dump(include=_SHAPE_THE_COPY))
    folder = cache.entry(["published", key], partial(_prepare, path, publishing, parent, aliases))
    prepared = msgspec.json.decode((folder / _PREPARED).read_bytes(), type=_Prepared)
    bundle = Bundle(folder / prepared.copy if prepared.copy else path)
    if (lineage := bundle.manifest.lineage) and parent in aliases:
        published.warnings.append(
            f"{run} is a fork of the excluded run {parent}, "
            f"and shows all that happened in it before step {lineage.at_step}."
        )
    elif lineage and published.archive.keys() & {parent, lineage.parent}:
        local = msgspec.structs.replace(lineage, parent=parent)
        bundle.manifest = msgspec.structs.replace(bundle.manifest, lineage=local)
    published.bundles[run], published.stamps[run] = bundle, key
    published.new_ids[run] = prepared.new_ids
    published.matches.append(prepared.matches)


def _add_rubrics(published: Published, redactor: Redactor) -> None:
    """A labelled run's pages show the agreement over all runs, so its stamp covers that too."""
    labelled = [bundle for bundle in published.bundles.values() if label_files(bundle.path)]
    if not labelled:
        return
    rubrics = {name: redacted_rubric(each, redactor) for name, each in project_rubrics().items()}
    published.standings.update(standings_of(labelled, rubrics))
    published.warnings.extend(w for each in published.standings.values() for w in each.warnings())
    shown = in_force(published.standings)
    published.stamps.update({b.id: stamp(published.stamps[b.id], shown) for b in labelled})


def _require_undamaged(path: Path) -> None:
    """A judge's tapes are bundles too, and travel in the run's download."""
    for folder in (path, *run_folders(annotations_folder(path))):
        require_undamaged(folder)


def _check_run_ids(publishing: Publishing, choices: YamlFile, known: list[str]) -> None:
    """A misspelt id would publish the very thing that was to be held back."""
    named: list[tuple[list[str | int], str]] = [
        ([key, index], run)
        for key, runs in (("exclude", publishing.exclude), ("featured", publishing.featured))
        for index, run in enumerate(runs)
    ]
    for key, quotes in (("pin", publishing.quotes.pin), ("hide", publishing.quotes.hide)):
        named += [(["quotes", key, index], quote.run) for index, quote in enumerate(quotes)]
    for keys, run in named:
        if run not in known:
            raise BadInput(choices.fault(keys, f"there is no run '{run}'. {suggest(run, known)}"))


def _prepare(
    path: Path, publishing: Publishing, parent: str, aliases: dict[str, str], folder: Path
) -> None:
    """Check a bundle, and leave a copy in `folder` unless it can be shown as it is."""
    bundle, redactor = Bundle(path), Redactor(publishing.redact)
    new_ids = replaced_ids(bundle.manifest, redactor)
    if bundle.manifest.status == Status.RUNNING:
        bundle = _snapshot(bundle, folder / path.name)
    if aliases:
        bundle = write_with_aliases(bundle, parent, aliases, folder / _STAGE / path.name)
    if not publishing.reasoning:
        bundle = write_without_reasoning(bundle, folder / _UNREASONED / path.name)
    if publishing.redact:
        bundle = write_redacted(bundle, redactor, folder)
    for source in (bundle.path, annotations_folder(bundle.path)):
        for file in sorted(source.rglob("[!.]*")):
            if file.is_file() and (publishing.model_inputs or file.name != layout.PARTS):
                check_no_key(file, path.parent / file.relative_to(source.parent))
    copy = None if bundle.path == path else bundle.path.relative_to(folder).as_posix()
    (folder / _PREPARED).write_bytes(
        msgspec.json.encode(_Prepared(copy, new_ids, redactor.matches))
    )


def _snapshot(bundle: Bundle, copy: Path) -> Bundle:
    """Hold a run in progress still, so that its pages and its search index agree."""
    shutil.copytree(bundle.path, copy, ignore=shutil.ignore_patterns(".*", *layout.JOURNALS))
    # Against the order of writing, so that nothing copied refers to something that is not.
    for journal in reversed(layout.JOURNALS):
        shutil.copy(bundle.path / journal, copy)
    if annotations_folder(bundle.path).exists():
        shutil.copytree(annotations_folder(bundle.path), annotations_folder(copy))
    return Bundle(copy)
