"""The stores of the erasure benchmark, each written, read and plainly deleted from by its own client."""

import io
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

import duckdb
import psycopg
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.expressions import EqualTo

from tests.support.redis import RedisServer

Value = int | str


class Store(Protocol):
    url: str
    namespace: str

    def write(self, name: str, rows: pa.Table) -> str:
        """Returns the dataset's name in events."""

    def delete(self, name: str, column: str, value: Value) -> None:
        """As one would without Dyeline: history stays, and nothing is checked."""

    def ids(self, name: str) -> list[int]: ...


def _definition(name: str, rows: pa.Table) -> str:
    key, *others = (f"{it.name} {'TEXT' if it.type == pa.string() else 'INTEGER'}" for it in rows.schema)
    return f"CREATE TABLE {name} ({key} PRIMARY KEY, {', '.join(others)})"


class Postgres:
    def __init__(self, url: str) -> None:
        self.url = url
        address, _, self._database = url.partition("@")[2].partition("/")
        self.namespace = f"postgres://{address}"

    def write(self, name: str, rows: pa.Table) -> str:
        csv.write_csv(rows, text := io.BytesIO())
        with psycopg.connect(self.url) as db:
            db.execute(_definition(name, rows))
            with db.cursor().copy(f"COPY {name} FROM STDIN (FORMAT csv, HEADER, FREEZE)") as copy:
                copy.write(text.getvalue())
        return f"{self._database}.public.{name}"

    def delete(self, name: str, column: str, value: Value) -> None:
        with psycopg.connect(self.url) as db:
            db.execute(f"DELETE FROM {name} WHERE {column} = %s", [value])

    def ids(self, name: str) -> list[int]:
        with psycopg.connect(self.url) as db:
            return [it for (it,) in db.execute(f"SELECT id FROM {name}").fetchall()]


class Sqlite:
    def __init__(self, path: Path) -> None:
        self._path, self.url, self.namespace = path, f"sqlite:///{path}", f"sqlite://{path}"

    def write(self, name: str, rows: pa.Table) -> str:
        with closing(sqlite3.connect(self._path)) as db, db:
            db.execute(_definition(name, rows))
            places = ", ".join("?" * rows.num_columns)
            db.executemany(f"INSERT INTO {name} VALUES ({places})", zip(*rows.to_pydict().values(), strict=True))
        return name

    def delete(self, name: str, column: str, value: Value) -> None:
        with closing(sqlite3.connect(self._path)) as db, db:
            db.execute(f"DELETE FROM {name} WHERE {column} = ?", [value])

    def ids(self, name: str) -> list[int]:
        with closing(sqlite3.connect(self._path)) as db:
            return [it for (it,) in db.execute(f"SELECT id FROM {name}")]


class DuckDb:
    def __init__(self, path: Path) -> None:
        self._path, self.url, self.namespace = path, f"duckdb:///{path}", f"duckdb://{path}"

    def write(self, name: str, rows: pa.Table) -> str:
        with duckdb.connect(self._path) as db:
            db.from_arrow(rows).create(name)
        return f"{self._path.stem}.main.{name}"

    def delete(self, name: str, column: str, value: Value) -> None:
        with duckdb.connect(self._path) as db:
            db.execute(f"DELETE FROM {name} WHERE {column} = ?", [value])

    def ids(self, name: str) -> list[int]:
        with duckdb.connect(self._path, read_only=True) as db:
            return [it for (it,) in db.execute(f"SELECT id FROM {name}").fetchall()]


def _parts(rows: pa.Table, count: int) -> list[pa.Table]:
    size = -(-len(rows) // count)
    return [rows.slice(start, size) for start in range(0, len(rows), size)]


class Files:
    """Each dataset is a folder of four."""

    namespace = "file"

    def __init__(self, folder: Path, kind: str) -> None:
        self._folder, self._kind, self.url = folder, kind, str(folder)
        self._read: Any = pq.read_table if kind == "parquet" else csv.read_csv
        self._write: Any = pq.write_table if kind == "parquet" else csv.write_csv

    def write(self, name: str, rows: pa.Table) -> str:
        (folder := self._folder / name).mkdir(parents=True)
        for number, part in enumerate(_parts(rows, 4)):
            self._write(part, folder / f"part-{number:05}.{self._kind}")
        return str(folder)

    def delete(self, name: str, column: str, value: Value) -> None:
        for path in self._files(name):
            rows = self._read(path)
            if len(kept := rows.filter(pc.field(column) != value)) < len(rows):
                self._write(kept, path)

    def ids(self, name: str) -> list[int]:
        return [it for path in self._files(name) for it in self._read(path)["id"].to_pylist()]

    def _files(self, name: str) -> list[Path]:
        return list((self._folder / name).glob(f"*.{self._kind}"))


class Delta:
    namespace = "file"

    def __init__(self, folder: Path) -> None:
        self._folder, self.url = folder, str(folder)

    def write(self, name: str, rows: pa.Table) -> str:
        for part in _parts(rows, 2):
            write_deltalake(self._folder / name, part, mode="append")
        return str(self._folder / name)

    def delete(self, name: str, column: str, value: Value) -> None:
        DeltaTable(self._folder / name).delete(f"{column} = {value!r}")

    def ids(self, name: str) -> list[int]:
        paths = DeltaTable(self._folder / name).file_uris()
        return [it for path in paths for it in pq.read_table(path, columns=["id"])["id"].to_pylist()]


class Iceberg:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.url, self.namespace = f"iceberg+sqlite:///{folder}/catalog.db", f"sqlite://{folder}/catalog.db"
        self._catalog = SqlCatalog("main", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}/tables")
        self._catalog.create_namespace("lake")

    def write(self, name: str, rows: pa.Table) -> str:
        table = self._catalog.create_table(f"lake.{name}", rows.schema)
        for part in _parts(rows, 2):
            table.append(part)
        return f"lake.{name}"

    def delete(self, name: str, column: str, value: Value) -> None:
        self._catalog.load_table(f"lake.{name}").delete(EqualTo(column, value))

    def ids(self, name: str) -> list[int]:
        return list(self._catalog.load_table(f"lake.{name}").scan(selected_fields=("id",)).to_arrow()["id"].to_pylist())


class Redis:
    """A hash for each row. The number in its key is the row's id."""

    def __init__(self, server: RedisServer) -> None:
        self._client, self.namespace = server.client, server.namespace
        self._patterns: list[str] = []
        self.url = server.url

    def write(self, name: str, rows: pa.Table) -> str:
        with self._client.pipeline(transaction=False) as batch:
            for row in rows.to_pylist():
                batch.hset(f"{name}:{row.pop('id')}", mapping=row)
            batch.execute()
        self._patterns.append(f"{name}:*")
        self.url = f"{self.namespace}?keys={','.join(self._patterns)}"
        return self._patterns[-1]

    def delete(self, name: str, column: str, value: Value) -> None:
        keys = [f"{name}:{it}" for it in self.ids(name)]
        with self._client.pipeline(transaction=False) as batch:
            for key in keys:
                batch.hget(key, column)
            found = batch.execute()
        self._client.unlink(*(key for key, it in zip(keys, found, strict=True) if it == str(value).encode()))

    def ids(self, name: str) -> list[int]:
        return [int(key.partition(b":")[2]) for key in set(self._client.scan_iter(f"{name}:*", 5000))]
