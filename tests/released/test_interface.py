"""A program written against a released Terra keeps working."""

import terra_site
from terra_site.cli import main


def test_every_command_keeps_its_flags(interface):
    for name, released in interface["flags"].items():
        flags = {flag for p in main.commands[name].params for flag in (*p.opts, *p.secondary_opts)}
        assert {flag for flag in released if flag.startswith("-")} <= flags, name


def test_every_view_keeps_its_columns(interface):
    archive = terra_site.Archive("runs")
    for view, released in interface["views"].items():
        columns = [row["column_name"] for row in archive.sql(f"describe {view}")]
        assert columns[: len(released)] == released, view


def test_the_manuals_python_example_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bundle = terra_site.run("village", steps=8)
    site = terra_site.build(out="site")
    archive = terra_site.Archive("runs")
    rows = archive.sql("select kind, count(*) as n from events group by kind")
    assert sum(row["n"] for row in rows) == len(list(bundle.events()))
    assert archive.search("kind:planned").total == 30
    assert (site.runs, archive.bundle("village").id) == (1, "village")
    assert issubclass(terra_site.BadInput, terra_site.TerraError)
    assert issubclass(terra_site.Paused, terra_site.TerraError)
