"""Finds the values behind tokens, by tokenising a column where it lies."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection
from sqlglot import exp

from dyeline.connectors.databases.addresses import address_of
from dyeline.connectors.databases.connector import backend_for
from dyeline.connectors.failures import Failures, kind_of
from dyeline.model.errors import ConflictError, UnavailableError
from dyeline.model.lookups import TokenSearch
from dyeline.sql.dialects import dialect_named
from dyeline.sql.masking.engines import ENGINES
from dyeline.sql.masks import mask_applied, masked, row_condition, spelled


class DatabaseFinder:
    def __init__(self, url: str) -> None:
        self._address, self._failures = address_of(url), Failures(url)
        self._backend = backend_for(self._address)
        self._dialect = dialect_named(self._address.platform) or ""

    def values_behind(self, search: TokenSearch) -> Mapping[str, Sequence[str]]:
        query, name = self._query(search), search.table.name.name
        with self._connected() as connection:
            if connection.dialect.paramstyle == "qmark":
                marks = ["?"] * len(search.tokens)
            else:
                query, marks = query.replace("%", "%%"), ["%s"] * len(search.tokens)
            try:
                with self._backend.limited(connection, self._address.timeout):
                    rows = connection.exec_driver_sql(f"{query} IN ({', '.join(marks)})", tuple(search.tokens)).all()
            except Exception as error:  # noqa: BLE001 (drivers share no root, and may quote a row or the key)
                raise UnavailableError(f"could not search {name}: {kind_of(error)}") from None
        return {token: sorted(value for its, value in rows if its == token) for token in search.tokens}

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with self._failures.reaching(self._address.place.namespace):
            engine = self._backend.engine()
            try:
                with engine.connect() as connection:
                    yield connection
            finally:
                engine.dispose()

    def _query(self, search: TokenSearch) -> str:
        """Up to the list of tokens."""
        dialect, column, place = self._dialect, search.column, self._address.place
        if mask_applied(column.type, "token", dialect) != "token":
            raise ConflictError(f"{column.name} has no tokens: its type or its engine cannot have that mask")
        name = search.table.name
        if name.namespace != place.namespace:
            raise ConflictError(f"the source knows {name.name} by another name, so it cannot be searched")
        own_name = name.name[len(place.database) + 1 :] if place.database else name.name
        table = ".".join(spelled(part, dialect).sql(dialect) for part in own_name.split(".", 1))
        value = exp.Column(this=spelled(column.name, dialect))
        token, text = (
            ENGINES[dialect].text.format(it.sql(dialect))
            for it in (masked(value, column.type, "token", dialect, search.key), value)
        )
        rows = row_condition(search.row_filters, (it.name for it in search.table.columns), dialect).sql(dialect)
        return f"SELECT DISTINCT {token}, {text} FROM {table} WHERE ({rows}) AND {token}"
