"""Replaces a DuckDB file with a fresh copy, since nothing else wipes its free blocks."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

from dyeline.model.errors import ConflictError

_COPY = "dyeline_copy"
_CATALOG = {
    "tables": "schema_name, table_name, sql, comment",
    "columns": "schema_name, table_name, column_name, comment",
    "views": "schema_name, view_name, sql, comment",
    "indexes": "schema_name, index_name, sql",
    "sequences": "schema_name, sequence_name, increment_by",
    "functions": "schema_name, function_name, macro_definition",
    "types": "schema_name, type_name",
}
_GRACE = 0.05


def replace_with_copy(connection: DuckDBPyConnection, path: Path) -> None:
    """The connection holds the file's lock throughout, so no write can be missed."""
    copy = path.with_name(f".{path.name}.dyeline-copy")
    database, tags = connection.sql(
        "SELECT database_name, tags FROM duckdb_databases() WHERE database_name = current_database()"
    ).fetchall()[0]
    version = tags.get("storage_version", "").rstrip("+").split(" ")[0]  # so that older readers can still open it
    try:
        _remove(copy)
        connection.execute("CHECKPOINT")
        connection.execute(f"ATTACH {_text(str(copy))} AS {_COPY} (STORAGE_VERSION {_text(version or 'v1.0.0')})")
        shutil.copymode(path, copy)
        with suppress(PermissionError):
            os.chown(copy, path.stat().st_uid, path.stat().st_gid)
        connection.execute(f"COPY FROM DATABASE {_name(database)} TO {_COPY}")
        if list(_contents(connection, database)) != list(_contents(connection, _COPY)):
            raise ConflictError(f"a copy of {path.name} differs from it, so it was left as it is")
        connection.execute(f"DETACH {_COPY}")
        _swap(copy, path)
    finally:
        _remove(copy)


def _contents(connection: DuckDBPyConnection, database: str) -> Iterator[object]:
    for kind, columns in _CATALOG.items():
        query = f"SELECT {columns} FROM duckdb_{kind}() WHERE database_name = ? ORDER BY ALL"
        rows = connection.execute(query, [database]).fetchall()
        yield rows
        for schema, table, *_ in rows if kind == "tables" else ():
            name = ".".join(map(_name, (database, schema, table)))
            yield connection.execute(f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {name}").fetchall()


def _swap(copy: Path, path: Path) -> None:
    copy.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
    time.sleep(_GRACE)  # a program that has just opened the old file must still find it locked


def _remove(copy: Path) -> None:
    for it in (copy, Path(f"{copy}.wal")):
        it.unlink(missing_ok=True)


def _name(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _text(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))
