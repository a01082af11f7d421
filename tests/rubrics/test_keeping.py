"""Labels and interviews count for their own run alone, and no writer loses any."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import terra_site
from terra_site.analysis.rubrics.catalogue import rubric_named
from terra_site.analysis.rubrics.notes import notes
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.pack import pack, unpack_all
from terra_site.bundle.store import interview_paths
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import TerraError
from terra_site.judge.sampling import Deal
from terra_site.judge.tables import named_labeller
from tests.support.bundles import said, write_bundle
from tests.support.judges import annotating, by_keyword, rows, write_rubric, write_table, write_talk
from tests.support.providers import Answer, MockProviders
from tests.support.runs import files_of, write_config


def talk(word="Number", lines=30, run="one"):
    write_rubric()
    return write_talk(run, [said("ada", f"{word} {n}.") for n in range(lines)])


def deal(size=1):
    labeller = named_labeller("owner")
    return Deal([Bundle(Path("runs/one"))], rubric_named("refuses"), labeller, size)


def store(command, seqs, value="no", *more):
    table = write_table([("one", seq, value) for seq in seqs])
    return command("annotate", "--rubric", "refuses", "--labels", table, "--as", "owner", *more)


def count(view="labels"):
    return rows(f"select count(*) from {view}")[0][0]


def test_an_answer_adds_to_the_labels_that_were_stored_meanwhile(command):
    talk()
    open_deal = deal(2)
    first, second = open_deal.hand
    dealt = (*first.unit.lines, *second.unit.lines)
    store(command, [*sorted({*range(30)} - {*dealt})[:19], dealt[1]])
    open_deal.answer(first, "yes")
    open_deal.answer(second, None)
    assert count() == 21
    open_deal.answer(first, None)
    assert count() == 20


def test_writers_at_once_lose_no_label(project):
    talk()
    deals = [deal(30) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: deals[n % 3].answer(deals[0].hand[n], "yes"), range(30)))
    assert count() == 30


def test_a_judge_adds_to_what_another_scan_stored_meanwhile(command):
    talk(lines=3)
    path, held_back = Path("runs/one.annotations"), {}

    def respond(received):
        for file, content in held_back.items():
            file.write_bytes(content)
        return by_keyword("never")(received)

    with MockProviders(respond) as server:
        command(*annotating(server))
        [file] = path.glob("*.jsonl")
        held_back[file] = file.read_bytes()
        shutil.rmtree(path)
        command(*annotating(server), "--limit", 1)
    assert count() == 3


def test_a_lower_limit_takes_no_label_of_a_task_away(command):
    bundle = write_talk(events=[said("ada", "Hello.", time=86_400.0 * n) for n in range(3)])
    with MockProviders(lambda received: Answer('{"verdict": "Quiet"}')) as server:
        for limit in (3, 1):
            model = json.dumps(server.group())
            command("annotate", "one", "--task", "days", "--model", model, "--limit", limit)
    assert [len(each.labels) for each in notes(Run(bundle))] == [3]


def test_an_answer_is_not_stored_for_a_run_that_took_the_id_meanwhile(command):
    talk()
    open_deal = deal()
    open_deal.shown(open_deal.hand[0])
    shutil.rmtree("runs/one")
    talk("Other")
    store(command, [0, 1])
    with pytest.raises(TerraError, match="was replaced while"):
        open_deal.answer(open_deal.hand[0], "yes")
    assert rows("select value from labels") == [("no",)] * 2


def test_a_stranger_copied_in_by_hand_neither_gets_nor_overwrites_labels(command, server, project):
    talk(lines=3)
    store(command, [0, 1])
    command(*annotating(server))
    before = files_of(Path("runs/one.annotations"))
    shutil.rmtree("runs/one")
    talk("Other", 3, "two").path.rename("runs/one")
    assert count() == 0
    unpack_all(pack(Bundle(Path("runs/one")), project / "one.zip"), project / "unpacked")
    assert [path.name for path in (project / "unpacked").iterdir()] == ["one"]
    store(command, [2])
    assert count() == 1
    assert files_of(Path("runs/one.earlier-1.annotations")) == before


def test_a_packs_labels_add_to_those_in_the_archive(command, project):
    talk()
    shutil.copytree("runs", "theirs")
    store(command, [0, 1], "no")
    store(command, [1, 2], "yes", "--runs", "theirs")
    command("import", pack(Bundle(Path("theirs/one")), project / "one.terra.zip"))
    assert rows("select value from labels order by seq") == [("no",), ("no",), ("yes",)]


@pytest.mark.parametrize("is_of_a_release", [False, True])
def test_a_new_run_does_not_get_a_removed_runs_interviews(command, project, is_of_a_release):
    config = write_config(project, "lake", steps=2)
    command("run", config)
    command("ask", "lake", "--all", "How are you?")
    if is_of_a_release:
        with BundleWriter(*interview_paths(Path("runs/lake"))) as writer:
            writer.update_manifest(of_run=None)
    before = files_of(Path("runs/lake.annotations"))
    assert count("interviews") == 6
    shutil.rmtree("runs/lake")
    assert "kept in runs/lake.earlier-1.annotations" in command("run", config, "--seed", 7).stderr
    assert count("interviews") == 0
    assert files_of(Path("runs/lake.earlier-1.annotations")) == before
    assert [bundle.id for bundle in terra_site.Archive().bundles()] == ["lake"]


def test_an_interview_that_is_older_than_the_run_is_anothers(project):
    write_talk(created="2026-03-02T00:00:00+00:00")
    for number, day in ((1, "01"), (2, "03")):
        answer = [said(None, "Well?", call="a"), said("ada", day, call="a")]
        path = Path(f"runs/one.annotations/interview-000{number}-abcdef")
        write_bundle(path, answer, created=f"2026-03-{day}T00:00:00+00:00")
    assert rows("select answer from interviews") == [("03",)]
