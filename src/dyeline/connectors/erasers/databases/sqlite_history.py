"""What SQLite keeps of a deleted row: in free space, logs, full-text indexes and the planner's samples."""

from collections.abc import Iterator
from pathlib import Path

from dyeline.connectors.erasers.databases.files import RawFile, log_holds
from dyeline.connectors.erasers.databases.rewrites import needs_rewrite, note_rewrite, was_rewritten
from dyeline.connectors.erasers.databases.sqlite_indexes import text_indexes
from dyeline.connectors.erasers.databases.sqlite_pages import Pages
from dyeline.connectors.erasers.databases.sqlite_triggers import copies_by_triggers
from dyeline.connectors.erasers.databases.statements import MARK, Session
from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.erasers.databases.tables import Table, counted
from dyeline.connectors.erasers.traces import Tally
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import UnavailableError
from dyeline.model.times import now

_SAMPLES = "SELECT name FROM sqlite_master WHERE name IN ('sqlite_stat3', 'sqlite_stat4')"
_LOGS = {"-wal": "the write-ahead log", "-journal": "the rollback journal"}


def has_leftovers(path: Path) -> bool:
    logs = (Path(f"{path}{end}") for end in _LOGS)
    return any(it.exists() and it.stat().st_size for it in logs) or bool(Pages(RawFile(path)).unwiped())


def purge(store: Store, session: Session, table: Table, sought: Sought) -> None:
    started_at, indexes = now(), text_indexes(session)
    for index in (it for it in indexes if it.is_of(table.name) and not it.is_contentless):
        index.rebuild(store, session)
    for (samples,) in session.rows(_SAMPLES):
        session.run(f"DELETE FROM {samples} WHERE tbl = {MARK} COLLATE NOCASE", table.name)
    if is_due := session.value("SELECT total_changes()") or needs_rewrite(store, table, sought):
        session.run("VACUUM")
        # It may have renumbered the rows of any table without an integer key.
        for index in (it for it in indexes if it.has_orphans(store, session)):
            index.rebuild(store, session)
    if session.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise UnavailableError(f"could not purge {table.name}: a reader is using the log", hint="try again")
    if is_due:
        note_rewrite(store, table, started_at)


def history(store: Store, session: Session, table: Table, sought: Sought, seen: Tally) -> Remains:
    session.run("BEGIN")  # reading the schema then keeps writers from moving the pages
    indexes = [it for it in text_indexes(session) if it.is_of(table.name)]
    suspects = () if sought.was_purged else indexes
    found = [f"possibly the full-text index {it.name}" for it in suspects if it.may_keep_deleted(store, session)]
    if seen.traces or not was_rewritten(store, table, sought):
        found += [it if seen.traces else f"possibly {it}" for it in _in_files(session, table, seen)]
    examined = "every page of the file, and its logs" if seen.traces else "the file's free pages and its logs"
    doubts = ["a contentless index cannot be read"] if any(it.is_contentless for it in indexes) else []
    copies = () if sought.was_purged else copies_by_triggers(store, session, table, seen.traces)
    doubts += (f"its triggers write to {it}, which still holds the person" for it in copies)
    return Remains(
        history=tuple(found),
        examined=(examined, *(f"the full-text index {it.name}" for it in indexes)),
        unexamined=("disk blocks that the file has given up",),
        doubt="; ".join(doubts) or None,
    )


def _in_files(session: Session, table: Table, seen: Tally) -> Iterator[str]:
    path = Path(session.value("SELECT file FROM pragma_database_list WHERE name = 'main'"))
    roots = session.rows(f"SELECT rootpage FROM sqlite_master WHERE tbl_name = {MARK} COLLATE NOCASE", table.name)
    file = RawFile(path)
    pages = Pages(file)
    if number := _stale_pages(file, pages, [root for (root,) in roots if root], seen):
        yield f"the unused space of {counted(number, 'page')}"
    for end, log in _LOGS.items():
        if log_holds(Path(f"{path}{end}"), seen.traces, seen.lookalikes, pages.encoding):
            yield log
    for (name,) in session.rows(_SAMPLES):
        samples = session.rows(f"SELECT sample FROM {name} WHERE tbl = {MARK} COLLATE NOCASE", table.name)
        if any(seen.traces.in_bytes(it, besides=seen.lookalikes, encoding=pages.encoding) for (it,) in samples):
            yield f"the planner's samples in {name}"


def _stale_pages(file: RawFile, pages: Pages, roots: list[int], seen: Tally) -> int:
    """Another table that still has the value answers for the copies in its own pages."""
    if not seen.traces:
        return pages.unwiped()
    free, slack, is_live = set(), set(), False
    for offset in file.places_of(seen.traces, seen.lookalikes, pages.encoding):
        if pages.is_free(number := pages.number_at(offset)):
            free.add(number)
        elif pages.is_slack(offset):
            slack.add(number)
        else:
            is_live = True
    return len(free | (slack & pages.of_trees(roots) if slack and is_live else slack))
