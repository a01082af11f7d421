"""From a study's file to the plan of each of its runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import lcm
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from terra_site.analysis.catalogue import main_measures
from terra_site.analysis.rubrics.catalogue import measuring_rubric, rubric_files
from terra_site.analysis.rubrics.measures import measure_names
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.bundle import Bundle, StudyDesign, StudyMembership
from terra_site.bundle.names import checked_id, slug
from terra_site.bundle.study import PlannedRun
from terra_site.bundle.upgrade import upgrade_config
from terra_site.engine.casting import rotation_period
from terra_site.engine.catalogue import presets
from terra_site.engine.randomness import seeded
from terra_site.errors import BadInput, suggest
from terra_site.gateway.groups import Label
from terra_site.runner.plan import ConfigSource, RunPlan, make_plan, read_config, usual_id
from terra_site.userfiles import Settings, YamlFile

MAX_RUNS = 10_000
_OF_THE_WHOLE_STUDY = ("scenario", "seed", "cast_seed", "rotation", "budget_usd", "limits")


class StudySettings(Settings):
    replicates: int = Field(default=1, ge=1, le=MAX_RUNS)
    """Runs for each condition. Replicate n has the same seed in every condition."""
    rotate: bool = False
    """Move the models over the personas from one replicate to the next."""
    conditions: dict[Label, dict[str, Any] | None] = Field(default={}, max_length=200)
    """By name, the settings that each overrides. The first is the reference."""
    primary_measures: list[str] = []
    """The measures, quantities and rubrics on which claims are made. By default, all."""

    @field_validator("conditions")
    @classmethod
    def _differ_as_ids(cls, conditions: dict[str, Any]) -> dict[str, Any]:
        if len(set(map(slug, conditions))) < len(conditions):
            raise ValueError("two names differ only in case or punctuation. Rename one.")
        return conditions


def _check_measures(file: YamlFile, names: list[str], plans: Iterable[RunPlan]) -> None:
    known = [*main_measures(), *rubric_files()]
    known += [name for rubric in _rubrics_among(names) for name in measure_names(rubric)]
    for facts in (plan.facts() for plan in plans if set(names) - set(known)):
        known += [*facts.world_quantities, *facts.agent_quantities]
    for name in names:
        if name not in known:
            problem = f"there is no measure '{name}'. {suggest(name, known)}"
            raise BadInput(file.fault(["primary_measures"], problem))


def _rubrics_among(measures: Iterable[str]) -> list[Rubric]:
    names = dict.fromkeys(measure.partition(".")[0] for measure in measures)
    return [measuring_rubric(name) for name in names if name in rubric_files()]


@dataclass(frozen=True)
class Study:
    id: str
    title: str
    design: StudyDesign
    plans: Mapping[str | None, RunPlan]
    """By condition, before any replicate's seed and rotation."""
    preset: bool = False
    """Its file is Terra's, and so may differ from one release to the next."""

    @property
    def common(self) -> RunPlan:
        """A plan from which to read the settings that all conditions share."""
        return next(iter(self.plans.values()))

    @property
    def runs(self) -> list[PlannedRun]:
        return list(self.design.runs(self.id))

    def plan(self, run: PlannedRun) -> RunPlan:
        plan = self.plans[run.condition]
        changes = {
            "title": ", ".join(
                filter(None, (self.title[:120], run.condition, f"run {run.replicate}"))
            )[:200],
            "seed": seeded(plan.config.seed, "replicate", run.replicate).getrandbits(31),
            "cast_seed": plan.config.casting_seed,
            "rotation": (run.replicate - 1) % self.design.rotation_period,
        }
        return replace(plan, config=plan.config.model_copy(update=changes))

    def membership(self, run: PlannedRun) -> StudyMembership:
        return StudyMembership(
            id=self.id, title=self.title, replicate=run.replicate, design=self.design
        )


def read_study(
    source: ConfigSource,
    id: str | None = None,
    budget: float | None = None,
    runs: Path | None = None,
) -> Study:
    """If the archive `runs` has some of its runs, it is read by their edition of the rules."""
    file, folder = read_config(source)
    if not isinstance(file.data, dict):
        raise BadInput(file.fault([], "a study needs 'scenario', 'models' and 'replicates'."))
    own = {key: value for key, value in file.data.items() if key in StudySettings.model_fields}
    base = {key: value for key, value in file.data.items() if key not in own}
    base |= {} if budget is None else {"budget_usd": budget}
    settings = file.validate(StudySettings, own)
    if settings.replicates * len(settings.conditions) > MAX_RUNS:
        raise BadInput(file.fault(["replicates"], f"a study may have up to {MAX_RUNS:,} runs."))
    name = usual_id(source) if id is None else checked_id(id)
    if runs:
        base = _edition_begun(name, settings, runs) | base
    plans: dict[str | None, RunPlan] = {
        condition: _condition(file, condition, base, changes or {}, folder)
        for condition, changes in settings.conditions.items()
    } or {None: make_plan(file, base, folder)}
    if own and any(group.human for plan in plans.values() for group in plan.config.groups):
        problem = "a study's runs go on side by side, so a person cannot play in them."
        raise BadInput(file.fault(["models"], f"{problem} Use `terra run --seed`."))
    _check_measures(file, settings.primary_measures, plans.values())
    periods = [rotation_period(plan.config) for plan in plans.values() if settings.rotate]
    design = StudyDesign(
        replicates=settings.replicates,
        conditions=tuple(settings.conditions),
        rotation_period=lcm(*periods),
        primary_measures=tuple(settings.primary_measures),
        rubrics=tuple((r.name, r.version) for r in _rubrics_among(settings.primary_measures)),
        seed=next(iter(plans.values())).config.seed,
    )
    is_preset = Path(file.name) in presets().values()
    study = Study(name, str(base.get("title") or name), design, plans, is_preset)
    for run in study.runs:
        checked_id(run.id)
    return study


def _edition_begun(study: str, settings: StudySettings, runs: Path) -> dict[str, Any]:
    design = StudyDesign(replicates=settings.replicates, conditions=tuple(settings.conditions))
    begun = (Bundle(runs / run.id) for run in design.runs(study) if (runs / run.id).exists())
    first = next((bundle for bundle in begun if bundle.manifest.study), None)
    return {"edition": upgrade_config(first.config())["edition"]} if first else {}


def _condition(
    file: YamlFile, name: str, base: dict[str, Any], changes: dict[str, Any], folder: Path
) -> RunPlan:
    for key in _OF_THE_WHOLE_STUDY:
        if key in changes:
            problem = "holds for the whole study. Move it to the top level."
            raise BadInput(file.fault(["conditions", name, key], problem))
    try:
        return make_plan(file.within(["conditions", name]), _merged(base, changes), folder)
    except BadInput as fault:
        raise BadInput(f"{fault}\n(In the condition '{name}'.)") from None


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Sections are merged key by key; lists and plain values are replaced."""
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }
