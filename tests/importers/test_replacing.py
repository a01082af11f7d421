"""Labels and citations follow their lines to a new reading, and a kill loses nothing."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import terra_site
from terra_site.analysis.rubrics.notes import notes
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.beside import judges_tapes
from terra_site.bundle.pack import pack
from terra_site.importers.following import matching_lines
from tests.support.bundles import said, write_bundle
from tests.support.judges import annotating, by_keyword, rows, write_rubric, write_table
from tests.support.kills import kills
from tests.support.logs import json_lines
from tests.support.needs import slow
from tests.support.providers import Answer, MockProviders
from tests.support.runs import files_of

LOG = [
    ("Ada", "chat", "Will you help me with the roof?"),
    ("Bo", "aside", "She asks every year."),
    ("Bo", "chat", "No, never."),
    ("Ada", "chat", "Yes."),
    ("Bo", "chat", "Then we agree, for once."),
    ("Ada", "chat", "Yes."),
]
MAPS = {"all.yml": "said", "chat.yml": "skip"}
CHOICES = """# Café
quotes:\r
  pin: [{run: game, seq: %d}]  # seq: 2\r
  hide:\r
    - seq: "%d"\r
      run: game\r
"""
ESSAY = """Line 2: {{ quote("game", %d, "No, never") }}

{{ passage(last=%d,
   run='game', first=%d) }} and [this](runs/game/transcript/1.html#e%d)
"""
REPLACE = ("import", "game.jsonl", "--replace", "--map", "chat.yml")


def labelled():
    return rows("select text, value from labels join events using (run, seq) order by seq")


def cited():
    return Path("publish.yml").read_bytes().decode(), Path("docs/index.md").read_text()


@pytest.fixture
def game(command):
    Path("game.jsonl").write_text(json_lines({"by": a, "type": b, "text": c} for a, b, c in LOG))
    for name, more in MAPS.items():
        Path(name).write_text(
            f"speaker: by\ntext: text\ntype: type\ntypes: {{chat: said, aside: {more}}}"
        )
    Path("cast.yml").write_text("Ada: my-model")
    command("import", "game.jsonl", "--map", "all.yml", "--cast", "cast.yml")
    write_rubric()
    table = write_table([("game", 1, "no"), ("game", 2, "yes"), ("game", 5, "no")])
    command("annotate", "--rubric", "refuses", "--labels", table, "--as", "owner")
    Path("docs").mkdir()
    Path("docs/index.md").write_text(ESSAY % (2, 4, 2, 5))
    Path("publish.yml").write_bytes((CHOICES % (2, 4)).encode())


def assert_has_followed():
    assert labelled() == [("No, never.", "yes"), ("Yes.", "no")]
    assert rows("select seq from labels order by seq") == [(1,), (4,)]
    assert cited() == (CHOICES % (1, 3), ESSAY % (1, 3, 1, 4))
    assert Bundle(Path("runs/game")).manifest.cast[0].model == "my-model"
    assert sorted(path.name for path in Path("runs").iterdir()) == [
        *("game", "game.annotations", "game.earlier-1.annotations")
    ]
    kept = b"".join(files_of(Path("runs/game.earlier-1.annotations")).values())
    assert b'{"seq":1,"value":"no"}' in kept
    assert b"She asks every year." in kept


def test_labels_pins_and_citations_follow_their_lines(command, game):
    command("build")
    told = command(*REPLACE).stderr
    assert "1 label by owner under 'refuses' could not follow, at line 1 " in told
    assert_has_followed()
    command("label", "refuses", "--count", 1, keys="y\n")
    assert len(labelled()) == 3
    command("build")
    command("import", "game.jsonl", "--replace", "--map", "all.yml")
    assert cited() == (CHOICES % (2, 4), ESSAY % (2, 4, 2, 5))


def test_a_citation_of_a_line_that_is_gone_is_named_and_stops_the_build(command, game):
    Path("publish.yml").write_text("quotes:\n  hide: [{run: game, seq: 1}]\n")
    Path("docs/index.md").write_text('{{ quote("game", 1) }}\n\n{{ quote("other", 2) }}')
    told = command(*REPLACE).stderr
    assert "publish.yml:2: line 1 of game is not in the new reading" in told
    assert cited()[1] == '{{ quote("game", lost_1) }}\n\n{{ quote("other", 2) }}'
    refused = command("build", code=2).stderr
    assert "publish.yml:2: lost_1 was a line of game" in refused
    assert "index.md:1: lost_1 was a line of game" in refused


def test_an_example_in_code_is_not_a_citation(command, game):
    examples = '```\n{{ quote("game", 1) }}\n```\n\n`runs/game/transcript/1.html#e2`\n\n'
    Path("docs/index.md").write_text(examples + '{{ quote("game", 2) }}')
    command(*REPLACE)
    assert cited()[1] == examples + '{{ quote("game", 1) }}'


def test_a_namesake_in_another_archive_moves_no_citation(command, game):
    before = cited()
    command("import", "game.jsonl", "--map", "all.yml", "--runs", "trials")
    command(*REPLACE, "--runs", "trials")
    assert cited() == before


def test_a_judges_labels_follow_and_its_calls_show_no_dropped_line(command, game):
    reply = json.dumps({"verdict": "A refusal", "evidence": ['2: "No, never."']})
    with MockProviders(lambda received: Answer(reply)) as server:
        command("annotate", "game", "--task", "story", "--model", json.dumps(server.group()))
    with MockProviders(by_keyword("never")) as server:
        command(*annotating(server))
        server.received.clear()
        command(*REPLACE)
        assert judges_tapes(Bundle(Path("runs/game"))) == []
        command(*annotating(server))
        assert server.received == []
    assert rows("select seq from labels where given_by = 'model' and value = 'yes'") == [(1,)]
    [story] = notes(Run(Bundle(Path("runs/game"))))
    assert [(label.heading, label.seqs) for label in story.labels] == [("Ada", (0, 2, 4))]


def test_citations_do_not_pass_to_another_run_with_the_id(command, game):
    command("build")
    shutil.rmtree("runs/game")
    command("import", "game.jsonl", "--map", "all.yml")
    command("build")
    assert len(labelled()) == 3
    shutil.rmtree("runs/game")
    write_bundle(Path("runs/game"), [said("cy", f"No, never {n}.") for n in range(6)])
    refused = command("build", code=2).stderr
    assert "publish.yml:3: line 2 was chosen in another run" in refused
    assert "publish.yml:5: line 4 was chosen in another run" in refused
    assert "index.md:3: line 4 was chosen in another run" in refused
    Path(refused.rpartition("delete ")[2].strip().removesuffix(".")).unlink()
    command("build")


def killed(project, *arguments):
    """Yields after a kill at each rename of the command, with the project as it was each time."""
    saved = shutil.copytree(project, project.with_name(f"{project.name}-saved"))

    def restore():
        shutil.rmtree("runs", ignore_errors=True)
        shutil.copytree(saved, project, dirs_exist_ok=True)

    return kills(f"from terra_site.cli import main\nmain({list(arguments)})", before=restore)


def hidden(project):
    return [path for path in project.rglob(".*") if path.name != ".lock"]


@pytest.mark.slow
def test_the_same_command_finishes_a_replacement_that_was_killed(command, project, game):
    for _ in killed(project, *REPLACE):
        assert len(list(Bundle(Path("runs/game")).events())) in (5, 6)
        command(*REPLACE)
        assert_has_followed()
        assert hidden(project) == []


@pytest.mark.parametrize("source", ["game.jsonl", slow("game.terra.zip")])
def test_the_same_command_finishes_an_import_that_was_killed(command, project, game, source):
    pack(Bundle(Path("runs/game")), project / "game.terra.zip")
    shutil.rmtree("runs")
    arguments = ("import", source, "--title", "The roof", "--licence", "MIT")
    arguments += ("--map", "all.yml") if source.endswith(".jsonl") else ()
    for _ in killed(project, *arguments):
        command(*arguments)
        [bundle] = terra_site.Archive().bundles()
        assert (bundle.id, bundle.manifest.title) == ("game", "The roof")
        assert bundle.manifest.source.licence == "MIT"
        assert len(labelled()) == (3 if source.endswith(".zip") else 0)
        assert hidden(project) == []


ROWS = st.tuples(st.sampled_from(["ada", "bo"]), st.sampled_from(["Yes.", "No.", None]))


@given(st.lists(st.tuples(ROWS, st.booleans()), min_size=2, max_size=14), st.booleans())
def test_no_line_is_ever_matched_with_another(tmp_path_factory, log, is_renamed):
    folder = tmp_path_factory.mktemp("readings")
    every = [said(who, text or f"Line {n}.", time=None) for n, ((who, text), _) in enumerate(log)]
    kept = [n for n, (_, is_kept) in enumerate(log) if is_kept]
    some = [every[n] | {"actor": every[n]["actor"] + "-x" * is_renamed} for n in kept]
    moves = matching_lines(write_bundle(folder / "a", every), write_bundle(folder / "b", some))
    assert all(kept[new] == old for old, new in moves.items())
    assert {n for n in kept if log[n][0][1] is None} <= moves.keys()
