"""Terra's own website: the manual, the essay and the sample runs."""

from pathlib import Path

import pytest

import terra_site
from scripts.reference import pages
from terra_site.bundle import Bundle
from terra_site.bundle.verify import faults_of
from terra_site.cli import main as terra
from terra_site.runner.replay import replay

CHECKOUT = Path(__file__).parent.parent


def test_the_reference_pages_are_current():
    for path, text in pages().items():
        assert path.read_text("utf-8") == text, f"{path.name} is stale. Run `make reference`."


def test_the_reference_holds_the_help_that_each_command_prints(command):
    # Wrapping follows the terminal, so only the words are compared.
    reference = "".join((CHECKOUT / "docs/reference/commands.md").read_text("utf-8").split())
    for name in terra.commands:
        assert "".join(command(name, "--help").output.split()) in reference, name


@pytest.mark.parametrize(
    ("run", "events", "calls", "scripted"),
    [("scripted-village", 888, 644, True), ("smollm2-village", 830, 268, False)],
)
def test_a_bundle_of_format_1_opens_whole(run, events, calls, scripted):
    bundle = Bundle(CHECKOUT / "runs" / run)
    assert faults_of(bundle.path) == []
    assert len(list(bundle.events())) == events
    assert sum(bool(bundle.messages(call)) for call in bundle.calls()) == calls
    assert {agent.scripted for agent in bundle.manifest.cast} == {scripted}


@pytest.mark.parametrize("run", ["scripted-village", "smollm2-village"])
def test_a_sample_replays_for_as_long_as_its_scenario_keeps_its_version(run):
    bundle = Bundle(CHECKOUT / "runs" / run)
    assert replay(bundle).steps == bundle.manifest.steps


def test_the_checkout_builds_its_own_site(tmp_path, page):
    built = terra_site.build(CHECKOUT / "runs", tmp_path / "site", project=CHECKOUT)
    assert built.warnings == []
    page.goto((built.path / "essay.html").as_uri())
    page.locator("article a[href*='smollm2-village/transcript/']").first.click()
    assert "Cited in" in page.locator(":target").inner_text()


def test_the_checkout_builds_any_other_archive(tmp_path):
    terra_site.run("village", runs=tmp_path / "runs", steps=2)
    assert terra_site.build(tmp_path / "runs", tmp_path / "site", project=CHECKOUT).runs == 1
