"""One table of a SQL database, as something to erase from."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dyeline.connectors.erasers.databases.blanks import assignments
from dyeline.connectors.erasers.databases.references import References
from dyeline.connectors.erasers.databases.refusals import refusals
from dyeline.connectors.erasers.databases.rewrites import note_change
from dyeline.connectors.erasers.databases.searches import Search
from dyeline.connectors.erasers.databases.statements import ALWAYS
from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.erasers.databases.tables import Table
from dyeline.connectors.erasers.traces import Tally
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import ConflictError
from dyeline.model.rows import Row, Selection


class SqlTable:
    def __init__(self, store: Store, table: Table) -> None:
        self._store, self._table = store, table

    def count(self, rows: Selection) -> int:
        with refusals(f"search {self._table.name}"), self._store.reading() as session:
            search = Search(self._store, session, self._table)
            return search.count(search.conditions.of(rows))

    def read(self, rows: Selection | None, columns: Sequence[str] | None = None) -> Iterator[Row]:
        with refusals(f"read {self._table.name}"), self._store.reading() as session:
            search = Search(self._store, session, self._table)
            yield from search.rows(ALWAYS if rows is None else search.conditions.of(rows), columns)

    def delete(self, rows: Selection) -> int:
        store, table = self._store, self._changeable()
        with refusals(f"delete from {table.name}"), store.writing() as session:
            search = Search(store, session, table, store.locking)
            if number := search.count(taken := search.conditions.of(rows)):
                References(store, session, table, taken).check_delete(rows)
                session.run(taken.within(f"DELETE FROM {table.sql} WHERE "))
                if search.count(taken):
                    raise self._swallowed("delete")
        return self._changed(number)

    def anonymise(self, rows: Selection, columns: Sequence[str]) -> int:
        store, table = self._store, self._changeable()
        fields = [table.field(it) for it in columns]
        with refusals(f"anonymise {table.name}"), store.writing() as session:
            search, constraints = Search(store, session, table, store.locking), store.constraints(session, table)
            blanks = assignments(store, table, fields, constraints)
            if number := search.count(taken := search.conditions.of(rows)):
                References(store, session, table, taken).check_update([it.name for it in fields])
                session.run(taken.within(f"UPDATE {table.sql} SET {blanks} WHERE "))
                if search.unblanked(taken, [it.name for it in fields if it.name not in constraints.generated]):
                    raise self._swallowed("update")
        return self._changed(number)

    def purge(self, sought: Sought, *, force: bool) -> None:
        with refusals(f"purge {self._table.name}"):
            self._store.purge(self._table, sought, force=force)

    def examine(self, sought: Sought) -> Remains:
        store, table = self._store, self._table
        with refusals(f"examine {table.name}"), store.reading() as session:
            seen = Search(store, session, table).tally(sought)
            is_stored = table.relation.is_materialized or not table.relation.is_view
            found = store.history(session, table, sought, seen) if is_stored else Remains()
        return replace(found, live=seen.live, strays=seen.strays, examined=("the live rows", *found.examined))

    def is_index(self) -> bool:
        """Whether it only shows the rows of another table, whose purge rebuilds it."""
        with refusals(f"read {self._table.name}"):
            return self._store.is_index(self._table)

    def required_columns(self) -> frozenset[str]:
        with refusals(f"read {self._table.name}"), self._store.reading() as session:
            return frozenset(self._store.constraints(session, self._table).required)

    def _changeable(self) -> Table:
        if self._table.relation.is_view:
            # Through a view, a delete could take whole rows of a table of which it shows a part.
            raise ConflictError(f"{self._table.name} is a view", hint="erase from the tables that it reads")
        return self._table

    def _changed(self, rows: int) -> int:
        if rows:
            note_change(self._store, self._table)
        return rows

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
