"""MariaDB and MySQL, whose files no client can read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Engine, create_engine
from sqlalchemy.exc import DBAPIError

from dyeline.connectors.databases.backend import CONNECT_TIMEOUT, Relation
from dyeline.connectors.erasers.databases.rewrites import REWRITTEN, needs_rewrite, note_rewrite, was_rewritten
from dyeline.connectors.erasers.databases.searches import Search
from dyeline.connectors.erasers.databases.statements import MARK, Session
from dyeline.connectors.erasers.databases.store import LOCK_TIMEOUT, Store, constraints_in, referrers_in
from dyeline.connectors.erasers.databases.tables import Constraints, Field, Referrer, Table, counted
from dyeline.connectors.erasers.traces import Tally, Traces
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import UnavailableError
from dyeline.model.times import now

_SETTINGS = "SET time_zone = '+00:00', foreign_key_checks = 1, lock_wait_timeout = {0}, innodb_lock_wait_timeout = {0}"
_HERE = f"table_schema = {MARK} AND table_name = {MARK}"
_STATUS = f"SELECT table_type = 'SYSTEM VERSIONED', engine, create_time FROM information_schema.tables WHERE {_HERE}"
_CONSTRAINTS = f"""
    SELECT column_name, is_nullable = 'NO',
           column_name IN (SELECT column_name FROM information_schema.statistics WHERE {_HERE} AND NOT non_unique),
           extra LIKE '%VIRTUAL GENERATED%' OR extra LIKE '%STORED GENERATED%'
    FROM information_schema.columns WHERE {_HERE}"""
_REFERRING = f"""
    SELECT constraint_schema, table_name, constraint_name, delete_rule FROM information_schema.referential_constraints
    WHERE CAST(unique_constraint_schema AS BINARY) = {MARK} AND CAST(referenced_table_name AS BINARY) = {MARK}"""
_KEY_PARTS = f"""
    SELECT column_name, referenced_column_name,
           column_name IN (SELECT column_name FROM information_schema.columns WHERE {_HERE} AND is_nullable = 'NO')
    FROM information_schema.key_column_usage
    WHERE {_HERE} AND constraint_name = {MARK} AND referenced_table_name IS NOT NULL ORDER BY ordinal_position"""
_STATISTICS = f"FROM mysql.column_stats WHERE db_name = {MARK} AND table_name = {MARK}"
_UNEXAMINED = ("the bytes of its files", "the binary log", "the redo and undo logs", "replicas and backups")


class MySqlStore(Store):
    locking = " FOR UPDATE"

    def new_engine(self) -> Engine:
        url = self.backend.url.set(query={"connect_timeout": str(CONNECT_TIMEOUT), **self.backend.url.query})
        return create_engine(url, pool_pre_ping=True, isolation_level="REPEATABLE READ")

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with super().reading() as session:
            session.run(_SETTINGS.format(LOCK_TIMEOUT))
            yield session

    def quoted(self, name: str) -> str:
        return "`{}`".format(name.replace("`", "``"))

    def table(self, session: Session, relation: Relation) -> Table:
        table = super().table(session, relation)
        fields = (replace(it, kind="text") if it.type.startswith("enum(") else it for it in table.fields)
        return replace(table, fields=tuple(fields))

    def constraints(self, session: Session, table: Table) -> Constraints:
        return constraints_in(session.rows(_CONSTRAINTS, *_place(table), *_place(table)))

    def referrers(self, session: Session, schema: str, table: str) -> Iterable[Referrer]:
        keys = session.rows(_REFERRING, schema, table)
        return list(
            referrers_in((*key, *part) for key in keys for part in session.rows(_KEY_PARTS, *key[:2], *key[:3]))
        )

    def text_of(self, field: Field) -> str:
        return f"(CONVERT({field.sql} USING utf8mb4) COLLATE utf8mb4_bin)"

    def is_unusual(self, field: Field) -> str:
        return f"{self.text_of(field)} REGEXP '[^ -~]'"

    def fingerprint(self, fields: Sequence[Field]) -> str:
        parts = ", ',', ".join(f"hex(CAST({it.sql} AS BINARY))" for it in fields)
        return f"concat({parts})"

    def random_text(self, prefix: str) -> str:
        return f"concat('{prefix}', sha2(uuid(), 256))"

    def purge(self, table: Table, sought: Sought, *, force: bool) -> None:
        with self.writing() as session:
            if _in_statistics(session, table, Traces(sought.traces)):
                session.run(f"DELETE {_STATISTICS}", *_place(table))
            is_versioned, engine, created = session.rows(_STATUS, *_place(table))[0]
            if not force or not needs_rewrite(self, table, sought, created):
                return
            if is_versioned and self._earlier_versions(
                session, table, sought, Search(self, session, table).tally(sought)
            ):
                # Nothing less can be deleted from a table's history.
                session.run(f"DELETE HISTORY FROM {table.sql}")
            if is_versioned:
                session.run("SET system_versioning_alter_history = KEEP")  # a rebuild counts as altering it
            self._rebuild(session, table, engine)

    def history(self, session: Session, table: Table, sought: Sought, seen: Tally) -> Remains:
        is_versioned, _, created = session.rows(_STATUS, *_place(table))[0]
        found, examined, unexamined = [], [], list(_UNEXAMINED)
        if is_versioned:
            examined.append("its system-versioned history")
            if number := self._earlier_versions(session, table, sought, seen):
                found.append(f"{counted(number, 'row')} of its system-versioned history")
        if was_rewritten(self, table, sought, created):
            examined.append(REWRITTEN)
        else:
            found.append("possibly the unused space of its files, until OPTIMIZE TABLE rebuilds them")
        is_sampled = _in_statistics(session, table, seen.traces)
        (unexamined if is_sampled is None else examined).append("the planner's statistics")
        if is_sampled and not (seen or seen.spared):
            found.append("the planner's statistics in mysql.column_stats")
        return Remains(history=tuple(found), examined=tuple(examined), unexamined=tuple(unexamined))

    def _earlier_versions(self, session: Session, table: Table, sought: Sought, live: Tally) -> int:
        ever = Search(self, session, replace(table, sql=f"{table.sql} FOR SYSTEM_TIME ALL")).tally(sought)
        return ever.live + ever.strays - live.live - live.strays

    def _rebuild(self, session: Session, table: Table, engine: str) -> None:
        started_at = now()
        # It tells of a failure in its answer. Some settings make it do less than a rebuild.
        notes = [(row[2].lower(), row[3]) for row in session.rows(f"OPTIMIZE TABLE {table.sql}")]
        if any(kind == "error" for kind, _ in notes):
            raise UnavailableError(f"could not purge {table.name}: OPTIMIZE TABLE failed", hint="try again")
        is_recreated = any("recreate" in text for _, text in notes) and session.value("SELECT @@innodb_file_per_table")
        if engine == "InnoDB" and is_recreated:
            note_rewrite(self, table, started_at, session.rows(_STATUS, *_place(table))[0][2])


def _place(table: Table) -> tuple[str, str]:
    return table.relation.schema, table.name


def _in_statistics(session: Session, table: Table, traces: Traces) -> bool | None:
    """None if they cannot be read."""
    try:
        rows = session.rows(f"SELECT min_value, max_value, histogram {_STATISTICS}", *_place(table))
    except DBAPIError:
        return None
    return traces.in_value([tuple(row) for row in rows])
