"""The relations that a source covers, with the others that show their rows."""

from collections import defaultdict
from collections.abc import Iterator

from dyeline.connectors.databases.addresses import Address
from dyeline.connectors.grants.postgres.catalog import Catalog, Table
from dyeline.connectors.grants.postgres.names import SCHEMA
from dyeline.model.grants import Key, Relation


def relations_of(catalog: Catalog, address: Address) -> dict[Key, Relation]:
    def is_scanned(key: Key) -> bool:
        return key[0] in address.schemas and key[0] != SCHEMA and not key[0].startswith("_timescaledb_")

    ancestors = {key: list(_ancestors(catalog, table)) for key, table in catalog.tables.items()}
    kin = defaultdict[Key, set[Key]](set)
    for key, table in catalog.tables.items():
        for ancestor in () if table.is_partition else ancestors[key]:
            kin[key].add(ancestor)
            kin[ancestor].add(key)
    found = {}
    for key, table in catalog.tables.items():
        reads = _reads(catalog, table)
        if key[0] != SCHEMA and any(map(is_scanned, (key, *reads, *ancestors[key]))):
            found[key] = Relation(
                key,
                address.place.name_of(*key),
                tuple(table.columns),
                is_scanned(key),
                partition_of=ancestors[key][-1] if table.is_partition and ancestors[key] else None,
                kin=sorted(kin[key]),
                reads=reads,
                runs_as_owner=_runs_as_owner(catalog, table, reads),
            )
    return found


def _ancestors(catalog: Catalog, table: Table) -> Iterator[Key]:
    for parent in table.parents:
        yield parent
        yield from _ancestors(catalog, catalog.tables[parent])


def _reads(catalog: Catalog, view: Table) -> dict[Key, frozenset[str]]:
    found: dict[Key, frozenset[str]] = {}
    waiting = [view]
    while waiting:
        reader = waiting.pop()
        for key, columns in reader.reads.items():
            # A masking view judges whoever runs the query, but a stored copy of it was judged for someone else.
            if key not in found and (key[0] != SCHEMA or "m" in (view.kind, reader.kind)):
                waiting.append(catalog.tables[key])
            found[key] = found.get(key, frozenset()) | columns
    return found


def _runs_as_owner(catalog: Catalog, table: Table, reads: dict[Key, frozenset[str]]) -> bool:
    views = [it for it in (table, *map(catalog.tables.__getitem__, reads)) if it.kind in "vm"]
    return any(not it.has_option("security_invoker") for it in views)
