"""Terra as a library."""

from copy import deepcopy
from pathlib import Path
from types import MappingProxyType

import pytest

import terra_site
from tests.support.runs import SCRIPTED, events_bytes, write_config


def test_the_public_names_are_listed():
    public = [name for name in dir(terra_site) if not name.startswith("_")]
    assert {"run", "run_study", "build", "Archive", "BadInput"} <= set(public)
    assert all(callable(getattr(terra_site, name)) for name in public)


def test_a_mapping_runs_as_the_file_that_holds_it_would(project, command):
    command("prompts", "village", "prompts")
    config = {"scenario": "village", "models": tuple(SCRIPTED), "steps": 3}
    config["prompts"] = Path("prompts")
    before = deepcopy(config)
    given = terra_site.run(MappingProxyType(config), seed=5)
    read = terra_site.run(write_config(project, steps=3, prompts="prompts"), seed=5)
    assert (given.id, events_bytes(given.path)) == ("village", events_bytes(read.path))
    assert config == before


def test_a_study_from_a_mapping_is_made_once(project):
    design = {"scenario": "village", "title": "Two goes", "models": SCRIPTED, "steps": 1}
    first, again = (terra_site.run_study(design | {"replicates": 2}) for _ in range(2))
    assert [run.path for run in first] == [run.path for run in again]
    assert [run.manifest.study.id for run in first] == ["two-goes"] * 2


@pytest.mark.parametrize("start", ["run", "run_study"])
@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({}, "scenario: required"),
        ({"scenario": "village", "models": SCRIPTED, "stpes": 1}, "stpes: .* mean 'steps'"),
        ({"scenario": "village", "models": [{"model": object()}]}, r"models\[0\].model"),
        (["village"], "a path, a preset's name or a mapping"),
    ],
)
def test_a_wrong_mapping_is_told_by_its_key(project, start, config, words):
    with pytest.raises(terra_site.BadInput, match=words):
        getattr(terra_site, start)(config)
    assert not Path("runs").exists()
