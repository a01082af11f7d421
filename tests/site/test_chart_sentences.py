"""A chart's sentence gives its n, and ranks nothing too thin."""

import re

import terra_site
from terra_site.site.figures.charts import Dot, Series, dot_figure, line_figure
from terra_site.site.figures.findings import Size
from tests.support.bundles import agent, said, write_bundle


def finding(**groups):
    dots = [Dot(name, value, "", None, "") for name, own in groups.items() for value in own]
    return dot_figure(dots, "", False, {})["finding"]


def test_one_game_is_not_crowned():
    assert finding(Lucky=[99], Ada=[3] * 5, Bo=[1] * 6) == (
        "On average over these runs, Ada is highest, at 3 (5 runs), and Bo is lowest, at 1 "
        "(6 runs). That leaves out 1 row with fewer than 5 runs."
    )


def test_with_too_few_runs_the_figures_are_given_and_not_ranked():
    assert finding(Lucky=[99], Ada=[3] * 5) == (
        "Nothing is ranked: that takes two rows with at least 5 runs. On average over these runs, "
        "Ada comes to 3 (5 runs) and Lucky comes to 99 (1 run)."
    )


def test_a_peak_of_one_line_is_passed_over():
    sizes = [Size(n, "lines") for n in (1, 8, 9)]
    figure = line_figure([Series("Alpha", None, ["Day 1", "Day 2", "Day 3"], [9, 4, 2], sizes)], "")
    assert "4 (Day 2; 8 lines), and ends at 2" in figure["finding"]


def test_a_run_that_is_not_compared_ranks_nobody(project):
    lines = [said("ada", "mill " * 10), said("bo", "bridge")] * 6
    for run, facts in (("sound", {}), ("marked", {"not_compared": "Its clock was wrong."})):
        write_bundle(
            project / "runs" / run, lines, [agent("ada"), agent("bo", "Beta")], facts=facts
        )
    terra_site.build(project / "runs", project / "site", project=project)
    sound, marked = (
        (project / f"site/runs/{run}/charts.html").read_text() for run in ("sound", "marked")
    )
    assert "Alpha (scripted) is highest, at 10 (6 lines)" in sound
    assert "differ most" in sound
    assert not re.search("is highest|the highest of|differ most", marked)
