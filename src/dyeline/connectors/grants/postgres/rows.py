"""Row security: a restrictive policy for each filtered role, which nobody's permissive policy can widen."""

from collections.abc import Collection, Iterator, Mapping

from dyeline.connectors.grants.postgres.catalog import Catalog, Policy, Table
from dyeline.connectors.grants.postgres.names import OPEN_POLICY, filter_of, is_one_of, literal, marking, quoted
from dyeline.connectors.grants.postgres.privileges import refusal_for
from dyeline.connectors.grants.postgres.rights import applies_to, escapes_row_security
from dyeline.model.digests import key_of
from dyeline.model.grants import Plan, Step


def why_no_row_security(catalog: Catalog, table: Table) -> str | None:
    """Where there is a reason, filtered roles read the masking view alone."""
    if table.kind not in "rp":
        return "only a table has row security"
    if table.has_their_row_security:
        return None
    if table.their_policies:
        return "row security of ours would wake or widen the table's own policies"
    inserters = [it for it, privileges in table.writes.items() if "INSERT" in privileges] + ["pg_write_all_data"]
    loaders = [
        name
        for name, it in sorted(catalog.roles.items())
        if it.can_log_in and applies_to(inserters, it) and not escapes_row_security(it, table)
    ]
    return f"row security would refuse COPY FROM to {', '.join(loaders)}, for want of BYPASSRLS" if loaders else None


def their_condition(catalog: Catalog, table: Table, name: str) -> str | None:
    """What the table's own row security lets a role see. A view is not bound by it, so ours repeat it."""
    role = catalog.roles[name]
    if not table.has_row_security or escapes_row_security(role, table):
        return None
    if not table.has_their_row_security and not table.their_policies:
        return None
    binding = [it for it in table.their_policies if it.is_for_reading and it.condition and applies_to(it.roles, role)]
    permitted = " OR ".join(f"({it.condition})" for it in binding if it.is_permissive) or "false"
    return " AND ".join([f"({permitted})", *(f"({it.condition})" for it in binding if not it.is_permissive)])


def settle_rows(
    catalog: Catalog, table: Table, conditions: Mapping[str, str], managed: Collection[str], plan: Plan
) -> None:
    """`conditions` are by role."""
    present = {it.name: it for it in table.policies if it.is_ours}
    steps = list(_switching(table, present, conditions))
    for role, condition in conditions.items():
        members = [it for it in managed if it != role and role in catalog.roles[it].inherits]
        using = f"{is_one_of(members)} OR ({condition})" if members else condition
        found = present.pop(filter_of(role), None)
        if found is None or (found.mark, found.roles, found.is_permissive) != (key_of(using), [role], False):
            plan.stale_filters.update([(table.key, role)] if found else [])
            steps.append((_filtering(table, role, using, found), f"filter the rows of {role}", [role]))
    present.pop(OPEN_POLICY, None)
    for name, policy in present.items():
        steps.append((_dropping(table, name), "remove a row filter that is no longer needed", policy.roles))
    refusal = refusal_for(catalog, table)
    plan.steps += [Step(sql, purpose, [table.key], roles, refusal=refusal) for sql, purpose, roles in steps]


def _switching(
    table: Table, present: Mapping[str, Policy], roles: Collection[str]
) -> Iterator[tuple[str, str, list[str]]]:
    name = quoted(*table.key)
    if roles and not table.has_row_security:
        opening = f"CREATE POLICY {quoted(OPEN_POLICY)} ON {name} TO PUBLIC USING (true) WITH CHECK (true);\n"
        sql = opening * (OPEN_POLICY not in present) + f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY"
        yield sql, "switch row security on; other roles keep every row, but pg_dump will need BYPASSRLS", list(roles)
    elif not roles and OPEN_POLICY in present:
        sql, filtered = _dropping(table, OPEN_POLICY), [role for it in present.values() for role in it.roles]
        if table.their_policies:
            yield sql, "leave row security to the policies that others have added", filtered
        else:
            yield f"ALTER TABLE {name} DISABLE ROW LEVEL SECURITY;\n{sql}", "switch row security off again", filtered


def _filtering(table: Table, role: str, using: str, found: Policy | None) -> str:
    name = filter_of(role)
    policy = f"POLICY {quoted(name)} ON {quoted(*table.key)}"
    stored = f"SELECT polqual FROM pg_policy WHERE polrelid = {literal(quoted(*table.key))}::regclass"
    return ";\n".join(
        [
            *([_dropping(table, name)] if found else []),
            f"CREATE {policy} AS RESTRICTIVE FOR SELECT TO {quoted(role)} USING ({using})",
            marking(policy, key_of(using), f"{stored} AND polname = '{name}'"),
        ]
    )


def _dropping(table: Table, policy: str) -> str:
    return f"DROP POLICY {quoted(policy)} ON {quoted(*table.key)}"
