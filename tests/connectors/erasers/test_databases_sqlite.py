from contextlib import closing

import pytest

from dyeline.connectors.erasers.databases import sqlite
from dyeline.model.erasure import Sought
from dyeline.model.errors import NotFoundError, UnavailableError
from tests.connectors.erasers.database_suite import CascadeSuite, erased, purged, refusal
from tests.connectors.erasers.databases import Sqlite
from tests.connectors.erasers.suite import ANN, ANNS, COLUMNS, PEOPLE, ZOE, holds, ids, where


@pytest.fixture
def store(tmp_path):
    with closing(Sqlite(tmp_path)) as store:
        yield store


class TestSqlite(CascadeSuite):
    pass


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16le"])
def test_what_another_program_deleted_is_found_in_free_space(store, encoding):
    store.run(
        f"PRAGMA encoding = '{encoding}'",
        "CREATE TABLE people (id integer PRIMARY KEY, email text)",
        f"INSERT INTO people VALUES (1, '{ZOE.upper()}'), (2, 'bob@example.org')",
        "DELETE FROM people WHERE id = 1",
    )
    dataset, sought = store.open(), Sought(where("id", "1"), traces=(ZOE,))
    assert dataset.examine(sought).history == ("the unused space of 1 page",)
    assert purged(dataset, sought, force=False) == ()
    assert ZOE.upper().encode(encoding) not in store.everything()


def test_the_log_keeps_it_while_a_reader_needs_it(store, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_TIMEOUT", 0.05)
    with closing(store.connect()) as reader:
        reader.executescript("PRAGMA journal_mode = WAL; SELECT * FROM sqlite_master")
        store.create(COLUMNS, PEOPLE)
        reader.execute("BEGIN").execute("SELECT * FROM people").fetchall()
        sought = erased(dataset := store.open())
        assert "reader" in refusal(UnavailableError, dataset.purge, sought, force=False)
        assert dataset.examine(sought).history == ("the write-ahead log",)
        reader.execute("COMMIT")
        assert purged(dataset, sought, force=False) == ()
        assert not holds(store, ANN)


def test_a_journal_that_persists_is_found_and_removed(store):
    store.create(COLUMNS, PEOPLE)
    store.run("PRAGMA journal_mode = PERSIST", "DELETE FROM people WHERE id < 3")
    dataset, sought = store.open(), Sought(ANNS, traces=(ANN,))
    assert "the rollback journal" in dataset.examine(sought).history
    assert purged(dataset, sought) == ()
    assert not holds(store, ANN)


@pytest.mark.parametrize("module", ["fts4", "fts5"])
def test_a_full_text_index_keeps_the_words_until_it_is_rebuilt(store, module):
    store.run(
        f"CREATE VIRTUAL TABLE people USING {module}(email)",
        f"INSERT INTO people VALUES ('{ANN}'), ('bob@example.org')",
    )
    sought = erased(dataset := store.open())
    assert holds(store, "quill")
    assert dataset.examine(sought).history == ("possibly the full-text index people",)
    assert purged(dataset, sought) == ()
    assert not holds(store, "quill")


def test_an_index_of_the_table_is_rebuilt_and_still_finds_the_right_rows(store):
    store.run(
        "CREATE TABLE people (email text)",
        f"INSERT INTO people VALUES ('{ANN}'), ('bob@example.org'), ('cy@example.org')",
        "CREATE VIRTUAL TABLE words USING fts5(email, content='people')",
        "INSERT INTO words (words) VALUES ('rebuild')",
    )
    sought = erased(dataset := store.open())
    assert dataset.examine(sought).history == ("possibly the full-text index words",)
    assert purged(dataset, sought) == ()
    assert not holds(store, "quill")
    assert store.column("SELECT email FROM words('bob')") == ["bob@example.org"]


def test_a_copy_that_a_trigger_makes_is_a_doubt(store):
    store.run(
        "CREATE TABLE people (email text)",
        "CREATE TABLE changes (was text)",
        'CREATE TRIGGER noted AFTER DELETE ON people BEGIN INSERT INTO "changes" VALUES (old.email); END',
        f"INSERT INTO people VALUES ('{ANN}')",
    )
    sought = erased(dataset := store.open())
    assert dataset.examine(sought).doubt == "its triggers write to changes, which still holds the person"
    store.run("DELETE FROM changes")
    assert dataset.examine(sought).doubt is None


def test_a_contentless_index_is_a_doubt(store):
    store.run("CREATE VIRTUAL TABLE people USING fts5(email, content='')", f"INSERT INTO people VALUES ('{ANN}')")
    assert "contentless" in store.open().examine(Sought(ANNS, traces=(ANN,))).doubt


def test_the_planners_samples_are_dropped(store):
    store.create(COLUMNS, PEOPLE)
    store.run(
        "PRAGMA writable_schema = ON",  # few builds make this table themselves
        "CREATE TABLE sqlite_stat4 (tbl, idx, neq, nlt, ndlt, sample)",
        ("INSERT INTO sqlite_stat4 VALUES ('people', 'by_email', 1, 1, 1, ?)", [ANN.encode()]),
    )
    sought = erased(dataset := store.open())
    assert dataset.examine(sought).history == ("the planner's samples in sqlite_stat4",)
    assert purged(dataset, sought) == ()
    assert not holds(store, ANN)


def test_another_table_that_holds_the_value_is_not_blamed_on_this_one(store):
    store.create(COLUMNS, PEOPLE)
    store.run("CREATE TABLE invoices AS SELECT * FROM people")
    sought = erased(dataset := store.open())
    assert purged(dataset, sought) == ()
    store.run("DELETE FROM invoices WHERE id = 1")
    assert (dataset.examine(sought).history, store.open("invoices").examine(sought).live) == ((), 1)


def test_a_dropped_table_is_gone_only_once_its_pages_are(store):
    store.create(COLUMNS, PEOPLE)
    store.run("DROP TABLE people")
    sought = erased(dataset := store.open())
    assert dataset.examine(sought).history
    assert dataset.examine(Sought(ANNS)).history
    assert purged(dataset, sought) == ()
    refusal(NotFoundError, store.open)


def test_one_key_in_every_type_and_collation(store):
    values = "(1, 12), (2, '12'), (3, 12.0), (4, x'12'), (5, '12.0'), (6, 'ab'), (7, 'AB'), (8, x'ab')"
    store.run("CREATE TABLE people (id, code COLLATE NOCASE)", f"INSERT INTO people VALUES {values}")
    dataset = store.open()
    assert ids(dataset.read(where("code", "12", is_loose=True))) == [1, 2, 3, 4]
    assert dataset.delete(where("code", "12", "ab")) == 6
    assert ids(store.rows()) == [5, 7]


def test_a_missing_file_is_not_made(store):
    assert "no database file" in refusal(UnavailableError, store.open)
    assert not store.file.exists()
