"""Runs pass between archives with their labels and their lineage, under safe ids."""

import json
import shutil
from pathlib import Path

import pytest

import terra_site
from terra_site.analysis.rubrics.catalogue import rubric_named
from terra_site.analysis.rubrics.notes import notes
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.pack import pack
from terra_site.gateway.groups import Group
from terra_site.judge.rubric_judge import RubricJudge
from terra_site.judge.scanning import Scan
from terra_site.runner.execute import execute
from terra_site.runner.fork import create_fork
from tests.support.providers import Answer, MockProviders
from tests.support.runs import write_config


def parents(runs):
    rows = terra_site.Archive(runs).sql("select run, parent from runs where parent is not null")
    return {row["run"]: row["parent"] for row in rows}


@pytest.mark.parametrize("seed", [1, 2])
def test_a_fork_finds_its_own_parent_among_namesakes(first, tmp_path, seed):
    create_fork(Bundle(first), first.with_name("first-fork"), 2)
    execute(first.with_name("first-fork"))
    mine = tmp_path / "mine"
    terra_site.run(write_config(tmp_path, "first", steps=5, seed=seed), runs=mine)
    terra_site.import_paths([first.with_name("first-fork")], mine)
    assert parents(mine) == {"first-fork": "another archive's first"}
    terra_site.import_paths([first.parent], mine)
    assert parents(mine) == {"first-fork": "first-2"}
    site = terra_site.build(mine, tmp_path / "site", project=tmp_path).path
    assert "first-fork/fork.html" in (site / "runs/first-2/index.html").read_text()
    assert "first-fork/fork.html" not in (site / "runs/first/index.html").read_text()


@pytest.mark.parametrize("route", ["archive", "pack", "download"])
def test_labels_travel_with_their_run(first, tmp_path, route):
    reply = json.dumps({"comment": "So it seems.", "verdict": "A quiet day", "evidence": []})
    with MockProviders(lambda received: Answer(reply)) as server:
        Scan([Bundle(first)], RubricJudge(rubric_named("days"), Group(**server.group()))).run()
    [labelled] = notes(Run(Bundle(first)))
    if route == "download":
        site = terra_site.build(first.parent, tmp_path / "site", project=tmp_path).path
        [source] = site.rglob("*.terra.zip")
    else:
        source = pack(Bundle(first), tmp_path / "p.terra.zip") if route == "pack" else first.parent
    mine = tmp_path / "mine"
    terra_site.run(write_config(tmp_path, "first", steps=1, seed=2), runs=mine)
    assert terra_site.import_paths([source], mine).imported == [mine / "first-2"]
    assert [each.labels for each in notes(Run(Bundle(mine / "first-2")))] == [labelled.labels]
    assert [bundle.id for bundle in terra_site.Archive(mine).bundles()] == ["first", "first-2"]


@pytest.mark.parametrize("run_id", ["First", "CON", "nul.1", "dot.", "first.annotations", "a #2"])
def test_an_id_that_some_file_system_would_spoil_is_refused(first, tmp_path, run_id):
    with pytest.raises(terra_site.BadInput, match="cannot be an id"):
        terra_site.run(write_config(tmp_path, steps=1), runs=first.parent, id=run_id)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("FIRST", "FIRST-2"), ("aux", "aux-1"), ("x.annotations", "x-annotations"), ("a #2", "a-2")],
)
def test_an_imported_run_gets_a_safe_id(first, tmp_path, theirs, ours):
    other = terra_site.run(write_config(tmp_path, steps=1), runs=tmp_path / "theirs").path
    renamed = shutil.move(other, other.with_name(theirs))
    assert terra_site.import_paths([renamed], first.parent).imported == [first.with_name(ours)]


def test_an_older_run_named_like_a_folder_of_labels_builds(first, tmp_path):
    shutil.copytree(first, first.with_name("first.annotations"))
    assert terra_site.build(first.parent, tmp_path / "site", project=tmp_path).runs == 2


def test_packing_replaces_only_an_earlier_pack_of_the_same_run(first, tmp_path, command):
    notes = Path(tmp_path, "notes.txt")
    notes.write_text("Mine")
    command("pack", "first", "--out", notes, code=2)
    assert notes.read_text() == "Mine"
    command("pack", "first")
    command("pack", "first")
    notes.replace(tmp_path / "first.terra.zip")
    command("pack", "first", code=2)
