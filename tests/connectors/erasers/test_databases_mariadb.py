from contextlib import closing

import pytest
from msgspec.structs import replace

from dyeline.connectors.erasers.databases import rewrites
from dyeline.model.errors import ConflictError
from dyeline.model.rows import Selection
from tests.connectors.erasers.database_suite import CascadeSuite, erased, purged, refusal
from tests.connectors.erasers.databases import MariaDb
from tests.connectors.erasers.suite import ANN, COLUMNS, PEOPLE, holds, ids, older, texts, where, without


@pytest.fixture
def store(mariadb):
    with closing(MariaDb(mariadb)) as store:
        yield store


class TestMariaDb(CascadeSuite):
    pass


def test_system_versioned_history_goes_only_with_force(store):
    store.create(COLUMNS, PEOPLE)
    store.run("ALTER TABLE people ADD SYSTEM VERSIONING")
    sought = erased(dataset := store.open())
    assert "2 rows of its system-versioned history" in purged(dataset, sought, force=False)
    assert purged(dataset, sought) == ()
    assert texts(store.run("SELECT * FROM people FOR SYSTEM_TIME ALL")) == texts(without(1, 2))
    assert not holds(store, ANN)
    assert "the binary log" in dataset.examine(sought).unexamined


def test_the_planners_statistics_are_dropped(store):
    store.create(COLUMNS, PEOPLE)
    store.run("ANALYZE TABLE people PERSISTENT FOR ALL")
    sought = erased(dataset := store.open())
    assert "the planner's statistics in mysql.column_stats" in dataset.examine(sought).history
    assert purged(dataset, sought) == ()


def test_a_narrow_character_set_and_zero_dates(store):
    store.run(
        "CREATE TABLE people (id int, name varchar(20) CHARACTER SET latin1, born date)",
        "INSERT INTO people VALUES (1, 'Zoë', '0000-00-00'), (2, 'Zoe', '2000-01-01')",
        "INSERT INTO people VALUES (3, 'ZOË', NULL), (4, '?', NULL)",
    )
    dataset = store.open()
    assert ids(dataset.read(Selection((older("born", "2001-01-01"),)))) == [2]
    assert dataset.delete(where("name", "Zoë", "李")) == 1
    assert ids(store.rows()) == [2, 3, 4]


def test_a_table_that_the_login_cannot_see_is_not_taken_for_gone(store):
    store.run("CREATE TABLE people (id int)", "CREATE TABLE secrets (id int)")
    assert "hidden from this login" in refusal(ConflictError, store.open, "secrets", store.read_only_url())


def test_after_a_restart_only_an_earlier_examination_vouches_for_the_files(store, monkeypatch):
    store.create(COLUMNS, PEOPLE)
    sought = erased(dataset := store.open())
    assert purged(dataset, sought) == ()
    monkeypatch.setattr(rewrites, "_rewrites", {})
    assert "possibly" in dataset.examine(sought).history[0]
    assert dataset.examine(replace(sought, was_purged=True)).history == ()
