import json

import pytest
from rich.cells import cell_len

from terra_site.bundle import Attempt, Bundle, Call, Status
from terra_site.bundle.calls import Outcome
from terra_site.bundle.manifest import Lineage, Source, StudyMembership
from terra_site.bundle.writer import BundleWriter
from terra_site.cli.listing import fitted
from tests.support.bundles import agent, said, write_bundle

MODEL = agent("ada", model="alpha/large-1", scripted=False)
MOCK = agent("bo", model="alpha/small-1", scripted=False, mock=True)


def add_calls(path, *costs):
    with BundleWriter(path) as writer:
        for step, cost in enumerate(costs):
            key = {"step": step, "agent": "ada", "purpose": "act", "ordinal": 0}
            writer.append_call(
                Call(call=f"{step}:ada:act:0", **key, model="m", outcome=Outcome.OK, cost=cost)
            )
        writer.update_manifest()


@pytest.fixture
def runs(project):
    def write(id, costs, cast=(MODEL,), **fields):
        write_bundle(project / "runs" / id, [said("ada", "Hello.")], cast, **fields)
        add_calls(project / "runs" / id, *costs)

    write("dear", [2.0, 3.0], created="2026-03-01T23:30:00-02:00", study=StudyMembership(id="s"))
    write("fork", [2.0, 1.5], created="2026-03-01", lineage=Lineage(parent="dear", at_step=1))
    write("log", [], source=Source(file="a", format="csv", digest=""), collection="Were\x1b[2J\nw")
    write("mixed", [1.0, None], cast=[MODEL, MOCK], scenario="village", status=Status.PAUSED)
    write("unpriced", [None], cast=[agent("ada")])
    return project / "runs"


def listed(command, *arguments, code=0):
    rows = json.loads(command("list", "--json", *arguments, code=code).stdout)
    return {row["run"]: row for row in rows}


def test_a_cost_is_the_runs_own_and_never_a_false_zero(command, runs):
    costs = {id: row["cost"] for id, row in listed(command).items()}
    assert costs == {"dear": 5.0, "fork": 1.5, "log": None, "mixed": 1.0, "unpriced": None}
    _, dear, _, log, mixed, unpriced = command("list").stdout.splitlines()
    assert "2026-03-02" in dear
    assert "at least $1.00 (part mock)" in mixed
    assert "not recorded (scripted)" in unpriced
    assert r"Were\x1b[2J w" in log


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--collection WERE", "log"),
        ("--study s", "dear"),
        ("--status Paused --status failed", "mixed"),
        ("--scenario village", "mixed"),
        ("--model SMALL", "mixed"),
        ("--model large --status complete", "dear fork log"),
        ("--since 2026-03-02", "dear"),
        ("--scenario town", ""),
        ("--sort cost", "mixed fork dear log unpriced"),
        ("--sort date --reverse", "dear fork log mixed unpriced"),
    ],
)
def test_filters_and_order(command, runs, arguments, expected):
    assert list(listed(command, *arguments.split())) == expected.split()


def test_damaged_runs_are_named_among_the_rest(command, runs):
    listed(command)
    (runs / "dear/manifest.json").write_text("{")
    (runs / "fork/calls.jsonl").write_text("oops\n")
    statuses = [row["status"] for row in listed(command, code=1).values()]
    assert statuses == ["damaged", "damaged", "complete", "paused", "complete"]
    assert "calls.jsonl:1" in command("list", code=1).stderr


def test_calls_are_read_again_only_when_a_run_changes(command, runs, monkeypatch):
    listed(command)
    with BundleWriter(runs / "dear") as writer:
        writer.append_attempt(
            Attempt(call="2:ada:act:0", model="m", cause="timeout", error="", seconds=1, cost=0.5)
        )
    read, calls = set(), Bundle.calls
    monkeypatch.setattr(Bundle, "calls", lambda bundle: read.add(bundle.id) or calls(bundle))
    assert listed(command)["dear"]["cost"] == 5.5
    assert read == {"dear"}


@pytest.mark.parametrize(
    ("config", "progress"), [({"days": 3}, "day 1 of 3"), ({"steps": 9}, "1 of 9 steps")]
)
def test_an_unfinished_run_shows_how_far_it_has_got(command, runs, config, progress):
    with BundleWriter(runs / "mixed") as writer:
        writer.replace_config(config)
    assert progress in command("list").stdout


@pytest.mark.parametrize("room", [80, 100, 140, 250])
def test_the_table_fits_a_terminal_and_keeps_ids_and_labels_whole(command, runs, room):
    row = dict.fromkeys(command("list").stdout.splitlines()[0].split(), "not recorded")
    row |= {"run": "r" * 40, "collection": "村" * 40, "title": "t" * 300, "cost": "$1.00 (mock)"}
    lines = list(fitted([row], room))
    assert max(map(cell_len, lines)) <= room
    assert all(row[name] in "".join(lines) for name in ("run", "cost"))
