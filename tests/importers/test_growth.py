"""A log that has grown is offered as its earlier run's replacement."""

import json

import pytest
from msgspec.structs import replace

import terra_site
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.pack import pack
from terra_site.bundle.verify import faults_of
from terra_site.bundle.writer import BundleWriter
from terra_site.importers.cast import Cast
from terra_site.importers.describing import About, describe
from tests.support.logs import import_log, models_of

ROWS = [
    {"speaker": name, "text": f"Line {n}."} for n, name in enumerate(["Ada", "Bo", "Ada", "Cy"])
]


def save(path, rows):
    lines = ["speaker,text", *(",".join(row.values()) for row in rows)]
    path.write_text(json.dumps(rows) if path.suffix == ".json" else "\n".join(lines))
    return path


@pytest.mark.parametrize(
    ("before", "after"), [("a.csv", "a.csv"), ("a.json", "a.json"), ("a.csv", "a (1).csv")]
)
def test_a_grown_log_replaces_its_run_only_when_asked(tmp_path, before, after):
    runs, told = tmp_path / "runs", []
    (tmp_path / "cast.yml").write_text("Ada: {lab: My lab}")
    terra_site.import_paths([save(tmp_path / before, ROWS[:3])], runs, cast=tmp_path / "cast.yml")
    grown = [save(tmp_path / after, ROWS)]
    assert terra_site.import_paths(grown, runs, tell=told.append).outgrown == [runs / "a"]
    assert "extends the earlier run a. Add --replace" in told[0]
    assert len(list(Bundle(runs / "a").events())) == 3
    assert terra_site.import_paths(grown, runs, replace=True).imported == [runs / "a"]
    assert [path.name for path in runs.iterdir()] == ["a"]
    assert len(list(Bundle(runs / "a").events())) == 4
    assert Bundle(runs / "a").manifest.cast[0].lab == "My lab"
    assert faults_of(runs / "a") == []
    assert terra_site.import_paths(grown, runs).already_there == [runs / "a"]


def test_a_log_that_only_opens_alike_is_another_run(tmp_path):
    runs = tmp_path / "runs"
    terra_site.import_paths([save(tmp_path / "a.csv", ROWS[:3])], runs)
    other = save(tmp_path / "a.csv", [*ROWS[:2], ROWS[3], ROWS[2]])
    assert terra_site.import_paths([other], runs).imported == [runs / "a-2"]


def game(model, lines=4, **more):
    return [row | {"model": model, **more} for row in ROWS[:lines]]


def cast_file(tmp_path, text):
    (tmp_path / "cast.yml").write_text(text)
    return tmp_path / "cast.yml"


@pytest.mark.parametrize("lines", [3, 4])
@pytest.mark.parametrize("cast", ["Ada: {lab: Mine}", "Ada: my-model"])
def test_a_game_that_opens_alike_under_other_models_is_another_run(tmp_path, lines, cast):
    [first] = import_log(tmp_path, game("model-a", 3), cast=cast_file(tmp_path, cast))
    [second] = import_log(tmp_path, game("model-b", lines), replace=True)
    assert (second.id, set(models_of(second).values())) == ("log-2", {"model-b"})
    assert Bundle(first.path).manifest == first.manifest


def test_a_log_that_names_other_models_than_the_owner_did_is_another_run(tmp_path):
    import_log(tmp_path, ROWS[:3], cast=cast_file(tmp_path, "Ada: model-a"))
    [second] = import_log(tmp_path, game("model-b"), replace=True)
    assert (second.id, models_of(second)["Ada"]) == ("log-2", "model-b")


def test_the_owners_cast_outlasts_growth_and_the_log_wins_elsewhere(tmp_path):
    [first] = import_log(tmp_path, game("model-a", 3))
    describe([first.path], About(title="Mine"), Cast(cast_file(tmp_path, "Ada: my-model")))
    taken_over = [{"speaker": name, "text": "Later.", "model": "model-b"} for name in ("Ada", "Bo")]
    for rows in (game("model-a"), game("model-a") + taken_over):
        [grown] = import_log(tmp_path, rows, replace=True)
    run = Run(grown)
    assert (grown.id, grown.manifest.title) == ("log", "Mine")
    assert [run.player_of(event).model for event in run.events] == [
        *("my-model", "model-a", "my-model", "model-a", "model-b", "model-b")
    ]


@pytest.mark.parametrize("name", ["a.csv", "copy.csv"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_log_that_was_saved_anew_is_there_already(tmp_path, name, encoding):
    text = 'speaker,text\nAda,"Café?\nOr tea?"\nBo,Tea.\nAda,Good.\n'
    import_log(tmp_path, text, "a.csv")
    assert import_log(tmp_path, text.replace("\n", "\r\n").encode(encoding), name) == []
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["a"]


def test_games_with_the_same_words_are_each_kept_once(tmp_path):
    def games(count):
        return [row for number in range(count) for row in game("model-a", game=f"g{number}")]

    assert len(import_log(tmp_path, games(2))) == 2
    assert len(import_log(tmp_path, games(3))) == 1
    assert len(import_log(tmp_path, game("model-a", salt=1), "one.json")) == 1
    assert len(import_log(tmp_path, game("model-a", salt=2), "two.json")) == 1


def test_a_run_that_was_given_its_id_can_grow_under_it(tmp_path):
    import_log(tmp_path, ROWS[:3], id="mine")
    [grown] = import_log(tmp_path, ROWS, id="mine", replace=True)
    assert (grown.id, len(list(grown.events()))) == ("mine", 4)
    with pytest.raises(terra_site.BadInput):
        import_log(tmp_path, ROWS[::-1], id="mine", replace=True)


def test_replace_reads_again_what_an_older_terra_read_and_keeps_its_cast(tmp_path):
    [first] = import_log(tmp_path, ROWS, cast=cast_file(tmp_path, "Ada: my-model"))
    with BundleWriter(first.path) as writer:
        source = replace(first.manifest.source, models=None, recast={})
        writer.update_manifest(terra_version="0.1.0", source=source)
    assert import_log(tmp_path, ROWS) == []
    [again] = import_log(tmp_path, ROWS, replace=True)
    assert (again.id, models_of(again)["Ada"]) == ("log", "my-model")
    assert import_log(tmp_path, ROWS, replace=True) == []


def test_a_pack_is_there_already_whatever_its_run_is_called_since(tmp_path):
    [first] = import_log(tmp_path, ROWS)
    packed = pack(first, tmp_path / "first.terra.zip")
    describe([first.path], About(title="Mine"))
    assert terra_site.import_paths([packed], tmp_path / "runs").already_there == [first.path]
