import csv
import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from scipy import stats

import terra_site
from terra_site.analysis.comparing.statistics import paired, welch
from terra_site.bundle import Bundle, StudyDesign, StudyMembership
from terra_site.gateway.pacing.budget import spent_by
from terra_site.gateway.pacing.pool import outside_any_loop
from tests.support.bundles import agent, said, write_bundle
from tests.support.providers import Answer, Fault, MockProviders
from tests.support.runs import events_bytes, wait_until, write_config

PRICED = {"agents": 2, "price": {"input": 1, "output": 1}, "max_tokens": 100}


def test_rotation_gives_each_model_each_persona_equally_often(tmp_path):
    config = write_config(tmp_path, replicates=6, rotate=True, steps=1)
    bundles = terra_site.run_study(config, runs=tmp_path / "runs", jobs=3)
    seats = Counter((member.id, member.model) for b in bundles for member in b.manifest.cast)
    assert (len(seats), set(seats.values())) == (6 * 3, {2})
    assert len({bundle.manifest.seed for bundle in bundles}) == 6


def test_one_failed_run_stops_no_other_and_the_same_command_finishes_it(tmp_path):
    runs = tmp_path / "runs"
    with MockProviders(lambda _: Fault(400, "Malformed.")) as server:
        conditions = {"scripted": {}, "served": {"models": [server.group(agents=2)]}}
        config = write_config(tmp_path, replicates=2, steps=2, conditions=conditions)
        with pytest.raises(terra_site.TerraError, match="mine-served-01"):
            terra_site.run_study(config, runs=runs, jobs=2)
        assert Bundle(runs / "mine-scripted-02").manifest.status == "complete"
        terra_site.build(runs, tmp_path / "site", project=tmp_path)
        assert "2 runs not counted" in (tmp_path / "site/studies/mine/index.html").read_text()
        server.respond = lambda _: None
        assert {b.manifest.status for b in terra_site.run_study(config, runs=runs)} == {"complete"}


def test_runs_share_one_budget(tmp_path):
    with MockProviders(lambda r: Answer(r.usual_text(), input_tokens=1000)) as server:
        models = [server.group(**PRICED)]
        config = write_config(tmp_path, replicates=4, steps=20, budget_usd=0.03, models=models)
        with pytest.raises(terra_site.Paused, match="higher --budget"):
            terra_site.run_study(config, runs=tmp_path / "runs", jobs=4)
    assert 0.02 < sum(map(spent_by, terra_site.Archive(tmp_path / "runs").bundles())) <= 0.03


def test_runs_share_one_limit(tmp_path):
    with MockProviders(latency=0.02) as server:
        settings = {"models": [server.group(**PRICED)], "limits": {"concurrency": 2}}
        config = write_config(tmp_path, replicates=4, steps=4, budget_usd=5, **settings)
        terra_site.run_study(config, runs=tmp_path / "runs", jobs=4)
    assert server.most_in_flight == 2


def test_a_changed_study_never_mixes_with_its_earlier_runs(tmp_path):
    terra_site.run_study(write_config(tmp_path, replicates=1, steps=1), runs=tmp_path)
    assert (
        len(terra_site.run_study(write_config(tmp_path, replicates=2, steps=1), runs=tmp_path)) == 2
    )
    with pytest.raises(terra_site.BadInput, match=r"other settings \(steps\)"):
        terra_site.run_study(write_config(tmp_path, replicates=2, steps=2), runs=tmp_path)


@pytest.mark.parametrize(("replicates", "told"), [(2, "Too few runs"), (6, "Enough runs")])
def test_a_dry_run_says_whether_there_are_enough_runs(command, tmp_path, replicates, told):
    result = command("study", write_config(tmp_path, replicates=replicates, steps=1), "--dry-run")
    assert told in result.stdout
    assert "Each range starts" not in result.stdout
    assert not (tmp_path / "runs").exists()


@pytest.mark.slow
def test_a_study_on_a_cluster_outlives_a_killed_worker(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("terra_site.studies.cluster.SHIFT_SECONDS", 1)

    def cluster():
        return distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )

    with (
        MockProviders() as server,
        outside_any_loop(cluster) as workers,
        ThreadPoolExecutor() as threads,
    ):
        config = write_config(
            tmp_path, replicates=3, steps=10, budget_usd=1, models=[server.group(**PRICED)]
        )
        local = terra_site.run_study(config, runs=tmp_path / "local")
        server.received.clear()
        server.latency = 0.2
        remote = threads.submit(
            terra_site.run_study,
            config,
            runs=tmp_path / "remote",
            cluster=workers.scheduler_address,
        )
        wait_until(lambda: server.in_flight > 2 or remote.done())
        os.kill(next(iter(workers.workers.values())).pid, signal.SIGKILL)
        bundles = remote.result(timeout=300)
    assert [events_bytes(b.path) for b in bundles] == [events_bytes(b.path) for b in local]
    assert "lost" in {attempt.cause for bundle in bundles for attempt in bundle.attempts()}
    assert len(server.received) * 120e-6 <= sum(map(spent_by, bundles)) <= 1


def comparisons(folder, copies=1, runs=4, rotation=2, every=1, **manifest):
    """Of a study in which Beta's lines are about twice as long as Alpha's."""
    design = StudyDesign(
        replicates=runs, rotation_period=rotation, primary_measures=("words_per_line", "crimes")
    )
    for n, run in enumerate(list(design.runs("s"))[::every], 1):
        lines = [said("ada", "word " * 10), said("bo", "word " * (20 + n % 2))]
        study = StudyMembership(id="s", replicate=run.replicate, design=design)
        cast = [agent("ada"), agent("bo", "Beta")]
        write_bundle(folder / "runs" / run.id, lines * copies, cast, study=study, **manifest)
    terra_site.build(folder / "runs", folder / "site", project=folder)
    with (folder / "site/studies/s/comparisons.csv").open(encoding="utf-8-sig") as file:
        return {row["measure"]: row for row in csv.DictReader(file)}


def test_duplicating_every_line_narrows_no_interval(tmp_path):
    once, tenfold = (comparisons(tmp_path / str(n), n)["words_per_line"] for n in (1, 10))
    assert once["verdict"] == "supported"
    assert once == tenfold


def test_two_runs_are_too_few_and_unrotated_labs_support_nothing(tmp_path):
    assert comparisons(tmp_path / "two", runs=2)["words_per_line"]["verdict"] == "too few runs"
    assert (
        comparisons(tmp_path / "fixed", rotation=1)["words_per_line"]["verdict"] == "not supported"
    )


def test_runs_that_all_have_one_casting_support_nothing_though_the_study_rotates(tmp_path):
    row = comparisons(tmp_path, runs=8, every=2)["words_per_line"]
    assert float(row["p"]) < 0.001
    assert row["verdict"] == "not supported"


def test_no_crime_in_three_runs_is_a_count_and_an_exposure(tmp_path):
    row = comparisons(tmp_path, runs=3, facts={"town": {}})["crimes"]
    assert (row["verdict"], row["low"], row["d"]) == ("not supported", "", "")
    page = (tmp_path / "site/studies/s/index.html").read_text()
    assert "0 against 0, in 3 and 3 living agent-days" in page


def test_the_tests_agree_with_scipys():
    first, second = [1.0, 4, 2, 8, 5], [1.5, 2, 2.5, 3, 3.5]
    for ours, theirs in (
        (welch(first, second), stats.ttest_ind(first, second, equal_var=False)),
        (paired(list(zip(first, second, strict=True))), stats.ttest_rel(first, second)),
    ):
        assert (ours.t, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))
        assert ours.interval() == pytest.approx(tuple(theirs.confidence_interval()))
