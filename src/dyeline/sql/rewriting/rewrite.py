"""The way in."""

from sqlglot import exp

from dyeline.sql.rewriting.habits import HABITS, Habits
from dyeline.sql.rewriting.naming import Warehouse
from dyeline.sql.rewriting.parsing import read_query, written
from dyeline.sql.rewriting.resolving import Resolver
from dyeline.sql.rewriting.results import RefusedError, Rewritten
from dyeline.sql.rewriting.scopes import Scope


def rewrite(sql: str, dialect: str, warehouse: Warehouse, key: bytes) -> Rewritten:
    """Raises RefusedError for whatever is not fully understood. `key` is as for `masked`."""
    if dialect not in HABITS:
        raise RefusedError(f"queries in the {dialect} dialect cannot be rewritten")
    try:
        return _rewrite(sql, HABITS[dialect], warehouse, key)
    except RecursionError:
        raise RefusedError("the query is nested too deeply") from None


def _rewrite(sql: str, habits: Habits, warehouse: Warehouse, key: bytes) -> Rewritten:
    tree = read_query(sql, habits)
    resolver = Resolver(warehouse, habits)
    resolver.query(tree, Scope())
    if any(id(it) not in resolver.seen for it in tree.find_all(exp.Table)):
        raise RefusedError("a table is named where it cannot be guarded")
    uses = tuple(read.use() for read, _ in resolver.reads)
    if any(it.denied for it in uses):
        return Rewritten(None, uses)
    for read, alias in resolver.reads:
        read.guard(alias, key)
    return Rewritten(written(tree, habits.dialect), uses)
