import csv
import json
from pathlib import Path

import pytest

import terra_site
from tests.site.projects import chart_csv
from tests.support.sites import published_text, visit
from tests.support.worlds import LAKE, Played

STUDY = """\
replicates: 4
primary_measures: [fish, catch]
conditions: {small: {}, large: {world: {fish: 90}, each: {catch: 500}}}
"""


def rows_of(run, measure):
    return list(csv.DictReader(chart_csv("site", run, measure).splitlines()))


@pytest.mark.slow
def test_a_world_has_charts_of_its_quantities_and_says_how_to_repeat_it(command, page):
    command("run", "ship")
    command("build")
    visit(page, "runs/ship/world.html")
    page.wait_for_selector("#miles .scatterlayer .trace")
    figures = dict(json.loads(page.text_content("#miles script")))
    assert figures["Over time"]["data"][0]["y"][:2] == [1800, 1740]
    assert "saboteur" in page.inner_text("dl.facts")
    visit(page, "runs/ship/data.html")
    [repeat] = [text for text in page.locator("pre").all_inner_texts() if "terra run" in text]
    pack = repeat.split()[2]
    Path(pack).write_bytes(Path("site/runs/ship", pack).read_bytes())
    assert command(*repeat.split()[1:]).stdout.strip() == "runs/ship-repeat"


@pytest.mark.slow
def test_a_study_compares_quantities_and_an_essay_can_cite_them(command):
    Path("lakes.yml").write_text(LAKE + STUDY)
    assert "2 comparisons" in command("study", "lakes.yml", "--dry-run").stdout
    command("study", "lakes.yml")
    rows = terra_site.Archive().sql("from comparisons where measure in ('fish', 'catch')")
    [catch] = [row for row in rows if row["measure"] == "catch"]
    assert (len(rows), catch["verdict"]) == (2, "supported")
    assert 450 < catch["difference"] < 550
    Path("docs").mkdir()
    Path("docs/a.md").write_text(
        '{{ finding("lakes", "catch") }}\n\n{{ chart("lakes-small-01", "fish") }}'
    )
    command("build")
    assert Path("site/studies/lakes/catch.csv").exists()
    command("study", "site/studies/lakes/design.yml", "--id", "again")
    first, again = (Path(f"runs/{id}-large-01/events.jsonl") for id in ("lakes", "again"))
    assert first.read_bytes() == again.read_bytes()


def test_a_misspelt_quantity_is_no_primary_measure(command):
    Path("lakes.yml").write_text(LAKE + STUDY.replace("[fish", "[fsh"))
    assert "Did you mean 'fish'?" in command("study", "lakes.yml", code=2).stderr


def test_a_redacted_agents_quantities_keep_their_chart_and_lose_the_name(command):
    Path("lake.yml").write_text(LAKE.replace("Ada", "Zebulon"))
    Path("publish.yml").write_text("redact: [Zebulon]")
    command("run", "lake.yml")
    command("build")
    assert "zebulon" not in published_text().lower()
    assert len({row["Agent"] for row in rows_of("lake", "catch")}) == 2


def test_every_change_of_a_quantity_is_drawn_and_is_in_the_csv(command, page):
    rules = """rules:
  - {day: 1, does: {world.fish: 95}}
  - {every: day, does: {world.fish: 0.000002}}
  - {every: day, does: {world.fish: 100}}
"""
    world = LAKE[: LAKE.index("rules:")].replace("days: 2", "days: 1") + rules
    run = Played(world, 2, Ada=[{"action": "cast", "tons": tons} for tons in (6, 19)]).bundle.id
    command("build")
    visit(page, f"runs/{run}/world.html")
    page.wait_for_selector("#fish .scatterlayer .trace")
    taken = [100, 95, 89, 70, 0.000002, 100]
    assert page.evaluate("document.querySelector('#fish .js-plotly-plot').data[0].y")[:-1] == taken
    assert [float(row["Fish"]) for row in rows_of(run, "fish")] == taken
