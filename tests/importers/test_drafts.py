"""A log is imported if Terra is sure of it, or the user is."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import terra_site
from terra_site.bundle import Bundle
from terra_site.bundle.facts import why_not_compared
from terra_site.bundle.verify import faults_of
from terra_site.importers.staging import amend_understanding
from tests.support.logs import import_log, json_lines, lines_of, speech_of

PLAIN = "speaker,text,model\nAda,Is the mill open?,gpt-4o\nBo,Not before noon.,grok-4\n"
MAP = "speaker: a\ntext: b\nthought: c\n"


def odd(topic="sacks"):
    """No name says which field is spoken, and which is kept quiet."""
    return [
        {
            "a": name,
            "b": f"I would say that {n} {topic} are too many for the mill to take today.",
            "c": f"I shall keep quiet about the other {n} {topic}, which lie under my bed.",
        }
        for n, name in enumerate(("Ada", "Bo") * 3)
    ]


def save(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json_lines(rows))
    return path


def test_a_draft_stores_no_run_and_its_command_goes_on(command, tmp_path):
    save(tmp_path / "my talk.jsonl", odd())
    told = command("import", "my talk.jsonl", "--licence", "MIT", code=2).stderr
    assert not (tmp_path / "runs").exists()
    for part in ("In doubt:", "  c: I shall keep quiet", "Cast: Ada, Bo", "First lines:"):
        assert part in told
    (go_on,) = (line for line in told.splitlines() if line.startswith("  terra import"))
    command(*shlex.split(go_on)[1:])
    source = Bundle(tmp_path / "runs/my-talk").manifest.source
    assert (source.understood.map_origin, source.licence) == ("given", "MIT")
    assert "1 already there" in command("import", "my talk.jsonl").stderr


def test_the_message_fits_on_a_screen_however_wide_the_log(command, tmp_path):
    for shape in range(6):
        wide = {f"field{n}": f"This is remark {n} on the weather of the day." for n in range(90)}
        rows = [row | wide | {"speaker": f"Person {n % 30}"} for n, row in enumerate(odd() * 10)]
        save(tmp_path / f"logs/{shape}.json", [{f"list{shape}": rows}])
    lines = command("import", "logs", code=2).stderr.splitlines()
    assert len(lines) <= 44
    assert max(map(len, lines)) <= 110


def test_a_draft_map_that_was_edited_is_never_overwritten(command, tmp_path):
    save(tmp_path / "talk.jsonl", odd())
    for _ in range(2):
        assert "talk.map.yml" in command("import", "talk.jsonl", code=2).stderr
    assert len(list(tmp_path.glob("*.yml"))) == 1
    (tmp_path / "talk.map.yml").write_text(MAP)
    assert "talk-2.map.yml" in command("import", "talk.jsonl", code=2).stderr
    assert (tmp_path / "talk.map.yml").read_text() == MAP


def test_the_certain_files_of_a_command_are_imported_and_it_still_fails(command, tmp_path):
    save(tmp_path / "logs/odd.jsonl", odd())
    (tmp_path / "logs/plain.csv").write_text(PLAIN)
    result = command("import", "logs", code=2)
    assert result.stdout.split() == [str(Path("runs/plain"))]
    assert "Imported 1 other run, but not the 1 file in doubt." in result.stderr


def test_plain_files_that_go_on_from_one_another_are_a_draft(tmp_path):
    talk = [{"speaker": row["a"], "text": row["b"]} for row in odd()]
    for name, rows in {"call-1": talk[:2], "call-2": talk[:4], "other": talk[1:]}.items():
        save(tmp_path / f"logs/{name}.jsonl", rows)
    with pytest.raises(terra_site.Unsure, match="begins with all the lines of call-1") as unsure:
        terra_site.import_paths([tmp_path / "logs"], tmp_path / "runs")
    assert [path.name for path in unsure.value.report.imported] == ["other"]


@pytest.mark.parametrize(("others", "imported"), [(3, 3), (20, 21)])
def test_a_known_map_is_trusted_with_an_odd_file_among_many_that_it_reads(
    command, tmp_path, others, imported
):
    (tmp_path / "games").mkdir()
    for game in range(others + 1):
        aside = "\n\nReasoning: They will believe it, so I take five." * (game == 0)
        row = {"game_id": game, "type": "conversation", "conv_subround": 1, "positions": {}}
        rows = [
            row | {"player_id": f"Player{n}_Game{game}_heron", "message": f"{n} for {game}.{aside}"}
            for n in (1, 2, 3)
        ]
        (tmp_path / f"games/{game}.jsonl").write_text(json_lines(rows))
    told = command("import", "games", code=0 if imported > others else 2).stderr
    assert "private text" in told
    assert len(terra_site.Archive().bundles()) == imported


def test_a_folder_asks_once_for_each_shape(tmp_path):
    for topic in ("sacks", "loaves", "eggs"):
        save(tmp_path / f"logs/{topic}.jsonl", odd(topic))
    save(tmp_path / "logs/nested.json", [{"turns": odd("nails")}])
    save(tmp_path / "logs/settings.json", [{"seed": 3, "rounds": 10}])
    asked = []

    def confirm(question):
        asked.append(question)
        return "2 more files like it" in question

    with pytest.raises(terra_site.Unsure) as unsure:
        terra_site.import_paths([tmp_path / "logs"], tmp_path / "runs", confirm=confirm)
    report = unsure.value.report
    assert len(asked) == 2
    assert [draft.files for draft in report.drafts] == [[tmp_path / "logs/nested.json"]]
    assert [path.name for path in report.imported] == ["eggs", "loaves", "sacks"]
    for run in map(Bundle, report.imported):
        assert run.manifest.source.understood.trusted_as == "confirmed"
        assert (why_not_compared(run.manifest), faults_of(run.path)) == ("", [])


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
@pytest.mark.parametrize(("answer", "code"), [("y", 0), ("", 2)])
def test_at_a_terminal_the_user_sees_the_draft_once_and_answers(tmp_path, answer, code):
    save(tmp_path / "talk.jsonl", odd())
    ours, theirs = os.openpty()
    os.write(ours, f"{answer}\n".encode())
    words = [sys.executable, "-m", "terra_site", "import", "talk.jsonl"]
    done = subprocess.run(words, stdin=theirs, stderr=theirs, cwd=tmp_path, check=False)
    shown = os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    assert (done.returncode, shown.count(b"First lines:")) == (code, 1)
    assert (tmp_path / "runs/talk").exists() == (answer == "y")


def test_a_draft_is_previewed_as_a_map_and_as_data(command, tmp_path):
    save(tmp_path / "talk.jsonl", odd())
    preview = command("import", "talk.jsonl", "--preview").stdout
    data = json.loads(command("import", "talk.jsonl", "--preview", "--json").stdout)
    assert [path.name for path in tmp_path.iterdir()] == ["talk.jsonl"]
    assert "# In doubt:" in preview
    assert data["map"] == yaml.safe_load(preview)
    assert (data["certain"], data["counts"]["runs"]) == (False, 1)
    assert [field["path"] for field in data["outline"]] == ["a", "b", "c"]
    assert [member["name"] for member in data["cast"]] == ["Ada", "Bo"]
    assert data["first_lines"][0]["speaker"] == "Ada"


def test_the_audit_tells_a_maps_author_what_is_unread_and_no_page_quotes_it(command, tmp_path):
    save(tmp_path / "talk.jsonl", odd())
    (tmp_path / "map.yml").write_text("speaker: a\ntext: b\n")
    data = command("import", "talk.jsonl", "--map", "map.yml", "--preview", "--json").stdout
    assert [each["check"] for each in json.loads(data)["findings"]] == ["unread"]
    assert "The audit found:" in command("import", "talk.jsonl", "--map", "map.yml").stderr
    (warning,) = Bundle(tmp_path / "runs/talk").manifest.source.understood.warnings
    assert "not read" in warning
    assert "keep quiet" not in warning


def test_a_map_reads_any_file_that_is_named_and_those_of_a_folder_that_it_fits(tmp_path):
    save(tmp_path / "logs/first.dat", odd())
    save(tmp_path / "logs/second", odd("loaves"))
    save(tmp_path / "logs/index.jsonl", [{"b": "A list of the games that were played."}])
    save(tmp_path / "logs/other.jsonl", [{"speaker": "Ada", "text": "Good morning."}])
    (tmp_path / "logs/plain.csv").write_text(PLAIN)
    (tmp_path / "logs/chart.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\xff")
    (tmp_path / "logs/map.yml").write_text(MAP)
    paths = [tmp_path / "logs", save(tmp_path / "third.py", odd("eggs"))]
    report = terra_site.import_paths(paths, tmp_path / "runs", map=tmp_path / "logs/map.yml")
    assert sorted(path.name for path in report.imported) == ["first", "second", "third"]
    assert report.skipped == []
    assert speech_of(Bundle(tmp_path / "runs/first")) == [(row["a"], row["b"]) for row in odd()]


def as_an_earlier_terra_guessed(tmp_path, content, log_map, name="log.jsonl"):
    (tmp_path / "map.yml").write_text(log_map)
    (run,) = import_log(tmp_path, content, name, map=tmp_path / "map.yml")
    amend_understanding(run.path, map_origin="guessed")
    return Bundle(run.path)


@pytest.mark.parametrize(
    ("more", "log_map", "is_plain"),
    [
        ({}, "speaker: speaker\ntext: text\n", True),
        ({"mood": "calm"}, "speaker: speaker\ntext: text\n", True),
        ({"scratchpad": "Hm."}, "speaker: speaker\ntext: text\n", False),
        ({"status": "DONE"}, "speaker: status\ntext: text\n", False),
        ({"type": "chat"}, "speaker: speaker\ntext: text\ntype: type\n", False),
        ({"text": "", "bid": 4}, "speaker: speaker\ntext: text\n", False),
    ],
)
def test_an_earlier_guess_is_compared_only_if_its_log_was_plain(tmp_path, more, log_map, is_plain):
    rows = [{"speaker": "Ada", "text": "Hello."}, {"speaker": "Bo", "text": "Hello."} | more]
    run = as_an_earlier_terra_guessed(tmp_path, json_lines(rows), log_map)
    assert (not why_not_compared(run.manifest)) == is_plain
    assert "trusted_as" not in (run.path / "manifest.json").read_text()


def test_an_earlier_guess_says_so_until_it_is_confirmed(command, tmp_path):
    as_an_earlier_terra_guessed(tmp_path, json_lines(odd()), MAP)
    told, pages = command("build").stderr, tmp_path / "site/runs/log"
    assert told.count("terra describe RUN... --confirm") == 1
    for name in ("index.html", "transcript/1.html"):
        assert "An earlier Terra guessed" in (pages / name).read_text(encoding="utf-8")
    assert "An earlier Terra" in command("sql", "select not_compared from runs").stdout
    command("describe", "log", "--confirm")
    assert "--confirm" not in command("build").stderr
    assert "An earlier Terra guessed" not in (pages / "index.html").read_text(encoding="utf-8")


def test_an_earlier_guess_is_read_again_by_the_drafts_command(command, tmp_path):
    as_an_earlier_terra_guessed(tmp_path, json_lines(odd()), "speaker: a\ntext: c\n")
    told = command("import", "log.jsonl", code=2).stderr
    assert "terra import log.jsonl --map log.map.yml --replace" in told
    (tmp_path / "log.map.yml").write_text(MAP)
    command("import", "log.jsonl", "--map", "log.map.yml", "--replace")
    run = Bundle(tmp_path / "runs/log")
    assert (why_not_compared(run.manifest), len(lines_of(run, "thought"))) == ("", 6)
