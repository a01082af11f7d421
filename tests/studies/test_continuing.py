import json
import shutil
from dataclasses import replace

import pytest

import terra_site
from terra_site.bundle.upgrade import upgrade_config
from terra_site.runner.plan import plan_of
from terra_site.runner.start import create_bundle
from terra_site.studies.design import as_begun, read_study
from tests.support.runs import write_config


def begin(study, runs, **changes):
    for run in study.runs:
        plan = study.plan(run)
        config = type(plan.config)(**plan.config.model_dump() | changes)
        create_bundle(
            replace(plan, config=config), runs / run.id, study.membership(run), run.condition
        )


def test_further_runs_of_an_older_study_keep_its_rules(tmp_path):
    def config(replicates, **more):
        more["models"] = [{"model": "scripted/carer", "agents": 2}]
        return write_config(tmp_path, scenario="town", replicates=replicates, steps=1, **more)

    begin(read_study(config(1)), tmp_path, **upgrade_config({"scenario": "town"}))
    for _ in range(2):
        bundles = terra_site.run_study(config(2), runs=tmp_path)
        assert [plan_of(bundle).config.rules.part_payments for bundle in bundles] == [False] * 2
    assert len({bundle.manifest.seed for bundle in bundles}) == 2
    for rules in ({"part_payments": True}, {"threshold": 50}):
        with pytest.raises(terra_site.BadInput, match=r"other settings \(rules\)"):
            terra_site.run_study(config(2, rules=rules), runs=tmp_path)


def test_a_preset_that_has_changed_since_goes_on_as_it_began(tmp_path):
    study = read_study("village-study")
    earlier = replace(study, design=type(study.design)(replicates=2, conditions=("openai",)))
    begin(earlier, tmp_path, models=[{"model": "openai/gpt-6-luna", "agents": 27}])
    stored = json.loads((tmp_path / "village-study-openai-02/config.json").read_text())
    shutil.rmtree(tmp_path / "village-study-openai-02")
    continued = as_begun(study, tmp_path)
    assert continued.runs == earlier.runs
    assert continued.plan(continued.runs[1]).config.model_dump(mode="json") == stored
