"""Start a run."""

from datetime import UTC, datetime
from pathlib import Path

from terra_site.bundle import Bundle, Manifest, StudyMembership, layout
from terra_site.bundle.names import checked_id, slug
from terra_site.bundle.store import DEFAULT_RUNS, free_id
from terra_site.bundle.writer import new_bundle
from terra_site.engine.casting import cast_member
from terra_site.runner.execute import execute
from terra_site.runner.plan import Plan, find_config, read_plan
from terra_site.version import __version__


def run(
    config: str | Path,
    *,
    runs: str | Path = DEFAULT_RUNS,
    id: str | None = None,
    seed: int | None = None,
    steps: int | None = None,
) -> Bundle:
    """Run a config file or a preset to its end, as `terra run` does."""
    source = find_config(config)
    given = {"seed": seed, "steps": steps}
    plan = read_plan(source, {key: value for key, value in given.items() if value is not None})
    path = Path(runs) / (free_id(slug(source.stem), Path(runs)) if id is None else checked_id(id))
    create_bundle(plan, path)
    return execute(path)


def create_bundle(
    plan: Plan, path: Path, study: StudyMembership | None = None, condition: str | None = None
) -> None:
    """A bundle at step 0, ready to be executed."""
    config, stage = plan.config, plan.stage()
    manifest = Manifest(
        terra_version=__version__,
        title=config.title or path.name,
        scenario=config.scenario,
        scenario_version=plan.scenario.version,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=config.seed,
        clock=stage.clock,
        study=study,
        condition=condition or stage.condition,
        notes=tuple(stage.notes),
        facts=dict(stage.facts),
        cast=tuple(cast_member(config, seat) for seat in stage.world.seats),
        places=tuple(stage.places),
    )
    inputs = {**plan.inputs, layout.SHARED_PROMPT: stage.shared_prompt}
    with new_bundle(path, manifest, config.model_dump(mode="json"), inputs):
        pass
