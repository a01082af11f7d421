"""Start a run."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from terra_site.bundle import Bundle, Lineage, Manifest, StudyMembership, layout
from terra_site.bundle.facts import stored_facts
from terra_site.bundle.names import checked_id
from terra_site.bundle.store import DEFAULT_RUNS, free_id
from terra_site.bundle.writer import BundleWriter, new_bundle
from terra_site.engine.casting import cast_member
from terra_site.engine.catalogue import extensions_for
from terra_site.registry import using_project
from terra_site.runner.execute import execute
from terra_site.runner.plan import ConfigSource, RunPlan
from terra_site.runner.progress import Watch
from terra_site.runner.sources import plan_from
from terra_site.runner.trust import mark_trusted
from terra_site.version import __version__


@using_project()
def run(
    config: ConfigSource,
    *,
    runs: str | Path = DEFAULT_RUNS,
    id: str | None = None,
    seed: int | None = None,
    steps: int | None = None,
    watch: Watch | None = None,
    trust: bool = False,
    models: Sequence[str] = (),
) -> Bundle:
    """Run a config file, a preset, or the design of a bundle or a pack, as `terra run` does.

    A mapping stands for a config file in the working folder. Each of `models` is `NEW` or
    `OLD=NEW`. Raises `Paused` if it must.
    """
    plan, name = plan_from(config, Path(runs), {"seed": seed, "steps": steps}, models, trust)
    path = new_path(Path(runs), id, name)
    plan.check_models()
    create_bundle(plan, path)
    return execute(path, watch=watch)


def new_path(runs: Path, run_id: str | None, usual_name: str) -> Path:
    return runs / (free_id(usual_name, runs) if run_id is None else checked_id(run_id))


def create_bundle(
    plan: RunPlan, path: Path, study: StudyMembership | None = None, condition: str | None = None
) -> None:
    """A bundle at step 0, ready to be executed."""
    with bundle_for(plan, path, study=study, condition=condition):
        pass


@contextmanager
def bundle_for(
    plan: RunPlan,
    path: Path,
    *,
    study: StudyMembership | None = None,
    condition: str | None = None,
    lineage: Lineage | None = None,
) -> Iterator[BundleWriter]:
    config, stage = plan.config, plan.stage()
    manifest = Manifest(
        terra_version=__version__,
        identity=secrets.token_hex(16),
        title=config.title or path.name,
        scenario=config.scenario,
        scenario_version=plan.scenario.version,
        extensions=extensions_for(config.scenario),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=config.seed,
        clock=stage.clock,
        study=study,
        condition=condition or stage.condition,
        lineage=lineage,
        notes=tuple(stage.notes),
        facts=stored_facts(stage.facts),
        cast=tuple(cast_member(config, seat) for seat in stage.world.seats),
        places=tuple(stage.places),
    )
    inputs = {**plan.inputs, layout.SHARED_PROMPT: stage.shared_prompt}
    with new_bundle(path, manifest, config.model_dump(mode="json"), inputs) as writer:
        mark_trusted(writer.bundle.path, config.groups)
        yield writer
