"""Packs and exports of runs that publish.yml withholds from."""

from pathlib import Path

import pytest

import terra_site
from terra_site.bundle import Bundle
from terra_site.bundle.manifest import StudyMembership
from terra_site.bundle.store import interview_paths
from tests.site.projects import readable, write
from tests.support.bundles import said, write_bundle
from tests.support.runs import write_config

WRITERS = {
    "out.terra.zip": ["pack"],
    "out.eval": ["export", "--format", "inspect"],
    "out.json": ["export", "--format", "inspect"],
    "out.jsonl": ["export", "--format", "messages"],
    "out.csv": ["export", "--format", "table"],
}


def held(name):
    return readable(name.replace(".eval", ".zip"), Path(name).read_bytes()).decode(errors="replace")


@pytest.fixture
def trial(project):
    """A study of three runs."""
    thought = said("ada", "I shall bluff.", kind="thought", data={"form": "reasoning"})
    lines = {"a": [said("ada", "Ask Marta Crumb."), thought], "b": [said("bo", "Hush now.")]}
    for run, events in (lines | {"c": [said("cy", "Good day.")]}).items():
        write_bundle(project / f"runs/trial-{run}", events, study=StudyMembership(id="trial"))


@pytest.mark.parametrize("out", WRITERS)
@pytest.mark.parametrize(
    ("choices", "secret"),
    [
        ("redact: [marta crumb]", "Crumb"),
        ("reasoning: false", "bluff"),
        ("exclude: trial-b", "Hush"),
    ],
)
def test_it_is_refused_until_told_which(project, trial, command, out, choices, secret):
    write(project, {"publish.yml": choices})
    writer = [*WRITERS[out], "--out", out]
    assert "--published" in command(*writer, "trial", code=2).stderr
    command(*writer, "trial", "--published", "--as-recorded", code=2)
    assert not Path(out).exists()
    for arguments, has_secret in (
        (["trial", "--published"], False),
        (["trial", "--as-recorded"], True),
        (["trial-c"], False),
    ):
        command(*writer, *arguments)
        assert (secret in held(out), "Good day." in held(out)) == (has_secret, True)
        Path(out).unlink()


def test_an_excluded_run_is_never_published_however_it_is_named(
    project, trial, command, monkeypatch
):
    write(project, {"publish.yml": "exclude: [trial-b]"})
    command("export", "--all", "--format", "table", "--out", "all", code=2)
    told = command("export", "--all", "--format", "table", "--out", "all", "--published").stderr
    assert "trial-b is left out" in told
    assert sorted(path.name for path in Path("all").iterdir()) == ["trial-a.csv", "trial-c.csv"]
    with pytest.raises(terra_site.BadInput, match="excludes trial-b"):
        terra_site.export_runs(["trial-b"], "table")
    command("pack", "trial-b", "--published", code=2)
    monkeypatch.chdir("all")
    for arguments in (["../runs/trial-b"], ["trial-b", "--runs", "../runs"]):
        assert "excludes trial-b" in command("pack", *arguments, code=2).stderr


@pytest.mark.parametrize("choices", ["redact: [otters]", "model_inputs: false", "exclude: mine"])
def test_a_published_pack_is_the_sites_download(project, command, choices):
    terra_site.run(write_config(project, steps=2))
    command("fork", "mine", "--at", "1", "--id", "other")
    agent = Bundle(project / "runs/other").manifest.cast[0].id
    command("ask", "other", agent, "What of the otters?")
    command("pack", "other")
    write(project, {"publish.yml": choices})
    command("pack", "other", code=2)
    command("pack", "other", "--published")
    command("pack", "other", "--published")
    download = terra_site.build().path / "runs/other/other.terra.zip"
    assert Path("other.terra.zip").read_bytes() == download.read_bytes()
    command("import", "other.terra.zip", "--runs", "theirs")
    assert len(interview_paths(project / "theirs/other")) == 1


def test_a_run_that_a_table_cannot_hold_is_named(project, trial, command):
    write_bundle(project / "runs/silent", [])
    told = command("export", "--all", "--format", "table", "--out", "all.csv").stderr
    assert told == "silent has no lines, so the table has no row for it.\n"


def test_a_password_is_shared_only_when_asked_for(project, command):
    write_bundle(project / "runs/talk", [said("ada", "See https://bob:hunter22@example.org/x")])
    export = ["export", "talk", "--format", "table", "--force"]
    assert "--as-recorded" in command(*export, code=2).stderr
    for flag, has_it in (("--published", False), ("--as-recorded", True)):
        command(*export, flag)
        assert ("hunter22" in held("talk.csv")) == has_it
