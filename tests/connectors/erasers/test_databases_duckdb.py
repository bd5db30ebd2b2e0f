from contextlib import closing

import pytest

from dyeline.connectors.erasers.databases import duckdb, rewrites
from dyeline.model.errors import UnavailableError
from dyeline.model.rows import Selection
from tests.connectors.erasers.database_suite import DatabaseSuite, erased, purged, refusal
from tests.connectors.erasers.databases import DuckDb
from tests.connectors.erasers.suite import ANN, COLUMNS, PEOPLE, holds, ids, older, where


@pytest.fixture
def store(tmp_path):
    with closing(DuckDb(tmp_path)) as store:
        yield store


class TestDuckDb(DatabaseSuite):
    pass


def test_a_value_stays_until_the_file_is_copied_with_all_else_in_it(store, monkeypatch):
    store.run(
        "CREATE SEQUENCE ids; CREATE TYPE mood AS ENUM ('calm'); CREATE SCHEMA other; CREATE MACRO twice(n) AS 2 * n",
        "CREATE TABLE people (id int PRIMARY KEY DEFAULT nextval('ids'), email text, mood mood)",
        f"INSERT INTO people (email) SELECT if(range = 0, '{ANN}', 'p' || range || '@example.org') FROM range(5000)",
        "CREATE TABLE a_child (id int REFERENCES people (id)); INSERT INTO a_child VALUES (2)",
        "CREATE VIEW other.everyone AS FROM main.people; CREATE INDEX by_id ON a_child (id)",
    )
    store.file.chmod(0o640)
    monkeypatch.setattr(duckdb, "SMALL_FILE", store.file.stat().st_size // 2)
    sought = erased(dataset := store.open())
    assert "the file, possibly among 1 row only marked as deleted" in purged(dataset, sought, force=False)
    assert holds(store, ANN[:8])  # as the column's least value
    assert purged(dataset, sought) == ()
    assert not holds(store, ANN[:8])
    monkeypatch.setattr(rewrites, "_rewrites", {})  # as after a restart
    assert dataset.examine(sought).history == ()
    assert store.column("SELECT [count(*), twice(2), nextval('ids')] FROM other.everyone") == [[4999, 4, 5001]]
    assert [(it.name, it.stat().st_mode & 0o777) for it in store.file.parent.iterdir()] == [("shop.duckdb", 0o640)]


def test_a_small_file_is_copied_unasked(store):
    store.create(COLUMNS, PEOPLE)
    sought = erased(dataset := store.open())
    assert purged(dataset, sought, force=False) == ()
    assert not holds(store, ANN[:8])


def test_a_file_in_use_is_not_replaced(store, monkeypatch):
    monkeypatch.setattr(duckdb, "LOCK_TIMEOUT", 0)
    store.create(COLUMNS, PEOPLE)
    sought = erased(dataset := store.open())
    with closing(store.connect()):
        assert "in the way" in refusal(UnavailableError, dataset.purge, sought, force=True)


def test_zones_and_collations(store):
    store.run(
        "CREATE TABLE people (id int, name text COLLATE NOCASE, seen timestamptz)",
        "INSERT INTO people VALUES (1, 'ann', '2024-01-01 23:00:00-02'), (2, 'ANN', '2024-01-02 01:00:00+02')",
    )
    dataset = store.open()
    assert [ids(dataset.read(it)) for it in (where("name", "ann"), Selection((older("seen", "2024-01-02"),)))] == [
        [1],
        [2],
    ]
