"""The manual's two walk-throughs, with their own files and commands."""

import json
import re
import shlex
from pathlib import Path

import terra_site
from terra_site.userfiles import YamlFile

DOCS = Path(__file__).parents[3] / "docs"
WORLD, EXPERIMENTS = (
    (DOCS / name).read_text() for name in ("scenarios/world.md", "experiments.md")
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.S)


def test_the_commands_work_as_written(command):
    lake = blocks(WORLD, "yaml")[0]
    Path("lake.yml").write_text(lake)
    for line in "".join(blocks(WORLD, "sh") + blocks(EXPERIMENTS, "sh")).splitlines():
        command(*shlex.split(line, comments=True)[1:])
    study, _, interventions = blocks(EXPERIMENTS, "yaml")
    Path("study.yml").write_text(lake + study + interventions)
    command("study", "study.yml")
    assert terra_site.Archive().sql("from comparisons where measure = 'fish'")
    Path("lake.yml").write_text(lake.replace("needs: world.fish", "needs: world.fsh"))
    assert command("run", "lake.yml", code=2).stderr in WORLD


def test_the_pieces_make_a_world(project):
    lake, *pieces = (YamlFile.parse(block, "manual").data for block in blocks(WORLD, "yaml"))
    for piece in pieces:
        lake |= {k: lake.get(k, {}) | v if isinstance(v, dict) else v for k, v in piece.items()}
    lake["each"] |= {"coins": 3, "energy": 9}
    lake["personas"] += ["Bo", "Cy", "Di"]
    lake |= {"places": ["the market"], "models": [{"model": "scripted/gazer", "agents": 4}]}
    Path("market.yml").write_text(json.dumps(lake))
    assert {"voted", "died"} <= {event.kind for event in terra_site.run("market.yml").events()}
