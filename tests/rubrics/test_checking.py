import json
import os
import pty
import subprocess
import sys
import termios
from pathlib import Path

import numpy as np
import pytest

from terra_site.analysis.rubrics.agreement import kappa_of
from tests.support.bundles import agent, said
from tests.support.judges import annotating, measured, rows, write_rubric, write_table, write_talk
from tests.support.runs import wait_until

BY_HAND = [("one", 0, "no"), ("one", 1, "yes"), ("one", 2, "yes"), ("one", 3, "yes")]


def taking(table, labeller="checker"):
    return "annotate", "--rubric", "refuses", "--labels", table, "--as", labeller


@pytest.fixture
def talk(project):
    write_talk()
    write_rubric()


def test_kappa_is_the_textbooks():
    assert kappa_of(np.array([[20.0, 5], [10, 15]])).value == pytest.approx(0.4)
    # With many units the interval is the large-sample one of Fleiss, Cohen and Everitt.
    many = kappa_of(np.array([[2000.0, 500], [1000, 1500]]))
    assert many == pytest.approx((0.4, 0.3751, 0.4249), abs=0.002)
    near_misses = np.array([[0.0, 5, 0], [0, 0, 5], [0, 0, 0]])
    assert kappa_of(near_misses, np.array([1.0, 2, 3])).value == pytest.approx(1 / 3)


def test_full_agreement_on_a_few_leaves_doubt_and_one_answer_gives_no_kappa():
    assert kappa_of(np.array([[3.0, 0], [0, 3]])).low < 0.6
    assert kappa_of(np.array([[0.0, 0], [0, 50]])) is None


def test_agreement_gives_the_table_the_disputes_and_the_error_by_lab(command, server, talk):
    command(*annotating(server))
    command(*taking(write_table(BY_HAND)))
    [pair] = json.loads(command("agreement", "refuses", "--json").stdout)
    assert [pair[key] for key in ("a", "b", "n", "agreement", "kappa")] == [
        *("openai/gpt-6-luna", "checker", 4, 0.75, 0.5)
    ]
    assert pair["confusion"] == [[2, 0], [1, 1]]
    assert [(each["run"], each["seq"]) for each in pair["disputes"]] == [("one", 2)]
    assert [(each["lab"][:4], each["differ"]) for each in pair["by_lab"]] == [
        *(("Alph", 0.5), ("Beta", 0))
    ]
    printed = command("agreement", "refuses").stdout
    assert "lend me a ladder" in printed
    assert "Against checker (a person): kappa 0.50" in printed
    assert "too few to go by" in printed


def test_measure_by_says_whose_labels_count(command, server, talk):
    command(*annotating(server))
    command(*taking(write_table(BY_HAND)))
    assert measured()[None] == (1 / 3, 6)
    for labeller, value in (("Checker", (0.75, 4)), ("gpt-6-luna", (1 / 3, 6)), ("nobody", None)):
        write_rubric(measure_by=labeller)
        assert measured().get(None) == value
    assert "makes no measure" in command("build").stderr


def test_a_judge_of_its_own_lab_is_warned_of(command, server, project):
    write_talk(cast=[agent("ada", "OpenAI"), agent("bo", "Beta")])
    write_rubric()
    assert "same lab" in command(*annotating(server)).stderr
    assert "shares a lab" in rows("select max(reliability) from measures")[0][0]


@pytest.mark.parametrize(
    "text",
    [
        "My labels\n\nRun;Seq;Value;Note\none;0;No;\n;;;\n"
        "ONE;1.0;Y;\none;2e+00;TRUE;\none;3; yes ;\none;5;;",
        "value\tseq\trun\r\n0\t0\tone\r\n1\t1\tone\r\n1\t2\tone\r\n1\t3\tone\r\n1\t3\tone\r\n",
        "\n".join(json.dumps({"run": "one", "seq": n, "value": n > 0}) for n in range(4)),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(command, talk, text):
    Path("labels.txt").write_text(text, "utf-8-sig", newline="")
    command(*taking("labels.txt"))
    assert rows("select run, seq, value from labels") == BY_HAND


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (("onne", 1, "yes"), "Did you mean 'one'"),
        (("one", 99, "yes"), "has lines 0 to 6"),
        (("one", -1, "yes"), "a line's number"),
        (("one", 5, "maybe"), "yes or no"),
        (("one", 1, "no"), "that line 3 gives 'yes'"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(command, talk, row, fault):
    told = command(*taking(write_table([*BY_HAND, row])), code=2).stderr
    assert told.startswith("labels.csv:6: ")
    assert fault in told
    assert rows("from labels") == []


def test_a_second_table_adds_to_the_first_and_says_what_it_changed(command, talk):
    command(*taking(write_table(BY_HAND)))
    result = command(*taking(write_table([("one", 2, "no"), ("one", 4, "no"), ("one", 5, "no")])))
    assert "1 in place of another value" in result.stdout
    assert "1 row for no line that the rubric is asked of, first at line 3" in result.stderr
    assert measured()[None] == (2 / 5, 5)


def test_each_label_says_who_gave_it(command, talk):
    table = write_table(BY_HAND)
    command(*taking(table, "Gemma"))
    command(*taking(table, "gpt-4o"))
    command(*taking(table, "types"), "--by", "log")
    assert set(rows("select labeller, given_by from labels")) == {
        *(("Gemma", "person"), ("gpt-4o", "model"), ("types", "log"))
    }


def test_the_owner_is_dealt_what_the_judge_labelled_and_sees_no_answer(command, server, project):
    write_talk(events=[said("ada", f"Number {n}, never.") for n in range(50)])
    write_rubric()
    command(*annotating(server), "--limit", 5)
    shown = command("label", "refuses", "--count", 4, keys="y\nwhat\ny\nb\nn\ns\nno\n").stdout
    assert [w for w in ("Alpha", "scripted", "gpt", "It reads") if w in shown] == []
    command("label", "refuses", keys="y\n")
    own = rows("select value, given_by from labels where labeller = 'owner' order by value")
    assert own == [("no", "person")] * 2 + [("yes", "person")] * 2
    assert json.loads(command("agreement", "refuses", "--json").stdout)[0]["n"] == 4


def test_at_a_terminal_one_key_is_one_label(talk):
    keyboard, terminal = pty.openpty()
    arguments = [sys.executable, "-m", "terra_site", "label", "refuses"]
    with subprocess.Popen(arguments, stdin=terminal, stdout=subprocess.PIPE, text=True) as process:
        for key in "ynq":
            next(line for line in process.stdout if "q quit" in line)
            wait_until(lambda: not termios.tcgetattr(terminal)[3] & termios.ICANON)
            os.write(keyboard, key.encode())
    assert (process.returncode, measured()[None]) == (0, (0.5, 2))


@pytest.mark.parametrize("change", [('"no"', '"maybe"'), ('"seq":0', '"seq":70'), ("{", "")])
def test_a_damaged_file_of_labels_is_named(command, talk, change):
    command(*taking(write_table(BY_HAND)))
    [path] = Path("runs/one.annotations").iterdir()
    heading, labels = path.read_text().split("\n", 1)
    path.write_text(f"{heading}\n{labels.replace(*change, 1)}")
    assert f"{path}: damaged" in command("sql", "from labels", code=2).stderr
