"""Stops a change that foreign keys would refuse, or would carry on to rows that may be another person's."""

from collections.abc import Collection

from dyeline.connectors.erasers.databases.statements import Session, Sql, both, untrue
from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.erasers.databases.tables import Referrer, Table, counted
from dyeline.model.errors import ConflictError
from dyeline.model.rows import Older, Selection


class References:
    def __init__(self, store: Store, session: Session, table: Table, taken: Sql) -> None:
        self._store, self._session, self._table, self._taken = store, session, table, taken
        self._root = (table.relation.schema, table.name)

    def check_delete(self, rows: Selection) -> None:
        """Rows that go for their age take their parts along. A person's do not: the plan has erased their own
        children already, so whatever still refers to them is another's, or is being kept.
        """
        self._follow((self._root,), self._taken, with_parts=all(isinstance(it, Older) for it in rows.any_of))

    def check_update(self, columns: Collection[str]) -> None:
        for key in self._store.referrers(self._session, *self._root):
            if set(key.to_columns) & set(columns) and self._count(key, self._pointing(key, self._root, self._taken)):
                message = f"rows of {key.table} refer to {self._table.name} by {', '.join(key.to_columns)}"
                raise ConflictError(f"{message}, so that cannot be anonymised", hint=f"erase from {key.table} first")

    def _follow(self, path: tuple[tuple[str, str], ...], going: Sql, *, with_parts: bool) -> None:
        """Parts are the rows of another table that cannot exist without these, and are deleted with them."""
        for key in self._store.referrers(self._session, *path[-1]):
            if key.on_delete in ("SET NULL", "SET DEFAULT"):
                continue
            child, pointing = (key.schema, key.table), self._pointing(key, path[-1], going)
            if with_parts and key.on_delete == "CASCADE" and key.is_required and child not in path:
                self._follow((*path, child), pointing, with_parts=True)
            elif key.on_delete == "CASCADE" or len(path) == 1:
                others = both(pointing, untrue(self._taken)) if child == self._root else pointing
                if number := self._count(key, others):
                    raise self._refusal(key, number)

    def _pointing(self, key: Referrer, parent: tuple[str, str], going: Sql) -> Sql:
        own, theirs = (", ".join(map(self._store.quoted, it)) for it in (key.columns, key.to_columns))
        return going.within(f"({own}) IN (SELECT {theirs} FROM {self._store.full_name(*parent)} WHERE ", ")")

    def _count(self, key: Referrer, rows: Sql) -> int:
        table = self._store.full_name(key.schema, key.table)
        return int(self._session.value(rows.within(f"SELECT count(*) FROM {table} WHERE ", self._store.locking)))

    def _refusal(self, key: Referrer, number: int) -> ConflictError:
        rows = f"{counted(number, 'other row')} of {key.table}, by the foreign key on {', '.join(key.columns)}"
        outcome = "would also delete" if key.on_delete == "CASCADE" else "would orphan"
        hint = "erase or repoint those first, or anonymise instead"
        return ConflictError(f"deleting from {self._table.name} {outcome} {rows}", hint=hint)
