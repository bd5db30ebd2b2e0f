"""Scans an Iceberg catalog: a REST service, or the tables that a JDBC or SQL catalog keeps in a database."""

from collections.abc import Callable, Iterator
from functools import partial
from urllib.parse import urlencode

from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import NoSuchNamespaceError
from sqlalchemy import RowMapping

from dyeline.connectors.databases.addresses import address_of
from dyeline.connectors.databases.connector import backend_for
from dyeline.connectors.lakes.iceberg import Iceberg
from dyeline.connectors.lakes.locations import location_of
from dyeline.connectors.lakes.storage import Storage
from dyeline.connectors.lakes.tables import Lake
from dyeline.connectors.options import Choice, Options, split_options
from dyeline.model.errors import BadInputError
from dyeline.model.names import AssetName, asset_name, normal_namespace
from dyeline.model.ports import Dataset, Unreadable

# A table's namespace and name, and how to load it. An Iceberg view has no loader.
Listing = Iterator[tuple[str, str, Callable[[], Iceberg] | None]]
_DATABASES = ("sqlite", "postgresql", "postgres", "mysql", "mariadb")


class InDatabase:
    """Read with a query, because PyIceberg's SQL catalog opens its database for writing."""

    def __init__(self, url: str, options: Options) -> None:
        self.storage, self.catalog = Storage(options), options.text("catalog")
        address = address_of(f"{url}?{urlencode(options.rest)}")
        self.backend = backend_for(address)
        self._engine = self.backend.engine()
        self.namespace = address.place.namespace
        database = address.place.database or address.place.schema
        self.prefix = f"{database}." if database else ""

    def rows(self) -> list[RowMapping]:
        with self._engine.connect() as connection:
            rows = connection.exec_driver_sql("SELECT * FROM iceberg_tables ORDER BY 1, 2, 3").mappings().all()
        self._engine.dispose()
        catalogs = sorted({row["catalog_name"] for row in rows})
        if catalogs and (self.catalog not in catalogs if self.catalog else catalogs[1:]):
            hint = f"choose one with the option catalog: {', '.join(catalogs)}"
            raise BadInputError("the URL does not name one of the database's catalogs", hint=hint, field="url")
        return [row for row in rows if self.catalog in (None, row["catalog_name"])]

    def tables(self) -> Listing:
        for row in self.rows():
            load = None if row.get("iceberg_type") == "VIEW" else partial(self._load, row["metadata_location"])
            yield row["table_namespace"], row["table_name"], load

    def _load(self, metadata_file: str | None) -> Iceberg:
        location = location_of(metadata_file or "")
        if location is None:
            raise OSError("its metadata is on a file system that is not supported")
        return Iceberg.at(self.storage, location)


class Rest:
    prefix = ""

    def __init__(self, url: str, options: Options) -> None:
        self.properties = {**options.rest, "uri": url}
        self.namespace = normal_namespace(url)

    def tables(self) -> Listing:
        catalog = RestCatalog("dyeline", **self.properties)
        for table in self.identifiers(catalog):
            yield ".".join(table[:-1]), table[-1], partial(self._load, catalog, table)

    @staticmethod
    def identifiers(catalog: RestCatalog) -> Iterator[tuple[str, ...]]:
        waiting = sorted(catalog.list_namespaces(), reverse=True)
        while waiting:
            namespace = waiting.pop()
            try:
                tables, children = catalog.list_tables(namespace), catalog.list_namespaces(namespace)
            except NoSuchNamespaceError:  # dropped since it was listed
                continue
            # A server without nested namespaces may answer with the top level again.
            waiting += sorted((it for it in children if it[:-1] == namespace), reverse=True)
            yield from sorted(tables)

    @staticmethod
    def _load(catalog: RestCatalog, identifier: tuple[str, ...]) -> Iceberg:
        table = catalog.load_table(identifier)
        return Iceberg(table.metadata, table.io)


def catalog_at(url: str) -> tuple[InDatabase | Rest, Choice]:
    """With the namespaces that the URL chooses."""
    base, options = split_options(url[len("iceberg+") :])
    chosen = options.choice("namespaces")
    scheme = base.partition(":")[0].partition("+")[0].lower()
    if scheme not in ("http", "https", *_DATABASES):
        hint = "write iceberg+https://host/path, iceberg+postgresql://host/database or iceberg+sqlite:////file.db"
        raise BadInputError("that is not an Iceberg catalog's URL", hint=hint, field="url")
    return InDatabase(base, options) if scheme in _DATABASES else Rest(base, options), chosen


def table_name(catalog: InDatabase | Rest, *parts: str) -> AssetName:
    return asset_name(catalog.namespace, catalog.prefix + ".".join(filter(None, parts)))


class IcebergCatalog(Lake):
    """It is not `Bounded`: the same names can belong to views, to another warehouse, or to the database itself."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._catalog, self._chosen = catalog_at(url)

    def _scan(self) -> Iterator[Dataset | Unreadable]:
        with self._failures.reaching(f"the Iceberg catalog at {self._catalog.namespace}"):
            tables = list(self._catalog.tables())
        for absent in self._chosen.unmatched(namespace for namespace, _, _ in tables):
            yield Unreadable(f"no table was found in the namespace {absent}")
        for namespace, table, load in tables:
            if load and namespace in self._chosen:
                yield self._describe(table_name(self._catalog, namespace, table), load)

    def _describe(self, name: AssetName, load: Callable[[], Iceberg]) -> Dataset | Unreadable:
        try:
            self._tables[name.key] = table = load()
            return table.describe(name)
        except Exception as error:  # noqa: BLE001 (PyIceberg's errors share no root)
            return self._broken(name, error)
