"""Finds the table behind a name, in the database behind a URL."""

from importlib import import_module

from dyeline.connectors.databases.addresses import address_of
from dyeline.connectors.databases.backend import Relation
from dyeline.connectors.databases.connector import backend_for
from dyeline.connectors.erasers.databases.datasets import DroppedTable, MaterialisedView, SqlTable
from dyeline.connectors.erasers.databases.statements import Session
from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.failures import Failures
from dyeline.model.erasure import Erasable
from dyeline.model.errors import ConflictError, NotFoundError
from dyeline.model.names import AssetName

_STORES = {
    "postgres": "postgres:PostgresStore",
    "mysql": "mysql:MySqlStore",
    "sqlite": "sqlite:SqliteStore",
    "duckdb": "duckdb:DuckDbStore",
    "snowflake": "snowflake:SnowflakeStore",
}


def eraser_at(url: str) -> "SqlEraser":
    address = address_of(url)
    module, _, name = _STORES.get(address.platform, "warehouses:Warehouse").partition(":")
    return SqlEraser(getattr(import_module(f"{__package__}.{module}"), name)(backend_for(address), Failures(url)))


class SqlEraser:
    def __init__(self, store: Store) -> None:
        self._store, self._backend, self._place = store, store.backend, store.backend.address.place

    def open(self, name: AssetName) -> Erasable:
        if name.namespace != self._place.namespace or not name.folded.startswith(self._prefix(None)):
            raise ConflictError(f"{name.name} is not in this source's database")
        with self._store.failures.reaching(self._place.namespace):
            with self._store.reading() as session:
                if relation := self._find(session, name):
                    kind = MaterialisedView if relation.is_materialized else SqlTable
                    return kind(self._store, self._store.table(session, relation))
            if remnant := self._store.dropped(name.name):
                return DroppedTable(self._store, remnant)
        raise NotFoundError(f"there is no table {name.name}")

    def close(self) -> None:
        self._store.close()

    def _prefix(self, schema: str | None) -> str:
        return self._place.name_of(schema or "", "_").folded[:-1]

    def _find(self, session: Session, name: AssetName) -> Relation | None:
        """None only if it certainly does not exist."""
        backend, connection = self._backend, session.connection
        # A schema's name can hold dots, so the name cannot simply be split.
        homes = [it for it in backend.schemas(connection) if name.folded.startswith(self._prefix(it))]
        relations = (it for schema in homes for it in backend.relations(connection, schema))
        found = [it for it in relations if self._place.name_of(it.schema, it.name).key == name.key]
        if len(found) > 1:
            raise ConflictError(f"{len(found)} tables go by the name {name.name}", hint="rename one of them")
        if found and (found[0].error or not found[0].columns):
            raise ConflictError(f"the columns of {name.name} cannot be read")
        if not found and not self._shows_everything(session, name, homes):
            raise ConflictError(f"{name.name} is not listed, but may be hidden from this login, or be restorable")
        return found[0] if found else None

    def _shows_everything(self, session: Session, name: AssetName, homes: list[str]) -> bool:
        if homes:
            return all(self._backend.shows_everything(session.connection, it) for it in homes)
        names_a_schema = "." in name.folded.removeprefix(self._prefix(None))
        return names_a_schema and self._backend.shows_everything(session.connection, None)
