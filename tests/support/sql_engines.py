"""Real engines behind one small interface, and decisions about their tables that need no server."""

import sqlite3
from contextlib import ExitStack, closing, contextmanager

import duckdb
import psycopg
import pymysql

from dyeline.model.access import GuardedColumn, GuardedTable, TableDecision, Verdict
from dyeline.model.names import AssetName, ends_with
from dyeline.sql.rewriting.naming import Warehouse
from tests.support.mariadb import mariadb_server

ENGINES = ("duckdb", "postgres", "mysql", "sqlite")
DATABASE_ERRORS = (duckdb.Error, psycopg.Error, pymysql.Error, sqlite3.Error)
KEY = b"an example key"


class Engine:
    def __init__(self, dialect, connection, prefix):
        self.dialect, self._connection, self.prefix = dialect, connection, prefix

    def run(self, sql, values=None):
        cursor = self._connection if self.dialect == "duckdb" else self._connection.cursor()
        cursor.execute(sql, *([values] if values else []))
        return cursor

    def rows(self, sql):
        return [tuple(row) for row in self.run(sql).fetchall()]

    def result(self, sql):
        """The columns' names, and the rows in any order."""
        cursor = self.run(sql)
        return [it[0] for it in cursor.description], sorted(map(repr, map(tuple, cursor.fetchall())))

    def load(self, table, columns, rows):
        self.run(f"DROP TABLE IF EXISTS {table}")
        self.run(f"CREATE TABLE {table} ({', '.join(f'{name} {type_}' for name, type_ in columns.items())})")
        marks = ", ".join(["?" if self.dialect in ("duckdb", "sqlite") else "%s"] * len(columns))
        if rows:
            values = [it for row in rows for it in row]
            self.run(f"INSERT INTO {table} VALUES {', '.join([f'({marks})'] * len(rows))}", values)


@contextmanager
def engine_for(dialect, request):
    """With an empty database. MariaDB stands for `mysql`."""
    with ExitStack() as stack:
        if dialect == "duckdb":
            connection, prefix = duckdb.connect(config={"threads": 1, "enable_external_access": False}), "memory.main."
        elif dialect == "sqlite":
            connection, prefix = sqlite3.connect(":memory:"), ""
        elif dialect == "postgres":
            url = request.getfixturevalue("postgres").new_database()
            connection = psycopg.connect(url, autocommit=True, prepare_threshold=None, options="-c jit=off")
            prefix = f"{connection.info.dbname}.public."
        else:
            server = stack.enter_context(mariadb_server())
            name = server.new_database()
            options = {"user": "root", "database": name, "autocommit": True, "ssl_disabled": True}
            connection, prefix = pymysql.connect(host="127.0.0.1", port=server.port, **options), f"{name}."
        yield Engine(dialect, stack.enter_context(closing(connection)), prefix)


def warehouse_of(tables, rules=None, filters=None, prefix="shop.core.", **defaults):
    """`tables` has each one's columns and types. `rules` has "deny" or a mask by `table.column`."""

    def verdict(rule):
        return Verdict("allow") if rule is None else Verdict("deny") if rule == "deny" else Verdict("mask", rule)

    def decide(wanted):
        found = [it for it in tables if ends_with(prefix + it, wanted)]
        if len(found) != 1:
            return None
        name, columns = found[0], tables[found[0]]
        guarded = tuple(GuardedColumn(column, type_, frozenset()) for column, type_ in columns.items())
        table = GuardedTable(name, AssetName("example", prefix + name), guarded, has_schema=bool(columns))
        verdicts = tuple(verdict((rules or {}).get(f"{name}.{it}")) for it in columns)
        return TableDecision(table, verdicts, tuple((filters or {}).get(name, ())))

    return Warehouse("example", decide, **defaults)
