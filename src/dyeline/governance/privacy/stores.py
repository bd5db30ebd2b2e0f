"""From an asset to its rows, through the registered source that lists it."""

from collections.abc import Iterable
from typing import Self

from dyeline.connectors.erasers.registry import eraser_for
from dyeline.governance.catalog.scans.addresses import resolve
from dyeline.governance.catalog.scans.sources import source_with_id
from dyeline.model.erasure import Erasable, Eraser
from dyeline.model.errors import UnavailableError
from dyeline.model.names import AssetName
from dyeline.store.database import Database


class Stores:
    """Holds connections, so it is for one thread and one piece of work."""

    def __init__(self, records: Database) -> None:
        self._records = records
        self._erasers: dict[str, Eraser] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for eraser in self._erasers.values():
            eraser.close()

    def source_of(self, names: Iterable[AssetName]) -> tuple[str, AssetName] | None:
        """The id of a source that lists an asset of these names, and the name that it knows it by."""
        by_key = {name.key: name for name in names}
        with self._records.read() as tx:
            sql = "SELECT source, key FROM scanned WHERE key IN :keys ORDER BY standing <> 'listed', source, key"
            row = tx.row(sql, keys=by_key)
        return (row[0], by_key[row[1]]) if row else None

    def open(self, source_id: str, name: AssetName) -> Erasable:
        if source_id not in self._erasers:
            with self._records.read() as tx:
                if (source := source_with_id(tx, source_id)) is None:
                    raise UnavailableError("its source has been removed", hint="scan it again")
                self._erasers[source_id] = eraser_for(resolve(source.template(tx.keys)).url)
        return self._erasers[source_id].open(name)
