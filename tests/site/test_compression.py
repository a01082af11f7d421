"""A site whose runs' pages are stored compressed."""

import base64
import gzip
import re
import zlib

import pytest
from playwright.sync_api import expect

from tests.site.projects import build, built, write
from tests.support.bundles import agent, said, write_bundle
from tests.support.runs import files_of

LINES = [said(("ada", "bo")[n % 2], f"Zürich, </script> {n}.", place="mill") for n in range(520)]


def unpacked(stub):
    return zlib.decompress(base64.b64decode(re.search(rb'data-page="([^"]+)"', stub)[1]))


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    project = tmp_path_factory.mktemp("compressed")
    write_bundle(project / "runs/talk", LINES, [agent("ada"), agent("bo", "Beta")])
    plain = build(project, "plain")
    write(project, {"publish.yml": "compress: true"})
    return plain, build(project)


def test_every_page_keeps_its_address_its_title_and_its_bytes(sites):
    plain, compressed = map(files_of, sites)
    assert plain.keys() ^ compressed.keys() == {"runs/talk/lines.csv", "runs/talk/lines.csv.gz"}
    assert gzip.decompress(compressed["runs/talk/lines.csv.gz"]) == plain["runs/talk/lines.csv"]
    pages = [name for name in plain if re.fullmatch(r"runs/.*(?<!data)\.html", name)]
    assert len(pages) >= 10
    for name in pages:
        assert unpacked(compressed[name]) == plain[name]
        assert re.search(rb"<title>.*</title>", plain[name])[0] in compressed[name]
    assert 3 * sum(len(compressed[n]) for n in pages) < sum(len(plain[n]) for n in pages)


def test_a_hit_leads_to_its_line_and_back_and_the_line_can_be_cited(sites, page):
    page.goto(f"{sites[1].as_uri()}/search.html?q=400")
    page.click("[data-hit]")
    expect(page.locator(".line:target")).to_contain_text("Zürich, </script> 400.")
    expect(page.locator(".line:target")).to_be_in_viewport()
    page.click(".line:target .cite")
    expect(page.locator("dialog")).to_contain_text("transcript/1.html#e400")
    page.click("dialog header button")
    page.click(".line:target cite a")
    expect(page.locator("h1")).to_have_text("Ada")
    page.go_back()
    expect(page.locator("#e400")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("[data-hit]")).to_have_count(1)


@pytest.mark.slow
def test_charts_and_the_map_draw(sites, page):
    page.goto(f"{sites[1].as_uri()}/runs/talk/charts.html#words_per_line")
    expect(page.locator("#words_per_line .point").first).to_be_visible()
    page.goto(f"{sites[1].as_uri()}/runs/talk/map.html#e2")
    expect(page.locator("#map-talk")).to_contain_text("Zürich, </script> 2.")


def test_withheld_text_is_not_hidden_in_a_compressed_page(project):
    write(project, {"publish.yml": "compress: true\nredact: [river]"})
    transcript = unpacked((build(project) / "runs/talk/transcript/1.html").read_bytes())
    assert b"river" not in transcript and b"[redacted]" in transcript


def test_a_site_too_large_for_github_pages_is_told_of_compression(project, monkeypatch):
    monkeypatch.setattr("terra_site.site.build.GITHUB_PAGES_LIMIT", 1000)
    assert "set 'compress: true', or " in built(project).warnings[-1]
    write(project, {"publish.yml": "compress: true"})
    assert "compress" not in built(project).warnings[-1]
