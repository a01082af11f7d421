"""From a study's file to the plan of each of its runs.

A study that has runs already goes on as it began, whichever version of Terra began it.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import lcm
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, field_validator
from pydantic.json_schema import models_json_schema

from terra_site.analysis.catalogue import main_measures
from terra_site.analysis.rubrics.catalogue import measuring_rubric, rubric_files
from terra_site.analysis.rubrics.measures import measure_names
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.bundle import Bundle, StudyDesign, StudyMembership
from terra_site.bundle.manifest import PlannedRun
from terra_site.bundle.names import checked_id, slug
from terra_site.bundle.upgrade import added_settings, upgrade_config
from terra_site.engine.casting import rotation_period
from terra_site.engine.config import RunConfig
from terra_site.engine.randomness import seeded
from terra_site.engine.scenario import load_scenario, presets, scenario_names
from terra_site.errors import BadInput, suggest
from terra_site.gateway.groups import Label
from terra_site.runner.plan import ConfigSource, RunPlan, make_plan, plan_of, read_config, usual_id
from terra_site.userfiles import Settings, YamlFile

MAX_RUNS = 10_000
_STUDY_WIDE_SETTINGS = (
    "scenario",
    "seed",
    "cast_seed",
    "rotation",
    "budget_usd",
    "limits",
    "pause_if",
)
_MAY_CHANGE = ("budget_usd", "limits", "pause_if", "title")
# Each run has its own, which `Study.plan` works out from the study's.
_PER_RUN_SETTINGS = ("seed", "cast_seed", "rotation")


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
    begun = _earlier_runs(study, design, runs).values()
    first = next((bundle for bundle in begun if bundle.manifest.study), None)
    return {"edition": upgrade_config(first.config())["edition"]} if first else {}


def _condition(
    file: YamlFile, name: str, base: dict[str, Any], changes: dict[str, Any], folder: Path
) -> RunPlan:
    for key in _STUDY_WIDE_SETTINGS:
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


def as_begun(study: Study, runs: Path) -> Study:
    """Further runs get the rules and frozen inputs of their condition's earlier ones."""
    earlier = _earlier_runs(study.id, study.design, runs)
    if design := _design_of_same_preset(study, earlier):
        study = replace(study, design=design)
        earlier = _earlier_runs(study.id, design, runs)
    else:
        for run, bundle in earlier.items():
            _check_same(bundle, study, study.plan(run).config)
    examples = {run.condition: bundle for run, bundle in earlier.items()}
    begun = {name: _plan_like(bundle, study, name) for name, bundle in examples.items()}
    return replace(study, plans={**study.plans, **begun})


def _earlier_runs(study: str, design: StudyDesign, runs: Path) -> dict[PlannedRun, Bundle]:
    return {run: Bundle(runs / run.id) for run in design.runs(study) if (runs / run.id).exists()}


def _design_of_same_preset(study: Study, earlier: dict[PlannedRun, Bundle]) -> StudyDesign | None:
    """The owner cannot have changed a preset, so its runs say what the study is."""
    members = [bundle.manifest.study for bundle in earlier.values()]
    same = [m.design for m in members if m and (m.id, m.title) == (study.id, study.title)]
    return same[0] if study.preset and same and len(same) == len(members) else None


def _plan_like(bundle: Bundle, study: Study, condition: str | None) -> RunPlan:
    stored, given = plan_of(bundle), study.plans.get(condition, study.common)
    today = {key: getattr(given.config, key) for key in (*_MAY_CHANGE, *_PER_RUN_SETTINGS)}
    return RunPlan(stored.config.model_copy(update=today), stored.inputs, given.file)


def _check_same(bundle: Bundle, study: Study, wanted: RunConfig) -> None:
    member = bundle.manifest.study
    belongs = member is not None and member.id == study.id
    changed = _changed_settings(plan_of(bundle).config, wanted) if belongs else []
    if member and member.design.primary_measures != study.design.primary_measures:
        changed.append("primary_measures")
    if changed or not belongs:
        how = f" ({', '.join(changed)})" if changed else ""
        raise BadInput(
            f"{bundle.path} was made with other settings{how}, and is never overwritten. "
            "Put them back, or start a new study with --id."
        )


def _changed_settings(stored: RunConfig, wanted: RunConfig) -> list[str]:
    """A setting that is newer than the study is no change, unless the study's file gives it."""
    before, now = (dict(_dotted(config.model_dump(mode="json"))) for config in (stored, wanted))
    given = dict(_dotted(wanted.model_dump(mode="json", exclude_unset=True)))
    excused = added_settings(wanted.scenario).keys() - given.keys()
    changed = (k for k in before | now if k not in excused and before.get(k) != now.get(k))
    sections = dict.fromkeys(key.partition(".")[0] for key in changed)
    return [section for section in sections if section not in _MAY_CHANGE]


def _dotted(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def config_schema() -> dict[str, Any]:
    """A JSON Schema of configs and studies, from which editors complete and check them."""
    types = {name: load_scenario(name).config_type for name in scenario_names()}
    models: list[type[BaseModel]] = [*types.values(), StudySettings]
    references, shared = models_json_schema([(each, "validation") for each in models])
    definitions = shared["$defs"]

    def of(model: type[BaseModel]) -> dict[str, Any]:
        name = references[model, "validation"]["$ref"].rpartition("/")[2]
        definition: dict[str, Any] = definitions[name]
        return definition

    cases = []
    for name, config_type in types.items():
        of(config_type)["properties"] |= of(StudySettings)["properties"]
        is_this = {"properties": {"scenario": {"const": name}}, "required": ["scenario"]}
        cases.append({"if": is_this, "then": references[config_type, "validation"]})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A Terra config or study",
        "type": "object",
        "properties": {"scenario": {"enum": list(types), "description": "Which world to run."}},
        "required": ["scenario"],
        "allOf": cases,
        "$defs": definitions,
    }
