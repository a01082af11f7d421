"""The names, flags, views and addresses that a release's manual shows keep working."""

import re

import pytest

import terra_site
from terra_site import extend
from terra_site.cli import main
from tests.released.conftest import RELEASES

FOR_EXTENSIONS = """
Act Action Agent BadInput BundleWriter Decision Draft Episode Event Facts Family File Finder
ForeignRun Form Importer Inputs Kind Link Measure Mind Page Panel Place Prompts Refused Remark
Request Run RunConfig RunView Scenario Seat Section SiteView Stage StatelessMind Tally Turn Value
World facts_of once_per_run packaged_prompts ratio_measure seeded stored_facts
"""
DOCUMENTED_ADDRESS = re.compile(
    r"""(index|search|compare)\.html | robots\.txt | sitemap\.xml
    | experiments/(rooms|questionnaire)\.html
    | (studies|rubrics)/[^/]+/index\.html
    | runs/[^/]+/(index|prompt|quotes|episodes|charts|map|world|agents/.+|transcript/\d+)\.html
    | runs/[^/]+/lines\.csv""",
    re.VERBOSE,
)


def test_every_name_for_extensions_is_there():
    assert [name for name in FOR_EXTENSIONS.split() if not hasattr(extend, name)] == []


def test_the_first_manuals_measure_imports_from_where_it_did():
    from terra_site.analysis.measure import ratio_measure
    from terra_site.analysis.run import Run
    from terra_site.analysis.tally import Tally

    assert (ratio_measure, Run, Tally) == (extend.ratio_measure, extend.Run, extend.Tally)


def test_the_manuals_python_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bundle = terra_site.run("village", steps=8)
    terra_site.build(out="site")
    assert (tmp_path / "site/runs/village/index.html").is_file()
    archive = terra_site.Archive("runs")
    rows = archive.sql("select kind, count(*) as n from events group by kind")
    lines = sum(row["n"] for row in rows)
    assert lines == len(list(bundle.events())) == len(archive.relation("events").fetchall())
    assert archive.search("kind:planned").total == 30

    terra_site.export_runs(["village"], "table", "lines.csv")
    terra_site.import_paths(["lines.csv"], "imported")
    assert terra_site.Archive("imported").sql("select count(*) as n from events") == [{"n": lines}]

    with pytest.raises(terra_site.BadInput, match=r"absent\.yml"):
        terra_site.run_study("absent.yml")
    assert issubclass(terra_site.BadInput, terra_site.TerraError)
    assert issubclass(terra_site.Paused, terra_site.TerraError)


def test_every_command_keeps_its_flags(interface):
    for name, released in interface["flags"].items():
        flags = {flag for p in main.commands[name].params for flag in (*p.opts, *p.secondary_opts)}
        assert {flag for flag in released if flag.startswith("-")} <= flags, name


def test_every_view_keeps_its_columns(interface):
    archive = terra_site.Archive("runs")
    for view, released in interface["views"].items():
        columns = [row["column_name"] for row in archive.sql(f"describe {view}")]
        assert columns[: len(released)] == released, view


@pytest.mark.parametrize("name", RELEASES)
def test_every_documented_address_is_still_built(site_of, name):
    site, interface = site_of(name)
    documented = list(filter(DOCUMENTED_ADDRESS.fullmatch, interface["addresses"]))
    assert len(documented) > 100
    assert [address for address in documented if not (site / address).is_file()] == []
    assert 'id="e2"' in (site / "runs/table/transcript/1.html").read_text()
