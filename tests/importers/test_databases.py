"""Parquet files and SQLite databases are tables like any other."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

import terra_site
from terra_site.bundle import Bundle
from terra_site.errors import BadInput
from terra_site.importers.databases import table_rows
from tests.support.logs import speech_of

TALK = [("Ada", "The mill is open."), ("Bo", "So is the inn.")]


def imported(path, **options):
    report = terra_site.import_paths([path], path.parent / "runs", **options)
    return [speech_of(Bundle(run)) for run in report.imported]


def parquet(path, query):
    duckdb.execute(f"COPY ({query}) TO '{path}' (FORMAT parquet)")
    return path


def database(path, journal="delete"):
    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute(f"PRAGMA journal_mode = {journal}")
    connection.execute("CREATE TABLE settings (name, value)")
    connection.execute("INSERT INTO settings VALUES ('seed', x'ff00')")
    connection.execute('CREATE TABLE "the ""talk""" (Speaker, Text)')
    connection.executemany('INSERT INTO "the ""talk""" VALUES (?, ?)', [*TALK, (None, None)])
    return connection


def test_a_parquet_file_is_read_by_its_own_name_and_not_as_a_pattern(tmp_path):
    parquet(tmp_path / "log1.parquet", "SELECT 'Cy' AS speaker, 'Not this one.' AS text")
    query = f"FROM (VALUES {TALK[0]}, {TALK[1]}) AS talk(speaker, text)"
    assert imported(parquet(tmp_path / "log[1].parquet", query)) == [TALK]


def test_nested_columns_are_as_in_json(tmp_path):
    query = "SELECT [{'role': 'user', 'n': 1}] AS chat, 'nan'::DOUBLE AS x, DATE '2026-01-05' AS on"
    assert list(table_rows(parquet(tmp_path / "log.parquet", query), "rows")) == [
        {"chat": [{"role": "user", "n": 1}], "x": None, "on": "2026-01-05"}
    ]


def test_each_chat_of_a_data_set_is_a_run(tmp_path):
    query = """
        SELECT [{'role': 'user', 'content': 'Is mill ' || n || ' open?'},
                {'role': 'assistant', 'content': 'Mill ' || n || ' is open.'}] AS messages
        FROM range(2) AS mills(n)
    """
    runs = imported(parquet(tmp_path / "chats.parquet", query))
    assert [run[-1][1] for run in runs] == ["Mill 0 is open.", "Mill 1 is open."]


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_the_table_with_the_talk_is_found_and_the_database_is_left_as_it_was(tmp_path, journal):
    path = tmp_path / "what? 100%.db"
    database(path, journal).close()
    before = path.read_bytes()
    assert imported(path, confirm=lambda draft: "'settings'" in draft) == [TALK]
    assert path.read_bytes() == before
    assert {each.name for each in tmp_path.iterdir()} == {path.name, "runs"}


def test_rows_that_are_still_in_the_journal_are_read(tmp_path):
    with closing(database(tmp_path / "log.sqlite", "wal")):
        assert imported(tmp_path / "log.sqlite", confirm=lambda draft: True) == [TALK]


@pytest.mark.parametrize("name", ["log.db", "log.parquet"])
def test_a_file_that_is_cut_off_is_refused_by_name(tmp_path, name):
    database(tmp_path / "log.db").close()
    parquet(tmp_path / "log.parquet", "SELECT 'Ada' AS speaker, 'Hello.' AS text")
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:150])
    with pytest.raises(BadInput) as fault:
        imported(tmp_path / name)
    assert f"{name}: not a" in fault.value.__notes__[0]
