"""The starter project, built by Zensical in place of MkDocs and Material."""

from importlib.util import find_spec

import pytest
from playwright.sync_api import expect

import terra_site
from tests.site.projects import build, built, everything_in, write
from tests.support.needs import need
from tests.support.runs import files_of

CHOICE = "generator: zensical\n"


@pytest.fixture(autouse=True)
def _installed():
    need(find_spec("zensical"), "the extra `zensical`")


def test_the_starter_has_the_same_addresses_and_can_be_read_searched_and_cited(project, page):
    write(project, {"docs/essay.md": '# Essay\n\n{{ quote("talk", 1, "I doubt") }}'})
    with_material = files_of(build(project, "material"))
    write(project, {"publish.yml": CHOICE})
    site = built(project)
    assert site.warnings == []
    differing = with_material.keys() ^ files_of(site.path).keys()
    assert {name.rpartition("/")[0] for name in differing} <= {
        f"assets/{folder}"
        for folder in ("javascripts", "stylesheets", "stylesheets/classic", "stylesheets/modern")
    }
    page.goto((site.path / "index.html").as_uri())
    assert page.get_attribute("meta[name=generator]", "content").startswith("zensical")
    page.click(".site-nav a:text-is('Essay')")
    page.click("figure.cited a:has-text('line')")
    expect(page.locator(".line:target")).to_contain_text("Cited in “Essay”")
    page.click("label[title='Switch to dark mode']")
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    page.fill("#terra-search", "remembers")
    page.press("#terra-search", "Enter")
    expect(page.locator("[data-hit]")).to_have_count(2)


def test_the_owners_pages_are_redacted_and_a_misquote_is_placed(project):
    essay = "---\ntitle: Quillfeather's day\n---\n# On Quillfeather\n\n"
    write(project, {"publish.yml": CHOICE + "redact: [Quillfeather]", "docs/essay.md": essay})
    assert b"quillfeather" not in everything_in(build(project))
    write(project, {"docs/essay.md": essay + '{{ quote("talk", 1, "never said") }}'})
    with pytest.raises(terra_site.BadInput, match=r"docs/essay\.md:6"):
        build(project)


def test_what_zensical_refuses_is_told_with_the_owners_file(project):
    write(project, {"publish.yml": CHOICE, "mkdocs.yml": "markdown_extensions: [nowhere]"})
    with pytest.raises(terra_site.BadInput, match=r"mkdocs\.yml: Zensical could not .*nowhere"):
        build(project)
