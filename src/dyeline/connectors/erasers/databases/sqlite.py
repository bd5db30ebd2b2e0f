"""SQLite, where any column can hold a value of any type."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import Engine, NullPool, create_engine

from dyeline.connectors.databases.addresses import file_of
from dyeline.connectors.databases.backend import Relation
from dyeline.connectors.erasers.databases import sqlite_history
from dyeline.connectors.erasers.databases.sqlite_indexes import text_indexes
from dyeline.connectors.erasers.databases.statements import MARK, Session, Sql, either
from dyeline.connectors.erasers.databases.store import LOCK_TIMEOUT, Store, constraints_in, referrers_in
from dyeline.connectors.erasers.databases.tables import Constraints, Field, Kind, Referrer, Table, kind_of_type
from dyeline.connectors.erasers.traces import Tally
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import UnavailableError
from dyeline.model.rows import Older

_CONSTRAINTS = f"""
    SELECT c.name, c."notnull" OR c.pk, c.pk OR EXISTS (
               SELECT 1 FROM pragma_index_list(t.name) i, pragma_index_info(i.name) part
               WHERE i."unique" AND (part.name = c.name OR part.cid = -2)),
           c.hidden > 1
    FROM (SELECT {MARK} AS name) t, pragma_table_xinfo(t.name) c"""
_REFERRERS = f"""
    SELECT 'main', t.name, k.id, k.on_delete, k."from",
           (SELECT name FROM pragma_table_info(k."table") WHERE coalesce(name = k."to" COLLATE NOCASE, pk = k.seq + 1)),
           (SELECT "notnull" OR pk FROM pragma_table_info(t.name) WHERE name = k."from" COLLATE NOCASE)
    FROM sqlite_master t, pragma_foreign_key_list(t.name) k
    WHERE t.type = 'table' AND k."table" = {MARK} COLLATE NOCASE ORDER BY t.name, k.id, k.seq"""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class SqliteStore(Store):
    is_one_file = True

    @property
    def _path(self) -> Path:
        return file_of(self.backend.address.url).resolve()  # the logs lie beside the file, not beside a link to it

    def new_engine(self) -> Engine:
        return create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

    def _connect(self) -> sqlite3.Connection:
        if not self._path.is_file():
            raise UnavailableError(f"there is no database file at {self._path}")
        is_read_only = self.backend.address.url.query.get("mode") == "ro"
        uri = f"{self._path.as_uri()}?mode={'ro' if is_read_only else 'rw'}"
        connection = sqlite3.connect(uri, uri=True, timeout=LOCK_TIMEOUT, isolation_level=None, check_same_thread=False)
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        connection.create_function("is_older", 2, _is_older, deterministic=True)
        connection.executescript("PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON")
        return connection

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with super().writing() as session:
            session.run("BEGIN IMMEDIATE")
            yield session

    def table(self, session: Session, relation: Relation) -> Table:
        """All columns are searched as text."""
        table = super().table(session, relation)
        # A quoted name that is no column's would be read as a string.
        fields = (replace(it, kind="text", sql="`{}`".format(it.name.replace("`", "``"))) for it in table.fields)
        return replace(table, fields=tuple(fields))

    def declared_kind(self, field: Field) -> Kind:
        return "text" if (kind := kind_of_type(field.type)) in ("other", "uuid", "json") else kind

    def constraints(self, session: Session, table: Table) -> Constraints:
        return constraints_in(session.rows(_CONSTRAINTS, table.name))

    def referrers(self, session: Session, schema: str, table: str) -> Iterable[Referrer]:
        return [it for it in referrers_in(session.rows(_REFERRERS, table)) if all(it.to_columns)]

    def text_of(self, field: Field) -> str:
        return f"CAST({field.sql} AS TEXT)"

    def is_unusual(self, field: Field) -> str:
        return f"typeof({field.sql}) IN ('real', 'blob') OR {field.sql} GLOB '*[^ -~]*'"

    def fingerprint(self, fields: Sequence[Field]) -> str:
        each = "CASE typeof({0}) WHEN 'text' THEN 't' || hex({0}) ELSE quote({0}) END"
        return " || ',' || ".join(each.format(it.sql) for it in fields)

    def among(self, expression: str, values: Sequence[object], like: Field | None = None) -> Sql:
        listed = Sql(f"{expression} IN (SELECT value FROM json_each({MARK}))", (json.dumps(values),))
        if like is None:
            return listed
        # The same key may be stored as a number or as bytes.
        texts = [str(it) for it in values]
        numbers = [it for it in map(_number, texts) if it is not None]
        both_ways = Sql(listed.text, (json.dumps([*texts, *numbers]),))
        has_hex = any(len(it) % 2 == 0 and not it.strip("0123456789abcdef") for it in texts)
        return either([both_ways, Sql(f"{expression} >= x''")]) if has_hex else both_ways

    def earlier(self, field: Field, moment: datetime) -> Sql:
        return Sql(f"is_older({field.sql}, {MARK})", ((moment - _EPOCH) // timedelta(microseconds=1),))

    def random_text(self, prefix: str) -> str:
        return f"'{prefix}' || lower(hex(randomblob(16)))"

    def is_index(self, table: Table) -> bool:
        is_table = f"SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name = {MARK} COLLATE NOCASE"
        with self.reading() as session:
            indexed = (it.content for it in text_indexes(session) if it.name == table.name and it.content)
            return any(session.value(is_table, it) for it in indexed)

    def dropped(self, name: str) -> Table | None:
        return Table(Relation("main", name), "", ()) if sqlite_history.has_leftovers(self._path) else None

    def purge(self, table: Table, sought: Sought, *, force: bool) -> None:
        with self.reading() as session:
            sqlite_history.purge(self, session, table, sought)

    def history(self, session: Session, table: Table, sought: Sought, seen: Tally) -> Remains:
        return sqlite_history.history(self, session, table, sought, seen)


def _is_older(value: object, before: int) -> bool:
    return Older("", before).takes({"": value})


def _number(text: str) -> int | float | None:
    whole, _, fraction = text.removeprefix("-").partition(".")
    if not (text.isascii() and whole.isdigit() and (fraction or "0").isdigit()) or len(whole) > 300:
        return None
    return float(text) if fraction else int(text)
