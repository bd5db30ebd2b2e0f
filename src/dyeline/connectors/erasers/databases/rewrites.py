"""When this process saw each table move to new files, which no database records.

A restart forgets it. That is safe: unless it was found purged before, a table whose files cannot be read is then
reported as possibly holding more.
"""

from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.erasers.databases.tables import Table
from dyeline.model.erasure import Sought
from dyeline.model.times import SECOND, now

REWRITTEN = "that its files were rewritten, or found clean, after the erasure"
# Without the time of the erasure, rows may have been deleted by others at any moment.
_RECENT = 60 * SECOND
_rewrites: dict[tuple[object, ...], tuple[int, object]] = {}
_changes: dict[tuple[object, ...], int] = {}


def note_change(store: Store, table: Table) -> None:
    _changes[_key(store, table)] = now()


def note_rewrite(store: Store, table: Table, started_at: int, identity: object = None) -> None:
    """`identity` is whatever would differ if the table were restored from a backup."""
    _rewrites[_files(store, table)] = (started_at, identity)


def was_rewritten(store: Store, table: Table, sought: Sought, identity: object = None) -> bool:
    if sought.was_purged:
        return True
    if (rewrite := _rewrites.get(_files(store, table))) is None:
        return False
    since = max(sought.erased_at or now() - _RECENT, _changes.get(_key(store, table), 0))
    return rewrite[0] >= since and rewrite[1] == identity


def needs_rewrite(store: Store, table: Table, sought: Sought, identity: object = None) -> bool:
    """So that many requests, and the tables of one file, share one."""
    return sought.erased_at is None or not was_rewritten(store, table, sought, identity)


def _key(store: Store, table: Table) -> tuple[object, ...]:
    place = store.backend.address.place
    return place.namespace, place.database, table.relation.schema, table.name


def _files(store: Store, table: Table) -> tuple[object, ...]:
    return (store.backend.address.place.namespace,) if store.is_one_file else _key(store, table)
