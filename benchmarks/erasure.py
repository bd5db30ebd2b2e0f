"""Erases one customer from a table and its copies in eight kinds of store, from the plan to the certificate."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import pyarrow as pa

from benchmarks.erasure_stores import Delta, DuckDb, Files, Iceberg, Postgres, Redis, Sqlite, Store, Value
from benchmarks.memory import PeakMemory, processor_seconds
from tests.support.api import Api, Server, eventually
from tests.support.events import column_lineage, dataset, field, run
from tests.support.postgres import PostgresServer
from tests.support.redis import redis_server

# Of every 25 datasets. The first is the table of customers.
MIX = (
    *("postgres", "parquet", "delta", "sqlite", "iceberg", "duckdb", "csv", "redis"),
    *("postgres", "parquet", "delta") * 3,
    *("sqlite", "iceberg", "duckdb", "postgres", "parquet", "postgres", "sqlite", "iceberg"),
)
ROWS_EACH = 4  # that a copy has of each of its customers
CACHE_SHARE = 10  # a family of Redis keys is this many times smaller than a table
ERASED, PLAINLY_DELETED = 7, 11


def address(customer: int) -> str:
    return f"Customer.{customer}@example.org"


# How a copy refers to a customer: its column, the column that it comes from, and the value.
LINKS: dict[str, tuple[str, Callable[[int], Value]]] = {
    "buyer": ("id", lambda customer: customer),
    "contact": ("email", lambda customer: address(customer).lower()),
    "token": ("email", lambda customer: sha256(address(customer).lower().encode()).hexdigest()),
}


@dataclass(frozen=True)
class Table:
    store: Store
    name: str
    column: str
    size: int

    @property
    def customers(self) -> int:
        return self.size if self.column == "email" else self.size // ROWS_EACH

    def value_of(self, customer: int) -> Value:
        return address(customer) if self.column == "email" else LINKS[self.column][1](customer)

    def rows(self) -> pa.Table:
        ids, values = range(self.size), list(map(self.value_of, range(self.customers)))
        links, amount = [values[it % len(values)] for it in ids], [it * 37 % 10_000 for it in ids]
        remarks = [f"batch {it * 2_654_435_761 % 2**32:x} of the nightly load" for it in ids]
        return pa.table({"id": ids, self.column: links, "amount": amount, "remark": remarks})

    def ids_without(self, *customers: int) -> list[int]:
        return [it for it in range(self.size) if it % self.customers not in customers]


def tables_in(stores: dict[str, Store], datasets: int, rows: int) -> list[Table]:
    kinds = [MIX[number % len(MIX)] for number in range(datasets)]
    cached = kinds.count("redis")
    size = -(-rows * CACHE_SHARE // ((datasets - cached) * CACHE_SHARE + cached))
    if size // CACHE_SHARE // ROWS_EACH < 2 * PLAINLY_DELETED:
        raise SystemExit("that is too few rows for so many datasets")
    columns = list(LINKS)
    return [Table(stores["postgres"], "customers", "email", size)] + [
        Table(
            stores[kind], f"copy{at}", columns[at % len(columns)], -(-size // CACHE_SHARE) if kind == "redis" else size
        )
        for at, kind in enumerate(kinds[1:], 1)
    ]


@contextmanager
def stores_in(folder: Path) -> Iterator[dict[str, Store]]:
    with PostgresServer("fsync=on") as postgres, redis_server("--appendonly", "yes") as redis:
        yield {
            "postgres": Postgres(postgres.new_database()),
            "sqlite": Sqlite(folder / "app.db"),
            "duckdb": DuckDb(folder / "marts.duckdb"),
            "parquet": Files(folder / "parquet", "parquet"),
            "csv": Files(folder / "csv", "csv"),
            "delta": Delta(folder / "delta"),
            "iceberg": Iceberg(folder / "iceberg"),
            "redis": Redis(redis),
        }


def fill(api: Api, tables: list[Table]) -> None:
    made: dict[tuple[str, int], pa.Table] = {}
    names = []
    for table in tables:
        if (shape := (table.column, table.size)) not in made:
            made[shape] = table.rows()
        names.append(table.store.write(table.name, made[shape]))
    source = dataset(names[0], tables[0].store.namespace)
    events = []
    for table, name in zip(tables[1:], names[1:], strict=True):
        origin, is_hashed = LINKS[table.column][0], table.column == "token"
        subtype = "IDENTITY" if origin == "id" else "TRANSFORMATION"
        link = field(f"{names[0]}.{origin}", subtype, source["namespace"], masking=is_hashed)
        copy = dataset(name, table.store.namespace, columnLineage=column_lineage(**{table.column: link}))
        events.append(run(f"fill {table.name}", 1, [source], [copy]))
    api.send(*events)
    for number, url in enumerate(dict.fromkeys(it.store.url for it in tables)):
        api.call("POST", "sources", {"name": f"store{number}", "url": url, "sample_rows": 20})
    eventually(lambda: api.get("status")["pending"] == 0)


def erase(api: Api) -> tuple[float, dict[str, Any]]:
    """The seconds that the plan took, and the certificate."""
    subject = {"identifiers": [{"kind": "email", "value": address(ERASED)}], "purge_now": True}
    for name in ("opener", "approver"):
        api.call("PUT", f"users/{name}", {})
    opener, approver = (api.with_token("privacy", user=name) for name in ("opener", "approver"))
    began = time.perf_counter()
    request = opener.call("POST", "privacy/requests", subject | {"identity_check": "Signed in"})
    planning, path = time.perf_counter() - began, f"privacy/requests/{request['id']}"
    approver.call("POST", f"{path}/approval", {"digest": request["digest"]})
    while api.get(f"{path}/run")["stage"] == "running":
        time.sleep(0.5)
    return planning, api.get(f"{path}/certificate")


def check(tables: list[Table], certificate: dict[str, Any]) -> None:
    states = Counter(it["state"] for it in certificate["datasets"])
    if states != {"purged": len(tables)} or not certificate["complete"]:
        left = [(it["name"], it["reason"]) for it in certificate["datasets"] if it["state"] != "purged"]
        raise RuntimeError(f"not every dataset was purged: {dict(states)}, {left}, {certificate['gaps']}")
    for table in tables:
        if sorted(table.store.ids(table.name)) != table.ids_without(ERASED, PLAINLY_DELETED):
            raise RuntimeError(f"{table.name} does not hold exactly the other customers' rows")


def measure(folder: Path, datasets: int, rows: int) -> Iterator[tuple[str, object]]:
    with stores_in(folder) as stores, Server(folder / "data") as server:
        server.api.http.timeout = None
        tables = tables_in(stores, datasets, rows)
        began = time.perf_counter()
        fill(server.api, tables)
        print(f"The stores were filled and scanned in {time.perf_counter() - began:.0f} s", file=sys.stderr)
        yield (
            "datasets",
            ", ".join(f"{sum(it.store is store for it in tables)} {kind}" for kind, store in stores.items()),
        )
        yield "rows", f"{sum(it.size for it in tables):,}"

        began = time.perf_counter()
        for table in tables:
            table.store.delete(table.name, table.column, table.value_of(PLAINLY_DELETED))
        yield "each store's plain delete, with no plan, purge or check, s", round(time.perf_counter() - began, 1)

        began, used = time.perf_counter(), processor_seconds(server.process.pid)
        with PeakMemory(server.process.pid) as memory:
            planning, certificate = erase(server.api)
        yield "from the request to the certificate, s (goal 300)", round(time.perf_counter() - began, 1)
        yield "of which the first plan, s", round(planning, 1)
        yield "the server's processor time, s", round(processor_seconds(server.process.pid) - used, 1)
        yield "the server's peak memory, GB (goal 2)", memory.gigabytes
        check(tables, certificate)
        yield "rows erased, with all others in place", sum(it["rows"] for it in certificate["datasets"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.erasure", description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="in all")
    parser.add_argument("--datasets", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="dyeline-bench-") as folder:
        for name, value in measure(Path(folder).resolve(), options.datasets, options.rows):
            print(f"| {name} | {value} |", flush=True)


if __name__ == "__main__":
    main()
