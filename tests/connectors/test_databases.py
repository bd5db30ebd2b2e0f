"""One suite for every database, then what is peculiar to each."""

import sqlite3
import uuid
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

import duckdb
import psycopg
import pytest
from sqlalchemy import Engine, event

from dyeline import BadInputError, ForeignKey, UnavailableError, asset_name
from dyeline.connectors.databases.addresses import address_of
from dyeline.connectors.databases.connector import SqlDatabase
from dyeline.connectors.databases.reflection import Reflection
from dyeline.connectors.failures import Failures
from dyeline.connectors.registry import connector_for
from dyeline.model.ports import Bounded
from dyeline.sql.lineage.script import trace
from tests.connectors.scanning import Scan
from tests.support.listening import free_port

REAL = ["sqlite", "duckdb", "postgres", "mariadb"]
SHOP = """
    CREATE TABLE "customers" ("id" int PRIMARY KEY, "email" varchar(80));
    CREATE TABLE "orders" ("shop" int, "number" int, "customer" int, PRIMARY KEY ("number", "shop"),
                           FOREIGN KEY ("customer") REFERENCES "customers" ("id"));
    CREATE TABLE "lines" ("s" int, "n" int, FOREIGN KEY ("n", "s") REFERENCES "orders" ("number", "shop"));
    CREATE VIEW "contacts" AS SELECT lower("email") AS "address" FROM "customers";
    INSERT INTO "customers" VALUES (1, 'ann@example.org'), (2, 'bob@example.org'), (3, NULL)"""
SLOW = "SELECT sum(a.n * b.n + c.n * d.n + e.n * f.n) AS n FROM t a, t b, t c, t d, t e, t f WHERE a.n + f.n > c.n"


@dataclass
class Source:
    url: str
    run: Callable[[str], object]
    namespace: str
    prefix: str

    def scan(self, options=""):
        return Scan(self.url + options, self.prefix)

    def name(self, table):
        return asset_name(self.namespace, self.prefix + table)


def running(connect):
    def run(script):
        with closing(connect()) as connection:
            getattr(connection, "executescript", connection.execute)(script)

    return run


@pytest.fixture
def source(request, tmp_path):
    if request.param == "sqlite":
        file = tmp_path / "my shop #1.db"
        return Source(f"sqlite:///{file}", running(lambda: sqlite3.connect(file)), f"sqlite://{file}", "")
    if request.param == "duckdb":
        file = tmp_path / "shop.duckdb"
        return Source(f"duckdb:///{file}", running(lambda: duckdb.connect(file)), f"duckdb://{file}", "shop.main.")
    server = request.getfixturevalue(request.param)
    name, host = server.new_database(), f"127.0.0.1:{server.port}"
    if request.param == "postgres":
        run = running(lambda: psycopg.connect(name, autocommit=True))
        return Source(name, run, f"postgres://{host}", f"{name.rpartition('/')[2]}.public.")
    if request.param == "mariadb":
        ansi = "SET sql_mode = 'ANSI_QUOTES';"
        return Source(server.url(name), lambda sql: server.run(ansi + sql, name), f"mysql://{host}", f"{name}.")
    return Source(server.url(name), lambda sql: server.run(sql, name), "snowflake://acme-prod", f"{name}.PUBLIC.")


def on(*platforms):
    return pytest.mark.parametrize("source", platforms, indirect=True)


def check_the_shop(scan, source):
    assert {name: it.kind for name, it in scan.datasets.items()} == {
        "contacts": "view",
        **dict.fromkeys(("customers", "lines", "orders"), "table"),
    }
    assert scan.unreadable == {}
    assert scan["customers"].name == source.name("customers")
    assert scan.columns("orders") == ["shop", "number", "customer"]
    assert scan["orders"].primary_key == ("number", "shop")
    assert scan["orders"].foreign_keys == (ForeignKey(("customer",), source.name("customers"), ("id",)),)
    assert scan["lines"].foreign_keys == (ForeignKey(("n", "s"), source.name("orders"), ("number", "shop")),)
    view = scan["contacts"].definition
    (step,) = trace(
        view.sql, dialect=view.dialect, default_db=view.default_db, default_schema=view.default_schema
    ).steps
    assert [(it.table.name, it.column, it.to_column) for it in step.edges] == [
        (f"{source.prefix}customers", "email", "address")
    ]
    assert scan.sample("customers") == {"id": [1, 2, 3], "email": ["ann@example.org", "bob@example.org", None]}
    assert scan.sample("contacts", rows=1) == {"address": ["ann@example.org"]}


@on(*REAL)
def test_tables_keys_views_and_samples(source):
    source.run(SHOP)
    check_the_shop(source.scan(), source)


@on("sqlite", "postgres", "mariadb")
def test_the_reflection_that_other_databases_get_finds_the_same(source):
    source.run(SHOP)
    url = source.url.replace("mariadb:", "mysql+pymysql:").replace("postgresql:", "postgresql+psycopg:")
    url = url.replace("sqlite:", "sqlite+pysqlite:")
    check_the_shop(Scan(SqlDatabase(Reflection(address_of(url)), Failures(url)), source.prefix), source)


@on(*REAL)
def test_awkward_identifiers(source):
    names = ["select", "Mixed Case", "50%s :off?", "it's; --", 'a"b', "a`b", "größe", "a.b", "$1"]
    quoted = ['"{}"'.format(name.replace('"', '""')) for name in names]
    source.run(";".join(f"CREATE TABLE {it} ({it} int); INSERT INTO {it} VALUES (7)" for it in quoted))
    scan = source.scan()
    assert {name: scan.sample(name) for name in scan.datasets} == {name: {name: [7]} for name in names}


@on("duckdb", "postgres", "mariadb")
def test_comments(source):
    if source.namespace.startswith("mysql"):
        source.run("CREATE TABLE t (a int COMMENT 'Größe', b int) COMMENT 'People'")
    else:
        source.run("""CREATE TABLE "t" ("a" int, "b" int); COMMENT ON TABLE "t" IS 'People'""")
        source.run("""COMMENT ON COLUMN "t"."a" IS 'Größe'""")
    table = source.scan()["t"]
    assert [table.description, *(it.description for it in table.columns)] == ["People", "Größe", None]


@on(*REAL)
def test_a_sample_cuts_long_text_and_leaves_out_bytes(source):
    blob = "bytea" if source.namespace.startswith("postgres") else "blob"
    value = "x'00'" if source.namespace.startswith("sqlite") else "'x'"
    source.run(f"CREATE TABLE t (a text, b {blob}); INSERT INTO t VALUES ('{'x' * 5000}', {value})")
    sample = source.scan().sample("t")
    assert sample["a"] == ["x" * 2000]
    assert not any(sample.get("b", ()))


@on(*REAL)
def test_a_slow_sample_is_stopped_and_the_next_one_works(source):
    rows = ", ".join(f"({number})" for number in range(200))
    source.run(f"CREATE TABLE t (n bigint); INSERT INTO t VALUES {rows}; CREATE VIEW slow AS {SLOW}")
    scan = source.scan("?sample_timeout=1")
    with pytest.raises(UnavailableError, match="slow: it took too long"):
        scan.sample("slow")
    assert scan.sample("t", rows=2) == {"n": [0, 1]}


@on(*REAL)
def test_it_covers_what_it_would_have_listed(source):
    source.run("CREATE TABLE t (a int)")
    scan = source.scan()
    assert scan.covers("t")
    assert scan.covers("dropped")
    assert not scan.connector.covers(asset_name("postgres://elsewhere", source.prefix + "dropped"))
    assert not scan.connector.covers(asset_name(source.namespace, "other.public.dropped"))
    assert not connector_for(source.url).covers(source.name("dropped"))


@on("duckdb", "postgres")
def test_schemas_are_chosen_by_options(source):
    source.run(";".join(f"CREATE SCHEMA {it}; CREATE TABLE {it}.t (a int)" for it in ("raw_a", "raw_b", "core")))
    database = source.prefix.partition(".")[0] + "."
    everything = Scan(source.url, database)
    assert [*everything.datasets] == ["core.t", "raw_a.t", "raw_b.t"]
    assert [everything.covers(it) for it in ("dropped.t", "information_schema.tables", "t")] == [True, False, False]
    some = Scan(f"{source.url}?schemas=RAW_*,typo&exclude_schemas=raw_b", database)
    assert [*some.datasets] == ["raw_a.t"]
    assert some.unreadable == {None: "there is no schema typo, or this role may not see it"}
    assert [some.covers(f"{it}.x") for it in ("raw_a", "raw_b", "core", "dropped")] == [True, False, False, False]


@on("duckdb", "postgres", "mariadb")
def test_more_tables_take_no_more_statements(source):
    def statements():
        run = []

        def count(*arguments):
            run.append(arguments)

        event.listen(Engine, "before_cursor_execute", count)
        try:
            return len(source.scan().datasets), len(run)
        finally:
            event.remove(Engine, "before_cursor_execute", count)

    source.run("CREATE TABLE t (a int)")
    _, few = statements()
    source.run(";".join(f"CREATE TABLE t{number} (a int PRIMARY KEY)" for number in range(20)))
    assert statements() == (21, few)


@on("sqlite", "mariadb")
def test_a_broken_view_is_named_and_costs_no_other_table(source):
    source.run("CREATE TABLE t (a int); CREATE TABLE u (a int); CREATE VIEW v AS SELECT a FROM u; DROP TABLE u")
    scan = source.scan()
    assert ([*scan.datasets], [*scan.unreadable]) == (["t"], ["v"])


@on("sqlite", "duckdb")
def test_a_file_is_neither_created_nor_changed(source, tmp_path):
    with pytest.raises(BadInputError, match="there is no database file at"):
        source.scan()
    assert [*tmp_path.iterdir()] == []
    source.run(SHOP)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    scan = source.scan()
    scan.sample("customers")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    source.run("DROP VIEW contacts")  # no lock is left behind
    next(iter(before)).write_text("not a database, whatever its name says" * 500)
    with pytest.raises(UnavailableError, match=r"not a (valid DuckDB )?database"):
        source.scan()


@on("duckdb")
def test_a_large_file_is_opened_once_for_all_its_samples_until_it_is_closed(source, monkeypatch):
    source.run(";".join(f"CREATE TABLE t{number} AS SELECT 1 AS a" for number in range(60)))
    scan = source.scan()
    scan.sample("t0")
    with monkeypatch.context() as patch:
        patch.delattr(duckdb, "connect")
        assert scan.sample("t1") == {"a": [1]}
    scan.connector.close()
    source.run("DROP TABLE t0")


@on("sqlite")
def test_sqlite_as_it_is_really_written(source):
    source.run("""
        CREATE TABLE Parent (Id INTEGER PRIMARY KEY AUTOINCREMENT, untyped, twice AS (Id * 2));
        CREATE TABLE child (a REFERENCES PARENT, b REFERENCES parent (ID), c REFERENCES absent);
        CREATE VIRTUAL TABLE notes USING fts5(body);
        CREATE VIEW v AS SELECT a FROM main.child;
        INSERT INTO Parent (untyped) VALUES (CAST(x'4ae9' AS TEXT))""")
    scan = source.scan()
    assert [*scan.datasets] == ["Parent", "child", "notes", "v"]
    assert scan["v"].definition.tables == {"main.child": source.name("child")}
    assert scan.types("Parent") == {"Id": "INTEGER", "untyped": None, "twice": None}
    assert scan.columns("notes") == ["body"]
    assert scan["child"].foreign_keys == tuple(ForeignKey((it,), source.name("Parent"), ("Id",)) for it in "ab")
    assert scan.sample("Parent")["untyped"] == ["J\ufffd"]


@on("duckdb")
def test_duckdb_has_nested_fields_and_reads_no_other_file(source, tmp_path):
    (tmp_path / "other.csv").write_text("a\n1\n")
    source.run(f"""
        CREATE TABLE t AS SELECT {{'email': 'a@example.org', 'homes': [{{'city': 'Oslo'}}]}} AS person;
        CREATE VIEW outside AS FROM '{tmp_path}/other.csv'""")
    scan = source.scan()
    assert scan.columns("t") == ["person", "person.email", "person.homes", "person.homes.city"]
    assert scan.sample("t") == {"person.email": ["a@example.org"], "person.homes.city": ["Oslo"]}
    assert scan.columns("outside") == ["a"]
    with pytest.raises(UnavailableError, match="permission denied"):
        scan.sample("outside")


@on("postgres")
def test_postgres_partitions_materialised_views_and_odd_types(source):
    source.run("""
        CREATE TABLE events (id int PRIMARY KEY, day date, emails text[], ip inet) PARTITION BY RANGE (id);
        CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10);
        CREATE TABLE events_2 PARTITION OF events DEFAULT;
        CREATE TABLE notes (event int REFERENCES events);
        CREATE MATERIALIZED VIEW days AS SELECT day FROM events;
        CREATE EXTENSION pg_buffercache;
        INSERT INTO events VALUES (1, 'infinity', '{a@example.org,b@example.org}', '192.0.2.1')""")
    scan = source.scan()
    assert [*scan.datasets] == ["days", "events", "notes"]
    assert not scan.covers("events_1")
    assert scan["notes"].foreign_keys == (ForeignKey(("event",), source.name("events"), ("id",)),)
    assert (scan["days"].kind, scan["days"].is_materialized) == ("view", True)
    assert "FROM public.events" in scan["days"].definition.sql
    assert scan.types("events") == {"id": "integer", "day": "date", "emails": "text[]", "ip": "inet"}
    emails = ["a@example.org", "b@example.org"]
    assert scan.sample("events") == {"id": [1], "day": ["infinity"], "emails": emails, "ip": ["192.0.2.1"]}


@on("postgres")
def test_postgres_lists_what_the_role_cannot_read_and_samples_what_it_can(source):
    role = f"reader{uuid.uuid4().hex}"
    source.run(f"{SHOP}; CREATE ROLE {role} LOGIN; GRANT SELECT (id) ON customers TO {role}")
    scan = Scan(source.url.replace("postgres@", f"{role}@"), source.prefix)
    assert scan.datasets == source.scan().datasets
    assert scan.sample("customers") == {"id": [1, 2, 3]}
    with pytest.raises(UnavailableError, match="orders: permission denied"):
        scan.sample("orders")


@on("mariadb")
def test_mariadb_does_not_cover_what_it_may_be_hiding(source, mariadb):
    role = f"reader{uuid.uuid4().hex}"
    source.run(f"{SHOP}; CREATE USER {role}; GRANT SELECT (id) ON customers TO {role}")
    scan = Scan(mariadb.url(login=role), source.prefix)
    assert [*scan.datasets] == ["customers"]
    assert scan.sample("customers") == {"id": [1, 2, 3]}
    assert not scan.covers("orders")
    elsewhere = asset_name(source.namespace, "dropped.t")
    assert not scan.connector.covers(elsewhere)
    whole_server = Scan(mariadb.url())
    assert whole_server.connector.covers(elsewhere)
    assert not [name for name in whole_server.datasets if name.startswith(("mysql.", "sys."))]


@pytest.mark.slow
@on("fakesnow")
def test_snowflake(source):
    # The emulator keeps neither foreign keys nor the comments of columns.
    source.run(SHOP.replace('"', "") + "; COMMENT ON TABLE customers IS 'People'")
    scan = source.scan()
    assert ([*scan.datasets], scan.unreadable) == (["CONTACTS", "CUSTOMERS", "LINES", "ORDERS"], {})
    assert (scan["CUSTOMERS"].name, scan["CUSTOMERS"].description) == (source.name("CUSTOMERS"), "People")
    assert scan.types("CUSTOMERS") == {"ID": "NUMBER", "EMAIL": "TEXT"}
    assert scan["ORDERS"].primary_key == ("NUMBER", "SHOP")
    assert (scan["CONTACTS"].kind, scan["CONTACTS"].definition.dialect) == ("view", "snowflake")
    assert "FROM CUSTOMERS" in scan["CONTACTS"].definition.sql
    assert scan.sample("CUSTOMERS", rows=1) == {"ID": [1], "EMAIL": ["ann@example.org"]}
    assert not isinstance(scan.connector, Bounded)
    source.run('CREATE TABLE "50% off" ("a%s" int); INSERT INTO "50% off" VALUES (7)')
    assert source.scan().sample("50% off") == {"a%s": [7]}
    with pytest.raises(BadInputError, match="only for an emulator"):
        connector_for("snowflake://user:password@acme-prod/shop?protocol=http")


@on("postgres", "mariadb")
def test_sampling_a_view_cannot_write(source):
    # No rollback takes back a sequence's number.
    drawn = "nextval('s')" if source.namespace.startswith("postgres") else "nextval(s)"
    source.run(f"CREATE SEQUENCE s; CREATE TABLE t (a bigint); CREATE VIEW v AS SELECT {drawn} AS a")
    scan = source.scan()
    for name in scan.datasets:
        with suppress(UnavailableError):
            scan.sample(name)
    source.run(f"INSERT INTO t VALUES ({drawn})")
    assert scan.sample("t") == {"a": [1]}


@on("postgres")
def test_a_failed_sample_quotes_no_value(source):
    source.run(f"{SHOP}; CREATE VIEW bad AS SELECT email::int FROM customers")
    with pytest.raises(UnavailableError) as raised:
        source.scan().sample("bad")
    assert str(raised.value).endswith("bad: InvalidTextRepresentation")


@on("postgres")
def test_a_failure_midway_is_never_a_shorter_listing(source, postgres):
    source.run("CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE a.t (x int); CREATE VIEW b.v AS SELECT x FROM a.t")
    database = source.prefix.partition(".")[0]
    with psycopg.connect(source.url) as holder:
        holder.execute("LOCK a.t")
        scan = Scan(f"{source.url}?sample_timeout=1", f"{database}.")
    assert scan.unreadable == {None: "schema b: canceling statement due to lock timeout"}
    assert not scan.covers("b.v")

    listing = connector_for(source.url).scan()
    next(listing)
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {database} WITH (FORCE)")
    with pytest.raises(UnavailableError, match="does not exist"):
        next(listing)


@pytest.mark.parametrize("scheme", ["postgresql", "postgres", "mysql", "mariadb+pymysql"])
def test_a_server_that_is_down(scheme):
    with pytest.raises(UnavailableError, match=r"could not read \w+://127.0.0.1:\d+: .*refused") as raised:
        Scan(f"{scheme}://app:hunter%402@127.0.0.1:{free_port()}/shop")
    assert "hunter" not in str(raised.value)
    assert raised.value.__suppress_context__


def test_a_wrong_password_is_not_repeated(mariadb):
    with pytest.raises(UnavailableError, match="Access denied") as raised:
        Scan(mariadb.url(login="hunter2:hunter2"))
    assert "hunter2" not in str(raised.value)


@on("sqlite", "postgres")
def test_chinook(source, shared_data):
    dump = next((shared_data / "warehouse/chinook").glob(f"*_{source.namespace[0].upper()}*"))
    source.run(dump.read_text(encoding="utf-8-sig").rpartition("\\c chinook;")[2])
    scan = source.scan()
    assert (len(scan.datasets), sum(len(it.foreign_keys) for it in scan.datasets.values())) == (11, 11)
    assert sum(len(next(iter(scan.sample(name, 10_000).values()))) for name in scan.datasets) == 15_607
