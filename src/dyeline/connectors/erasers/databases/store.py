"""What the eraser asks of one kind of database. The defaults are standard SQL."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, time
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar

from sqlalchemy import Engine

from dyeline.connectors.databases.backend import Backend, Relation
from dyeline.connectors.erasers.databases.statements import MARK, Session, Sql, either
from dyeline.connectors.erasers.databases.tables import Constraints, Field, Kind, Referrer, Table, kind_of_type
from dyeline.connectors.erasers.traces import Tally
from dyeline.connectors.failures import Failures
from dyeline.model.erasure import Remains, Sought

LOCK_TIMEOUT = 10
_ZONED = re.compile(r"with (local )?time zone|tz\b|offset", re.IGNORECASE)
_LONGEST_LIST = 1_000  # Oracle's limit


class Store(ABC):
    # Whether two values have the same fingerprint only if they are the same. If not, each selection is checked.
    is_exact: ClassVar[bool] = True
    # Ends a query whose answer must hold until the transaction ends, where a snapshot does not see to that.
    locking: ClassVar[str] = ""
    is_one_file: ClassVar[bool] = False

    def __init__(self, backend: Backend, failures: Failures) -> None:
        self.backend, self.failures = backend, failures

    @cached_property
    def engine(self) -> Engine:
        return self.new_engine()

    def new_engine(self) -> Engine:
        return self.backend.engine()

    def close(self) -> None:
        if "engine" in vars(self):
            self.engine.dispose()

    @contextmanager
    def connected(self, engine: Engine, **options: Any) -> Iterator[Session]:
        with self.failures.reaching(self.backend.address.place.namespace):
            connection = engine.connect()
        with connection:
            yield Session(connection.execution_options(**options))

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self.connected(self.engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction."""
        with self.reading() as session:
            yield session
            session.connection.commit()

    def quoted(self, name: str) -> str:
        return '"{}"'.format(name.replace('"', '""'))

    def full_name(self, schema: str, table: str) -> str:
        return f"{self.quoted(schema)}.{self.quoted(table)}"

    def table(self, session: Session, relation: Relation) -> Table:
        fields = (
            Field(it.name, self.quoted(it.name), it.type or "", kind_of_type(it.type or "")) for it in relation.columns
        )
        return Table(relation, self.full_name(relation.schema, relation.name), tuple(fields))

    def declared_kind(self, field: Field) -> Kind:
        return field.kind

    @abstractmethod
    def constraints(self, session: Session, table: Table) -> Constraints: ...

    def referrers(self, session: Session, schema: str, table: str) -> Iterable[Referrer]:
        return ()

    def value_of(self, field: Field) -> str:
        return field.sql

    def text_of(self, field: Field) -> str:
        return f"CAST({field.sql} AS VARCHAR)"

    def lowered(self, field: Field) -> str:
        """Right for ASCII letters, at least."""
        return f"lower({self.text_of(field)})"

    def is_unusual(self, field: Field) -> str:
        """True of any value with more than printable ASCII, which the database may trim and lower unlike Python."""
        return f"{field.sql} IS NOT NULL"

    @abstractmethod
    def fingerprint(self, fields: Sequence[Field]) -> str:
        """One text for these columns' values, which no collation takes for another."""

    def among(self, expression: str, values: Sequence[object], like: Field | None = None) -> Sql:
        """The values are text, or have the type of the column that they are `like`."""
        lists = (values[at : at + _LONGEST_LIST] for at in range(0, len(values), _LONGEST_LIST))
        return either(Sql(f"{expression} IN ({', '.join(MARK * len(it))})", tuple(it)) for it in lists)

    def earlier(self, field: Field, moment: datetime) -> Sql | None:
        """Exactly the rows with a time before this one, in UTC; or None, if SQL cannot tell for this column."""
        bounds: tuple[date, date]  # the first leaves out what stands for no time, such as 0000-00-00 and -infinity
        if field.kind == "date":
            bounds = (
                date.min,
                date.fromordinal(min(moment.toordinal() + (moment.time() > time()), date.max.toordinal())),
            )
        elif field.kind == "time":
            zone = UTC if _ZONED.search(field.type) else None
            bounds = (datetime.min.replace(tzinfo=zone), moment.replace(tzinfo=zone))
        else:
            return None
        return Sql(f"({field.sql} >= {MARK} AND {field.sql} < {MARK})", bounds)

    def random_text(self, prefix: str) -> str | None:
        """The prefix, then 32 hexadecimal digits that differ for each row."""
        return None

    def refresh(self, table: Table) -> None:
        with self.writing() as session:
            session.run(f"REFRESH MATERIALIZED VIEW {table.sql}")

    @abstractmethod
    def purge(self, table: Table, sought: Sought, *, force: bool) -> None: ...

    @abstractmethod
    def history(self, session: Session, table: Table, sought: Sought, seen: Tally) -> Remains:
        """All but the live rows, of which those that hold a trace or a lookalike have been `seen`."""

    def is_index(self, table: Table) -> bool:
        return False

    def dropped(self, name: str) -> Table | None:
        """A table without columns, if what a dropped one left behind can still be purged and examined."""
        return None


def referrers_in(rows: Iterable[Sequence[Any]]) -> Iterator[Referrer]:
    """From rows of schema, table, key, rule, column, the column pointed at, and whether it is required; in order."""
    for (schema, table, _, rule), parts in groupby(rows, key=lambda row: tuple(row[:4])):
        columns, to_columns, required = zip(*(row[4:] for row in parts), strict=True)
        yield Referrer(schema, table, columns, to_columns, rule, all(required))


def constraints_in(rows: Sequence[Sequence[Any]]) -> Constraints:
    """From rows of a column's name, and whether it is required, unique and generated."""
    return Constraints(*(frozenset(row[0] for row in rows if row[at]) for at in (1, 2, 3)))
