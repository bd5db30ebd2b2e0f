"""MariaDB, whose grants are mirrored. A role is a user name, with what any of its accounts or roles may read."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from dyeline.connectors.databases.addresses import Address
from dyeline.connectors.databases.mysql import MySql
from dyeline.connectors.failures import Failures
from dyeline.model.errors import BadInputError
from dyeline.model.grants import Key, Obstacle, Plan, Reach, Relation, Step, Wanted, Wishes

_Account = tuple[str, str]  # a user and a host. A role has no host

_PUBLIC: _Account = ("PUBLIC", "")
_ACCOUNTS = "SELECT user, host, is_role = 'Y' FROM mysql.user"
_ROLES = "SELECT user, host, role FROM mysql.roles_mapping"
_COLUMNS = "SELECT table_schema, table_name, column_name FROM information_schema.columns ORDER BY ordinal_position"
_GRANTS = (
    "SELECT user, host, NULL, NULL, NULL FROM mysql.user WHERE select_priv = 'Y'",
    "SELECT user, host, db, NULL, NULL FROM mysql.db WHERE select_priv = 'Y'",
    "SELECT user, host, db, table_name, NULL FROM mysql.tables_priv WHERE find_in_set('Select', table_priv)",
    "SELECT user, host, db, table_name, column_name FROM mysql.columns_priv WHERE find_in_set('Select', column_priv)",
)


@dataclass(frozen=True, slots=True)
class _Grant:
    to: _Account
    schema: str | None  # without a table, a pattern as for LIKE
    table: str | None
    column: str | None

    def covers(self, key: Key) -> bool:
        if self.table is not None or self.schema is None:
            return self.schema is None or (self.schema, self.table) == key
        parts = ({"%": ".*", "_": "."}.get(it, re.escape(it[-1])) for it in re.findall(r"\\.|.", self.schema))
        return re.fullmatch("".join(parts), key[0]) is not None

    @property
    def place(self) -> str:
        return ".".join("*" if it is None else _quoted(it) for it in (self.schema, self.table))


class MariaDbWarehouse:
    can_be_driven = False

    def __init__(self, address: Address, failures: Failures) -> None:
        self._backend, self._failures = MySql(address), failures
        self.database = f"{address.place.namespace}/{address.place.schema or ''}"

    @contextmanager
    def survey(self, *, to_write: bool = False) -> Iterator["MariaDbSurvey"]:
        with self._failures.reaching(f"the grants of {self.database}"):
            engine = self._backend.engine()
            try:
                with engine.connect() as connection:
                    found = MariaDbSurvey(connection, self._backend)
            finally:
                engine.dispose()
        yield found


class MariaDbSurvey:
    def __init__(self, connection: Connection, backend: MySql) -> None:
        def rows(sql: str) -> Sequence[Any]:
            return connection.exec_driver_sql(sql).all()

        if not getattr(connection.dialect, "is_mariadb", False):
            raise BadInputError("Dyeline cannot read the grants of MySQL", hint="it reads those of MariaDB")
        self.login: str = rows("SELECT current_user()")[0][0].rpartition("@")[0]
        self.roles: dict[str, bool] = {}
        self._accounts = defaultdict[str, list[_Account]](list)
        for user, host, is_role in sorted(map(tuple, rows(_ACCOUNTS))):
            if (user, host) != _PUBLIC and user != "mariadb.sys":
                self.roles[user] = self.roles.get(user, False) or not is_role
                self._accounts[user].append((user, host))
        self._granted = defaultdict[_Account, list[_Account]](list)
        for user, host, role in rows(_ROLES):
            self._granted[user, host].append((role, ""))
        self._grants = defaultdict[_Account, list[_Grant]](list)
        for user, host, *place in (row for sql in _GRANTS for row in rows(sql)):
            self._grants[user, host].append(_Grant((user, host), *place))
        columns = defaultdict[Key, list[str]](list)
        for schema, table, column in rows(_COLUMNS):
            if schema in backend.address.schemas and not backend.is_system(schema):
                columns[schema, table].append(column)
        name_of = backend.address.place.name_of
        self.relations = {key: Relation(key, name_of(*key), it) for key, it in sorted(columns.items())}

    def reach(self, role: str, table: Key) -> Reach:
        grants = self._grants_of(role, table)
        return Reach(
            {column: f"a grant on {it.place} to {it.to[0]}" for it in grants for column in self._columns(it, table)}
        )

    def plan(self, wishes: Wishes, managed: Collection[str]) -> Plan:
        plan = Plan()
        for key, by_role in wishes.items():
            for role, wanted in by_role.items():
                self._settle(plan, role, key, wanted)
        return plan

    def withdrawal(self, role: str, table: Key, columns: Collection[str]) -> Plan:
        kept = frozenset(self.relations[table].columns).difference(columns)
        return self.plan({table: {role: Wanted(kept, is_ceiling=True)}}, [role])

    def _settle(self, plan: Plan, role: str, key: Key, wanted: Wanted) -> None:
        if wanted.masks or wanted.row_filters:
            plan.obstacles.append(Obstacle(key, role, "Dyeline writes no masks or row filters for MariaDB"))
        clear = frozenset() if wanted.row_filters else wanted.clear
        statements, left = [], set[str]()
        for grant in self._grants_of(role, key):
            if (columns := set(self._columns(grant, key))) <= clear:
                left |= columns
                continue
            listed = "" if grant.column is None else f" ({_quoted(grant.column)})"
            sql = f"REVOKE SELECT{listed} ON {grant.place} FROM {_account(grant.to)}"
            if grant.table is not None and grant.to in self._accounts[role]:
                statements.append(sql)
            else:
                reason = f"the grant on {grant.place} to {grant.to[0]} also serves other tables or roles"
                plan.obstacles.append(Obstacle(key, role, reason, sql))
        kept = clear.intersection(self.reach(role, key).columns) if wanted.is_ceiling else clear
        if missing := [it for it in self.relations[key].columns if it in kept and (statements or it not in left)]:
            select = f"SELECT ({', '.join(map(_quoted, missing))}) ON {'.'.join(map(_quoted, key))}"
            statements.append(f"GRANT {select} TO {', '.join(map(_account, self._accounts[role]))}")
        if statements:
            plan.steps.append(Step(";\n".join(statements), f"set the columns of {role}", [key], [role]))

    def _grants_of(self, role: str, key: Key) -> list[_Grant]:
        """Those of single columns first, since they cannot be revoked once their table has been."""
        holders, waiting = [], [*self._accounts[role], _PUBLIC]
        while waiting:
            if (account := waiting.pop()) not in holders:
                holders.append(account)
                waiting += self._granted[account]
        found = [grant for it in holders for grant in self._grants[it] if grant.covers(key)]
        return sorted(found, key=lambda it: it.column is None)

    def _columns(self, grant: _Grant, key: Key) -> list[str]:
        return [it for it in self.relations[key].columns if grant.column is None or it.lower() == grant.column.lower()]


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _account(account: _Account) -> str:
    return "PUBLIC" if account == _PUBLIC else "@".join(map(_quoted, account if account[1] else account[:1]))
