"""A run that has a reason not to be compared keeps its pages, and counts in no comparison."""

import re
import shutil

from terra_site.bundle import StudyDesign, StudyMembership
from terra_site.bundle.writer import BundleWriter
from tests.support.bundles import agent, said, write_bundle


def figures(site):
    tables = [*site.glob("collections/*/charts/*.csv"), *site.glob("studies/*/*.csv")]
    found = {str(path.relative_to(site)): path.read_text() for path in tables}
    for path in site.glob("across/models/*.html"):
        found[path.name] = re.search(r"How it talks</h2>.*All that it", path.read_text(), re.S)[0]
    return found


def test_the_figures_are_those_of_an_archive_without_it(project, command):
    design = StudyDesign(replicates=4, rotation_period=2, primary_measures=("words_per_line",))
    for run in design.runs("talk"):
        lines = [said("ada", "mill " * 10), said("bo", "bridge " * 3**run.replicate)] * 10
        study = StudyMembership(id="talk", replicate=run.replicate, design=design)
        write_bundle(
            project / "runs" / run.id, lines, [agent("ada"), agent("bo", "Beta")], study=study
        )
    command("build", "--out", "all")
    with BundleWriter(project / "runs/talk-04") as writer:
        facts = writer.bundle.manifest.facts | {"not_compared": "Its clock was wrong."}
        writer.update_manifest(facts=facts)
    command("build", "--out", "marked")
    query = "select distinct n from comparisons where measure = 'words_per_line'"
    assert command("sql", query).output.split() == ["n", "3"]
    shutil.rmtree(project / "runs/talk-04")
    command("build", "--out", "without")
    whole, marked, without = (figures(project / name) for name in ("all", "marked", "without"))
    assert marked == without
    assert len([name for name in marked if name.endswith(".html")]) == 2
    assert all(marked[name] != whole[name] for name in marked if name.endswith(".html"))
    for page in ("runs/talk-04/index.html", "studies/talk/index.html"):
        assert "Its clock was wrong." in (project / "marked" / page).read_text()
