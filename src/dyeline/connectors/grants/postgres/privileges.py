"""The grants and revocations that leave a role with just the columns that it should have."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from dyeline.connectors.grants.postgres.catalog import Catalog, Grant, Table
from dyeline.connectors.grants.postgres.names import PUBLIC, grantees, listed, quoted
from dyeline.connectors.grants.postgres.rights import READ_ALL, acts_as, holders
from dyeline.model.grants import Obstacle, Plan, Step


@dataclass(frozen=True, slots=True)
class Share:
    """What a role should select from the table itself."""

    columns: frozenset[str]
    is_filtered: bool = False
    is_ceiling: bool = False


def refusal_for(catalog: Catalog, table: Table) -> str | None:
    if acts_as(catalog.roles[catalog.login], table.owner):
        return None
    return f"the login {catalog.login} lacks the rights of the table's owner, {table.owner}"


def granting(table: Table, columns: Collection[str] | None, roles: Iterable[str]) -> str:
    return f"GRANT {_select(table, columns)} TO {grantees(roles)}"


def _select(table: Table, columns: Collection[str] | None) -> str:
    names = "" if columns is None else f" ({listed(it for it in table.columns if it in columns)})"
    return f"SELECT{names} ON {quoted(*table.key)}"


class Privileges:
    def __init__(self, catalog: Catalog, managed: Collection[str], plan: Plan) -> None:
        self._catalog, self._managed, self._plan = catalog, frozenset(managed), plan
        self._holders = {role: holders(catalog, role) for role in managed}
        self._within_reach = set[str]().union(*self._holders.values())

    def settle(self, table: Table, shares: Mapping[str, Share]) -> None:
        shared: dict[Grant, list[str]] = {}
        for role, share in shares.items():
            self._note_memberships(table, role, shares)
            for grant in self._shared_excess(table, role, share):
                shared.setdefault(grant, []).append(role)
        ours = [it for role, share in shares.items() for it in self._direct(table, role, share)]
        theirs = [self._unsharing(table, grant, roles) for grant, roles in shared.items()]
        # A grantor can revoke only while it still has the right itself.
        self._plan.steps += sorted(ours + theirs, key=lambda it: not it.sql.startswith("SET ROLE"))

    def _direct(self, table: Table, role: str, share: Share) -> Iterator[Step]:
        """A grant of the whole table gives way to one of columns, or a new column could be read before its scan."""
        if role == table.owner or self._catalog.roles[role].is_superuser:
            return
        grants = [it for it in table.grants if it.grantee == role]
        before = {column for it in grants for column in it.columns or table.columns}
        kept = before & share.columns
        if excess := [it for it in grants if it.columns is None or it.columns - share.columns]:
            onward = sorted({it.grantee for it in table.grants if it.grantor == role} - self._managed)
            sql = [self._revoking(table, it) for it in sorted(excess, key=lambda it: it.grantor == table.owner)]
            sql += [granting(table, kept, [role])] if kept else []
            purpose = f"take columns from {role}" if before - kept else f"keep columns yet to come from {role}"
            refusal = next(filter(None, (self._refusal(table, it) for it in excess)), None)
            yield Step(";\n".join(sql), purpose, [table.key], [role], onward, refusal, only_narrows=True)
        if (missing := share.columns - before) and not share.is_ceiling:
            sql_, refusal = granting(table, missing, [role]), refusal_for(self._catalog, table)
            yield Step(sql_, f"give columns to {role}", [table.key], [role], refusal=refusal)

    def _shared_excess(self, table: Table, role: str, share: Share) -> Iterator[Grant]:
        """A role's row filter does not follow it through SET ROLE, so then no right of a group is harmless."""
        for grant in table.grants:
            if grant.grantee == role or not _exceeds(table, grant.columns, share):
                continue
            is_group = grant.grantee in self._holders[role] and grant.grantee not in self._managed
            if is_group and self._catalog.roles[grant.grantee].can_log_in:
                self._obstacle(table, role, grant.grantee, "which logs in and needs its rights")
            elif is_group or grant.grantee == PUBLIC:
                yield grant

    def _unsharing(self, table: Table, grant: Grant, roles: list[str]) -> Step:
        keepers = [
            name
            for name, it in self._catalog.roles.items()
            if name not in self._within_reach and name not in (table.owner, grant.grantee)
            if not it.is_superuser and not name.startswith("pg_")
            if grant.grantee == PUBLIC or grant.grantee in it.inherits | it.becomes
        ]
        group = "PUBLIC" if grant.grantee == PUBLIC else grant.grantee
        sql = [self._revoking(table, grant), *([granting(table, grant.columns, keepers)] if keepers else [])]
        purpose = f"take the table from {group}, through which {', '.join(roles)} can read too much"
        purpose += "; its other members get it directly" if keepers else ""
        affected = [group, *sorted(keepers)]
        return Step(";\n".join(sql), purpose, [table.key], roles, affected, self._refusal(table, grant))

    def _revoking(self, table: Table, grant: Grant) -> str:
        was_passed_on = any(it.grantor == grant.grantee for it in table.grants)
        sql = f"REVOKE {_select(table, grant.columns)} FROM {grantees([grant.grantee])}" + " CASCADE" * was_passed_on
        # Not even a superuser revokes what another has granted, except as that role.
        return sql if grant.grantor == table.owner else f"SET ROLE {quoted(grant.grantor)};\n{sql};\nRESET ROLE"

    def _refusal(self, table: Table, grant: Grant) -> str | None:
        login = self._catalog.roles[self._catalog.login]
        if grant.grantor != table.owner and not login.is_superuser and grant.grantor not in login.becomes:
            return f"{grant.grantor} made the grant, and the login {login.name} cannot become that role"
        return refusal_for(self._catalog, table)

    def _note_memberships(self, table: Table, role: str, shares: Mapping[str, Share]) -> None:
        share = shares[role]
        for other in sorted(self._holders[role]):
            theirs = shares[other].columns if other != role and other in shares else None
            if theirs and _exceeds(table, theirs, share):
                self._obstacle(table, role, other, "whose user may read other columns or rows")
            if not _exceeds(table, None, share):
                continue
            if self._catalog.roles[other].is_superuser and other in self._catalog.roles[role].becomes:
                self._obstacle(table, role, other, "a superuser")
            elif other == table.owner:
                self._obstacle(table, role, other, "the table's owner")
            elif other == READ_ALL:
                self._obstacle(table, role, other, "which reads every table")

    def _obstacle(self, table: Table, role: str, other: str, why: str) -> None:
        if other == role:
            self._plan.obstacles.append(Obstacle(table.key, role, f"{role} is {why}, which no grant can limit"))
            return
        doors = sorted(it for it in self._catalog.roles[role].member_of if other in holders(self._catalog, it))
        sql = f"REVOKE {listed(doors)} FROM {quoted(role)}" if doors else None
        reason = f"{role} is a member of {other}, {why}; Dyeline never changes memberships"
        self._plan.obstacles.append(Obstacle(table.key, role, reason, sql))


def _exceeds(table: Table, columns: frozenset[str] | None, share: Share) -> bool:
    return share.is_filtered or not share.columns.issuperset(table.columns if columns is None else columns)
