"""Stores that really exist, in the demo's folder, so that they can be scanned and changed."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: str  # as in CREATE TABLE
    rows: Sequence[tuple[object, ...]]


@dataclass(frozen=True, slots=True)
class SqliteStore:
    name: str  # of the source that it is registered as
    tables: tuple[Table, ...]

    @property
    def stand_in(self) -> str:
        """For its namespace in events, since that depends on the folder."""
        return f"store://{self.name}"

    def write(self, folder: Path) -> str:
        """Gives the URL by which it is scanned."""
        path = folder.resolve() / f"{self.name}.db"
        with closing(sqlite3.connect(path)) as database, database:
            for table in self.tables:
                database.execute(f"CREATE TABLE {table.name} ({table.columns})")
                places = ", ".join("?" * len(table.rows[0]))
                database.executemany(f"INSERT INTO {table.name} VALUES ({places})", table.rows)
        return f"sqlite:///{quote(str(path))}"


Store = SqliteStore
