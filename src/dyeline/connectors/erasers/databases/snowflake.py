"""Snowflake, where deleted rows stay in Time Travel and then in Fail-safe, which nobody can cut short."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dyeline.connectors.erasers.databases.statements import MARK, Session
from dyeline.connectors.erasers.databases.store import Store, constraints_in
from dyeline.connectors.erasers.databases.tables import Constraints, Field, Table
from dyeline.connectors.erasers.databases.warehouses import UNEXAMINED, kept_for
from dyeline.connectors.erasers.traces import Tally
from dyeline.model.erasure import Remains, Sought

_HERE = f"table_catalog = current_database() AND table_schema = {MARK} AND table_name = {MARK}"
# Of the constraints, only NOT NULL is enforced.
_CONSTRAINTS = f"SELECT column_name, is_nullable = 'NO', FALSE, FALSE FROM information_schema.columns WHERE {_HERE}"
_TABLE = f"SELECT * FROM information_schema.tables WHERE {_HERE}"
_FAIL_SAFE_DAYS, _LONGEST_TIME_TRAVEL_DAYS = 7, 90


class SnowflakeStore(Store):
    is_exact = False

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with super().writing() as session:
            session.run("BEGIN")
            yield session

    def constraints(self, session: Session, table: Table) -> Constraints:
        return constraints_in(session.rows(_CONSTRAINTS, table.relation.schema, table.name))

    def is_unusual(self, field: Field) -> str:
        return f"length(regexp_replace({self.text_of(field)}, '[ -~]', '')) > 0"

    def text_of(self, field: Field) -> str:
        return f"hex_encode({field.sql})" if field.kind == "binary" else super().text_of(field)

    def fingerprint(self, fields: Sequence[Field]) -> str:
        return " || ',' || ".join(f"sha2({self.text_of(it)})" for it in fields)

    def refresh(self, table: Table) -> None:
        """Snowflake's materialised views never return stale rows."""

    def purge(self, table: Table, sought: Sought, *, force: bool) -> None:
        """Shortening Time Travel would cost everyone theirs, and still leave Fail-safe."""

    def history(self, session: Session, table: Table, sought: Sought, seen: Tally) -> Remains:
        row = session.run(_TABLE, table.relation.schema, table.name).mappings().one()
        about = {name.lower(): value for name, value in row.items()}
        if about["table_type"] == "EXTERNAL TABLE" or about.get("is_iceberg") == "YES":
            return Remains(doubt="its files are kept outside Snowflake", unexamined=UNEXAMINED)
        travel = about.get("retention_time")
        days = _LONGEST_TIME_TRAVEL_DAYS if travel is None else int(travel)
        if about.get("is_transient") == "YES":
            return kept_for(days, "Time Travel", sought)
        return kept_for(days + _FAIL_SAFE_DAYS, "Time Travel and Fail-safe", sought)
