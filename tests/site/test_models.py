"""One model has one page, on which each count is that of its link."""

import re
import zipfile
from html import unescape
from urllib.parse import unquote

import pytest

import terra_site
from terra_site.archive import Archive
from terra_site.archive.aliases import read_aliases
from terra_site.bundle.addresses import model_address
from terra_site.bundle.manifest import Result
from terra_site.errors import BadInput
from terra_site.registry import using_project
from tests.support.bundles import agent, said, write_bundle

ROLES = ("Buyer", "Seller")
SEATS = [
    *(("gpt-4o-mini", "o3"), ("openai/GPT-4o_mini", "o3"), ("mini", "o3")) * 4,
    *(("o3-high", "gpt-4.1"), ("gpt-4-1", "o3")),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("models")
    for number, (winner, loser) in enumerate(SEATS):
        won, lost = (
            Result(won=True, role=ROLES[number % 2]),
            Result(won=False, role=ROLES[~number % 2]),
        )
        cast = [
            agent("ada", "OpenAI", model=winner, scripted=False, result=won),
            agent("bo", "OpenAI", model=loser, scripted=False, result=lost),
        ]
        lines = [said("ada", f"I take {number}."), said("bo", "I doubt it.", kind="thought")]
        lines.append(said("ada", "Ada moves.", kind="acted"))
        write_bundle(project / f"runs/game-{number}", lines, cast, collection="Duel")
    mock = agent("ada", "OpenAI", model="gpt-4o-mini", scripted=False, mock=True)
    write_bundle(project / "runs/trial", [said("ada", "A test.")], [mock])
    (project / "aliases.yml").write_text("same:\n  mini: gpt-4o-mini\n  gpt-4o-mimi: o3\n")
    [warning] = terra_site.build(project / "runs", project / "site", project=project).warnings
    assert re.search(r"aliases.yml:3: .*no run has this model.*gpt-4o-mini", warning)
    return project


def text_of(project, model):
    return (project / "site" / model_address(model)).read_text()


def test_each_count_of_lines_is_what_its_search_finds(project):
    totals, archive = {}, Archive(project / "runs")
    for model in ("gpt-4o-mini", "gpt-4o-mini (mock server)", "o3", "gpt-4.1", "gpt-4-1"):
        links = re.findall(r'search\.html\?q=([^"]+)">(\d+)', text_of(project, model))
        totals[model] = int(links[0][1])
        for query, count in links:
            with using_project(project):
                assert archive.search(unquote(unescape(query))).total == int(count)
    assert list(totals.values()) == [12, 1, 14, 1, 1]


def test_sql_has_the_players_of_the_site_and_the_names_as_recorded(project):
    with using_project(project):
        rows = Archive(project / "runs").sql("select model, games from standings")
        recorded = Archive(project / "runs").sql("select distinct model from agents")
    games = {"gpt-4o-mini": 12, "o3": 13, "o3-high": 1, "gpt-4.1": 1, "gpt-4-1": 1}
    assert {row["model"]: row["games"] for row in rows} == games
    assert {"model": "openai/GPT-4o_mini"} in recorded


def test_no_stored_or_offered_bundle_holds_a_new_name(project):
    [offered] = project.glob("site/runs/game-2/*.zip")
    with zipfile.ZipFile(offered) as bundle:
        [name] = (name for name in bundle.namelist() if name.endswith("manifest.json"))
        assert bundle.read(name) == (project / "runs/game-2/manifest.json").read_bytes()
        assert b"gpt-4o-mini" not in bundle.read(name)


def test_the_address_of_a_spelling_or_a_variant_leads_to_the_page(project, page):
    for name, title in (("GPT-4o_mini", "gpt-4o-mini"), ("mini", "gpt-4o-mini"), ("o3-high", "o3")):
        page.goto((project / "site" / model_address(name)).as_uri(), wait_until="commit")
        page.wait_for_url(f"**/{model_address(title)}")
    page.wait_for_selector("h2:text-is('Its variants')")
    assert "did worst against gpt-4o-mini (0 to 12, in 12 games)" in page.inner_text("body")
    assert "against gpt-4-1" not in page.inner_text("body")


@pytest.mark.parametrize(("link", "count"), [("12 games", 12), ("13 games", 13), ("7", 7)])
def test_a_count_of_games_is_that_of_its_link(project, page, link, count):
    page.goto((project / "site" / model_address("o3")).as_uri())
    page.click(f"a[href*=only]:text-is('{link}')")
    page.wait_for_selector(f"text={count} of 14.")


def test_two_models_stand_side_by_side_and_the_address_keeps_the_choice(project, page):
    page.goto((project / "site/across/side-by-side.html").as_uri() + "?a=o3")
    page.select_option("[name=b]", "gpt-4o-mini")
    page.reload()
    told = "in 12 games: o3 did better in 0, and gpt-4o-mini in 12."
    assert told in page.inner_text("[data-meetings]")
    shown = page.locator("[data-model]:visible").all()
    assert {each.get_attribute("data-model") for each in shown} == {"o3", "gpt-4o-mini"}
    page.select_option("[name=b]", "gpt-4o-mini (mock server)")
    assert "No collection compares the two" in page.inner_text("#pair-status")


def test_an_alias_does_not_bring_back_a_redacted_name(tmp_path):
    cast = [agent("ada", model="blind-1", scripted=False)]
    write_bundle(tmp_path / "runs/talk", [said("ada", "Good morning.")], cast)
    (tmp_path / "aliases.yml").write_text("same: {blind-1: quince-2}")
    (tmp_path / "publish.yml").write_text("redact: [quince]")
    site = terra_site.build(tmp_path / "runs", tmp_path / "site", project=tmp_path).path
    assert [page.name[:10] for page in sorted(site.glob("across/models/*"))] == [
        "blind-1.ht",
        "redacted-2",
    ]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("smae: {a: b}", "1: smae: unknown key.*same"),
        ("same:\n  a: b\n  b: c", "2: same.a: 'b' is itself listed"),
        ("same:\n  a: scripted/planner", "2: same.a: a script or a mock"),
        ("variants:\n  a:", "2: variants.a"),
    ],
)
def test_a_fault_in_the_aliases_has_its_place(tmp_path, text, fault):
    (tmp_path / "aliases.yml").write_text(text)
    with pytest.raises(BadInput, match=f"aliases.yml:{fault}"):
        read_aliases(tmp_path)
