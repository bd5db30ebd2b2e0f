"""What PostgreSQL keeps of a deleted row: its bytes, until VACUUM FULL, and its values among the statistics."""

import time
from collections import Counter
from collections.abc import Sequence

from dyeline.connectors.erasers.databases.postgres_files import FAMILY, Disk, File, files_of
from dyeline.connectors.erasers.databases.rewrites import REWRITTEN, needs_rewrite, note_rewrite, was_rewritten
from dyeline.connectors.erasers.databases.statements import MARK, Session
from dyeline.connectors.erasers.databases.store import LOCK_TIMEOUT, Store
from dyeline.connectors.erasers.databases.tables import Table, counted
from dyeline.connectors.erasers.traces import Tally
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import UnavailableError
from dyeline.model.times import now

# Statistics are also kept for the tables that it inherits from, and for indexes on expressions.
_KIN = f"""{FAMILY},
    kin (oid) AS (SELECT oid FROM family UNION SELECT inhparent FROM pg_inherits JOIN kin ON inhrelid = kin.oid),
    sampled (oid) AS (SELECT oid FROM kin UNION SELECT indexrelid FROM pg_index JOIN kin ON indrelid = kin.oid)"""
_OWNED = f"""{_KIN}
    SELECT CAST(CAST(oid AS regclass) AS text) FROM pg_class JOIN kin USING (oid)
    WHERE relkind IN ('r', 'm', 'p') AND pg_has_role(relowner, 'USAGE')"""
_STATISTICS = f"""{FAMILY},
    names AS (
        SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid IN (
            SELECT oid FROM family UNION SELECT indexrelid FROM pg_index JOIN family ON indrelid = family.oid))
    SELECT concat_ws(' ', most_common_vals, histogram_bounds, most_common_elems) FROM pg_stats
    WHERE (schemaname, tablename) IN (SELECT * FROM names)
    UNION ALL
    SELECT CAST(most_common_vals AS text) FROM pg_stats_ext WHERE (schemaname, tablename) IN (SELECT * FROM names)"""
_FORGET_STATISTICS = f"{_KIN} DELETE FROM pg_statistic WHERE starelid IN (SELECT oid FROM sampled)"
_NEXT_TRANSACTION = "SELECT CAST(mod(txid_snapshot_xmax(txid_current_snapshot()), 4294967296) AS text)"
_OLDER_TRANSACTIONS = f"""
    SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
    AND backend_type IS DISTINCT FROM 'autovacuum worker'
    AND greatest(age(backend_xmin), age(backend_xid)) > age(CAST({MARK} AS xid))"""
# A rewrite freezes up to the oldest transaction for whose sake it has copied dead rows.
_KEPT_DEAD_ROWS = f"""{FAMILY}
    SELECT count(*) FROM pg_class JOIN family USING (oid)
    WHERE relkind IN ('r', 'm') AND age(relfrozenxid) > age(CAST({MARK} AS xid))"""
# Only REFRESH CONCURRENTLY leaves dead rows, and it needs a unique index.
_HAS_UNIQUE_INDEX = f"SELECT count(*) FROM pg_index WHERE indrelid = CAST({MARK} AS regclass) AND indisunique"
_UNEXAMINED = ("the write-ahead log", "replicas and backups", "the server's logs", "dead rows of pg_statistic")
_PAUSE = 0.05


def purge(store: Store, session: Session, table: Table, sought: Sought, *, force: bool) -> None:
    """Outside a transaction. What only an owner may do is left undone by others, and shows when it is examined."""
    owned = [name for (name,) in session.rows(_OWNED, table.sql)]
    if not owned:
        return
    if force and needs_rewrite(store, table, sought, files_of(session, table.sql)):
        _rewrite(store, session, table)
    elif not force:
        session.run(f"VACUUM {table.sql}")
    is_superuser = session.value("SHOW is_superuser") == "on"
    if is_superuser and not session.rows(f"SELECT 1 FROM {table.sql} LIMIT 1"):
        session.run(_FORGET_STATISTICS, table.sql)  # ANALYZE leaves an empty table's statistics as they were
    session.run(f"ANALYZE {', '.join(owned)}")


def _rewrite(store: Store, session: Session, table: Table) -> None:
    started_at, horizon, before = now(), session.value(_NEXT_TRANSACTION), files_of(session, table.sql)
    held_up = f"could not purge {table.name}: an older transaction or a replica can still see the deleted rows"
    deadline = time.monotonic() + LOCK_TIMEOUT
    while session.value(_OLDER_TRANSACTIONS, horizon):
        if time.monotonic() > deadline:
            raise UnavailableError(held_up, hint="try again")
        time.sleep(_PAUSE)
    # VACUUM FULL passes over the heirs of a table, unlike its partitions.
    heaps = [it.oid for it in before if it.kind in ("r", "m")]
    for (name,) in session.rows(f"SELECT CAST(CAST(unnest(CAST({MARK} AS oid[])) AS regclass) AS text)", heaps):
        session.run(f"VACUUM FULL {name}")
    after = files_of(session, table.sql)
    if {it.path for it in before if it.path}.isdisjoint(it.path for it in after):
        if session.value(_KEPT_DEAD_ROWS, table.sql, horizon):
            raise UnavailableError(held_up, hint="try again")
        note_rewrite(store, table, started_at, after)


def history(store: Store, session: Session, table: Table, sought: Sought, seen: Tally) -> Remains:
    files = files_of(session, table.sql)
    if any(it.kind == "f" for it in files):
        return Remains(doubt="its rows, or some of them, are kept by another server")
    is_fresh = was_rewritten(store, table, sought, files)
    examined = ["the planner's statistics", *([REWRITTEN] if is_fresh else [])]
    is_fresh = is_fresh or (table.relation.is_materialized and not session.value(_HAS_UNIQUE_INDEX, table.sql))
    # While a live row has the value, finding it elsewhere says nothing.
    is_telling = bool(seen.traces) and not (seen or seen.spared)
    found, unexamined = [], list(_UNEXAMINED)
    if (is_telling or not is_fresh) and Disk.is_readable(session):
        disk = Disk(session)
        found = _holding([it for it in files if is_telling and disk.holds(it, seen)])
        is_fresh = is_fresh or (not found and all(disk.has_only_live_rows(it) for it in files if it.kind != "i"))
        examined.append(f"{counted(len(files), 'file')} on disk" if is_telling else "its heap on disk, for dead rows")
    else:
        unexamined.append("the bytes of its files")
    if not found and not is_fresh:
        found.append("possibly dead rows in its files, until its owner runs VACUUM FULL")
    if is_telling and seen.traces.in_value([text for (text,) in session.rows(_STATISTICS, table.sql)]):
        found.append("the planner's statistics in pg_stats")
    return Remains(history=tuple(found), examined=tuple(examined), unexamined=tuple(unexamined))


def _holding(files: Sequence[File]) -> list[str]:
    return [f"{counted(number, role)}, until VACUUM FULL" for role, number in Counter(it.role for it in files).items()]
