"""The databases that are reached through their SQLAlchemy dialect, and keep their history to themselves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import inspect

from dyeline.connectors.databases.backend import Relation
from dyeline.connectors.erasers.databases.statements import Session
from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.erasers.databases.tables import Constraints, Field, Referrer, Table, counted
from dyeline.connectors.erasers.traces import Tally
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import ConflictError
from dyeline.model.times import DAY, now


@dataclass(frozen=True, slots=True)
class Habits:
    text: str = "CAST({} AS VARCHAR)"
    plus: str = "||"
    enforces_keys: bool = False
    days: int | None = None  # the longest that its documentation says deleted rows are kept


_HABITS = {
    # Time travel of at most 7 days, then 7 of fail-safe.
    "bigquery": Habits("FORMAT('%t', {})", days=14),
    "redshift": Habits("CAST({} AS VARCHAR(65535))"),
    "oracle": Habits("TO_CHAR({})", enforces_keys=True),
    "mssql": Habits("(CAST({} AS NVARCHAR(MAX)) COLLATE Latin1_General_BIN2)", "+", enforces_keys=True),
}
UNEXAMINED = ("the provider's storage and backups", "the history of queries", "clones and snapshots")


def kept_for(days: int, what: str, sought: Sought) -> Remains:
    """History that cannot be searched or cut short is taken to hold the rows for as long as it may."""
    expires_at = (sought.erased_at or now()) + days * DAY
    if not days or expires_at <= now():
        return Remains(examined=(f"that its {what} of {counted(days, 'day')} has passed",), unexamined=UNEXAMINED)
    return Remains(history=(f"its {what}, for {counted(days, 'day')}",), expires_at=expires_at, unexamined=UNEXAMINED)


class Warehouse(Store):
    is_exact = False

    @property
    def _habits(self) -> Habits:
        return _HABITS.get(self.backend.address.platform, Habits())

    def quoted(self, name: str) -> str:
        preparer = self.engine.dialect.identifier_preparer
        closing = preparer.final_quote
        return f"{preparer.initial_quote}{name.replace(closing, closing * 2)}{closing}"

    def table(self, session: Session, relation: Relation) -> Table:
        table = super().table(session, relation)
        return replace(table, fields=tuple(map(self._retyped, table.fields)))

    def _retyped(self, field: Field) -> Field:
        match self.backend.address.platform, field.type.lower():
            case "oracle", "date":  # it has a time of day
                return replace(field, kind="time")
            case "bigquery", "timestamp":
                return replace(field, type="timestamp with time zone")
        return field

    def constraints(self, session: Session, table: Table) -> Constraints:
        columns = inspect(session.connection).get_columns(*self._reflected(table.name, table.relation.schema))
        required = {it["name"].lower() for it in columns if not it["nullable"]}
        names = frozenset(it.name for it in table.fields if it.name.lower() in required)
        return Constraints(names, frozenset(table.relation.primary_key if self._habits.enforces_keys else ()))

    def referrers(self, session: Session, schema: str, table: str) -> list[Referrer]:
        """Those in its own schema. None is trusted to cascade."""
        relations = self.backend.relations(session.connection, schema) if self._habits.enforces_keys else ()
        return [
            Referrer(schema, relation.name, tuple(key.columns), tuple(key.to_columns), "RESTRICT", is_required=False)
            for relation in relations
            for key in relation.references
            if (key.to_schema, key.to_table) == (schema, table)
        ]

    def _reflected(self, *names: str) -> list[str]:
        dialect = self.engine.dialect
        return [dialect.normalize_name(it) if dialect.requires_name_normalize else it for it in names]

    def text_of(self, field: Field) -> str:
        return self._habits.text.format(field.sql)

    def fingerprint(self, fields: Sequence[Field]) -> str:
        return f" {self._habits.plus} ',' {self._habits.plus} ".join(map(self.text_of, fields))

    def refresh(self, table: Table) -> None:
        if self.backend.address.platform not in ("redshift", "trino"):
            raise ConflictError(f"{table.name} cannot be refreshed from here", hint="refresh it by hand")
        super().refresh(table)

    def purge(self, table: Table, sought: Sought, *, force: bool) -> None:
        """Only time, or the platform's administrator, can."""

    def history(self, session: Session, table: Table, sought: Sought, seen: Tally) -> Remains:
        if self._habits.days is None:
            doubt = f"how long {self.backend.address.platform} keeps deleted rows cannot be seen from here"
            return Remains(doubt=doubt, unexamined=UNEXAMINED)
        return kept_for(self._habits.days, "time travel and fail-safe", sought)
