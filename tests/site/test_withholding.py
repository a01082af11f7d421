import os
import re
import zipfile

import pytest

import terra_site
from terra_site.bundle import Bundle, Lineage
from terra_site.bundle.journal import DamagedBundle
from terra_site.bundle.manifest import Source, StudyDesign, StudyMembership
from terra_site.runner.replay import replay
from terra_site.site.building.output import write_zip
from tests.site.projects import build, built, everything_in, write
from tests.support.bundles import agent, said, write_bundle
from tests.support.runs import write_config

OURS = [
    "Material",
    "class",
    "div",
    "search",
    "said",
    "user",
    "text",
    "data",
    "type",
    "day",
    "index",
]


@pytest.mark.slow
def test_a_word_of_terras_own_code_stops_nothing_and_breaks_no_page(project, page):
    terra_site.run(write_config(project, steps=12), runs=project / "runs")
    rules = ", ".join([*OURS, "amp", "bar", "color", "06:00", r"{regex: '\d{4}'}"])
    write(project, {"publish.yml": f"redact: [{rules}]"})
    site = build(project)
    page.goto((site / "search.html").as_uri() + "?q=river")
    page.wait_for_selector("a[data-hit]")
    page.goto((site / "runs/mine/charts.html").as_uri())
    page.wait_for_selector(".js-plotly-plot")


def test_rules_warn_of_no_match_and_of_longer_words_on_every_build(project):
    write_bundle(project / "runs/chat", [said("ada", "Ann and Annie ring 02071234567 at 12:30.")])
    write(project, {"publish.yml": "redact:\n- Ann\n- 02071234567\n- 12:30\n- Nobdy"})
    for site in (built(project), built(project)):
        longer, unused = site.warnings
        assert re.search(r"publish\.yml:2: .*left: annie\.$", longer)
        assert re.search(r"publish\.yml:5: .*'Nobdy' matches nothing", unused)
    page = (site.path / "runs/chat/transcript/1.html").read_text()
    assert "[redacted] and Annie ring [redacted] at [redacted]." in page


def test_an_unchanged_rebuild_neither_verifies_nor_reads_a_runs_files(project, monkeypatch):
    write(project, {"publish.yml": "redact: [river]"})
    build(project)
    for name in ("published.require_undamaged", "last_pass._blanked"):
        monkeypatch.setattr(f"terra_site.site.withholding.{name}", lambda *_: pytest.fail("again"))
    build(project)


def test_damage_stops_the_build_unless_the_run_is_excluded(project):
    build(project)
    events = project / "runs/talk/events.jsonl"
    before = events.stat()
    events.write_bytes(events.read_bytes().replace(b"river", b"liver"))
    os.utime(events, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(DamagedBundle, match=r"talk.events\.jsonl"):
        build(project)
    (project / "runs/talk/manifest.json").unlink()
    with pytest.raises(DamagedBundle, match=r"talk.manifest\.json"):
        build(project)
    write(project, {"publish.yml": "exclude: [talk]"})
    assert built(project).runs == 0


def test_choices_under_a_near_name_are_read_or_refused(project):
    write(project, {"publish.yaml": "exclude: [talk]"})
    with pytest.raises(terra_site.BadInput, match="only one is read"):
        build(project)
    (project / "publish.yml").unlink()
    assert built(project).runs == 0
    path = project / "publish.yaml"
    for name in ("publish.yml.txt", "docs/publish.yml"):
        path = path.rename(project / name)
        with pytest.raises(terra_site.BadInput, match="would not be read"):
            build(project)


def test_a_zip_goes_once_it_is_not_the_site(project):
    packed = write_zip(build(project))
    assert built(project).removed_zip is None
    write(project, {"publish.yml": "redact: [river]"})
    assert built(project).removed_zip == packed
    assert not packed.exists()
    with zipfile.ZipFile(packed, "w") as mine:
        mine.writestr("mine", "")
    assert built(project).removed_zip is None


def test_an_excluded_runs_id_is_on_no_study_nor_on_its_fork_which_replays(project, command):
    parent = terra_site.run(write_config(project, "qzpilot", steps=4), runs=project / "runs")
    command("fork", parent.id, "--at", 2, "--id", "second")
    command("fork", "second", "--at", 3, "--id", "third")
    study = StudyMembership(id="trial", replicate=1, design=StudyDesign(replicates=2))
    for run in ("trial-01", "trial-02"):
        write_bundle(project / "runs" / run, [said("ada", "Hello.")], study=study)
    write(project, {"publish.yml": "exclude: [qzpilot, trial-02]"})
    site = build(project)
    published = everything_in(site)
    assert [run for run in (b"qzpilot", b"trial-02") if run in published] == []
    pack = site / "runs/second/second.terra.zip"
    [path] = terra_site.import_paths([pack], project / "new").imported
    assert replay(Bundle(path)).steps == 4


def test_a_hidden_quote_is_hidden_in_the_runs_kin(project):
    events = [said("ada", "I believe that the river remembers every one of us.")]
    write_bundle(project / "runs/one", events)
    for fork in ("two", "three"):
        write_bundle(project / "runs" / fork, events, lineage=Lineage(parent="one", at_step=1))
    assert "<blockquote>" in (build(project) / "runs/three/quotes.html").read_text()
    write(project, {"publish.yml": "quotes: {hide: [{run: two, seq: 0}]}"})
    site = build(project)
    for run in ("one", "two", "three"):
        assert "<blockquote>" not in (site / f"runs/{run}/quotes.html").read_text()


def test_pins_quotes_and_links_that_hold_a_redacted_name_still_work(project):
    cast = [agent("zoe-quill", name="Zoe Quill")]
    write_bundle(project / "runs/chat", [said("zoe-quill", "I am Zoe Quill, and I bake.")], cast)
    pin = "quotes: {pin: [{run: chat, seq: 0, words: am Zoe Quill}]}"
    essay = """## Zoe Quill's day\n\n[Her page](runs/chat/agents/zoe-quill.html)
[Up](#zoe-quills-day)
{{ quote("chat", 0, "Quill, and I bake") }}\n\nZoe Quill: baker"""
    write(project, {"publish.yml": f"redact: [Zoe Quill]\n{pin}", "docs/essay.md": essay})
    site = built(project)
    page = (site.path / "essay.html").read_text()
    assert site.warnings == []
    assert '<a href="runs/chat/agents/redacted-1.html">Her page' in page
    assert all(part in page for part in ('id="redacteds-day"', '"#redacteds-day">Up', ": baker"))
    assert "<q>[redacted], and I bake</q>" in page
    assert ">am [redacted]</p>" in (site.path / "index.html").read_text()
    assert b"quill" not in everything_in(site.path)


def test_a_fork_is_shown_with_its_own_parent_under_that_runs_id_here(project):
    events = [said("ada", "Hello.")]
    write_bundle(project / "runs/one", events, identity="a" * 32)
    write_bundle(project / "runs/qzmoved", events, identity="b" * 32)
    lineage = Lineage(parent="one", parent_identity="b" * 32, at_step=0)
    write_bundle(project / "runs/two", [said("ada", "Bye.")], lineage=lineage)
    assert "Parent: qzmoved" in (build(project) / "runs/two/fork.html").read_text()
    write(project, {"publish.yml": "exclude: [qzmoved]"})
    assert b"qzmoved" not in everything_in(build(project))


def test_a_run_in_progress_and_a_clone_with_converted_line_ends_are_redacted(project):
    write_bundle(project / "runs/live", [said("ada", "The qzriver.")], status="running")
    write_bundle(project / "runs/clone", [said("ada", "The qzriver.")])
    for path in (project / "runs/clone").glob("*.json*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write(project, {"publish.yml": "redact: [qzriver]"})
    assert b"qzriver" not in everything_in(build(project))


def test_numbers_go_however_they_are_spaced_and_a_names_parts_are_listed(project):
    data = {"account": 482100, "amount": 482100.0, "more": [{"tel": 2071234567}], "qzage": 47}
    lines = [
        said("ada", "Ring Marta Crumb on (020) 7123 4567, or 02071234567. Marta owes 482,100."),
        {"kind": "acted", "actor": "ada", "text": "Ada pays.", "data": data | {"kept": 482101}},
    ]
    write_bundle(project / "runs/chat", lines)
    write(project, {"publish.yml": "redact: [Marta Crumb, 020 7123 4567, 482100, 47]"})
    site = built(project)
    published = everything_in(site.path)
    assert re.findall(rb'7123 ?4567|482,?100|"qzage":47', published) == []
    assert b'"kept":482101' in published
    [warning] = site.warnings
    assert "'Marta Crumb' is blanked only in full. These are left: Marta." in warning


def test_a_fork_or_a_repeat_names_no_excluded_run(project, command, monkeypatch):
    monkeypatch.chdir(project)
    command("run", write_config(project, "qzpilot", steps=2, title="The qzmerger"))
    command("fork", "qzpilot", "--at", 1)
    command("run", "qzpilot")
    write(project, {"publish.yml": "exclude: [qzpilot]"})
    for how in ("fork", "repeat"):
        with pytest.raises(terra_site.BadInput, match=f"qzpilot-{how}: .*Rename the folder"):
            build(project)
        (project / f"runs/qzpilot-{how}").rename(project / "runs" / how)
    site = built(project)
    published = everything_in(site.path)
    assert (site.runs, b"qzpilot" in published, b"qzmerger" in published) == (3, False, False)
    assert b"withheld-1 (fork at step 1)" in published


def test_exclusion_covers_a_runs_copies_whether_they_are_longer_or_shorter(project):
    lines = [{"kind": "narrated", "text": "Begin."}, *(said("ada", f"qzplan {n}") for n in "abc")]
    source = Source(file="log.csv", format="table", digest="")
    kept = {"secret": lines[:3], "same": lines[:3], "grown": lines, "early": lines[:2]}
    kept |= {"opening": lines[:1], "other": [lines[0], said("ada", "Hello.")]}
    for run, events in kept.items():
        write_bundle(project / "runs" / run, events, [agent("ada")], source=source)
    write(project, {"publish.yml": "exclude: [secret]"})
    site = built(project)
    assert b"qzplan" not in everything_in(site.path)
    assert {path.name for path in site.path.glob("runs/*/")} == {"talk", "opening", "other"}
    assert "same is the same run as the excluded secret, and is left out too." in site.warnings
