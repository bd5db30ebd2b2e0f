"""DuckDB, which only marks rows as deleted, and compresses strings beyond the reach of a search for bytes."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

import duckdb
from sqlalchemy import NullPool, create_engine

from dyeline.connectors.databases.addresses import file_of
from dyeline.connectors.databases.backend import Relation
from dyeline.connectors.databases.duckdb import CLOSED, SoleConnection
from dyeline.connectors.erasers.databases.duckdb_copies import replace_with_copy
from dyeline.connectors.erasers.databases.files import RawFile, log_holds
from dyeline.connectors.erasers.databases.rewrites import REWRITTEN, needs_rewrite, note_rewrite, was_rewritten
from dyeline.connectors.erasers.databases.statements import MARK, Session, Sql
from dyeline.connectors.erasers.databases.store import LOCK_TIMEOUT, Store, constraints_in
from dyeline.connectors.erasers.databases.tables import Constraints, Field, Table, counted
from dyeline.connectors.erasers.traces import Tally
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import UnavailableError
from dyeline.model.times import now

_HERE = f"database_name = current_database() AND schema_name = {MARK} AND table_name = {MARK}"
_CONSTRAINTS = f"""
    SELECT column_name, NOT is_nullable,
           column_name IN (SELECT unnest(constraint_column_names) FROM duckdb_constraints()
                           WHERE {_HERE} AND constraint_type IN ('PRIMARY KEY', 'UNIQUE'))
           OR EXISTS (SELECT 1 FROM duckdb_indexes()
                      WHERE {_HERE} AND is_unique AND contains(expressions, column_name)),
           FALSE
    FROM duckdb_columns() WHERE {_HERE}"""
_STORED_ROWS = f"SELECT estimated_size FROM duckdb_tables() WHERE {_HERE}"
_HEADERS = (4_096, 8_192)  # each starts with a checksum, and then the number of checkpoints so far
_PAUSE = 0.05
# Any write locks the whole file. Copying so few bytes locks it for little longer, so it need not be asked for.
SMALL_FILE = 64 * 2**20


class DuckDbStore(Store):
    """It opens the file for each step, since an open file keeps other programs out."""

    is_one_file = True

    @property
    def _path(self) -> Path:
        return file_of(self.backend.address.url).resolve()

    def _connect(self, *, read_only: bool = False, **settings: str | bool) -> duckdb.DuckDBPyConnection:
        if not self._path.is_file():
            raise UnavailableError(f"there is no database file at {self._path}")
        read_only = read_only or str(self.backend.address.url.query.get("access_mode")).lower() == "read_only"
        deadline = time.monotonic() + LOCK_TIMEOUT
        while True:
            try:
                return duckdb.connect(self._path, read_only=read_only, config={**CLOSED, **settings})
            except (duckdb.ConnectionException, duckdb.IOException, duckdb.BinderException) as error:
                is_in_use = any(it in str(error) for it in ("lock", "different configuration", "already attached"))
                if not is_in_use or time.monotonic() > deadline:
                    raise
            time.sleep(_PAUSE)

    @contextmanager
    def _session(self, *, read_only: bool) -> Iterator[Session]:
        engine = create_engine(
            "dyeline_duckdb://", creator=lambda: SoleConnection(self._connect(read_only=read_only)), poolclass=NullPool
        )
        with self.connected(engine) as session:  # closing undoes whatever is not committed
            session.run("SET TimeZone = 'UTC'; BEGIN")
            yield session
            session.run("COMMIT")

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._session(read_only=True) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._session(read_only=False) as session:
            yield session

    def constraints(self, session: Session, table: Table) -> Constraints:
        return constraints_in(session.rows(_CONSTRAINTS, *(table.relation.schema, table.name) * 3))

    def value_of(self, field: Field) -> str:
        # A time with a zone would need a further package.
        return f"CAST({field.sql} AS TIMESTAMP)" if field.type == "TIMESTAMP WITH TIME ZONE" else field.sql

    def is_unusual(self, field: Field) -> str:
        return f"regexp_matches({field.sql}, '[^ -~]')"

    def fingerprint(self, fields: Sequence[Field]) -> str:
        return " || ',' || ".join(f"hex({self.text_of(it)})" for it in fields)

    def among(self, expression: str, values: Sequence[object], like: Field | None = None) -> Sql:
        # One text is bound far sooner than a list.
        key = f"TRY_CAST(it AS {like.type})" if like and like.kind != "text" else "it"
        keys = f"SELECT {key} FROM (SELECT unnest(from_json({MARK}, '[\"VARCHAR\"]')) AS it)"
        return Sql(f"{expression} IN ({keys})", (json.dumps(list(map(str, values))),))

    def random_text(self, prefix: str) -> str:
        return f"'{prefix}' || replace(CAST(uuid() AS VARCHAR), '-', '')"

    def dropped(self, name: str) -> Table | None:
        return None if self._is_as_first_written() else Table(Relation("", name), "", ())

    def purge(self, table: Table, sought: Sought, *, force: bool) -> None:
        if not force and not (self._path.is_file() and self._path.stat().st_size <= SMALL_FILE):
            with closing(self._connect()) as connection:
                connection.execute("CHECKPOINT")
        elif needs_rewrite(self, table, sought):
            started_at = now()
            # Settings of its own keep this process's other connections from sharing the file meanwhile.
            with closing(self._connect(enable_external_access=True, custom_user_agent=uuid4().hex)) as connection:
                replace_with_copy(connection, self._path)
            note_rewrite(self, table, started_at)

    def history(self, session: Session, table: Table, sought: Sought, seen: Tally) -> Remains:
        is_rewritten, found = was_rewritten(self, table, sought), []
        if not is_rewritten and (marked := self._marked_rows(session, table)):
            found.append(f"the file, possibly among {counted(marked, 'row')} only marked as deleted")
        if not is_rewritten and not self._is_as_first_written():
            found.append("possibly the file's free blocks and statistics, until it is copied afresh")
        if not is_rewritten and log_holds(Path(f"{self._path}.wal"), seen.traces, seen.lookalikes):
            found.append("the write-ahead log")
        examined = (REWRITTEN,) if is_rewritten else ("the file's checkpoints, deleted rows and log",)
        return Remains(history=tuple(found), examined=examined, unexamined=("disk blocks that the file has given up",))

    def _marked_rows(self, session: Session, table: Table) -> int:
        if not table.fields:
            return 0
        stored = session.value(_STORED_ROWS, table.relation.schema, table.name)
        return max(int(stored - session.value(f"SELECT count(*) FROM {table.sql}")), 0)

    def _is_as_first_written(self) -> bool:
        """Then no block has ever been freed."""
        file = RawFile(self._path)
        checkpoints = max(int.from_bytes(file.read(at + 8, 8), "little") for at in _HEADERS)
        return checkpoints <= 1 and not Path(f"{self._path}.wal").exists()
