"""One masking view for each table, under a name that lasts, which shows each role what that role may see."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from dyeline.connectors.grants.postgres.catalog import Catalog, Table
from dyeline.connectors.grants.postgres.names import (
    KEYS,
    PUBLIC,
    SCHEMA,
    grantees,
    is_one_of,
    literal,
    marking,
    quoted,
    view_of,
)
from dyeline.connectors.grants.postgres.privileges import granting, refusal_for
from dyeline.model.digests import key_of
from dyeline.model.grants import Key, Plan, Step


@dataclass(frozen=True, slots=True)
class Sight:
    """What one role sees in the view."""

    expressions: Mapping[str, str]  # by column
    condition: str | None


def settle_view(catalog: Catalog, table: Table, sights: Mapping[str, Sight], plan: Plan) -> None:
    key = view_of(table.key)
    columns = [it for it in table.columns if any(it in sight.expressions for sight in sights.values())]
    query, found = _query(table, columns, sights), catalog.tables.get(key)
    # With the OID, because a view follows its table through a rename, and another may have taken the name.
    mark, refusal = key_of(query, str(table.oid)), refusal_for(catalog, table)
    wanted = {role: frozenset(sight.expressions) for role, sight in sights.items()}
    is_current = found is not None and found.mark == mark and found.has_option("security_barrier")
    if found and is_current and not found.writes and _grants(found) == wanted:
        return
    holders = {*(it.grantee for it in found.grants), *found.writes} if found else set()
    sql = [] if is_current else list(_creating(table, columns, query, mark, found))
    sql.append(f"REVOKE ALL ON {quoted(*key)} FROM {grantees({PUBLIC, *holders, *catalog.default_grantees})} CASCADE")
    sql += [granting(replace(table, key=key), shown, [role]) for role, shown in wanted.items()]
    purpose = f"show {'.'.join(table.key)} to {', '.join(sights)} through a masking view"
    purpose += "; views built on the old one are dropped" if sql[0].startswith("DROP") else ""
    if found:
        before = _grants(found)
        losers = sorted(it for it in before if before[it] - wanted.get(it, frozenset()))
        plan.stale_views.update((table.key, it) for it in (losers if is_current else before))
        if losers:
            revoking = f"REVOKE ALL ON {quoted(*key)} FROM {grantees(losers)} CASCADE"
            plan.steps.append(Step(revoking, "take columns of a masking view", only_narrows=True))
    plan.steps.append(
        Step(";\n".join(sql), purpose, [table.key], [*holders, *sights], refusal=refusal, is_for_view=True)
    )


def drop_views(catalog: Catalog, kept: Collection[Key], plan: Plan) -> None:
    for key, view in catalog.tables.items():
        if key[0] == SCHEMA and view.kind == "v" and key not in kept:
            tables, roles = [it for it in view.reads if it != KEYS], sorted(_grants(view))
            plan.stale_views.update((table, role) for table in tables for role in roles)
            if roles:
                revoking = f"REVOKE ALL ON {quoted(*key)} FROM {grantees(roles)} CASCADE"
                plan.steps.append(Step(revoking, "close a masking view", tables, roles, only_narrows=True))
            purpose = "remove a masking view that is no longer needed, and any view built on it"
            plan.steps.append(Step(f"DROP VIEW {quoted(*key)} CASCADE", purpose, tables, roles))


def _grants(view: Table) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for grant in view.grants:
        found[grant.grantee] = found.get(grant.grantee, frozenset()).union(grant.columns or view.columns)
    return found


def _creating(table: Table, columns: list[str], query: str, mark: str, found: Table | None) -> Iterator[str]:
    name, shape = quoted(*view_of(table.key)), [(it, table.columns[it]) for it in columns]
    if found and list(found.columns.items()) != shape[: len(found.columns)]:
        yield f"DROP VIEW {name} CASCADE"
    yield f"CREATE OR REPLACE VIEW {name} WITH (security_barrier = true) AS\n{query}"
    stored = f"SELECT ev_action FROM pg_rewrite WHERE ev_class = {literal(name)}::regclass AND rulename = '_RETURN'"
    yield marking(f"VIEW {name}", mark, stored)


def _query(table: Table, columns: list[str], sights: Mapping[str, Sight]) -> str:
    """A role that it does not name gets no row, whatever it has been granted."""
    selected = ",\n".join(f"  {_column(table, it, sights)} AS {quoted(it)}" for it in columns)
    by_condition = _grouped({role: sight.condition or "" for role, sight in sights.items()})
    where = "\n   OR ".join(_is_asking(roles) + f" AND ({it})" * bool(it) for it, roles in by_condition.items())
    return f"SELECT\n{selected}\nFROM {quoted(*table.key)}\nWHERE {where}"


def _column(table: Table, name: str, sights: Mapping[str, Sight]) -> str:
    column = table.columns[name]
    shown = _grouped({role: it.expressions[name] for role, it in sights.items() if name in it.expressions})
    if [len(it) for it in shown.values()] == [len(sights)]:
        (sql,) = shown  # bare, so that a filter on a clear column can use its index
    else:
        sql = f"CASE {' '.join(f'WHEN {_is_asking(roles)} THEN {it}' for it, roles in shown.items())} END"
    return f"CAST({sql} AS {column.type})" + f" COLLATE {column.collation}" * bool(column.collation)


def _is_asking(roles: list[str]) -> str:
    return f"(SELECT {is_one_of(roles)})"  # a subquery is worked out once, and not for each row


def _grouped(by_role: Mapping[str, str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for role, sql in sorted(by_role.items()):
        groups.setdefault(sql, []).append(role)
    return groups
