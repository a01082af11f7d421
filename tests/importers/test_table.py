import json

import pytest

import terra_site
from terra_site.bundle import Bundle

CLEAN = """speaker,text,time,model,to
Ada,"Hello, Bo",2026-03-13 09:00,claude-haiku-5-5,Bo
Bo,Zürich?,2026-03-14 10:30,gpt-6-luna,Ada|Host
Host,Quiet.,2026-03-14 10:31,,
"""
ROWS = [
    {
        "Agent": "Ada",
        "Message": "Hello, Bo",
        "timestamp": 1773392400,
        "model": "claude-haiku-5-5",
        "to": ["Bo"],
    },
    {
        "Agent": "Bo",
        "Message": "Zürich?",
        "timestamp": 1773484200,
        "model": "gpt-6-luna",
        "to": "Ada|Host",
    },
    {"Agent": "Host", "Message": "Quiet.", "timestamp": 1773484260, "model": None},
]


def imported(folder, content, name="talk.csv", **options):
    (folder / name).write_text(content, encoding="utf-8", newline="")
    return Bundle(terra_site.import_paths([folder / name], folder / "runs", **options).imported[0])


def test_a_row_is_a_line_and_a_speaker_without_a_model_narrates(tmp_path):
    bundle = imported(tmp_path, CLEAN)
    assert [(e.actor, e.day, e.time % 86400, e.to) for e in bundle.events()] == [
        ("ada", 1, 9 * 3600, ("bo",)),
        ("bo", 2, 10.5 * 3600, ("ada", "host")),
        ("host", 2, 10.5 * 3600 + 60, ()),
    ]
    cast = [(agent.lab, agent.narrator) for agent in bundle.manifest.cast]
    assert cast == [("Anthropic", False), ("OpenAI", False), (None, True)]


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("Hello;", "Hello,"),
        CLEAN.replace(",", "\t").replace("Hello\t", "Hello,"),
        "My export\n\n" + CLEAN.replace("\nBo", "\n,,,,\n\nBo"),
        CLEAN.replace("speaker,text", " From ,CONTENT"),
        CLEAN.replace("2026-03-13", "13/03/2026").replace("2026-03-14", "14/03/2026"),
        CLEAN.replace("2026-03-13", "3/13/2026").replace("2026-03-14", "3/14/2026"),
        CLEAN.replace("2026-03-13", "13 March 2026").replace("2026-03-14", "14 Mar 2026"),
        json.dumps(ROWS, indent=1),
        "\n".join(map(json.dumps, ROWS)),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_run(tmp_path, variant):
    (tmp_path / "other").mkdir()
    clean, other = imported(tmp_path, CLEAN), imported(tmp_path / "other", variant, "other.txt")
    assert list(other.events()) == list(clean.events())
    assert other.manifest.cast == clean.manifest.cast


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("speaker,mood\nAda,glad", "no 'text' column"),
        ("speaker,text,time\nAda,Hi,soon", "talk.csv:2: the time 'soon'"),
        ("speaker,text,time\nAda,Hi,46037.33\nAda,Hi,46037.34", "spreadsheet's day numbers"),
        ("speaker,text\nAda,Hi,there", "talk.csv:2: 3 cells"),
        ('speaker,text\nAda,"Hi', "talk.csv:2"),
        ('[{"speaker": "Ada", "text": ' + "[" * 100 + "]" * 100 + "}]", "nested deeper"),
        ("speaker,text\n", "no lines"),
    ],
)
def test_a_fault_is_named_with_its_place_and_nothing_is_left(tmp_path, content, told):
    messages = []
    with pytest.raises(terra_site.BadInput):
        imported(tmp_path, content, tell=messages.append)
    assert told in "\n".join(messages)
    assert not list(tmp_path.glob("runs/*"))


def test_a_very_long_cell_is_kept_and_a_cast_gives_the_lab(tmp_path):
    (tmp_path / "cast.yml").write_text("ada: {model: house-7, lab: Homebrew}")
    bundle = imported(
        tmp_path, "speaker,text\nAda," + "word " * 100_000, cast=tmp_path / "cast.yml"
    )
    assert len(next(bundle.events()).text) == 500_000
    assert bundle.manifest.cast[0].lab == "Homebrew"


def test_rows_out_of_order_keep_their_order_and_their_days(tmp_path):
    bundle = imported(tmp_path, "speaker,text,time\nAda,b,2026-03-14 09:00\nAda,a,2026-03-12 09:00")
    assert [(event.text, event.day) for event in bundle.events()] == [("b", 3), ("a", 1)]


def test_a_clock_that_passes_midnight_starts_a_new_day(tmp_path):
    bundle = imported(
        tmp_path, "speaker,text,time\nAda,a,06:00\nAda,b,23:50\nAda,c,00:10\nAda,d,00:05"
    )
    assert [event.day for event in bundle.events()] == [1, 1, 2, 2]


def test_the_real_werewolf_games(real_data, tmp_path):
    paths = terra_site.import_paths([real_data / "werewolf"], tmp_path).imported
    assert sorted(len(list(Bundle(path).events())) for path in paths) == [184, 233]
    assert all(sum(agent.narrator for agent in Bundle(path).manifest.cast) == 1 for path in paths)


def test_a_name_is_one_speaker_however_its_accent_is_encoded(tmp_path):
    (tmp_path / "cast.yml").write_text("Zoe\u0308: {lab: Mine}", encoding="utf-8")
    bundle = imported(tmp_path, "speaker,text\nZoë,Hi\nZoe\u0308,Hi", cast=tmp_path / "cast.yml")
    assert [(agent.name, agent.lab) for agent in bundle.manifest.cast] == [("Zoë", "Mine")]
