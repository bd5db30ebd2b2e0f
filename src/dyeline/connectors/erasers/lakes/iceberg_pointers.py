"""What knows which metadata file of an Iceberg table is the current one, and can swap it for the next."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pyiceberg.catalog import Catalog
from pyiceberg.exceptions import CommitFailedException
from pyiceberg.serializers import FromInputFile, ToOutputFile
from pyiceberg.table.locations import load_location_provider
from pyiceberg.table.metadata import TableMetadata
from pyiceberg.table.update import AssertRefSnapshotId, AssertTableUUID, TableUpdate, update_table_metadata
from sqlalchemy import Engine, text

from dyeline.connectors.erasers.lakes.table_files import Stored, TableFiles, make_durable
from dyeline.connectors.lakes.iceberg import IcebergFiles, is_metadata, newest_metadata
from dyeline.connectors.lakes.locations import Location, location_of
from dyeline.connectors.lakes.storage import Storage
from dyeline.connectors.options import Options
from dyeline.model.errors import BadInputError

_HINT = "version-hint.text"
_NUMBERED = re.compile(r"v(\d+)\.metadata\.json")
_ROW = "catalog_name = :catalog_name AND table_namespace = :table_namespace AND table_name = :table_name"
_STORAGE_OPTIONS = {
    "s3.access-key-id": "access_key",
    "s3.secret-access-key": "secret_key",
    "s3.session-token": "session_token",
    "s3.endpoint": "endpoint",
    "s3.region": "region",
    "client.region": "region",
    "adls.account-key": "secret_key",
}


@dataclass(frozen=True, slots=True, repr=False)
class Loaded:
    metadata: TableMetadata
    location: Location  # of the metadata file
    storage: Storage

    @classmethod
    def at(cls, storage: Storage, location: Location) -> "Loaded":
        file = IcebergFiles(storage, location).new_input(location.url)
        return cls(FromInputFile.table_metadata(file), location, storage)

    @property
    def io(self) -> IcebergFiles:
        return IcebergFiles(self.storage, self.location)

    def updated(self, updates: Sequence[TableUpdate]) -> TableMetadata:
        return update_table_metadata(self.metadata, tuple(updates), metadata_location=self.location.url)


class Pointer(ABC):
    @abstractmethod
    def load(self) -> Loaded: ...

    @abstractmethod
    def commit(self, base: Loaded, updates: Sequence[TableUpdate]) -> bool:
        """False if the table has changed since it was loaded."""

    def refusal(self) -> BadInputError | None:
        """Why nothing can be committed."""
        return None


class InFolder(Pointer):
    """With a version hint, creating the next numbered file is the commit. Without one, the catalog is unknown."""

    def __init__(self, storage: Storage, root: Location) -> None:
        self._storage, self._root, self._folder = storage, root, root / "metadata"

    def load(self) -> Loaded:
        loaded = Loaded.at(self._storage, newest_metadata(self._storage.entries(self._folder)))
        if located(loaded.metadata.location) != self._root:
            problem = f"{self._root.url} is a copy of an Iceberg table, whose metadata still points at the original"
            raise BadInputError(problem, hint="register it in a catalog with its own paths, or remove it")
        return loaded

    def commit(self, base: Loaded, updates: Sequence[TableUpdate]) -> bool:
        files, number = TableFiles(self._storage, self._root), _number_of(base.location) + 1
        content = base.updated(updates).model_dump_json().encode()
        is_newest = newest_metadata(self._storage.entries(self._folder)) == base.location
        if not is_newest or not files.create(self._folder / f"v{number}.metadata.json", content):
            return False
        files.replace(self._folder / _HINT, str(number).encode())
        return True

    def refusal(self) -> BadInputError | None:
        found = [it.location for it in self._storage.entries(self._folder)]
        is_numbered = all(_NUMBERED.fullmatch(it.leaf) for it in found if is_metadata(it))
        # Hadoop commits by renaming, which excludes another writer only on a real file system.
        if self._root.scheme == "file" and self._folder / _HINT in found and is_numbered:
            return None
        problem = f"the Iceberg table at {self._root.url} can be changed only through its catalog"
        return BadInputError(problem, hint="scan the catalog (iceberg+… or glue://…) and erase it under its name there")


class InDatabaseRow(Pointer):
    """PyIceberg's own SQL catalog would create missing tables, and open files as the table's properties say."""

    def __init__(self, engine: Engine, storage: Storage, row: Mapping[Any, Any]) -> None:
        self._engine, self._storage = engine, storage
        self._key = {it: row[it] for it in ("catalog_name", "table_namespace", "table_name")}

    def load(self) -> Loaded:
        return Loaded.at(self._storage, located(self._stored()))

    def commit(self, base: Loaded, updates: Sequence[TableUpdate]) -> bool:
        old = self._stored()
        if located(old) != base.location:
            return False
        metadata = base.updated(updates)
        provider = load_location_provider(metadata.location, metadata.properties)
        new = provider.new_table_metadata_file_location(_number_of(base.location) + 1)
        ToOutputFile.table_metadata(metadata, base.io.new_output(new))
        make_durable(located(new))
        swap = "UPDATE iceberg_tables SET metadata_location = :new, previous_metadata_location = :old"
        with self._engine.begin() as connection:
            statement = text(f"{swap} WHERE {_ROW} AND metadata_location = :old")
            is_done = connection.execute(statement, self._key | {"old": old, "new": new}).rowcount > 0
        if not is_done:
            TableFiles(self._storage, located(metadata.location)).remove([Stored(located(new))])
        return is_done

    def _stored(self) -> str:
        with self._engine.connect() as connection:
            statement = text(f"SELECT metadata_location FROM iceberg_tables WHERE {_ROW}")
            return str(connection.execute(statement, self._key).scalar_one())


class InService(Pointer):
    """A REST catalog or Glue. Without a storage of the source's own, the catalog's credentials open the files."""

    def __init__(self, catalog: Catalog, identifier: tuple[str, ...], storage: Storage | None = None) -> None:
        self._catalog, self._identifier, self._storage = catalog, identifier, storage

    def load(self) -> Loaded:
        table = self._catalog.load_table(self._identifier)
        own = table.metadata.properties
        # Whoever may alter the table must not be able to send the source's credentials elsewhere.
        given = {name: it for name, it in table.io.properties.items() if own.get(name) != it}
        given = {**self._catalog.properties, **given, **table.config}
        options = {option: given[name] for name, option in _STORAGE_OPTIONS.items() if name in given}
        storage = self._storage or Storage(Options(options.items()))
        return Loaded(table.metadata, located(table.metadata_location), storage)

    def commit(self, base: Loaded, updates: Sequence[TableUpdate]) -> bool:
        table = self._catalog.load_table(self._identifier)
        if located(table.metadata_location) != base.location:
            return False
        heads = ({"ref": name, "snapshot-id": it.snapshot_id} for name, it in base.metadata.refs.items())
        refs = map(AssertRefSnapshotId.model_validate, heads)
        try:
            self._catalog.commit_table(table, (AssertTableUUID(uuid=base.metadata.table_uuid), *refs), tuple(updates))
        except CommitFailedException:
            return False
        return True


def located(path: str | None) -> Location:
    location = location_of(path or "")
    if location is None:
        raise BadInputError("the Iceberg table has files on a file system that is not supported")
    return location


def _number_of(metadata_file: Location) -> int:
    number = re.match(r"v?(\d+)\b", metadata_file.leaf)
    return int(number[1]) if number else 0
