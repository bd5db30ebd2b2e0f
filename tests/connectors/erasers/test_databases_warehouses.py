"""The stores whose history only time removes."""

from contextlib import closing
from datetime import datetime

import pytest

from dyeline.connectors.databases.addresses import address_of
from dyeline.connectors.databases.reflection import Reflection
from dyeline.connectors.erasers.databases import warehouses
from dyeline.connectors.erasers.databases.eraser import SqlEraser
from dyeline.connectors.failures import Failures
from dyeline.model.erasure import Sought
from dyeline.model.errors import ConflictError
from dyeline.model.times import DAY, now
from tests.connectors.erasers.database_suite import erased, refusal
from tests.connectors.erasers.databases import Database, Postgres
from tests.connectors.erasers.suite import (
    ANN,
    ANNS,
    COLUMNS,
    PEOPLE,
    SELECTIONS,
    ids,
    texts,
    where,
    without,
)


@pytest.fixture
def reflected(postgres):
    """PostgreSQL, treated as a database of which only its SQLAlchemy dialect is known."""
    store = Postgres(postgres)
    url = store.url.replace("postgresql:", "postgresql+psycopg:")
    with closing(SqlEraser(warehouses.Warehouse(Reflection(address_of(url)), Failures(url)))) as eraser:
        yield store, eraser


def test_standard_sql_takes_the_same_rows(reflected):
    store, eraser = reflected
    store.create(COLUMNS, PEOPLE)
    dataset = eraser.open(store.name)
    assert {case: ids(dataset.read(rows)) for case, (rows, _) in SELECTIONS.items()} == {
        case: expected for case, (_, expected) in SELECTIONS.items()
    }
    assert (dataset.delete(ANNS), dataset.anonymise(where("id", "3"), ["note"])) == (2, 1)
    assert texts(store.rows()) == texts([*without(1, 2, 3), {**PEOPLE[2], "note": None}])
    assert "restorable" in refusal(ConflictError, eraser.open, store.name_of("absent"))


def test_history_is_a_doubt_unless_the_platform_documents_its_window(reflected, monkeypatch):
    store, eraser = reflected
    store.create(COLUMNS, PEOPLE)
    sought = erased(dataset := eraser.open(store.name))
    assert "cannot be seen from here" in dataset.examine(sought).doubt
    monkeypatch.setitem(warehouses._HABITS, "postgres", warehouses.Habits(days=14))
    found = dataset.examine(sought)
    assert (len(found.history), found.expires_at, found.doubt) == (1, sought.erased_at + 14 * DAY, None)
    assert dataset.examine(Sought(ANNS, erased_at=now() - 15 * DAY)).history == ()


def test_a_collation_that_would_widen_a_match_stops_it(reflected):
    store, eraser = reflected
    store.run(
        "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
        "CREATE TABLE people (email text COLLATE caseless)",
        f"INSERT INTO people VALUES ('{ANN}'), ('{ANN.upper()}')",
    )
    assert "does not tell these rows" in refusal(ConflictError, eraser.open(store.name).delete, where("email", ANN))
    assert len(store.rows()) == 2


class Snowflake(Database):
    types = Database.types | {datetime: "timestamp_ntz"}
    schema, mark = "PUBLIC", "%s"

    def __init__(self, server):
        self.server, self.database = server, server.new_database()
        super().__init__(server.url(self.database))

    def connect(self):
        from snowflake.connector import connect

        address = {"host": "127.0.0.1", "port": self.server.port, "protocol": "http", "account": "acme-prod"}
        address["enable_server_session_keep_alive_auto_detection"] = True
        return connect(user="fake", password="snow", database=self.database, schema="public", **address)

    def everything(self):
        raise NotImplementedError


@pytest.mark.slow
def test_snowflake_hides_rows_until_time_travel_and_fail_safe_end(fakesnow):
    people = [{**row, "seen": row["seen"] or PEOPLE[-1]["seen"]} for row in PEOPLE]  # it cannot send a NULL time
    with closing(Snowflake(fakesnow)) as store:
        store.create(COLUMNS, people)
        dataset = store.open()
        for case, (rows, expected) in SELECTIONS.items():
            assert ids(dataset.read(rows)) == expected, case
        assert dataset.examine(Sought(ANNS, traces=(ANN,))).live == 2
        sought = erased(dataset)
        assert dataset.anonymise(where("id", "3"), ["note"]) == 1
        assert texts(store.rows()) == texts([{**people[2], "note": None}, *people[3:]])
        found = dataset.examine(sought)
        assert (found.live, found.strays, found.expires_at) == (0, 0, sought.erased_at + (1 + 7) * DAY)
        assert dataset.examine(Sought(ANNS, erased_at=now() - 9 * DAY)).history == ()
