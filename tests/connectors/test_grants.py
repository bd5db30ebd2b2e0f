"""What we say that a role can read is what it can read when it logs in."""

import psycopg
import pymysql
from hypothesis import given
from hypothesis import strategies as st

from dyeline.connectors.grants.postgres.names import view_of
from dyeline.connectors.grants.registry import warehouse_at
from dyeline.model.grants import Wanted
from tests.support.warehouses import database_on

COLUMNS = ("a", "b")
# Each role's options, and what is done for it.
WAYS = {
    "nothing": ("", ""),
    "whole": ("", "GRANT SELECT ON s.t TO whole"),
    "one_column": ("", "GRANT SELECT (a) ON s.t TO one_column"),
    "writer": ("", "GRANT INSERT, UPDATE (a) ON s.t TO writer"),
    "member": ("IN ROLE one_column", "GRANT SELECT (b) ON s.t TO member"),
    "grandchild": ("IN ROLE member", ""),
    "aloof": ("NOINHERIT IN ROLE whole", ""),
    "owner": ("", "ALTER TABLE s.t OWNER TO owner"),
    "heir": ("IN ROLE owner", ""),
    "root": ("SUPERUSER", ""),
    "deputy": ("IN ROLE root", ""),
    "reads_all": ("IN ROLE pg_read_all_data", "REVOKE USAGE ON SCHEMA s FROM reads_all"),
    "no_schema": ("", "GRANT SELECT ON s.t TO no_schema; REVOKE USAGE ON SCHEMA s FROM no_schema"),
    "bypasser": ("BYPASSRLS", "GRANT SELECT ON s.t TO bypasser"),
}


def really_read(database, role, table):
    """The columns, and the most rows, as the role or any that it can become."""
    columns, rows = set(), 0
    with psycopg.connect(database.url, user=role, autocommit=True) as connection:
        others = connection.execute("SELECT rolname FROM pg_roles WHERE pg_has_role(oid, 'MEMBER')").fetchall()
        for other, column in ((it, column) for (it,) in others for column in COLUMNS):
            try:
                connection.execute(f'SET ROLE "{other}"')
                rows = max(rows, len(connection.execute(f"SELECT {column} FROM s.{table}").fetchall()))
                columns.add(column)
            except psycopg.errors.InsufficientPrivilege:
                pass
    return columns, rows


def test_postgres_is_read_as_it_judges(postgres):
    with database_on(postgres) as database:
        database.run("""CREATE SCHEMA s; CREATE TABLE s.t AS SELECT 1 a, 2 b UNION SELECT 3, 4;
            CREATE TABLE s.open AS TABLE s.t; GRANT SELECT (b) ON s.open TO PUBLIC;
            CREATE VIEW s.polite WITH (security_invoker) AS TABLE s.t; GRANT SELECT ON s.polite TO PUBLIC;
            ALTER TABLE s.t ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON s.t USING (a = 1)""")
        for role, (options, script) in WAYS.items():
            database.add_role(role, f"LOGIN {options}")
            database.run(f"GRANT USAGE ON SCHEMA s TO {role}; {script}")
        with warehouse_at(database.url_for("nothing"), b"key").survey() as survey:
            for role, table in ((role, table) for role in WAYS for table in ("t", "open", "polite")):
                reach, (columns, rows) = survey.reach(role, ("s", table)), really_read(database, role, table)
                assert set(reach.columns) == columns, (role, table)
                if columns and table == "t":
                    assert (reach.rows == "all") == (rows == 2), role


@given(st.lists(st.tuples(*[st.text("_é", min_size=1, max_size=31)] * 2), unique=True, min_size=2))
def test_views_have_names_of_their_own_that_fit(tables):
    names = {view_of(it)[1] for it in tables}
    assert len(names) == len(tables)
    assert max(len(it.encode()) for it in names) <= 63


def test_mariadb_is_read_as_it_judges_and_its_sql_mends(mariadb):
    name = mariadb.new_database()
    users = {it: f"{it}_{name[-8:]}" for it in ("none", "column", "table", "pattern", "role", "group")}
    accounts = {it: f"{user}@'127.0.0.1'" for it, user in users.items() if it != "group"}
    mariadb.run(
        f"""CREATE TABLE t (a int, b int); CREATE USER {", ".join(accounts.values())}; CREATE ROLE {users["group"]};
        GRANT SELECT (a) ON t TO {accounts["column"]}; GRANT SELECT, SELECT (b) ON t TO {accounts["table"]};
        GRANT SELECT ON `{name[:-2]}%`.* TO {accounts["pattern"]}; GRANT SELECT (b) ON t TO {users["group"]};
        GRANT {users["group"]} TO {accounts["role"]}; SET DEFAULT ROLE {users["group"]} FOR {accounts["role"]}""",
        name,
    )

    def can_read(user, column):
        with pymysql.connect(host="127.0.0.1", port=mariadb.port, user=user, ssl_disabled=True) as connection:
            try:
                connection.cursor().execute(f"SELECT {column} FROM {name}.t")
            except pymysql.OperationalError:
                return False
            return True

    def really():
        return {it: "".join(column for column in COLUMNS if can_read(users[it], column)) for it in accounts}

    warehouse = warehouse_at(mariadb.url(name), b"key")
    with warehouse.survey() as survey:
        said = {it: "".join(sorted(survey.reach(users[it], (name, "t")).columns)) for it in accounts}
        plan = survey.plan({(name, "t"): {users[it]: Wanted(frozenset("a")) for it in accounts}}, users.values())
    assert said == really() == {"none": "", "column": "a", "table": "ab", "pattern": "ab", "role": "b"}
    mariadb.run(";".join(it.sql for it in [*plan.obstacles, *plan.steps]))
    assert really() == dict.fromkeys(accounts, "a")
