"""A program written against a released Terra keeps working."""

import inspect
from enum import EnumType
from importlib import import_module

import pytest

import terra_site
from terra_site.cli import main


@pytest.mark.parametrize("release", ["format-1"], indirect=True)
def test_every_name_takes_the_arguments_that_it_took(interface):
    for module, names in interface["names"].items():
        for name, parameters in names.items():
            value = getattr(import_module(module), name)
            # An enum's signature is Python's own, and differs between its versions.
            if parameters and not isinstance(value, EnumType):
                by_position = [p for p, kind in parameters if kind.startswith("POSITIONAL")]
                by_name = {p: None for p, kind in parameters if kind == "KEYWORD_ONLY"}
                signature = inspect.signature(value)
                signature.bind(*by_position, **by_name)
                assert list(signature.parameters)[: len(by_position)] == by_position, name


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


def test_a_moved_module_is_the_same_module():
    old = import_module("terra_site.site.charts")
    assert old is import_module("terra_site.site.figures.charts")
    assert old.__name__ == old.__spec__.name == "terra_site.site.figures.charts"
