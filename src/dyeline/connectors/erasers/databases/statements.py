"""SQL text with its values kept apart, and a connection that runs it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, CursorResult

MARK = "\0"
"""Stands for a value. No name can hold it, as a name can hold "?" or "%s"."""
_BATCH = 2_000


@dataclass(frozen=True, slots=True)
class Sql:
    text: str
    values: tuple[object, ...] = field(default=(), repr=False)

    def within(self, before: str, after: str = "") -> "Sql":
        return Sql(f"{before}{self.text}{after}", self.values)


ALWAYS, NEVER = Sql("1 = 1"), Sql("1 = 0")


def joined(separator: str, parts: Iterable[Sql]) -> Sql:
    parts = list(parts)
    return Sql(separator.join(it.text for it in parts), tuple(value for it in parts for value in it.values))


def either(parts: Iterable[Sql]) -> Sql:
    return joined(" OR ", list(parts) or [NEVER]).within("(", ")")


def both(*parts: Sql) -> Sql:
    return joined(" AND ", parts or [ALWAYS]).within("(", ")")


def untrue(condition: Sql) -> Sql:
    """False or NULL."""
    return condition.within("CASE WHEN ", " THEN 1 ELSE 0 END = 0")


class Session:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def run(self, sql: Sql | str, *values: object, is_streamed: bool = False) -> CursorResult[Any]:
        sql = Sql(sql, values) if isinstance(sql, str) else sql
        text, bound = self._for_driver(sql)
        options = {"stream_results": is_streamed, "no_parameters": not sql.values}
        return self.connection.exec_driver_sql(text, bound, execution_options=options)

    def rows(self, sql: Sql | str, *values: object) -> Sequence[Any]:
        return self.run(sql, *values).all()

    def value(self, sql: Sql | str, *values: object) -> Any:
        return self.run(sql, *values).scalar()

    def stream(self, sql: Sql) -> Iterator[Sequence[Any]]:
        with self.run(sql, is_streamed=True) as result:
            while batch := result.fetchmany(_BATCH):
                yield from batch

    def _for_driver(self, sql: Sql) -> tuple[str, Any]:
        style = self.connection.dialect.paramstyle
        if not sql.values:
            return sql.text, None
        if style == "qmark":
            return sql.text.replace(MARK, "?"), sql.values
        if style == "format":
            return sql.text.replace("%", "%%").replace(MARK, "%s"), sql.values
        mark, text = ("%(v{})s", sql.text.replace("%", "%%")) if style == "pyformat" else (":v{}", sql.text)
        first, *rest = text.split(MARK)
        text = first + "".join(mark.format(number) + part for number, part in enumerate(rest))
        return text, {f"v{number}": value for number, value in enumerate(sql.values)}
