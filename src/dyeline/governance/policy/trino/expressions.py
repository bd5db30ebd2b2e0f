"""Masks and row filters in Trino's SQL.

Trino converts a mask to its column's type only where that widens it. The catalog's `text` may be a `varchar(40)` there,
so each mask is given the narrowest type that holds its values.
"""

from collections.abc import Iterable
from functools import lru_cache

from sqlglot import exp

from dyeline.model.access import Mask
from dyeline.sql.dialects import dialect_named
from dyeline.sql.masking.types import ColumnType, column_type
from dyeline.sql.masks import mask_applied, masked, row_condition, spelled

TRINO = "trino"
NULL = "NULL"  # which fits every type, and reads no column
_LONGEST_TEXT: dict[Mask, int] = {"redact": 4, "last4": 8, "year": 10, "hash": 16, "token": 20, "domain": 255}
_INTEGERS = (("bigint", 19), ("integer", 10), ("smallint", 5))


@lru_cache(maxsize=16_384)
def mask_sql(column: str, type_name: str | None, dialect: str, mask: Mask, key: bytes) -> str:
    """`type_name` is as `dialect` spells it."""
    type_ = column_type(type_name, dialect)
    in_trino = _in_trino(type_)
    applied = mask_applied(in_trino, mask, TRINO)
    if applied == "null":
        return NULL
    expression = masked(exp.column(spelled(column, TRINO)), in_trino, mask, TRINO, key)
    bare: str = (expression.this if isinstance(expression, exp.Cast) else expression).sql(TRINO)
    if type_.family == "text":
        longest = _LONGEST_TEXT[applied]
        return f"CAST({bare} AS VARCHAR({min(type_.size or longest, longest)}))"
    # A truncated time keeps its precision and its zone by itself.
    return bare if type_.family in ("date", "timestamp") else expression.sql(TRINO)


@lru_cache(maxsize=4096)
def _condition(row_filters: tuple[str, ...], columns: frozenset[str]) -> str:
    return row_condition(row_filters, columns, TRINO).sql(TRINO)


def filter_sql(row_filters: tuple[str, ...], columns: Iterable[str]) -> str | None:
    return _condition(row_filters, frozenset(columns)) if row_filters else None


@lru_cache(maxsize=1024)
def dialect_of(namespace: str) -> str:
    return dialect_named(namespace.partition(":")[0]) or TRINO


def _in_trino(type_: ColumnType) -> str | None:
    """What Trino's connectors make of it, as far as masks care."""
    match type_.family:
        case "text":
            return f"{'char' if type_.is_padded else 'varchar'}({type_.size})" if type_.size else "varchar"
        case "integer":
            if "DECIMAL" in (type_.sql or ""):
                return f"decimal({min(type_.size or 38, 38)}, 0)"
            return next((name for name, digits in _INTEGERS if (type_.size or 0) >= digits), None)
        case "other":
            return None
        case _:
            return type_.family
