"""What every SQL database's eraser must also do."""

import traceback
import tracemalloc

import pytest

from dyeline.model.erasure import Sought
from dyeline.model.errors import ConflictError, DyelineError, NotFoundError
from dyeline.model.rows import Selection
from dyeline.model.times import now
from tests.connectors.erasers.suite import ANN, ANNS, EraserSuite, older, where


def refusal(kind, call, *arguments, **options):
    """The message of an error, which quotes no value."""
    with pytest.raises(kind) as raised:
        call(*arguments, **options)
    assert ANN not in "".join(traceback.format_exception(raised.value))
    return str(raised.value)


def erased(dataset, rows=ANNS, traces=(ANN,)):
    dataset.delete(rows)
    return Sought(rows, traces=traces, erased_at=now())


def purged(dataset, sought, *, force=True):
    """Where they still are afterwards."""
    dataset.purge(sought, force=force)
    return dataset.examine(sought).history


class DatabaseSuite(EraserSuite):
    def test_a_table_that_never_was_is_not_found(self, store):
        store.run("CREATE TABLE people (id integer)")
        refusal(NotFoundError, store.open, "absent")

    def test_a_view_is_read_but_never_deleted_through(self, store, opened):
        opened()
        store.run("CREATE VIEW contacts AS SELECT email FROM people")
        view = store.open("contacts")
        assert view.count(where("email", ANN)) == 1
        assert "is a view" in refusal(ConflictError, view.delete, where("email", ANN))

    def test_keys_of_other_types(self, store):
        token = "0b9cbf0e-6f5c-4c5e-9a53-0f4f1f0f6d11"
        store.run(
            "CREATE TABLE people (id integer, price decimal(8, 2), ratio double precision, token uuid, day text)",
            f"INSERT INTO people VALUES (1, 1.50, 0.25, '{token}', '2024-01-01T23:00:00-02:00')",
            "INSERT INTO people VALUES (2, 100, 3, NULL, '2024-01-01'), (3, NULL, NULL, NULL, '1 May')",
        )
        cases = [
            (where("price", "1.5", "100.00", "NaN", "1e9999999"), [1]),
            (where("ratio", "3", "0.250"), [2]),
            (where("token", token.upper(), "none"), []),
            (where("token", token.upper(), is_loose=True), [1]),
            (Selection((older("day", "2024-01-02"),)), [2]),
            (Selection((older("ID", "2024-01-02"),)), []),
        ]
        dataset = store.open()
        assert [[row["id"] for row in dataset.read(rows)] for rows, _ in cases] == [ids for _, ids in cases]

    def test_a_column_that_cannot_be_null_gets_a_placeholder(self, store):
        required = "email varchar(20) NOT NULL UNIQUE, initials varchar(3) NOT NULL, age integer NOT NULL"
        store.run(
            f"CREATE TABLE people (id integer PRIMARY KEY, {required}, born date NOT NULL)",
            *(f"INSERT INTO people VALUES ({at}, 'p{at}@example.org', 'AQ', 30, '1990-01-01')" for at in (1, 2, 3)),
        )
        dataset, rows, columns = store.open(), where("id", "1", "2"), ("email", "initials", "age", "born")
        assert dataset.anonymise(rows, columns) == 2
        first, second, third = once = store.run("SELECT * FROM people ORDER BY id")
        assert (first["email"][:7], first["initials"][:3], first["age"]) == ("erased-", "era", 0)
        assert str(first["born"]) == "1970-01-01"
        assert (second["email"][:7], third["email"]) == ("erased-", "p3@example.org")
        assert dataset.examine(Sought(rows, columns)).live == 0
        dataset.anonymise(rows, columns)
        assert store.run("SELECT * FROM people ORDER BY id") == once
        assert "no placeholder fits" in refusal(ConflictError, dataset.anonymise, rows, ["id"])

    def test_a_foreign_key_that_refuses_is_named_without_the_value(self, store):
        store.run(
            "CREATE TABLE people (email varchar(80) PRIMARY KEY)",
            "CREATE TABLE orders (buyer varchar(80), FOREIGN KEY (buyer) REFERENCES people (email))",
            *(f"INSERT INTO {table} VALUES ('{ANN}')" for table in ("people", "orders")),
        )
        assert "foreign key" in refusal(ConflictError, store.open().delete, where("email", ANN))
        refusal(ConflictError, store.open().anonymise, where("email", ANN), ["email"])
        assert store.open("orders").delete(where("buyer", ANN)) == store.open().delete(where("email", ANN)) == 1

    def test_a_read_only_login_can_count_and_is_told_why_it_cannot_delete(self, store, opened):
        opened()
        dataset = store.open(url=store.read_only_url())
        assert dataset.count(where("email", ANN)) == 1
        assert "read-only or lacks the right" in refusal(DyelineError, dataset.delete, where("email", ANN))

    def test_rows_stay_inside_the_database(self, store):
        digits = "(SELECT 0 AS n" + "".join(f" UNION ALL SELECT {it}" for it in range(1, 12)) + ")"
        numbers = (
            f"SELECT a.n + 12 * (b.n + 12 * (c.n + 12 * d.n)) AS n FROM {digits} a, {digits} b, {digits} c, {digits} d"
        )
        email = "replace('P#@example.org', '#', CAST(n AS char(5)))"
        store.run(
            "CREATE TABLE people (id integer, email varchar(80), born date)",
            f"INSERT INTO people SELECT n, {email}, '2001-01-01' FROM ({numbers}) t",
        )
        dataset, one = store.open(), where("email", "p7@example.org", is_loose=True)
        assert dataset.count(one) == 1
        tracemalloc.start()
        try:
            assert dataset.delete(Selection((older("born", "2002-01-01"),), one.any_of)) == 12**4 - 1
            assert tracemalloc.get_traced_memory()[1] < 500_000
        finally:
            tracemalloc.stop()


class CascadeSuite(DatabaseSuite):
    def test_a_cascade_takes_only_the_parts_of_rows_that_go_for_their_age(self, store):
        def cascading(column):
            return f"FOREIGN KEY ({column}) REFERENCES people (id) ON DELETE CASCADE"

        store.run(
            f"CREATE TABLE people (id integer PRIMARY KEY, born date, boss integer, {cascading('boss')})",
            f"CREATE TABLE invoices (payer integer NOT NULL, {cascading('payer')})",
            f"CREATE TABLE clients (agent integer, {cascading('agent')})",
            "INSERT INTO people VALUES (1, NULL, NULL), (2, NULL, 1), (3, '1950-01-01', NULL), (4, '1960-01-01', NULL)",
            "INSERT INTO invoices VALUES (3)",
            "INSERT INTO clients VALUES (4)",
        )
        dataset = store.open()
        assert "also delete 1 other row of people" in refusal(ConflictError, dataset.delete, where("id", "1"))
        assert "of invoices" in refusal(ConflictError, dataset.delete, where("id", "3"))
        assert "of clients" in refusal(ConflictError, dataset.delete, Selection((older("born", "1961-01-01"),)))
        assert len(store.rows()) == 4
        assert dataset.delete(where("id", "1", "2")) == 2
        assert dataset.delete(Selection((older("born", "1951-01-01"),))) == 1
        assert [len(store.run(f"SELECT * FROM {it}")) for it in ("people", "invoices", "clients")] == [1, 0, 1]

    def test_anonymising_does_not_cascade(self, store):
        key = "FOREIGN KEY (buyer) REFERENCES people (email) ON UPDATE CASCADE"
        store.run(
            "CREATE TABLE people (email varchar(80) UNIQUE)",
            f"CREATE TABLE orders (buyer varchar(80), {key})",
            *(f"INSERT INTO {table} VALUES ('{ANN}')" for table in ("people", "orders")),
        )
        assert "rows of orders" in refusal(ConflictError, store.open().anonymise, where("email", ANN), ["email"])
