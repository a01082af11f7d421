"""A table that was exported imports back unchanged."""

import csv
import tempfile
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import terra_site
from terra_site.bundle import Bundle
from tests.support.bundles import agent, said, write_bundle
from tests.support.logs import lines_of

LINES = [said("ada", "=SUM(A1)", to=("bo",)), said("bo", "'-ish"), said("ada", "So.")]


def exported(folder, lines=LINES, cast=None):
    run = write_bundle(folder / "runs" / "talk", lines, cast)
    return run, terra_site.export_runs([run.path], "table", folder / "talk.csv")[0]


def imported(table):
    (path,) = terra_site.import_paths([table], table.parent / "back").imported
    return Bundle(path)


def rows_of(table):
    with table.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def edit(table, change):
    rows = change(rows_of(table))
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def events_less_calls(run):
    return [msgspec.structs.replace(event, call=None) for event in run.events()]


def test_runs_of_every_scenario_come_back_from_one_table_and_build(own_runs, tmp_path, command):
    own_runs = [run for run in own_runs if any(run.events())]
    (table,) = terra_site.export_runs(
        [run.path for run in own_runs], "table", tmp_path / "all.csv", as_recorded=True
    )
    copies = map(Bundle, terra_site.import_paths([table], tmp_path / "runs").imported)
    for run, copy in zip(own_runs, copies, strict=True):
        assert events_less_calls(copy) == events_less_calls(run)
        for field in ("title", "scenario", "cast", "places", "clock", "facts", "created"):
            assert getattr(copy.manifest, field) == getattr(run.manifest, field)
    command("build")


AWKWARD = st.text(st.sampled_from("'\"=+-@,;|\t\r\n 1aé😀`[]\u2028\ufeff"), max_size=8)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(AWKWARD, min_size=1, max_size=4), AWKWARD, AWKWARD)
def test_any_words_and_names_come_back(texts, one, other):
    cast = [agent("ada", name=one), agent("bo", name=other)]
    with tempfile.TemporaryDirectory() as folder:
        lines = [said("ada", text, to=("bo", "ada"), scene=text or None) for text in texts]
        run, table = exported(Path(folder), lines, cast)
        copy = imported(table)
        assert list(copy.events()) == list(run.events())
        assert copy.manifest.cast == run.manifest.cast


def test_no_cell_is_a_formula_and_stand_ins_are_labelled(tmp_path):
    rows = rows_of(exported(tmp_path)[1])
    assert [row["text"] for row in rows] == ["'=SUM(A1)", "''-ish", "So."]
    assert {row["stand_in"] for row in rows} == {"scripted"}


def test_a_long_description_fits_the_cells_of_a_spreadsheet(tmp_path):
    cast = [agent("ada", persona="= a weaver " * 7_000), agent("bo")]
    run, table = exported(tmp_path, cast=cast)
    assert max(len(row["about"]) for row in rows_of(table)) < 32_767
    assert imported(table).manifest.cast == run.manifest.cast


def test_a_model_typed_into_the_table_is_taken(tmp_path):
    cast = [agent(id, None, model=None, scripted=False) for id in ("ada", "bo")]
    _, table = exported(tmp_path, cast=cast)
    edit(table, lambda rows: [row | {"model": "gpt-4o" * (row["speaker"] == "Bo")} for row in rows])
    assert [(each.model, each.lab) for each in imported(table).manifest.cast] == [
        (None, None),
        ("gpt-4o", "OpenAI"),
    ]


def test_seconds_with_a_decimal_comma(tmp_path):
    _, table = exported(tmp_path)
    cells = ["0,125", "1,5", "1200,125"]
    edit(table, lambda rows: [row | {"seconds": cells.pop(0)} for row in rows])
    assert [event.time for event in imported(table).events()] == [0.125, 1.5, 1200.125]


def test_a_table_that_lost_its_first_row_keeps_the_rest_and_their_labels(tmp_path):
    _, table = exported(tmp_path)
    edit(table, lambda rows: rows[1:])
    copy = imported(table)
    assert lines_of(copy) == [("said", "Bo", "'-ish"), ("said", "Ada", "So.")]
    assert {player.stand_in for player in copy.manifest.players} == {"scripted"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows[::-1], "talk.csv:3: the steps run backwards"),
        (lambda rows: [rows[0] | {"step": "soon"}], "talk.csv:2: 'step' should be a plain number"),
        (lambda rows: [rows[0] | {"seconds": "1,200"}], "'seconds' should be a plain number"),
        (lambda rows: [rows[0] | {"kind": ""}], "talk.csv:2: 'kind' should be a kind"),
        (lambda rows: [rows[0] | {"data": "{"}], "talk.csv:2: 'data' should be JSON"),
        (lambda rows: [rows[0] | {"about": "[]"}], "the 'about' cells of talk should be JSON"),
    ],
)
def test_a_spoilt_table_is_refused_with_its_place(tmp_path, change, cause):
    _, table = exported(tmp_path)
    edit(table, change)
    with pytest.raises(terra_site.BadInput) as refusal:
        imported(table)
    assert cause in refusal.value.__notes__[0]
