import re
import shutil
import signal

import pytest

import terra_site
from terra_site.bundle import Bundle
from terra_site.bundle.verify import faults_of
from terra_site.runner.replay import replay
from terra_site.site.withholding.rules import Redactor
from tests.site.projects import build, everything_in
from tests.support.bundles import said, write_bundle
from tests.support.runs import files_of, start, write_config


def test_a_redaction_reaches_every_file_and_leaves_the_archive_alone(project):
    village = terra_site.run(write_config(project, steps=40), runs=project / "runs")
    secret, before = village.manifest.cast[0].name.split()[0], files_of(project / "runs")
    assert secret.lower().encode() in everything_in(build(project))
    (project / "publish.yml").write_text(f"redact: [{secret.upper()}]\nexclude: talk")
    published = everything_in(build(project))
    assert secret.lower().encode() not in published
    assert b"[redacted]" in published
    assert b"remembers me at all" not in published
    assert files_of(project / "runs") == before
    [path] = terra_site.import_paths(
        [project / "site/runs/mine/mine.terra.zip"], project / "theirs"
    ).imported
    assert faults_of(path) == []
    with pytest.raises(terra_site.BadInput, match="redacted"):
        replay(Bundle(path))


def test_withheld_inputs_are_in_no_page_and_no_download(project):
    terra_site.run(write_config(project, steps=5), runs=project / "runs")
    assert b"you are peckish" in everything_in(build(project))
    (project / "publish.yml").write_text("model_inputs: false")
    assert b"you are peckish" not in everything_in(build(project))


def test_something_like_a_key_stops_the_build_and_the_last_site_stays(project):
    before = files_of(build(project))
    write_bundle(project / "runs/leak", [said("ada", "Use sk-" + "a1B2" * 8)])
    with pytest.raises(terra_site.BadInput, match=r"leak/events\.jsonl:1.*API key"):
        build(project)
    assert files_of(project / "site") == before


def test_a_folder_that_terra_did_not_make_is_left_alone(project):
    before = files_of(project / "docs")
    with pytest.raises(terra_site.BadInput, match="left alone"):
        build(project, "docs")
    assert files_of(project / "docs") == before


def test_a_misspelt_exclusion_is_refused(project):
    (project / "publish.yml").write_text("exclude: [tlak]")
    with pytest.raises(terra_site.BadInput, match="Did you mean 'talk'"):
        build(project)


def test_an_incremental_build_equals_a_clean_one_elsewhere(project, tmp_path_factory):
    build(project)
    terra_site.run(write_config(project, steps=30), runs=project / "runs")
    (project / "docs/essay.md").write_text('{{ quote("talk", 1) }}')
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "copy"
    shutil.copytree(project, elsewhere, ignore=shutil.ignore_patterns("site", ".terra-cache"))
    assert start(elsewhere, "build").wait() == 0
    clean, incremental = files_of(elsewhere / "site"), files_of(build(project))
    assert [name for name in clean | incremental if clean.get(name) != incremental.get(name)] == []


def test_workers_build_the_same_site_and_a_fault_among_them_is_told_alone(
    project, monkeypatch, recwarn
):
    write_bundle(project / "runs/chat", [said("ada", "Hello.")])
    alone = files_of(build(project, "alone"))
    monkeypatch.setattr("terra_site.site.building.workers.WORTH_WORKERS", 0)
    assert files_of(build(project, "together")) == alone
    (project / "site_templates").mkdir()
    (project / "site_templates/data.html").write_text("{{ nowhere.x }}")
    with pytest.raises(terra_site.BadInput, match=r"data\.html:1"):
        build(project, "together")
    assert [str(w.message) for w in recwarn if "loky" in w.filename] == []


def test_a_quote_is_embedded_as_text_and_code_is_left_alone(project):
    quote = '{{ quote("talk", 0, "<b>the river</b> remembers [every](x.md)") }}'
    (project / "docs/essay.md").write_text(
        f"# Mine\n\n{quote}\n\nShe said {quote} once.\n\n`{{{{ quote(1) }}}}`"
    )
    page = (build(project) / "essay.html").read_text()
    assert page.count("&lt;b&gt;the river&lt;/b&gt; remembers [every](x.md)") == 2
    assert "<code>{{ quote(1) }}</code>" in page


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ('quote("talk", 0, "the river forgets")', "misquote"),
        ('quote("talk", 7, "river")', "lines 0 to 1"),
        ('quote("tlak", 0, "river")', "Did you mean 'talk'"),
        ("quote(talk, 0)", "should read"),
        ('chart("talk", "word_per_line")', "words_per_line"),
    ],
)
def test_bad_evidence_fails_the_build_with_file_and_line(project, call, told):
    (project / "docs/essay.md").write_text(
        f"# Mine\n\n```\n{{{{ {call} }}}}\n```\n\n{{{{ {call} }}}}"
    )
    with pytest.raises(terra_site.BadInput, match=rf"essay\.md:7: .*{told}"):
        build(project)


def test_another_archive_builds_without_the_evidence_of_the_projects_own(project):
    write_bundle(project / "other/chat", [said("ada", "Hello.")])
    (project / "docs/essay.md").write_text('# Mine\n\n{{ quote("talk", 0, "the river") }}')
    (project / "publish.yml").write_text("quotes: {pin: [{run: talk, seq: 1}]}")
    built = terra_site.build(project / "other", project / "site", project=project)
    assert [warning for warning in built.warnings if "essay.md cites talk" in warning]
    page = (built.path / "essay.html").read_text()
    assert "<p><em>[Left out: the run talk is not in this site.]</em></p>" in page


def test_the_owner_pins_and_hides_quotes(project):
    (project / "publish.yml").write_text(
        "quotes: {pin: [{run: talk, seq: 1, words: me at all}], hide: [{run: talk, seq: 0}]}"
    )
    shown = re.findall(
        r'<blockquote><p dir="auto">(.*?)</p>', (build(project) / "index.html").read_text()
    )
    assert shown == ["me at all"]


def test_the_owners_name_palette_css_and_templates_are_respected(project):
    settings = "site_name: Otter\nsite_url: https://example.org/o/\nextra_css: [my.css]"
    settings += "\ntheme: {palette: {primary: teal}}"
    (project / "mkdocs.yml").write_text(settings)
    (project / "docs/my.css").write_text("")
    (project / "site_templates").mkdir()
    (project / "site_templates/prompt.html").write_text("<h1>My own prompt page</h1>")
    page = (build(project) / "runs/talk/prompt.html").read_text()
    assert all(
        part in page for part in ("Otter", 'primary="teal"', "../../my.css", "My own prompt page")
    )
    assert (
        "https://example.org/o/runs/talk/prompt.html" in (project / "site/sitemap.xml").read_text()
    )


def test_init_overwrites_nothing_and_its_village_runs(command, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("empty"))
    (folder / "mkdocs.yml").write_text("site_name: Mine")
    for line in ("init", "run villages/first.yml", "build"):
        command(*line.split())
    assert (folder / "mkdocs.yml").read_text() == "site_name: Mine"


def test_serve_reloads_the_browser_and_survives_a_bad_edit_and_a_torn_line(project, page):
    server = start(project, "serve", "--port", "0")
    try:
        address = next(
            match[0] for line in server.stderr if (match := re.search(r"http://\S+", line))
        )
        page.goto(f"{address}essay.html")
        (project / "docs/essay.md").write_text('{{ quote("talk", 0, "never said") }}')
        page.wait_for_selector("pre:has-text('misquote')")
        (project / "docs/essay.md").write_text("# Mended")
        page.wait_for_selector("h1:has-text('Mended')")
        page.goto(address)
        live = write_bundle(project / "runs/live", [said("ada", "Hello.")], status="running")
        page.wait_for_selector(".run-cards li:has-text('live'):has-text('1 line')")
        with (live.path / "events.jsonl").open("a") as events:
            events.write('{"seq":1,"step":1,"kind":"said","text":"More."}\n{"seq":2,"st')
        page.wait_for_selector(".run-cards li:has-text('live'):has-text('2 lines')")
        page.goto("about:blank")
    finally:
        server.send_signal(signal.SIGINT)
        server.communicate(timeout=60)


@pytest.mark.parametrize("spelling", ["ADA  REED", "ada-reed", "Ada_Reed", "Ada\nReed"])
def test_a_redacted_name_goes_however_it_is_spaced(spelling):
    assert Redactor(["Ada Reed"]).text(f"Ask {spelling}.") == "Ask [redacted]."
