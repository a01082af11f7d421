"""A run is analysed once, and everything that shows it reads the same tables."""

import os
import shutil
from pathlib import Path

import pytest

import terra_site
from tests.support.bundles import said, write_bundle

# It notes each time that it is asked to analyse a run or to render its pages.
EXTENSION = """
from pathlib import Path
from terra_site.extend import Episode, Finder, Measure, Section, Value

def noted(what, run, result):
    with Path("work.txt").open("a") as file:
        print(what, run.id, file=file)
    return result

def find(run):
    found = Episode(kind="first", seqs=(0,), agents=("ada",), summary=run.events[0].text)
    return noted("find", run, [found])

FINDERS = [Finder(kind="first", title="First", rule="The first line.", find=find)]
MEASURES = [Measure(
    name="length", title="Length", caption="Lines.", definition="Lines.", unit="number",
    exposure="lines", compute=lambda run: noted("measure", run, [Value(None, len(run.events), 1)]),
)]
SECTION = Section(name="noting", run_pages=lambda view: noted("render", view.run, []))
"""
ANALYSED = ["find talk", "measure talk"]


@pytest.fixture
def store(project, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / "cache"))
    write("extensions/noting.py", EXTENSION)
    write_bundle(
        project / "runs/talk", [said("ada", "Marta Crumb hid the key."), said("bo", "No!")]
    )
    return project / "cache/terra/derived"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def work_done():
    """Since this was last asked."""
    notes = Path("work.txt")
    done = notes.read_text().splitlines() if notes.exists() else []
    notes.unlink(missing_ok=True)
    return done


def first_episode():
    return terra_site.Archive().sql("select summary from episodes where kind = 'first'")[0][
        "summary"
    ]


def stored_bytes(store):
    return b"".join(path.read_bytes() for path in store.rglob("*") if path.is_file())


def test_a_build_analyses_once_and_neither_queries_nor_new_templates_do_it_again(store):
    terra_site.build()
    assert work_done() == [*ANALYSED, "render talk"]
    assert first_episode() == "Marta Crumb hid the key."
    assert terra_site.Archive().sql("from measures where measure = 'length'")[0]["value"] == 2
    write("site_templates/assets/mine.css", "p { color: red }")
    terra_site.build()
    assert Path("site/assets/mine.css").exists()
    assert work_done() == []
    write("site_templates/prompt.html", "Mine.")
    terra_site.build()
    assert "Mine." in Path("site/runs/talk/prompt.html").read_text()
    assert work_done() == ["render talk"]


def test_a_table_is_derived_again_when_its_run_or_its_finder_changes(store):
    assert first_episode() == "Marta Crumb hid the key."
    shutil.rmtree("runs/talk")
    write_bundle(Path("runs/talk"), [said("ada", "Another run.")])
    assert first_episode() == "Another run."
    write("extensions/noting.py", EXTENSION.replace(".text)", ".text.upper())"))
    assert first_episode() == "ANOTHER RUN."


def test_a_site_never_reads_the_tables_of_a_run_as_it_was_recorded(store):
    first_episode()
    write("publish.yml", "redact: [Marta Crumb]")
    terra_site.build()
    assert "[redacted] hid the key." in Path("site/runs/talk/episodes.html").read_text()
    assert first_episode() == "Marta Crumb hid the key."
    assert work_done().count("find talk") == 2


def test_the_tables_of_a_removed_run_go_with_the_next_build(store):
    first_episode()
    assert b"Marta Crumb" in stored_bytes(store)
    shutil.rmtree("runs/talk")
    terra_site.build()
    assert b"Marta Crumb" not in stored_bytes(store)


def test_a_damaged_or_unwritable_store_costs_only_time(store):
    first_episode()
    [table] = store.glob("*/episodes")
    os.truncate(table, table.stat().st_size - 5)
    assert first_episode() == "Marta Crumb hid the key."
    shutil.rmtree(store)
    store.write_text("This is no folder.")
    terra_site.build()
    assert "Marta Crumb hid the key." in Path("site/runs/talk/episodes.html").read_text()
