"""Terra writes Plotly's figures as plain data, so Plotly itself checks them here."""

import json
import re

import plotly.graph_objects as go
import pytest

import terra_site
from tests.site.projects import readable

FIGURES = re.compile(r'<script type="application/json">\s*(\[\[.*?)</script>', re.DOTALL)


def figures_in(site):
    """The page, name and data of each figure."""
    for page in sorted(site.rglob("*.html")):
        for block in FIGURES.findall(page.read_text("utf-8")):
            for name, figure in json.loads(block):
                if "data" in figure:
                    yield page.relative_to(site).as_posix(), name, figure
        for address in re.findall(r'data-figures="([^"]+)"', page.read_text("utf-8")):
            for views in json.loads(readable(address, (site / address).read_bytes())).values():
                yield from ((page.relative_to(site).as_posix(), *view) for view in views.items())


def fault_in(figure):
    try:
        go.Figure(figure)
    except ValueError as fault:
        return str(fault).strip()[:300]
    return None


@pytest.mark.slow
@pytest.mark.parametrize("release", ["format-1"], indirect=True)
def test_plotly_accepts_every_figure_of_a_site(release):
    terra_site.build(out=release / "built")
    figures = list(figures_in(release / "built"))
    assert {page for page, _, _ in figures} >= {
        "collections/village/index.html",
        "essay.html",
        "experiments/questionnaire.html",
        "experiments/rooms.html",
        "runs/questionnaire/answers.html",
        "runs/rooms/walk.html",
        "runs/table/charts.html",
        "runs/town/town.html",
        "runs/village/charts.html",
        "studies/study/index.html",
    }
    faults = {(page, name, fault) for page, name, data in figures if (fault := fault_in(data))}
    assert faults == set()


@pytest.mark.parametrize(
    "figure", [{"data": [{"mode": "dots"}]}, {"data": [], "layout": {"hieght": 300}}]
)
def test_a_misspelt_figure_is_a_fault(figure):
    assert fault_in(figure)
