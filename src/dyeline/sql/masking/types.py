"""A column's type, as far as masks care."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from sqlglot import exp

Family = Literal["text", "integer", "uuid", "date", "timestamp", "other"]

_T = exp.DType
_PADDED = {_T.CHAR, _T.NCHAR, _T.BPCHAR}
_TEXT = {*_PADDED, _T.VARCHAR, _T.NVARCHAR, _T.TEXT, _T.TINYTEXT, _T.MEDIUMTEXT, _T.LONGTEXT}
_TIMESTAMPS = {_T.DATETIME, _T.TIMESTAMP, _T.TIMESTAMPTZ, _T.TIMESTAMPLTZ, _T.TIMESTAMPNTZ, _T.TIMESTAMP_S}
_TIMESTAMPS |= {_T.TIMESTAMP_MS, _T.TIMESTAMP_NS}
_DIGITS = {_T.SMALLINT: 5, _T.USMALLINT: 5, _T.MEDIUMINT: 7, _T.UMEDIUMINT: 7, _T.INT: 10, _T.UINT: 10}
_DIGITS |= {_T.BIGINT: 19, _T.UBIGINT: 19, _T.INT128: 38}
_OTHER_NAMES = {"citext": "text", "serial": "int", "bigserial": "bigint"}
_LONGEST_NAME = 100


@dataclass(frozen=True, slots=True)
class ColumnType:
    family: Family
    sql: str | None = None  # written afresh, since a pipeline's event can put any text in the catalog
    size: int | None = None  # the most characters of text, or digits of an integer
    is_padded: bool = False


@lru_cache(maxsize=4096)
def column_type(name: str | None, dialect: str) -> ColumnType:
    parsed = _parsed(name or "", dialect)
    if parsed is None:
        # Any column of SQLite can hold text.
        return ColumnType("text" if dialect == "sqlite" else "other")
    kind, sizes = parsed.this, [int(it.name) for it in parsed.expressions]
    sql = parsed.sql(dialect)
    if kind in _TEXT:
        size = sizes[0] if sizes else None
        # To cast to a bare CHAR would keep one character.
        return ColumnType("text", None if kind in _PADDED and not sizes else sql, size, kind in _PADDED)
    if kind in _DIGITS:
        return ColumnType("integer", sql, 19 if dialect in ("snowflake", "bigquery") else _DIGITS[kind])
    if kind == _T.DECIMAL and sizes and not any(sizes[1:]):
        return ColumnType("integer", sql, sizes[0])
    if kind in _TIMESTAMPS:
        return ColumnType("timestamp", sql)
    if kind in (_T.DATE, _T.UUID):
        return ColumnType("date" if kind == _T.DATE else "uuid", sql)
    return ColumnType("other", sql if kind == _T.DECIMAL and sizes else None)


def _parsed(name: str, dialect: str) -> exp.DataType | None:
    if not name or len(name) > _LONGEST_NAME:
        return None
    # Pipelines often name a type as Spark does, whatever holds the table.
    for reading in (dialect, "spark"):
        try:
            parsed = exp.DataType.build(_OTHER_NAMES.get(name.lower(), name), dialect=reading)
        except Exception:  # noqa: BLE001 (the parser raises more than its own errors)
            continue
        if isinstance(parsed, exp.DataType) and all(it.name.isdecimal() for it in parsed.expressions):
            return exp.DataType(this=parsed.this, expressions=parsed.expressions)
    return None
