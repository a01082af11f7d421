"""The manual's auction, as a project's folder and as an installed package."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import terra_site
from terra_site.gateway.pacing.pool import outside_any_loop
from terra_site.runner.replay import replay
from tests.support.providers import MockProviders
from tests.support.runs import events_bytes, write_config

BIDDERS = [{"model": "scripted/bold", "agents": 2}, {"model": "scripted/wary", "agents": 2}]
OVERPAID = "select run, value, n from measures where measure = 'overpaid_share' and agent is null"


def study(folder, **settings):
    design = {"replicates": 3, "primary_measures": ["overpaid_share", "words_per_line"]}
    return write_config(folder, "bids", scenario="auction", models=BIDDERS, **design, **settings)


def test_it_runs_replays_and_has_its_measure_and_page_on_its_own_runs(auction, page):
    bundle = terra_site.run("auction")
    terra_site.run("village", steps=2)
    assert replay(bundle).steps == 8
    sales = [event.data for event in bundle.events() if event.kind == "auction.sold"]
    overpaid = sum(sale["price"] > sale["worth"] for sale in sales) / 8
    assert terra_site.Archive().sql(OVERPAID) == [{"run": "auction", "value": overpaid, "n": 8}]
    site = terra_site.build().path.resolve()
    assert [path.parent.name for path in site.glob("runs/*/sales.html")] == ["auction"]
    page.goto((site / "runs/auction/index.html").as_uri())
    page.get_by_role("link", name="Sales", exact=True).click()
    page.get_by_role("link", name="8", exact=True).click()
    assert f"for a jar that holds {sales[-1]['worth']}" in page.locator(":target").inner_text()


def test_a_served_model_can_play_it(auction, tmp_path, command):
    with MockProviders() as server:
        config = write_config(tmp_path, scenario="auction", models=[server.group(agents=2)], lots=2)
        assert command("run", str(config), "--dry-run").exit_code == 0
        assert [call.outcome for call in terra_site.run(config).calls()] == ["ok"] * 4


def test_its_runs_read_and_build_without_it(auction, tmp_path, command):
    terra_site.run_study(study(tmp_path))
    studied = terra_site.build().path / "studies/bids/index.html"
    assert "Jars bought too dear" in studied.read_text()
    correction = re.search(r"corrected for (\d+) comparison", studied.read_text())
    shutil.rmtree(auction)
    site = terra_site.build().path
    assert "for a jar that holds" in (site / "runs/bids-01/transcript/1.html").read_text()
    assert not (site / "runs/bids-01/sales.html").exists()
    assert "overpaid_share" in studied.read_text()
    later = re.search(r"corrected for (\d+) comparison", studied.read_text())
    assert int(later[1]) >= int(correction[1])
    assert terra_site.Archive().search("kind:auction.sold").total == 24
    assert "Add the extension" in command("replay", "bids-01").stderr


@pytest.mark.slow
def test_it_works_as_an_installed_package(example, tmp_path, terra):
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--target", tmp_path / "packages"]
    source = shutil.copytree(example, tmp_path / "source")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *options, source], check=True)
    shutil.rmtree(source)
    path = {"PYTHONPATH": f"{tmp_path / 'packages'}:{Path(terra_site.__file__).parents[1]}"}
    assert terra("run", "auction", env=path).returncode == 0
    assert terra("build", env=path).returncode == 0
    assert (
        "Install the extension <code>auction<"
        in (tmp_path / "site/runs/auction/data.html").read_text()
    )
    assert "8 of 8 jars" in (tmp_path / "site/runs/auction/sales.html").read_text()
    assert "Jars bought too dear" in (tmp_path / "site/runs/auction/charts.html").read_text()


@pytest.mark.slow
def test_it_is_sent_to_workers_that_lack_it(example, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with outside_any_loop(lambda: distributed.LocalCluster(host="127.0.0.1", **options)) as cluster:
        monkeypatch.chdir(shutil.copytree(example, tmp_path / "project"))
        address = cluster.scheduler_address
        remote = outside_any_loop(lambda: terra_site.run_study(study(tmp_path), cluster=address))
    local = terra_site.run_study(study(tmp_path), runs="local")
    assert [events_bytes(b.path) for b in remote] == [events_bytes(b.path) for b in local]


def test_its_data_page_names_it_and_gives_steps_that_work(auction, command, page, monkeypatch):
    terra_site.run("auction")
    Path("extensions/music.py").write_text(
        "from terra_site.extend import Family\nFAMILY = Family('Music')"
    )
    assert terra_site.run("town", steps=1).manifest.extensions == ("extensions/music.py",)
    terra_site.run("village", steps=1)
    home = shutil.move(auction, auction.parents[1] / "sent")
    site = terra_site.build().path.resolve()
    assert "extension" not in (site / "runs/village/data.html").read_text()
    page.goto((site / "runs/auction/data.html").as_uri())
    place = page.locator("li", has_text="Put the extension").locator("code").inner_text()
    assert place == "extensions/auction"
    shutil.copytree(home, Path("reader", place))
    shutil.copy(site / "runs/auction/auction.terra.zip", "reader")
    monkeypatch.chdir("reader")
    lines = "\n".join(page.locator("pre", has_text="terra ").all_inner_texts()).splitlines()
    commands = [line.split()[1:] for line in lines if line.startswith("terra ")]
    assert [command(*arguments).exit_code for arguments in commands] == [0, 0, 0]
