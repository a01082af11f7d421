"""The manual's pages on worlds and experiments, with their own files and commands."""

import json
import re
import shlex
from pathlib import Path

import pytest

import terra_site
from terra_site.userfiles import YamlFile

DOCS = Path(__file__).parents[3] / "docs"
FIRST, WORLD, EXPERIMENTS = (
    (DOCS / f"{name}.md").read_text()
    for name in ("design-a-world", "scenarios/world", "experiments")
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.S)


@pytest.mark.slow
def test_the_commands_work_as_written(command):
    lake = blocks(FIRST, "yaml")[0]
    Path("lake.yml").write_text(lake)
    command("run", "lake.yml")
    for line in "".join(blocks(EXPERIMENTS, "sh")).splitlines():
        command(*shlex.split(line, comments=True)[1:])
    study, _, interventions = blocks(EXPERIMENTS, "yaml")
    Path("study.yml").write_text(lake + study + interventions)
    command("study", "study.yml")
    assert terra_site.Archive().sql("from comparisons where measure = 'fish'")


def test_the_pieces_make_a_world(project):
    texts = [blocks(FIRST, "yaml")[0], *blocks(WORLD, "yaml")]
    lake, *pieces = (YamlFile.parse(text, "manual").data for text in texts)
    for piece in pieces:
        lake |= {k: lake.get(k, {}) | v if isinstance(v, dict) else v for k, v in piece.items()}
    lake["each"] |= {"coins": 3, "energy": 9}
    lake["personas"] += ["Bo", "Cy", "Di"]
    lake |= {"places": ["the market"], "models": [{"model": "scripted/gazer", "agents": 4}]}
    Path("market.yml").write_text(json.dumps(lake))
    assert {"voted", "died"} <= {event.kind for event in terra_site.run("market.yml").events()}
