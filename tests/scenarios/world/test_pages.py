import json
from pathlib import Path

import terra_site
from tests.support.sites import published_text, visit
from tests.support.worlds import LAKE

STUDY = """\
replicates: 4
primary_measures: [fish, catch]
conditions: {small: {}, large: {world: {fish: 90}, each: {catch: 500}}}
"""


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
    assert len(Path("site/runs/lake/charts/catch.csv").read_text().splitlines()) == 3
