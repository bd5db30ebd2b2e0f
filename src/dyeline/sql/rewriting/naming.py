"""Finds the table that a name in a query means, and the full name by which to read it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlglot import exp

from dyeline.model.access import TableDecision
from dyeline.sql.lineage.results import Table
from dyeline.sql.masks import spelled
from dyeline.sql.rewriting.habits import Habits
from dyeline.sql.rewriting.results import RefusedError
from dyeline.sql.system_tables import is_system_table

OWN_PREFIX = "dyeline_cte_"


@dataclass(frozen=True, slots=True)
class Warehouse:
    """Where a query is to run."""

    namespace: str  # normalised
    decide: Callable[[str], TableDecision | None]  # for the one table whose name is, or ends with, this
    default_db: str | None = None
    default_schema: str | None = None


@dataclass(frozen=True, slots=True)
class Named:
    decision: TableDecision
    parts: tuple[exp.Identifier, ...]


def table_named(table: exp.Table, warehouse: Warehouse, habits: Habits) -> Named:
    parts = table.parts
    shown = ".".join(it.name for it in parts)[:200]
    # DuckDB takes a string for a table's name, and a string may be anyone's data.
    recordable = "" if any(it.args.get("quoted") for it in parts) else shown
    if all(isinstance(it, exp.Identifier) and it.name and not {".", "/"} & set(it.name) for it in parts):
        for wanted in _meanings([habits.table_key(it) for it in parts], warehouse, habits):
            if named := _found(wanted, warehouse, habits):
                return _readable(named)
    raise RefusedError(f"{shown} is not the name of exactly one known table in {warehouse.namespace}", recordable)


def _meanings(parts: list[str], warehouse: Warehouse, habits: Habits) -> Iterator[list[str]]:
    db, schema = (_key(it, habits) if it else None for it in (warehouse.default_db, warehouse.default_schema))
    usual = habits.usual_schema and _key(habits.usual_schema, habits)
    if habits.dialect == "sqlite":
        yield parts
        if parts[:-1] == ["main"]:
            yield parts[1:]
    elif len(parts) >= habits.name_parts:
        yield parts
    elif habits.name_parts == 2:
        yield [*filter(None, [db or schema]), *parts]
    elif len(parts) == 2:
        yield [db, *parts] if db else parts
        if habits.dialect == "duckdb":
            yield [parts[0], "main", parts[1]]
    else:
        yield [*filter(None, [db, schema or (db and usual)]), *parts]
        if db and not schema:
            yield from _in_database(db, parts[0], warehouse, habits)


def _in_database(db: str, name: str, warehouse: Warehouse, habits: Habits) -> Iterator[list[str]]:
    if decision := warehouse.decide(name):
        yield [db, *(_key(it, habits) for it in decision.table.name.name.split(".")[1:-1]), name]


def _key(name: str, habits: Habits) -> str:
    return habits.table_key(spelled(name, habits.dialect))


def _found(wanted: list[str], warehouse: Warehouse, habits: Habits) -> Named | None:
    decision = warehouse.decide(".".join(wanted))
    if decision is None:
        return None
    name = decision.table.name
    if name.namespace != warehouse.namespace:
        # An alias, such as a Trino catalog. The table's own name would mean nothing to this engine.
        is_whole = len(wanted) == habits.name_parts
        return Named(decision, tuple(exp.Identifier(this=it, quoted=True) for it in wanted)) if is_whole else None
    parts = name.name.split(".")
    # The catalog also finds a table by a former name, or in another case, where the engine would find a different one.
    if [_key(it, habits) for it in parts[-len(wanted) :]] != wanted or len(parts) > 3:
        return None
    if habits.dialect == "sqlite" and len(parts) == 1:
        parts.insert(0, "main")
    return Named(decision, tuple(spelled(it, habits.dialect) for it in parts))


def _readable(named: Named) -> Named:
    table, parts = named.decision.table, tuple(it.name for it in named.parts)
    if is_system_table(Table(parts)) or parts[0].lower().startswith(OWN_PREFIX):
        raise RefusedError(f"{table.name.name} is a system table", table.name.name)
    if not table.has_schema:
        raise RefusedError(f"the columns of {table.name.name} are not known; scan its source", table.name.name)
    return named
