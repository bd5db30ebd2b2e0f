"""PostgreSQL."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import psycopg
from psycopg.adapt import Buffer, Loader
from sqlalchemy import Engine, event

from dyeline.connectors.databases.backend import Relation
from dyeline.connectors.erasers.databases import postgres_history
from dyeline.connectors.erasers.databases.postgres_files import FAMILY
from dyeline.connectors.erasers.databases.statements import MARK, Session, Sql
from dyeline.connectors.erasers.databases.store import LOCK_TIMEOUT, Store, constraints_in, referrers_in
from dyeline.connectors.erasers.databases.tables import Constraints, Field, Referrer, Table, kind_of_type, listed
from dyeline.connectors.erasers.traces import Tally
from dyeline.model.erasure import Remains, Sought

# With row security off, a query that a policy would have filtered fails instead.
_SETTINGS = """
    SET LOCAL row_security = off; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = ISO; SET LOCAL jit = off;
    SET LOCAL extra_float_digits = 3; SET LOCAL cursor_tuple_fraction = 1; SET LOCAL lock_timeout = '{}s'"""
_OF_TABLE = f"a.attrelid = CAST({MARK} AS regclass) AND a.attnum > 0 AND NOT a.attisdropped"
_DOMAINS = f"""
    SELECT a.attname, format_type(t.typbasetype, t.typtypmod) FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
    WHERE {_OF_TABLE} AND t.typtype = 'd'"""
_CONSTRAINTS = f"""
    SELECT a.attname, a.attnotnull OR t.typnotnull,
           EXISTS (SELECT FROM pg_index i WHERE i.indrelid = a.attrelid AND i.indisunique AND (
               a.attnum = ANY (i.indkey) OR strpos(pg_get_expr(i.indexprs, i.indrelid), a.attname) > 0)),
           a.attgenerated <> ''
    FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid WHERE {_OF_TABLE}"""
_REFERRERS = f"""{FAMILY}
    SELECT n.nspname, c.relname, k.conname,
           CASE k.confdeltype WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT'
                ELSE 'RESTRICT' END,
           own.attname, theirs.attname, own.attnotnull
    FROM pg_constraint k JOIN family ON family.oid = k.confrelid
    JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
    CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS part (own_number, their_number, position)
    JOIN pg_attribute own ON own.attrelid = k.conrelid AND own.attnum = part.own_number
    JOIN pg_attribute theirs ON theirs.attrelid = k.confrelid AND theirs.attnum = part.their_number
    WHERE k.contype = 'f' AND k.conparentid = 0
      AND (k.confdeltype = 'c' OR k.confupdtype = 'c' OR has_table_privilege(c.oid, 'SELECT'))
    ORDER BY k.oid, part.position"""
_BITS = {"smallint": 15, "integer": 31, "bigint": 63}


class PostgresStore(Store):
    def new_engine(self) -> Engine:
        engine = super().new_engine()
        event.listen(engine, "connect", _prepare)
        return engine

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with super().reading() as session:
            session.run(_SETTINGS.format(LOCK_TIMEOUT))
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        # None leaves it to the role, which may be read-only on purpose.
        with self.connected(self.engine, postgresql_readonly=None) as session, session.connection.begin():
            session.run(_SETTINGS.format(LOCK_TIMEOUT))
            yield session

    def table(self, session: Session, relation: Relation) -> Table:
        table = super().table(session, relation)
        bases: dict[str, str] = dict(session.rows(_DOMAINS, table.sql))
        typed = (replace(it, type=bases.get(it.name, it.type)) for it in table.fields)
        return replace(table, fields=tuple(replace(it, kind=kind_of_type(it.type)) for it in typed))

    def constraints(self, session: Session, table: Table) -> Constraints:
        return constraints_in(session.rows(_CONSTRAINTS, table.sql))

    def referrers(self, session: Session, schema: str, table: str) -> Iterable[Referrer]:
        return referrers_in(session.rows(_REFERRERS, self.full_name(schema, table)))

    def text_of(self, field: Field) -> str:
        text = f"encode({field.sql}, 'escape')" if field.kind == "binary" else f"CAST({field.sql} AS text)"
        return f'({text} COLLATE "C")'

    def is_unusual(self, field: Field) -> str:
        return f"{self.text_of(field)} ~ '[^ -~]'"

    def fingerprint(self, fields: Sequence[Field]) -> str:
        return f'(CAST(ROW({listed(fields)}) AS text) COLLATE "C")'

    def among(self, expression: str, values: Sequence[object], like: Field | None = None) -> Sql:
        if bits := like and _BITS.get(like.type):
            values = [it for it in values if isinstance(it, int) and -(2**bits) <= it < 2**bits]
        # An array without a type takes the column's, so that an index or a hash can be used.
        items = ('"{}"'.format(str(it).replace("\\", "\\\\").replace('"', '\\"')) for it in values)
        return Sql(f"{expression} = ANY ({MARK})", (f"{{{','.join(items)}}}",))

    def random_text(self, prefix: str) -> str:
        return f"'{prefix}' || replace(CAST(gen_random_uuid() AS text), '-', '')"

    def purge(self, table: Table, sought: Sought, *, force: bool) -> None:
        with self.connected(self.engine, isolation_level="AUTOCOMMIT", postgresql_readonly=None) as session:
            session.run(f"SET lock_timeout = '{LOCK_TIMEOUT}s'")
            postgres_history.purge(self, session, table, sought, force=force)

    def history(self, session: Session, table: Table, sought: Sought, seen: Tally) -> Remains:
        return postgres_history.history(self, session, table, sought, seen)


def _prepare(connection: Any, _record: object) -> None:
    if isinstance(connection, psycopg.Connection):
        connection.prepare_threshold = None  # a generic plan would search an array of keys one by one
        for name in ("date", "timestamp", "timestamptz"):
            oid = connection.adapters.types[name].oid
            connection.adapters.register_loader(oid, _or_text(psycopg.adapters.get_loader(oid, psycopg.pq.Format.TEXT)))


def _or_text(usual: Any) -> type[Loader]:
    class Tolerant(Loader):
        """Python has no date for 'infinity'."""

        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            self._usual = usual(oid, context)

        def load(self, data: Buffer) -> object:
            try:
                return self._usual.load(data)
            except psycopg.DataError:
                return bytes(data).decode()

    return Tolerant
