"""An essay shows a collection's standings and charts, of the runs that are published."""

import re
from urllib.parse import unquote

import pytest

import terra_site
from terra_site.bundle.manifest import Result
from tests.site.projects import build, built, write
from tests.support.bundles import agent, said, write_bundle


def play(runs, games):
    for game in range(games):
        cast = [
            agent("ada", "Alpha", result=Result(won=game > 0)),
            agent("bo", "Beta", result=Result(won=game == 0)),
        ]
        lines = [said("ada", "One two three four."), said("bo", f"Game {game}.")]
        write_bundle(runs / f"game-{game}", lines, cast, collection="Step game")


def test_a_collection_is_named_by_its_name_or_its_id(project):
    play(project / "runs", 5)
    calls = ['standings("Step game")', 'standings("step-game")']
    calls += ['chart("Step game", "words_per_line")', 'chart("step-game", "words_per_line")']
    essay = "\n\n".join(f"{{{{ {call} }}}}" for call in calls)
    write(project, {"docs/essay.md": essay, "publish.yml": "exclude: [game-4]"})
    page = unquote((build(project) / "essay.html").read_text("utf-8"))
    assert re.findall(r'title="Wins: [\d.]+">\s*(\d+%)', page) == ["75%", "25%"] * 2
    assert page.count("By lab,Alpha (scripted),4,4.0,") == 2
    assert page.count('From 4 runs of <a href="collections/step-game/index.html">') == 4
    assert page.count("data-stand-in") == 4


def test_a_collection_that_only_the_projects_own_archive_has_is_left_out(project):
    play(project / "runs", 1)
    write_bundle(project / "other/talk", [said("ada", "Hello.")])
    write(project, {"docs/essay.md": '{{ standings("Step game") }} {{ chart("step-game", "a") }}'})
    site = terra_site.build(project / "other", project / "site", project=project)
    assert (site.path / "essay.html").read_text("utf-8").count("[Left out") == 2


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ('standings("Step gam")', "no collection 'Step gam'.*Step game"),
        ('standings("table")', "no standings"),
        ('chart("Step game", "words_per_lin")', "no measure.*words_per_line"),
        ('chart("Step gam", "words_per_line")', "Step game"),
    ],
)
def test_what_a_collection_lacks_stops_the_build(project, call, told):
    play(project / "runs", 2)
    write(project, {"docs/essay.md": f"# A\n\n{{{{ {call} }}}}"})
    with pytest.raises(terra_site.BadInput, match=rf"essay\.md:3: .*{told}"):
        built(project)
