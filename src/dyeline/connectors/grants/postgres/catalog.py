"""What PostgreSQL's catalog says of roles, relations and rights. Any role may read all of it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from psycopg import Connection

from dyeline.connectors.grants.postgres.names import FILTER_PREFIX, OPEN_POLICY, intact_mark
from dyeline.model.grants import Key


@dataclass(slots=True)
class Role:
    name: str
    is_superuser: bool
    bypasses_rows: bool
    can_log_in: bool
    can_connect: bool
    inherits: set[str] = field(default_factory=set)  # the roles whose rights it has, and itself
    becomes: set[str] = field(default_factory=set)  # with SET ROLE, and itself
    member_of: set[str] = field(default_factory=set)  # directly


@dataclass(frozen=True, slots=True)
class Grant:
    """Of SELECT."""

    grantee: str
    grantor: str
    columns: frozenset[str] | None  # None for the whole table, with columns yet to come


@dataclass(frozen=True, slots=True)
class Policy:
    name: str
    is_permissive: bool
    is_for_reading: bool
    roles: list[str]
    condition: str | None
    mark: str | None

    @property
    def is_ours(self) -> bool:
        return self.name == OPEN_POLICY or self.name.startswith(FILTER_PREFIX)


@dataclass(frozen=True, slots=True)
class Column:
    type: str  # of a domain, the type beneath it: a masked value would fail its checks
    collation: str | None


@dataclass(slots=True)
class Table:
    oid: int
    key: Key
    kind: str  # pg_class.relkind
    owner: str
    is_partition: bool
    has_row_security: bool
    forces_row_security: bool
    options: list[str]
    comment: str | None
    mark: str | None
    columns: dict[str, Column] = field(default_factory=dict)
    grants: list[Grant] = field(default_factory=list)
    writes: dict[str, set[str]] = field(default_factory=dict)  # other privileges than SELECT, by grantee
    policies: list[Policy] = field(default_factory=list)
    parents: list[Key] = field(default_factory=list)
    reads: dict[Key, frozenset[str]] = field(default_factory=dict)

    def has_option(self, name: str) -> bool:
        return any(f"{name}={it}" in self.options for it in ("true", "on", "1", "yes", "t", "y"))

    @property
    def their_policies(self) -> list[Policy]:
        return [it for it in self.policies if not it.is_ours]

    @property
    def has_their_row_security(self) -> bool:
        """We add the open policy only where we switch row security on."""
        return self.has_row_security and all(it.name != OPEN_POLICY for it in self.policies)


@dataclass(frozen=True, slots=True)
class Schema:
    owner: str
    comment: str | None
    users: frozenset[str]


@dataclass(frozen=True, slots=True)
class Catalog:
    login: str
    database: str
    roles: dict[str, Role]
    schemas: dict[str, Schema]
    tables: dict[Key, Table]
    default_grantees: frozenset[str]  # who may get rights to whatever the login creates


def _role(oid: str) -> str:
    return f"CASE {oid} WHEN 0 THEN 'public' ELSE pg_get_userbyid({oid})::text END"


_ROLES = """SELECT rolname, rolsuper, rolbypassrls, rolcanlogin,
    has_database_privilege(oid, current_database(), 'CONNECT') FROM pg_roles"""
_MEMBERSHIPS = """
    SELECT r.rolname, g.rolname, pg_has_role(r.oid, g.oid, 'USAGE'), pg_has_role(r.oid, g.oid, %s),
           (g.oid, r.oid) IN (SELECT roleid, member FROM pg_auth_members)
    FROM pg_roles r, (SELECT oid, rolname FROM pg_roles WHERE rolname = 'pg_database_owner'
                      OR oid IN (SELECT roleid FROM pg_auth_members) OFFSET 0) g
    WHERE NOT r.rolsuper AND pg_has_role(r.oid, g.oid, 'MEMBER')"""
_SCHEMAS = f"""
    SELECT nspname, pg_get_userbyid(nspowner), obj_description(oid, 'pg_namespace'),
           ARRAY(SELECT {_role("grantee")} FROM aclexplode(coalesce(nspacl, acldefault('n', nspowner)))
                 WHERE privilege_type = 'USAGE')
    FROM pg_namespace"""
_TABLES = r"""
    SELECT c.oid, n.nspname, c.relname, c.relkind, pg_get_userbyid(c.relowner), c.relispartition, c.relrowsecurity,
           c.relforcerowsecurity, coalesce(c.reloptions, '{}'), obj_description(c.oid, 'pg_class'),
           (SELECT md5(ev_action::text) FROM pg_rewrite WHERE ev_class = c.oid AND rulename = '_RETURN')
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^(pg_|information_schema$)'
      AND c.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e')"""
_COLUMNS = """
    WITH RECURSIVE beneath (domain, type, modifier) AS (
        SELECT oid, typbasetype, typtypmod FROM pg_type WHERE typtype = 'd' UNION ALL
        SELECT domain, typbasetype, typtypmod FROM beneath JOIN pg_type ON oid = type AND typtype = 'd')
    SELECT attrelid, attname, format_type(coalesce(type, atttypid), coalesce(modifier, atttypmod)),
           nullif(attcollation, 0)::regcollation::text
    FROM pg_attribute LEFT JOIN beneath ON domain = atttypid AND type NOT IN (SELECT domain FROM beneath)
    WHERE attrelid = ANY(%(oids)s::oid[]) AND attnum > 0 AND NOT attisdropped ORDER BY attrelid, attnum"""
_GRANTS = f"""
    SELECT oid, {_role("grantee")}, {_role("grantor")}, privilege_type, NULL::text[]
    FROM pg_class, aclexplode(relacl) WHERE oid = ANY(%(oids)s::oid[]) AND grantee <> relowner
    UNION ALL
    SELECT attrelid, {_role("grantee")}, {_role("grantor")}, privilege_type, array_agg(attname::text)
    FROM pg_attribute, aclexplode(attacl) WHERE attrelid = ANY(%(oids)s::oid[]) AND attnum > 0 AND NOT attisdropped
    GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4, 5"""
# Printing a condition waits for a lock on its table, so ours are known by their marks alone.
_POLICIES = f"""
    SELECT polrelid, polname, polpermissive, polcmd IN ('r', '*'), ARRAY(SELECT {_role("r")} FROM unnest(polroles) r),
           CASE WHEN polname <> '{OPEN_POLICY}' AND NOT starts_with(polname, '{FILTER_PREFIX}')
                THEN pg_get_expr(polqual, polrelid) END,
           obj_description(oid, 'pg_policy'), md5(polqual::text)
    FROM pg_policy WHERE polrelid = ANY(%(oids)s::oid[]) ORDER BY polname"""
_PARENTS = "SELECT inhrelid, inhparent FROM pg_inherits"
_READS = """
    SELECT ev_class, refobjid, attname FROM pg_rewrite r
    JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid AND refclassid = 'pg_class'::regclass
    LEFT JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
    WHERE ev_class = ANY(%(oids)s::oid[]) AND rulename = '_RETURN' AND refobjid <> ev_class"""
_DEFAULTS = f"""
    SELECT DISTINCT {_role("grantee")} FROM pg_default_acl, aclexplode(defaclacl)
    WHERE pg_get_userbyid(defaclrole) = current_user AND grantee <> defaclrole AND defaclobjtype IN ('r', 'n')"""
_SET_APART_SINCE = 160_000  # from this version on, a member may be denied SET ROLE


def read_catalog(connection: Connection[Any]) -> Catalog:
    ((login, database),) = connection.execute("SELECT current_user, current_database()")
    schemas = {
        name: Schema(owner, comment, frozenset(users)) for name, owner, comment, users in connection.execute(_SCHEMAS)
    }
    defaults = frozenset(name for (name,) in connection.execute(_DEFAULTS))
    return Catalog(login, database, _roles(connection), schemas, _tables(connection), defaults)


def _roles(connection: Connection[Any]) -> dict[str, Role]:
    roles = {row[0]: Role(*row) for row in connection.execute(_ROLES)}
    for role in roles.values():
        role.inherits.add(role.name)
        role.becomes.add(role.name)
    to_become = "SET" if connection.info.server_version >= _SET_APART_SINCE else "MEMBER"
    for name, group, inherits, becomes, is_direct in connection.execute(_MEMBERSHIPS, [to_become]):
        if it := roles.get(name):
            for found, holds in ((it.inherits, inherits), (it.becomes, becomes), (it.member_of, is_direct)):
                found.update([group] if holds and group in roles else [])
    return roles


def _tables(connection: Connection[Any]) -> dict[Key, Table]:
    tables: dict[int, Table] = {}
    for oid, schema, name, *rest, comment, md5 in connection.execute(_TABLES):
        fields: list[Any] = [*rest, comment, intact_mark(comment, md5)]
        tables[oid] = Table(oid, (schema, name), *fields)
    among = {"oids": list(tables)}
    for oid, name, type_, collation in connection.execute(_COLUMNS, among):
        tables[oid].columns[name] = Column(type_, collation)
    for oid, grantee, grantor, privilege, columns in connection.execute(_GRANTS, among):
        if privilege == "SELECT":
            tables[oid].grants.append(Grant(grantee, grantor, columns and frozenset(columns)))
        else:
            tables[oid].writes.setdefault(grantee, set()).add(privilege)
    for oid, name, permits, reading, roles, condition, comment, md5 in connection.execute(_POLICIES, among):
        tables[oid].policies.append(Policy(name, permits, reading, roles, condition, intact_mark(comment, md5)))
    for child, parent in connection.execute(_PARENTS):
        if child in tables and parent in tables:
            tables[child].parents.append(tables[parent].key)
    reads = defaultdict[tuple[int, int], set[str]](set)
    for view, read, column in connection.execute(_READS, among):
        reads[view, read].update([column] if column else [])
    for (view, read), columns in reads.items():
        if read in tables:
            tables[view].reads[tables[read].key] = frozenset(columns)
    return {it.key: it for it in sorted(tables.values(), key=lambda it: it.key)}
