"""A log's records, sorted into their runs on disk, so that it is read once and never held."""

import sqlite3
from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec

Record = TypeVar("Record")


class Spool(Generic[Record]):
    def __init__(self, shape: type[Record]) -> None:
        self._encoder, self._decoder = msgspec.json.Encoder(), msgspec.json.Decoder(shape)
        # With no name, SQLite keeps it in memory while it is small, and deletes it at the end.
        self._database = sqlite3.connect("")
        self._database.execute("create table records (run integer, rank blob, record blob)")
        self._database.execute("create index by_run on records (run, rank)")

    def __del__(self) -> None:
        self._database.close()

    def add(self, run: int, record: Record, rank: bytes = b"") -> None:
        """A run's records come back by rank, and then in the order in which they were added."""
        encoded = self._encoder.encode(record)
        self._database.execute("insert into records values (?, ?, ?)", (run, rank, encoded))

    def records(self, run: int) -> Iterator[Record]:
        query = "select record from records where run = ? order by rank, rowid"
        return (self._decoder.decode(each) for (each,) in self._database.execute(query, (run,)))
