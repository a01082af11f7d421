"""Parts in a project's `extensions/` folder work as built-in ones do."""

import shutil
from pathlib import Path

import pytest

import terra_site
from terra_site.runner.replay import replay
from tests.support.bundles import said, write_bundle
from tests.support.runs import start, wait_until

EXCLAIMED = "select value from measures where measure = 'exclamation_share' and agent is null"
CHARTS = Path("site/runs/one/charts.html")
TOOL = '''
from terra_site.extend import Act, Family
FAMILY = Family("Music")
@FAMILY.tool()
def whistle(act: Act) -> None:
    """Whistle a tune."""
    act.did("whistles")
'''
IMPORTER = """
from terra_site.extend import Agent, Event, ForeignRun, Importer
def find_runs(files, skip):
    def write(writer):
        writer.append_events([Event(seq=0, step=0, kind="said", actor="a", text="Ahoy.")])
        return {"cast": (Agent(id="a", name="A"),)}
    return [ForeignRun(name="voyage", files=tuple(files), write=write)]
IMPORTER = Importer(format="ship", description="A ship's log", find_runs=find_runs,
                    recognises=lambda path, head: head.startswith("SHIP"))
"""
FINDER = """
from terra_site.extend import Episode, Finder
def find(run):
    return [Episode(kind="opening", seqs=(0,), agents=("ada",), summary="Ada begins.")]
FINDERS = [Finder(kind="opening", title="An opening", rule="The first line.", find=find)]
"""


@pytest.fixture(autouse=True)
def _one_run(project):
    write_bundle(Path("runs/one"), [said("ada", "Oh!"), said("bo", "Why?"), said("bo", "So?")])


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_an_edit_reaches_the_next_query_and_the_next_build(exclaim):
    assert terra_site.Archive().sql(EXCLAIMED) == [{"value": 1 / 3}]
    terra_site.build()
    assert "Exclamations" in CHARTS.read_text()
    edit(exclaim, '"!"', '"?"')
    edit(exclaim, "Exclamations", "Questionings")
    assert terra_site.Archive().sql(EXCLAIMED) == [{"value": 2 / 3}]
    terra_site.build()
    assert "Questionings" in CHARTS.read_text()


def test_a_build_uses_its_own_projects_extensions_in_its_workers_too(
    exclaim, tmp_path, monkeypatch
):
    monkeypatch.setattr("terra_site.site.building.workers.WORTH_WORKERS", 0)
    shutil.copytree("runs/one", "runs/two")
    monkeypatch.chdir(tmp_path.parent)
    site = terra_site.build(tmp_path / "runs", tmp_path / "site", project=tmp_path).path
    assert ["Exclamations" in path.read_text() for path in site.glob("runs/*/charts.html")] == [
        True
    ] * 2
    edit(exclaim, '"!" in line.text', "1 / 0")
    with pytest.raises(terra_site.BadInput, match=r"exclaim.py:5: ZeroDivisionError"):
        terra_site.build(tmp_path / "runs", tmp_path / "site", project=tmp_path)


@pytest.mark.slow
def test_serve_rebuilds_when_an_extension_is_saved(exclaim, tmp_path):
    server = start(tmp_path, "serve", "--port", "0")
    try:
        wait_until(CHARTS.exists)
        edit(exclaim, "Exclamations", "Outbursts")
        wait_until(lambda: CHARTS.exists() and "Outbursts" in CHARTS.read_text())
    finally:
        server.kill()
        server.communicate()


def test_a_finder_and_an_importer_are_found(project):
    (project / "my-finder.py").write_text(FINDER)
    (project / "ship.py").write_text(IMPORTER)
    assert terra_site.Archive().sql("select summary from episodes") == [{"summary": "Ada begins."}]
    Path("log.csv").write_text("SHIP\nspeaker,text\nA,Ahoy.")
    assert terra_site.import_paths(["log.csv"]).imported == [Path("runs/voyage")]


def test_a_new_tool_is_offered_in_new_towns_only(project):
    earlier = terra_site.run("town", steps=2)
    (project / "music.py").write_text(TOOL)
    later = terra_site.run("town", steps=2)
    offered = ["Whistle a tune" in "".join(run.parts.values()) for run in (earlier, later)]
    assert offered == [False, True]
    assert [replay(run).steps for run in (earlier, later)] == [2, 2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MEASURES = [", "MEASURES = [[", "exclaim.py:8: SyntaxError"),
        ("import Run,", "import Walk, Run,", "exclaim.py:1: ImportError"),
        ("line.text", "line.words", "exclaim.py:5: AttributeError"),
        ('unit="share",', "", "exclaim.py:9: TypeError"),
        ("    )\n]", "    )\n][0]", "exclaim.py:8: MEASURES should be a list"),
        ("    )\n]", "    ), 7\n]", "exclaim.py:8: MEASURES holds int, where Measure belongs"),
        ("exclamation_share", "words_per_line", "exclaim.py:8: the name 'words_per_line' is taken"),
    ],
)
def test_a_broken_extension_is_named_with_file_and_line(exclaim, command, old, new, message):
    edit(exclaim, old, new)
    result = command("sql", EXCLAIMED)
    assert result.exit_code == 2
    assert result.stderr.startswith(f"extensions/{message}")
    assert command("verify").exit_code == 0


def test_a_scenario_cannot_take_a_built_in_name(auction, command):
    edit(auction / "scenario.py", 'name="auction"', 'name="town"')
    assert "the name 'town' is taken already" in command("run", "town").stderr


def test_a_package_may_import_what_its_modules_declare(auction):
    (auction / "__init__.py").write_text(
        "from .findings import MEASURES\nfrom .scenario import SCENARIO"
    )
    terra_site.run("auction")
    assert len(terra_site.Archive().sql("from measures where measure = 'overpaid_share'")) == 5


def test_code_in_a_bundle_is_never_loaded(exclaim, tmp_path, monkeypatch):
    shutil.move("extensions", "runs/one")
    monkeypatch.chdir("runs/one")
    assert terra_site.Archive(tmp_path / "runs").sql(EXCLAIMED) == []


def test_a_scenarios_own_setting_called_prompts_keeps_its_meaning(auction, command):
    assert "act.md" in command("prompts", "auction").stdout
    source = auction / "world.py"
    own = 'class AuctionConfig(RunConfig):\n    prompts: str = "terse"\n'
    source.write_text(source.read_text().replace("class AuctionConfig(RunConfig):\n", own))
    assert terra_site.run("auction", steps=2).config()["prompts"] == "terse"
