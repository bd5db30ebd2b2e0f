"""One table of a SQL database, as something to erase from."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dyeline.connectors.erasers.databases.blanks import assignments
from dyeline.connectors.erasers.databases.conditions import Conditions
from dyeline.connectors.erasers.databases.references import References
from dyeline.connectors.erasers.databases.refusals import refusals
from dyeline.connectors.erasers.databases.statements import ALWAYS, Session, Sql, both, untrue
from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.erasers.databases.tables import Table
from dyeline.connectors.erasers.traces import Tally, Traces
from dyeline.model.erasure import Remains, Sought, is_blank
from dyeline.model.errors import ConflictError
from dyeline.model.rows import Row, Selection


class SqlTable:
    def __init__(self, store: Store, table: Table) -> None:
        self._store, self._table = store, table

    def count(self, rows: Selection) -> int:
        with refusals(f"search {self._table.name}"), self._store.reading() as session:
            return self._count(session, Conditions(self._store, session, self._table).of(rows))

    def read(self, rows: Selection | None, columns: Sequence[str] | None = None) -> Iterator[Row]:
        with refusals(f"read {self._table.name}"), self._store.reading() as session:
            taken = ALWAYS if rows is None else Conditions(self._store, session, self._table).of(rows)
            yield from self._rows(session, taken, columns)

    def delete(self, rows: Selection) -> int:
        store, table = self._store, self._table
        with refusals(f"delete from {table.name}"), store.writing() as session:
            taken = self._to_change(session, rows)
            if number := self._count(session, taken):
                References(store, session, table, taken).check_delete()
                session.run(taken.within(f"DELETE FROM {table.sql} WHERE "))
                if self._count(session, taken):
                    raise self._swallowed("delete")
            return number

    def anonymise(self, rows: Selection, columns: Sequence[str]) -> int:
        store, table = self._store, self._table
        fields = [table.field(it) for it in columns]
        with refusals(f"anonymise {table.name}"), store.writing() as session:
            taken, constraints = self._to_change(session, rows), store.constraints(session, table)
            blanks = assignments(store, table, fields, constraints)
            if number := self._count(session, taken):
                References(store, session, table, taken).check_update([it.name for it in fields])
                session.run(taken.within(f"UPDATE {table.sql} SET {blanks} WHERE "))
                if self._unblanked(session, taken, [it.name for it in fields if it.name not in constraints.generated]):
                    raise self._swallowed("update")
            return number

    def purge(self, sought: Sought, *, force: bool) -> None:
        with refusals(f"purge {self._table.name}"):
            self._store.purge(self._table, sought, force=force)

    def examine(self, sought: Sought) -> Remains:
        with refusals(f"examine {self._table.name}"), self._store.reading() as session:
            conditions, seen = Conditions(self._store, session, self._table), Tally(sought)
            taken = conditions.of(sought.rows)
            live = self._unblanked(session, taken, sought.columns) if sought.columns else self._count(session, taken)
            if traces := Traces(sought.traces):
                holding = conditions.may_hold(traces)
                # Names as the selection spells them, beside the table's own.
                names = [*(it.name for it in self._table.fields), *sought.rows.columns, *sought.columns]
                for row in self._rows(session, holding if sought.columns else both(holding, untrue(taken)), names):
                    seen.add(row)
            seen.live = live
            found = self._store.history(session, self._table, sought, seen)
        return replace(found, live=live, strays=seen.strays, examined=("the live rows", *found.examined))

    def _to_change(self, session: Session, rows: Selection) -> Sql:
        if self._table.relation.is_view:
            # Through a view, a delete could take whole rows of a table of which it shows a part.
            raise ConflictError(f"{self._table.name} is a view", hint="erase from the tables that it reads")
        return Conditions(self._store, session, self._table, locking=self._store.locking).of(rows)

    def _count(self, session: Session, rows: Sql) -> int:
        return int(session.value(rows.within(f"SELECT count(*) FROM {self._table.sql} WHERE ")))

    def _rows(self, session: Session, rows: Sql, columns: Sequence[str] | None) -> Iterator[Row]:
        names = [it.name for it in self._table.fields] if columns is None else list(dict.fromkeys(columns))
        values = ", ".join(self._store.value_of(self._table.field(it)) for it in names) or "1"
        for row in session.stream(rows.within(f"SELECT {values} FROM {self._table.sql} WHERE ")):
            yield dict(zip(names, row, strict=False))

    def _unblanked(self, session: Session, rows: Sql, columns: Sequence[str]) -> int:
        filled = Sql(f"({' OR '.join(f'{self._table.field(it).sql} IS NOT NULL' for it in columns)})")
        return sum(not all(map(is_blank, row.values())) for row in self._rows(session, both(rows, filled), columns))

    def _swallowed(self, statement: str) -> ConflictError:
        message = f"{self._table.name} accepted the {statement} but kept the values, so it was undone"
        return ConflictError(message, hint="look for a trigger or rule on the table")


class MaterialisedView(SqlTable):
    def refresh(self) -> None:
        with refusals(f"refresh {self._table.name}"):
            self._store.refresh(self._table)


class DroppedTable:
    """It has no rows, but its file may still hold them."""

    def __init__(self, store: Store, table: Table) -> None:
        self._store, self._table = store, table

    def count(self, rows: Selection) -> int:
        return 0

    def read(self, rows: Selection | None, columns: Sequence[str] | None = None) -> Iterator[Row]:
        return iter(())

    def delete(self, rows: Selection) -> int:
        return 0

    def anonymise(self, rows: Selection, columns: Sequence[str]) -> int:
        return 0

    def purge(self, sought: Sought, *, force: bool) -> None:
        SqlTable(self._store, self._table).purge(sought, force=force)

    def examine(self, sought: Sought) -> Remains:
        with refusals(f"examine {self._table.name}"), self._store.reading() as session:
            return self._store.history(session, self._table, sought, Tally(sought))
