"""Checks what a role can read by selecting as that role. Only counts and digests leave the database."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from psycopg import Connection, Error
from psycopg.errors import InsufficientPrivilege

from dyeline.connectors.failures import kind_of
from dyeline.connectors.grants.postgres.catalog import Catalog, Table
from dyeline.connectors.grants.postgres.masking import Masker
from dyeline.connectors.grants.postgres.names import KEYS, listed, literal, quoted, view_of
from dyeline.model.grants import Finding, Wanted

_ROWS = 100
_MOST_COUNTED = 100_000
_REFUSED = object()

Check = Callable[[], str | None]
"""Gives what is wrong, if anything."""


class _UntestableError(Exception):
    pass


class Probe:
    def __init__(self, connection: Connection[Any], catalog: Catalog, role: str, table: Table, masker: Masker) -> None:
        self._connection, self._catalog, self._masker = connection, catalog, masker
        self._role, self._table = role, table
        self._name = quoted(*table.key)
        self._view = quoted(*view_of(table.key)) if view_of(table.key) in catalog.tables else None

    def findings(self, wanted: Wanted, condition: str | None) -> Iterator[Finding]:
        finding = partial(Finding, self._table.key, self._role)
        for name, check in self._checks(wanted, condition):
            try:
                fault = check()
            except _UntestableError as error:
                yield finding(name, "untested", str(error))
            except Error as error:
                yield finding(name, "untested", kind_of(error))
            else:
                yield finding(name, "failed" if fault else "passed", fault)

    def _checks(self, wanted: Wanted, condition: str | None) -> Iterator[tuple[str, Check]]:
        columns = list(self._table.columns)
        if wanted.clear and not wanted.is_ceiling:
            yield "reads the allowed columns", partial(self._reads, [it for it in columns if it in wanted.clear])
        if closed := [it for it in columns if it not in wanted.clear]:
            yield "is refused the other columns", partial(self._is_refused, closed, wanted)
        if wanted.masks:
            yield "sees masked values", partial(self._sees_masks, wanted)
            yield "cannot read the mask keys", self._lacks_keys
        if condition:
            yield "sees only the rows that pass its filter", partial(self._is_filtered, condition)

    def _reads(self, columns: list[str]) -> str | None:
        return None if any(self._can_select(it, columns) for it in self._places()) else "permission denied"

    def _is_refused(self, columns: list[str], wanted: Wanted) -> str | None:
        in_view = self._catalog.tables[view_of(self._table.key)].columns if self._view else {}
        leaked = [
            it
            for it in columns
            if self._can_select(self._name, [it])
            or (self._view and it in in_view and it not in wanted.masks and self._can_select(self._view, [it]))
        ]
        return f"it can select {', '.join(leaked)}" if leaked else None

    def _sees_masks(self, wanted: Wanted) -> str | None:
        """A value that the role sees must be the mask of some value in the table."""
        if self._view is None or not self._can_select(self._view, list(wanted.masks)):
            return "it cannot select them from a masking view"
        self._require_table()
        for column, mask in wanted.masks.items():
            sample = f"SELECT {quoted(column)}::text AS it FROM {self._view} LIMIT {_ROWS}"
            if seen := self._as_role(f"SELECT md5(it) FROM ({sample}) sample WHERE it IS NOT NULL LIMIT 1"):
                expected = self._masker.sql(column, self._table.columns[column], mask)
                if not self._value(f"SELECT 1 FROM {self._name} WHERE md5({expected}::text) = {literal(seen)} LIMIT 1"):
                    return f"{column} does not have the {mask} mask"
        return None

    def _lacks_keys(self) -> str | None:
        found = self._as_role(f"SELECT 1 FROM {quoted(*KEYS)}") if KEYS in self._catalog.tables else None
        return "it can select them" if found == 1 else None

    def _is_filtered(self, condition: str) -> str | None:
        self._require_table()
        passing = self._value(_counting(f"{self._name} WHERE {condition}"))
        if passing == _MOST_COUNTED:
            raise _UntestableError(f"{_MOST_COUNTED:,} rows or more pass it, which are too many to count")
        for place in self._places():
            if (seen := self._as_role(_counting(place))) is not _REFUSED and seen > passing:
                return f"it sees {seen:,} rows of {place}, where {passing:,} pass"
        return None

    def _places(self) -> list[str]:
        return [self._name, *filter(None, [self._view])]

    def _can_select(self, place: str, columns: list[str]) -> bool:
        if self._table.kind in "vf":
            rights = (f"has_column_privilege({literal(place)}, {literal(it)}, 'SELECT')" for it in columns)
            return self._as_role(f"SELECT {' AND '.join(rights)}") is True
        return self._as_role(f"SELECT 1 FROM (SELECT {listed(columns)} FROM {place} LIMIT 1) it") is not _REFUSED

    def _require_table(self) -> None:
        # A view can call its author's functions, and in this session those could take the login's role back.
        if self._table.kind in "vf":
            raise _UntestableError("the rows of a view or foreign table are not read")

    def _as_role(self, sql: str) -> Any:
        with self._connection.transaction(force_rollback=True):
            try:
                self._connection.execute(f"SET LOCAL ROLE {quoted(self._role)}")
            except InsufficientPrivilege:
                raise _UntestableError(f"the login {self._catalog.login} cannot SET ROLE to it") from None
            try:
                return self._value(sql)
            except InsufficientPrivilege:
                return _REFUSED

    def _value(self, sql: str) -> Any:
        with self._connection.transaction(force_rollback=True):
            row = self._connection.execute(sql).fetchone()
        return row and row[0]


def _counting(rows: str) -> str:
    return f"SELECT count(*) FROM (SELECT FROM {rows} LIMIT {_MOST_COUNTED}) it"
