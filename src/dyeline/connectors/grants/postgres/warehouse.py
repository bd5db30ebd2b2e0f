"""One transaction in PostgreSQL, in which grants are read, planned, changed or probed."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.errors import LockNotAvailable
from sqlalchemy.dialects.postgresql.psycopg import dialect

from dyeline.connectors.databases.addresses import Address
from dyeline.connectors.databases.backend import CONNECT_TIMEOUT
from dyeline.connectors.failures import Failures
from dyeline.connectors.grants.postgres import rights
from dyeline.connectors.grants.postgres.catalog import Table, read_catalog
from dyeline.connectors.grants.postgres.masking import Masker
from dyeline.connectors.grants.postgres.names import quoted
from dyeline.connectors.grants.postgres.planner import Planner
from dyeline.connectors.grants.postgres.privileges import Privileges, Share
from dyeline.connectors.grants.postgres.probe import Probe
from dyeline.connectors.grants.postgres.relations import relations_of
from dyeline.model.errors import BadInputError, UnavailableError
from dyeline.model.grants import Finding, Key, Plan, Reach, Step, Wanted, Wishes
from dyeline.sql.masks import row_condition

# Everyone who wants a table queues behind a change that waits for it, so a change must soon give up.
LOCK_TIMEOUT = "3s"
# With no other schema on the path, nobody's function or operator can stand in for a built-in one.
_SETTINGS = """SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL standard_conforming_strings = on;
    SET LOCAL row_security = on; SET LOCAL jit = off; SET LOCAL statement_timeout = '60s'"""


class PostgresWarehouse:
    can_be_driven = True

    def __init__(self, address: Address, failures: Failures, mask_key: bytes) -> None:
        self._address, self._failures, self._mask_key = address, failures, mask_key
        self.database = f"{address.place.namespace}/{address.place.database}"

    @contextmanager
    def survey(self, *, to_write: bool = False) -> Iterator["PostgresSurvey"]:
        try:
            with self._connect() as connection:
                connection.read_only = not to_write
                connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
                connection.execute(f"{_SETTINGS}; SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
                yield PostgresSurvey(connection, self._address, self._mask_key)
        except LockNotAvailable:
            message = f"a table in {self.database} stayed locked for {LOCK_TIMEOUT}"
            raise UnavailableError(message, hint="try again when the transaction that uses it has ended") from None
        except psycopg.Error as error:
            doing = "change" if to_write else "read"
            message = f"could not {doing} the grants of {self.database}: {self._failures.reason(error)}"
            raise UnavailableError(message) from None

    def _connect(self) -> psycopg.Connection[Any]:
        _, given = dialect().create_connect_args(self._address.url)  # type: ignore[no-untyped-call]
        defaults = {"connect_timeout": CONNECT_TIMEOUT, "application_name": "dyeline", "client_encoding": "utf8"}
        options: dict[str, Any] = defaults | dict(given)
        return psycopg.connect(**options, prepare_threshold=None, cursor_factory=psycopg.Cursor)


class PostgresSurvey:
    def __init__(self, connection: psycopg.Connection[Any], address: Address, mask_key: bytes) -> None:
        self._connection, self._mask_key = connection, mask_key
        self._catalog = catalog = read_catalog(connection)
        self._faults: dict[tuple[Key, str], str | None] = {}
        self.login = catalog.login
        self.roles = {name: it.can_log_in for name, it in catalog.roles.items() if not name.startswith("pg_")}
        self.relations = relations_of(catalog, address)

    def reach(self, role: str, table: Key) -> Reach:
        return rights.reach(self._catalog, role, self._catalog.tables[table])

    def plan(self, wishes: Wishes, managed: Collection[str]) -> Plan:
        return Planner(self._catalog, managed, self._mask_key, self._condition).plan(wishes)

    def withdrawal(self, role: str, table: Key, columns: Collection[str]) -> Plan:
        found, plan = self._catalog.tables[table], Plan()
        share = Share(frozenset(found.columns).difference(columns), is_ceiling=True)
        Privileges(self._catalog, [role], plan).settle(found, {role: share})
        return plan

    def teardown(self) -> Plan:
        return self.plan({}, ())

    def run(self, steps: Sequence[Step]) -> None:
        cursor = psycopg.RawCursor(self._connection)
        for step in steps:
            cursor.execute(step.sql, step.secrets or None)

    def probe(self, role: str, table: Key, wanted: Wanted) -> list[Finding]:
        found, condition = self._catalog.tables[table], None
        with suppress(BadInputError):
            condition = self._condition(found, wanted)
        probe = Probe(self._connection, self._catalog, role, found, Masker(self._mask_key))
        return list(probe.findings(wanted, condition))

    def _condition(self, table: Table, wanted: Wanted) -> str | None:
        """It is tried out first, so that one bad filter cannot hold up every other change."""
        if not wanted.row_filters:
            return None
        sql = row_condition(wanted.row_filters, table.columns, "postgres").sql("postgres")
        if (table.key, sql) not in self._faults:
            self._faults[table.key, sql] = self._fault_in(table, sql)
        if fault := self._faults[table.key, sql]:
            raise BadInputError(f"PostgreSQL refuses its row filter: {fault}")
        return sql

    def _fault_in(self, table: Table, condition: str) -> str | None:
        try:
            with self._connection.transaction():
                query = f"SELECT FROM {quoted(*table.key)} WHERE {condition}"
                self._connection.execute(f"PREPARE dyeline_trial AS {query}; DEALLOCATE dyeline_trial")
        except psycopg.errors.InsufficientPrivilege:
            return None  # a login that only mirrors may lack the schema
        except (psycopg.ProgrammingError, psycopg.DataError, psycopg.NotSupportedError) as error:
            return error.diag.message_primary
        return None
