"""Turns a selection into SQL that takes exactly its rows.

Databases differ on letter case, padding and casts, so none is left to judge a key. SQL narrows the column's distinct
values to a few candidates, `takes` judges those, and the condition names the stored values that it accepted.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

from dyeline.connectors.erasers.databases.statements import ALWAYS, MARK, NEVER, Session, Sql, both, either, untrue
from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.erasers.databases.tables import Field, Kind, Table
from dyeline.connectors.erasers.traces import Traces
from dyeline.model.errors import ConflictError
from dyeline.model.rows import Match, Older, Selection, as_text
from dyeline.model.times import parse_time

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TIMES = [parse_time(it, "time") for it in ("0001-01-01", "9999-12-31")]
_PARSERS: dict[Kind, Callable[[str], object]] = {"integer": int, "uuid": UUID, "date": date.fromisoformat}
_DECIMAL = re.compile(r"(numeric|decimal|number)\b", re.IGNORECASE)
_MOST_PATTERNS = 400


class Conditions:
    """They hold within the session's transaction."""

    def __init__(self, store: Store, session: Session, table: Table, locking: str = "") -> None:
        self._store, self._session, self._table, self._locking = store, session, table, locking

    def of(self, rows: Selection) -> Sql:
        taken = either(self._older(it) if isinstance(it, Older) else self._match(it) for it in rows.any_of)
        # A row that arrives meanwhile may be missed, and then found by a check. It must never lose its protection.
        spared = [self._match(it, self._locking) for it in rows.unless]
        return both(taken, untrue(either(spared))) if spared else taken

    def may_hold(self, traces: Traces) -> Sql:
        """At least the rows that hold one."""
        patterns = {re.sub(r"[^ -~]+", "%", re.sub(r"[%\\\[]", "_", it)) for it in traces.spellings}
        numbers = () if any(it.isdigit() for it in traces.spellings) else ("integer", "number")
        fields = [it for it in self._table.fields if it.kind not in ("boolean", "date", "time", *numbers)]
        if len(fields) * len(patterns) > _MOST_PATTERNS:
            return ALWAYS
        texts = map(self._store.lowered, fields)
        return either(Sql(f"{text} LIKE {MARK}", (f"%{it}%",)) for text in texts for it in sorted(patterns))

    def _older(self, older: Older) -> Sql:
        field = self._table.field(older.column)
        moment = _EPOCH + timedelta(microseconds=min(max(older.before, _TIMES[0]), _TIMES[1]))
        if condition := self._store.earlier(field, moment):
            return self._checked(older, [field], condition)
        return self._judged(older, [field], Sql(f"{field.sql} IS NOT NULL"))

    def _match(self, match: Match, locking: str = "") -> Sql:
        fields = [self._table.field(it) for it in match.columns]
        texts = [{key[at] for key in match.wanted} for at in range(len(fields))]
        narrowed = (self._narrowed(*it, is_loose=match.is_loose) for it in zip(fields, texts, strict=True))
        return self._judged(match, fields, both(*narrowed), locking)

    def _narrowed(self, field: Field, texts: set[str], *, is_loose: bool) -> Sql:
        """At least the rows with one of these values, by an index where there is one."""
        store = self._store
        if parse := _PARSERS.get(field.kind) or (
            _decimal if field.kind == "number" and _DECIMAL.match(field.type) else None
        ):
            return store.among(field.sql, _parsed(texts, parse), field)
        if field.kind != "text":
            return Sql(f"{field.sql} IS NOT NULL")
        plain = {it for it in texts if it.isascii() and it.isprintable()}
        if is_loose:
            return either([store.among(f"trim({store.lowered(field)})", sorted(plain)), Sql(store.is_unusual(field))])
        # The column's character set may be unable to spell the rest, and a fixed width pads.
        unusual = [Sql(store.is_unusual(field))] if plain != texts else []
        return either([store.among(field.sql, sorted(plain | {it.rstrip() for it in plain}), field), *unusual])

    def _judged(self, rule: Match | Older, fields: Sequence[Field], narrowed: Sql, locking: str = "") -> Sql:
        store, fingerprint = self._store, self._store.fingerprint(fields)
        values = ", ".join(map(store.value_of, fields))
        distinct = "" if any(it.kind in ("json", "other") for it in fields) or not store.is_exact else "DISTINCT "
        query = narrowed.within(f"SELECT {distinct}{fingerprint}, {values} FROM {self._table.sql} WHERE ", locking)
        candidates = self._session.stream(query)
        accepted = {row[0] for row in candidates if rule.takes(dict(zip(rule.columns, row[1:], strict=True)))}
        if not accepted:
            return NEVER
        return self._checked(rule, fields, both(narrowed, store.among(fingerprint, sorted(accepted))))

    def _checked(self, rule: Match | Older, fields: Sequence[Field], condition: Sql) -> Sql:
        query = condition.within(f"SELECT {', '.join(map(self._store.value_of, fields))} FROM {self._table.sql} WHERE ")
        rows = () if self._store.is_exact else self._session.stream(query)
        if not all(rule.takes(dict(zip(rule.columns, row, strict=True))) for row in rows):
            message = f"{self._table.name} does not tell these rows from others by {', '.join(rule.columns)}"
            raise ConflictError(message, hint="select them by another key, or erase them by hand")
        return condition


def _parsed(texts: set[str], parse: Callable[[str], object]) -> list[object]:
    """A key that no value of the type is spelled as matches nothing."""
    values = []
    for text in sorted(texts):
        with suppress(ValueError):
            values += [value] if as_text(value := parse(text)) == text else []
    return values


def _decimal(text: str) -> Decimal:
    if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text):
        raise ValueError
    return Decimal(text)
