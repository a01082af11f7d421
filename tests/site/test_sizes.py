"""Pages stay small, for a short run and for a site of many, and a reader loses nothing by it."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from terra_site.site.figures import charts, run_table
from terra_site.site.pages import front
from tests.site.projects import build, chart_csv, write
from tests.support.bundles import agent, said, write_bundle

BEFORE = "Opening. " + "la " * 300 + "Closing."
QUOTED = "I believe that <b>the river</b> remembers every one of us. " * 3 + "\n\nSo do you."
AFTER = "Onset. " + "do " * 300 + "Finale."
CODE = "Run this, and then tell me all that it prints, line by line, leaving nothing out:\n" + (
    "```\nfor n in range(3):\n    print(n)\n```"
)
GAMES = [f"game-{n}" for n in range(1, 10)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = tmp_path_factory.mktemp("sizes")
    lines = map(said, ("ada", "bo", "ada", "bo"), (BEFORE, QUOTED, AFTER, CODE))
    write_bundle(project / "runs/short", lines, [agent("ada"), agent("bo", "Beta")])
    for run in GAMES:
        write_bundle(project / "runs" / run, [said("ada", f"This is {run}.")], collection="Games")
    write(project, {"publish.yml": "quotes: {pin: [{run: short, seq: 1}]}"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(front, "MOST_ON_FRONT", 8)
        patch.setattr(run_table, "RUNS_PER_PAGE", 4)
        return build(project)


def test_a_short_run_has_no_file_for_what_it_lacks_or_what_another_holds(site):
    folder = site / "runs/short"
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    pages = "index prompt quotes episodes charts map data transcript/1 agents/ada agents/bo"
    others = {"charts.js", "contents.js", "lines.csv", "short.terra.zip"}
    assert files == {f"{page}.html" for page in pages.split()} | others


def test_an_agents_page_stores_a_long_lines_opening_and_shows_the_whole(site, page):
    path = site / "runs/short/agents/ada.html"
    assert "Closing." not in path.read_text("utf-8").partition('id="timeline"')[2]
    page.goto(path.as_uri())
    expect(page.locator(".line p")).to_have_text([BEFORE, AFTER])
    page.goto(path.with_name("bo.html").as_uri())
    expect(page.locator(".line").first.locator("p")).to_have_text(QUOTED.split("\n\n"))
    expect(page.locator(".line pre")).to_contain_text("print(n)")


def test_a_quotes_context_is_loaded_with_long_neighbours_cut_to_their_nearest_parts(site, page):
    page.goto((site / "runs/short/quotes.html").as_uri())
    page.click("#quote-1 summary")
    expect(page.locator("#quote-1 .line cite")).to_contain_text(["Ada", "Bo", "Ada"])
    expect(page.locator("#quote-1 .marked")).to_contain_text("<b>the river</b>")
    before, _, after = page.locator("#quote-1 .formatted").all_text_contents()
    assert re.fullmatch(r"… (la )+Closing\.", before) and re.fullmatch(r"Onset\.( do)+ …", after)
    page.click("#quote-1 .marked .cite")
    expect(page.locator("dialog")).to_contain_text("runs/short/transcript/1.html#e1")


def test_a_charts_link_saves_its_csv(site, page):
    page.goto((site / "runs/short/charts.html").as_uri())
    page.click("#words_per_line summary")
    with page.expect_download() as saving:
        page.click("#words_per_line a[download]")
    saved = Path(saving.value.path()).read_bytes().decode("utf-8-sig")
    assert saving.value.suggested_filename == "words_per_line.csv"
    assert saved == chart_csv(site, "short", "words_per_line")
    assert re.search(r"\r\nAda,.*,302\.0,2,", saved)


def test_the_shared_switch_to_dark_keeps_the_readers_place_and_holds_on_other_pages(site, page):
    page.goto((site / "runs/short/charts.html").as_uri())
    page.click("label[title='Switch to dark mode']")
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    assert page.evaluate("scrollY") == 0
    for address in ("runs/short/agents/ada.html", "index.html"):
        page.goto((site / address).as_uri())
        expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")


def test_a_large_collection_is_listed_on_pages_of_its_own(site):
    def runs_on(address):
        return re.findall(
            r'(?:"title"|<td>\s*<a) href="[./]*runs/(game-\d)/', (site / address).read_text()
        )

    assert runs_on("index.html") == GAMES[:4]
    assert 'href="collections/games/index.html#runs"' in (site / "index.html").read_text()
    assert [run for n in ("index", 2, 3) for run in runs_on(f"collections/games/{n}.html")] == GAMES


def test_the_front_pages_filter_finds_runs_that_have_no_card_there(site, page):
    page.goto(f"{site.as_uri()}/index.html?runs=games")
    expect(page.locator("#run-filter-status")).to_have_text("9 runs match.")
    page.fill("#run-filter", "game-7")
    expect(page.locator("#run-filter-status")).to_have_text("1 run matches.")
    page.click(".shelf a[href^='runs/']:visible")
    expect(page).to_have_url(f"{site.as_uri()}/runs/game-7/index.html")


def test_a_crowded_chart_draws_each_rows_extremes_and_counts_every_dot():
    dots = [charts.Dot("Many", n**2, "", None, "") for n in range(4000)]
    figure = charts.dot_figure([*dots, charts.Dot("One", 5, "", "one", "")], "", False, {})
    many, one = (trace["x"] for trace in sorted(figure["data"], key=lambda t: -len(t["x"])))
    assert len(many) <= charts.MOST_DOTS and (min(many), max(many), one) == (0, 3999**2, [5])
    assert figure["rows"][0][0] == sum(dot.value for dot in dots) / 4000
    assert f"Of 4,001 dots, {len(many) + 1} are drawn" in figure["finding"]
