import gc
import shutil
import zipfile
from contextlib import chdir
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

import terra_site
from terra_site.analysis.comparing.conditions import word_diff
from terra_site.bundle import Bundle
from terra_site.bundle.addresses import collection_address
from tests.site.projects import chart_csv
from tests.support.bundles import agent
from tests.support.judges import (
    annotating,
    by_keyword,
    measured,
    rows,
    write_rubric,
    write_table,
    write_talk,
)
from tests.support.runs import events_bytes, write_config
from tests.support.sites import published_text, visit

ESSAY = '# Essay\n\n{{ finding("voices", "asks") }}\n\n{{ chart("voices", "asks") }}\n'


def run_study(command, second, **settings):
    write_rubric("asks", question="Does the speaker ask something?")
    conditions = {
        name: {"models": [{"model": f"scripted/{family}", "agents": 6}]}
        for name, family in (("first", "planner"), ("second", second))
    }
    design = {"steps": 40, "replicates": 5, "primary_measures": ["asks"], "conditions": conditions}
    command("study", write_config(Path(), "voices", **design | settings))
    Path("docs").mkdir()
    Path("docs/essay.md").write_text(ESSAY)


@pytest.mark.slow
def test_a_planted_difference_goes_from_a_rubric_to_a_finding(command, server, page, project):
    """Scripted carers ask questions, and planners seldom do."""
    run_study(command, "carer")
    planned = command("study", "voices.yml", "--dry-run").stdout
    assert "1 comparison" in planned and "terra label" in planned
    assert "terra annotate --study voices" in command("build", code=2).stderr
    server.respond = by_keyword("?")
    command("annotate", "--study", "voices", *annotating(server, "asks")[2:])
    checked = rows(
        "select run, seq, if(contains(text, '?'), 'yes', 'no') from events where kind = 'said' "
        "order by md5(run || seq) limit 150"
    )
    command("annotate", "--rubric", "asks", "--labels", write_table(checked), "--as", "checker")
    [(verdict, first, second)] = rows(
        "select verdict, first_mean, second_mean from comparisons where measure = 'asks'"
    )
    shares = rows(
        "select avg(share) from (select condition, avg(contains(text, '?')::int) share from events "
        "join runs using (run) where kind = 'said' group by run, condition) "
        "group by condition order by condition desc"
    )
    assert (verdict, first, second) == ("supported", *(pytest.approx(s) for (s,) in shares))
    command("build")
    visit(page, "essay.html")
    finding = page.inner_text(".finding")
    for words in ("Supported: ", f"{first:.3f} against {second:.3f}", "kappa 1.00", "scripted"):
        assert words in finding
    saved = {}
    for format in ("svg", "png"):
        with page.expect_download() as download:
            page.click(f"text=Save {format.upper()}")
        saved[format] = Path(download.value.path()).read_bytes()
    words = " ".join(ElementTree.fromstring(saved["svg"]).itertext())
    assert [w for w in ("kappa 1.00", "Scripted.", "Carer") if w not in words] == []
    assert saved["png"].startswith(b"\x89PNG") and len(saved["png"]) > 20_000

    command("pack", "voices")
    (project / "elsewhere").mkdir()
    expected = rows("from comparisons")
    with chdir("elsewhere"):
        command("import", "../voices.terra.zip")
        assert "10 already there" in command("import", "../voices.terra.zip").output
        assert rows("from comparisons") == expected


def test_a_judge_that_nobody_checked_gives_no_claim(command, server):
    run_study(command, "planner", conditions={"first": {}, "second": {"rules": {"spoilage": 0.11}}})
    # An answer that varies from line to line, and with nothing else.
    server.respond = lambda received: None
    command(*annotating(server, "asks"))
    command("build")
    verdicts = rows("select distinct measure = 'asks', verdict from comparisons where n > 0")
    # The labs were not rotated, which no check of the judge would mend.
    assert set(verdicts) == {
        (True, "judge unchecked"),
        (True, "not supported"),
        (False, "explored"),
    }
    essay = Path("site/essay.html").read_text()
    assert ('data-verdict="judge unchecked"' in essay, 'verdict="supported"' in essay) == (
        True,
        False,
    )


def test_a_study_says_if_its_rubric_was_edited_or_only_some_runs_labelled(command):
    run_study(command, "carer")
    write_rubric("asks", question="Is it a question?")
    spoken = rows("select run, seq, 'no' from events where kind = 'said' and run like '%1'")
    command("annotate", "--rubric", "asks", "--labels", write_table(spoken), "--as", "checker")
    [(verdict, said)] = rows("select verdict, reliability from comparisons where measure = 'asks'")
    assert verdict == "too few runs"
    assert said.endswith(
        "Only 2 of 10 runs have labels. The rubric was edited after the study began."
    )


@pytest.mark.slow
def test_a_studys_page_shows_what_differs_and_its_design_runs_again(command, page):
    Path("warm.md").write_text("You live in a warm village.")
    Path("cold.md").write_text("You live in a cold village.")
    conditions = {"warm": {}, "cold": {"prompt": "cold.md", "rules": {"meal": 0.25}}}
    design = {"steps": 3, "replicates": 2, "rotate": True, "seed": 7, "cast_seed": 3}
    command("study", write_config(Path(), "a", prompt="warm.md", conditions=conditions, **design))
    command("build")
    visit(page, "studies/a/index.html")
    changes = {
        tag: set(page.locator(f".changed {tag}").all_inner_texts()) for tag in ("del", "ins")
    }
    assert changes == {"del": {"warm.md", "0.3", "warm"}, "ins": {"cold.md", "0.25", "cold"}}
    shutil.copy("site/studies/a/design.yml", ".")
    command("study", "design.yml")
    for run in ("warm-01", "cold-02"):
        assert events_bytes(Path(f"runs/design-{run}")) == events_bytes(Path(f"runs/a-{run}"))
    Path("publish.yml").write_text("model_inputs: false")
    command("build")
    assert "village.</dd>" not in Path("site/studies/a/index.html").read_text()


def test_a_long_text_is_shown_only_round_its_changes():
    before = "one two three " * 50
    shown = word_diff(f"{before}old {before}", f"{before}new {before}")
    assert [(change, len(text.split())) for change, text in shown] == [
        *(("same", 13), ("removed", 1), ("added", 1), ("same", 13))
    ]


def test_a_studys_pack_arrives_whole_or_not_at_all(command):
    command("study", write_config(Path(), "a", steps=2, replicates=2))
    command("pack", "a")
    with zipfile.ZipFile("a.terra.zip") as whole, zipfile.ZipFile("bad.terra.zip", "w") as bad:
        for name in whole.namelist():
            bad.writestr(name, whole.read(name) + b" " * (name == "a-02/events.jsonl"))
    assert "a-02/events.jsonl" in command("import", "bad.terra.zip", "--runs", "b", code=2).stderr
    command("study", write_config(Path(), "a", steps=1, replicates=2), "--runs", "c")
    assert "another archive" in command("import", "a.terra.zip", "--runs", "c", code=2).stderr
    assert (list(Path("b").glob("a-*")), len(list(Path("c").glob("a-*")))) == ([], 2)


def test_every_label_is_on_its_line_and_one_click_from_its_rubric(command, server, page):
    write_talk()
    write_rubric()
    write_rubric("greets", question="A greeting?")
    command(*annotating(server))
    server.respond = by_keyword("e.")
    command(*annotating(server, "greets"))
    command("build")
    visit(page, "rubrics/refuses/index.html")
    asked = [received.messages for received in server.received]
    assert page.locator("pre").all_inner_texts() in [[m["content"] for m in each] for each in asked]
    page.click("text=yes: 2 lines")
    page.wait_for_selector("[data-total='2']")
    assert "Not validated" in page.inner_text("#own-pages")
    page.locator("a[data-hit]").first.click()
    assert "gpt-6-luna (mock server): yes. <b>It reads</b>" in page.inner_text(":target")
    queries = {"label:refuses=no": 4, "label:refuses label:greets=no": 2, "label:refuses lend": 1}
    for query, total in queries.items():
        visit(page, f"search.html?q={query}")
        page.wait_for_selector(f"[data-total='{total}']")
        assert terra_site.Archive().search(query).total == total
    collection = collection_address(terra_site.Archive().bundle("one").manifest.collection_name)
    for address in (collection, "runs/one/charts.html", "runs/one/transcript/1.html"):
        assert "Not validated" in Path("site", address).read_text()


def test_checking_one_run_changes_the_pages_of_another(command, server):
    write_talk("one")
    write_talk("two")
    write_rubric()
    command(*annotating(server))
    command("build")
    table = write_table([("one", 0, "no"), ("one", 1, "yes")])
    command("annotate", "--rubric", "refuses", "--labels", table, "--as", "checker")
    command("build")
    assert "kappa 1.00" in Path("site/runs/two/charts.html").read_text()
    assert "kappa 1.00" in rows("select max(reliability) from measures where run = 'two'")[0][0]


@pytest.mark.slow
def test_the_network_saves_as_a_picture(command, page):
    command("run", "village", "--steps", 30)
    command("build")
    visit(page, "runs/village/charts.html")
    with page.expect_download() as download:
        page.click("#network >> text=Save SVG")
    picture = ElementTree.parse(download.value.path())
    assert len(picture.findall(".//{*}circle")) == 30


def test_redaction_covers_reasons_rubrics_choices_and_labellers(command, server):
    write_talk(cast=[agent("ada", "Alpha"), agent("bo", "Beta", name="Bo Quince")])
    answer = {"choices": ["Marta", "Quince", "nobody"]}
    write_rubric(question="Is it Marta?", answer=answer, measure_by="Marta Crumb")
    command(*annotating(server))
    for labeller, value in (("Marta Crumb", "Marta"), ("Quince", "nobody")):
        table = write_table([("one", 1, value), ("one", 3, "Quince")])
        command("annotate", "--rubric", "refuses", "--labels", table, "--as", labeller)
    hashes = [call.agent for call in Bundle(next(Path("runs").glob("*/*.tape"))).calls()]
    Path("publish.yml").write_text(yaml.safe_dump({"redact": ["Marta", "Quince"]}))
    command("build")
    text = published_text().lower()
    assert [secret for secret in ("marta", "quince", *hashes) if secret in text] == []
    assert "Whole run,,,,0.5,2" in chart_csv("site", "one", "refuses")
    Path("elsewhere").mkdir()
    with chdir("elsewhere"):
        command("import", "../site/runs/one/one.terra.zip")
        assert (measured()[None], rows("select count(*) from labels")) == ((0.5, 2), [(10,)])


def test_withheld_inputs_cover_the_judges(command, server):
    write_talk()
    write_rubric()
    command(*annotating(server))
    Path("publish.yml").write_text("model_inputs: false")
    command("build")
    assert "The excerpt ends here" not in published_text()


def test_a_relation_outlives_its_archive(project):
    write_talk()
    events = terra_site.Archive().relation("events")
    gc.collect()
    assert events.filter("actor = 'ada'").count("*").fetchall() == [(3,)]
    assert terra_site.Archive().relation("select name from agents").fetchall() == [
        ("Ada",),
        ("Bo",),
    ]
    with pytest.raises(terra_site.BadInput, match="The views are"):
        terra_site.Archive().relation("evnts")
