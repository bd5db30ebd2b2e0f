"""What each earlier format stored opens whole. released/record.py made the fixtures, with that format's code."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from dyeline.store.folder import FORMAT, DataFolder
from dyeline.store.store import open_store
from tests.support.api import Api, local_api
from tests.support.cookies import Browser
from tests.support.events import run

RELEASED = Path(__file__).with_name("released")


def restore(fixture, folder, db):
    """Returns the rows of each table, by the query that reads its columns as they were."""
    for name, text in json.loads((fixture / "folder.json").read_text()).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if db:
        with psycopg.connect(db) as connection:
            connection.execute((fixture / "database.sql").read_text(encoding="utf-8"))
        with psycopg.connect(db) as connection:
            return records_in(connection, fixture.with_name("sqlite"))
    for name in ("projections", "records"):
        with closing(sqlite3.connect(folder / f"{name}.db")) as connection:
            connection.executescript((fixture / f"{name}.sql").read_text(encoding="utf-8"))
    with closing(sqlite3.connect(folder / "records.db")) as connection:
        return records_in(connection, fixture)


def records_in(connection, sqlite_fixture):
    with closing(sqlite3.connect(":memory:")) as shapes:
        shapes.executescript((sqlite_fixture / "records.sql").read_text(encoding="utf-8"))
        queries = shapes.execute(
            """SELECT 'SELECT "' || group_concat(c.name, '", "') || '" FROM ' || t.name
            FROM sqlite_master t, pragma_table_info(t.name) c
            WHERE t.type = 'table' AND t.name <> 'alembic_version' GROUP BY t.name"""
        ).fetchall()
    return {sql: set(connection.execute(sql)) for (sql,) in queries}


def as_far_as(released, present):
    """The present answer without the fields that were added since."""
    if isinstance(released, dict) and isinstance(present, dict):
        return {name: as_far_as(released[name], value) for name, value in present.items() if name in released}
    if isinstance(released, list) and isinstance(present, list) and len(released) == len(present):
        return list(map(as_far_as, released, present))
    return present


def assert_answers(api, released):
    for path, answer in released.items():
        assert as_far_as(answer, api.http.get(f"/api/v1/{path}").json()) == answer, path


@pytest.mark.parametrize("version", range(1, FORMAT))
def test_an_earlier_format_opens_whole(version, db, tmp_path):
    fixture, folder = RELEASED / f"format-{version}" / ("postgres" if db else "sqlite"), tmp_path / "data"
    before, answers = restore(fixture, folder, db), json.loads((fixture / "answers.json").read_text())
    assert all(before.values()), "the fixture should hold each kind of record"

    with closing(open_store(DataFolder(folder), db)) as store, store.records.read() as tx:
        assert {sql: set(tx.rows(sql)) for sql in before} == before
    assert (folder / "format").read_text() == f"{FORMAT}\n"

    with local_api(folder, db) as api:
        assert_answers(api, answers)
        api.call("POST", "rebuild")
        assert_answers(api, {path: answers[path] for path in answers if path.startswith(("assets", "graph"))})
        assert Api(api.http, "dyl_example").names("contacts", "upstream") == ["users"]
        assert Browser(api).sign_in(token="dyl_example").viewer["groups"] == ["sales"]
        api.send(run("export", 2, ["contacts"], ["mailing"]))
        assert api.names("users", "downstream") == ["contacts", "mailing"]
        assert api.call("POST", "audit/verify")["intact"]
