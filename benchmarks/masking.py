"""Prints what each mask, and a row filter, adds to the time of some typical queries on DuckDB and PostgreSQL."""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from statistics import median
from typing import Any

import duckdb
import psycopg

from dyeline.model.access import MASKS, GuardedColumn, GuardedTable, Mask, TableDecision, Verdict
from dyeline.model.names import AssetName
from dyeline.sql.rewriting.naming import Warehouse
from dyeline.sql.rewriting.rewrite import rewrite
from tests.support.postgres import PostgresServer

GOAL_PERCENT = 30
COLUMNS = {
    "users": {"id": "bigint", "name": "text", "email": "text", "country": "text", "born": "date"},
    "orders": {"id": "bigint", "user_id": "bigint", "total": "integer"},
}
TABLES = """
    CREATE TABLE users AS SELECT CAST(n AS bigint) AS id, 'Person ' || n AS name,
        'person' || n || '@mail' || n % 50 || '.example.org' AS email, 'c' || n % 20 AS country,
        DATE '1950-01-01' + CAST(n % 20000 AS integer) AS born FROM generate_series(1, {users}) AS numbers (n);
    CREATE TABLE orders AS SELECT CAST(n AS bigint) AS id, 1 + CAST(n AS bigint) * 7919 % {users} AS user_id,
        CAST(n % 500 AS integer) AS total FROM generate_series(1, 5 * {users}) AS numbers (n);
    CREATE UNIQUE INDEX users_by_id ON users (id);
    ANALYZE"""
# `{column}` is the one that is masked.
QUERIES = {
    "Report without it": "SELECT country, sum(total) FROM users u JOIN orders o ON user_id = u.id GROUP BY country",
    "Top 100 buyers": """SELECT {column}, spent FROM users u JOIN (SELECT user_id, sum(total) AS spent FROM orders
        GROUP BY user_id ORDER BY spent DESC, user_id LIMIT 100) AS best ON user_id = u.id""",
    "Export of a country": "SELECT id, name, {column} FROM users WHERE country = 'c1'",
    "Distinct over all rows": "SELECT count(DISTINCT {column}) FROM users",
}
ROW_FILTER = "country <> 'nowhere'"  # it keeps every row, so that the work stays the same


@contextmanager
def connected(dialect: str) -> Iterator[Any]:
    if dialect == "duckdb":
        with closing(duckdb.connect()) as connection:
            yield connection
    else:
        with (
            PostgresServer() as server,
            psycopg.connect(server.url(), autocommit=True, prepare_threshold=None) as found,
        ):
            yield found


def guarded(sql: str, dialect: str, column: str, mask: Mask | None) -> str:
    """Without a mask, `users` has the row filter."""

    def decide(name: str) -> TableDecision:
        columns = tuple(GuardedColumn(*it, frozenset()) for it in COLUMNS[name].items())
        verdicts = tuple(Verdict("mask", mask) if mask and it.name == column else Verdict("allow") for it in columns)
        filters = (ROW_FILTER,) if name == "users" and not mask else ()
        return TableDecision(GuardedTable(name, AssetName("example", name), columns, True), verdicts, filters)

    return rewrite(sql, dialect, Warehouse("example", decide), b"an example key").sql or ""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compared(connection: Any, plain: str, rewritten: str, rounds: int) -> tuple[float, float]:
    """Median seconds of each. They take turns, after a round that warms the caches."""

    def timed(sql: str) -> float:
        return seconds(lambda: connection.execute(sql).fetchall())

    pairs = [(timed(plain), timed(rewritten)) for _ in range(rounds + 1)][1:]
    return median(it for it, _ in pairs), median(it for _, it in pairs)


def report(dialect: str, users: int, rounds: int) -> None:
    print(f"\n{dialect}, {users:,} users and {5 * users:,} orders: time added (to the plain query's)\n")
    print(f"| Mask | {' | '.join(QUERIES)} |\n|{' --- |' * (len(QUERIES) + 1)}")
    within = []
    with connected(dialect) as connection:
        connection.execute(TABLES.format(users=users))
        for mask in (*MASKS, None):
            column, cells = "born" if mask == "year" else "email", []
            for query in QUERIES.values():
                sql = query.format(column=column)
                plain, masked = compared(connection, sql, guarded(sql, dialect, column, mask), rounds)
                added = 100 * (masked / plain - 1)
                within.append(added < GOAL_PERCENT)
                cells.append(f"{added:+.0f}% ({plain * 1e3:.0f} ms)")
            print(f"| {mask or 'row filter'} | {' | '.join(cells)} |", flush=True)
    print(f"\n{sum(within)} of {len(within)} add under {GOAL_PERCENT}%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for dialect in ("duckdb", "postgres"):
        report(dialect, options.users, options.rounds)
    sql = QUERIES["Top 100 buyers"].format(column="email")
    rewriting = median(seconds(lambda: guarded(sql, "postgres", "email", "hash")) for _ in range(50))
    print(f"\nRewriting the second query takes {rewriting * 1e3:.1f} ms, without decisions, HTTP or audit")


if __name__ == "__main__":
    main()
