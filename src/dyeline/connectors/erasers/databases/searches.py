"""Counts and reads a table's rows, within one session."""

from collections.abc import Iterator, Sequence

from dyeline.connectors.erasers.databases.conditions import Conditions
from dyeline.connectors.erasers.databases.statements import Session, Sql, both, either, untrue
from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.erasers.databases.tables import Table
from dyeline.connectors.erasers.traces import Tally
from dyeline.model.erasure import Sought, is_blank
from dyeline.model.rows import Row


class Search:
    def __init__(self, store: Store, session: Session, table: Table, locking: str = "") -> None:
        self._store, self._session, self._table, self._locking = store, session, table, locking
        self.conditions = Conditions(store, session, table, locking)

    def count(self, rows: Sql) -> int:
        return int(self._session.value(rows.within(f"SELECT count(*) FROM {self._table.sql} WHERE ", self._locking)))

    def rows(self, rows: Sql, columns: Sequence[str] | None) -> Iterator[Row]:
        names = [it.name for it in self._table.fields] if columns is None else list(dict.fromkeys(columns))
        values = ", ".join(self._store.value_of(self._table.field(it)) for it in names) or "1"
        for row in self._session.stream(rows.within(f"SELECT {values} FROM {self._table.sql} WHERE ")):
            yield dict(zip(names, row, strict=False))

    def unblanked(self, rows: Sql, columns: Sequence[str]) -> int:
        filled = either(Sql(f"{self._table.field(it).sql} IS NOT NULL") for it in columns)
        return sum(not all(map(is_blank, row.values())) for row in self.rows(both(rows, filled), columns))

    def tally(self, sought: Sought) -> Tally:
        seen, taken = Tally(sought), self.conditions.of(sought.rows)
        if seen.traces:
            holding = self.conditions.may_hold(seen.traces)
            # Also under the names that the selection uses, which may be in another letter case.
            names = [*(it.name for it in self._table.fields), *sought.rows.columns, *sought.columns]
            for row in self.rows(holding if sought.columns else both(holding, untrue(taken)), names):
                seen.add(row)
        seen.live = self.unblanked(taken, sought.columns) if sought.columns else self.count(taken)
        return seen
