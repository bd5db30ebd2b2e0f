"""What a role can select, as PostgreSQL would judge it, and by which right."""

from dyeline.connectors.grants.postgres.catalog import Catalog, Role, Table
from dyeline.connectors.grants.postgres.names import PUBLIC, filter_of, quoted, view_of
from dyeline.model.grants import Reach

READ_ALL = "pg_read_all_data"


def reach(catalog: Catalog, name: str, table: Table) -> Reach:
    """With all that the role could read after SET ROLE."""
    role = catalog.roles[name]
    if role.can_log_in and not role.can_connect:
        return Reach()
    columns: dict[str, str] = {}
    readers = []
    for other in sorted(role.becomes, key=lambda it: (it != name, it)):
        if found := _selectable(catalog, catalog.roles[other], table):
            readers.append(catalog.roles[other])
            columns = {
                it: way if other == name else f"{way}, after SET ROLE {other}" for it, way in found.items()
            } | columns
    view = catalog.tables.get(view_of(table.key))
    granted = [it for it in view.grants if it.grantee == name] if view and can_use(catalog, role, view.key[0]) else []
    shown = frozenset(column for it in granted for column in it.columns or table.columns)
    through = quoted(*view_of(table.key)) if shown else None
    if not readers or any(escapes_row_security(it, table) or _is_unrestricted(it, table) for it in readers):
        return Reach(columns, "all", through, shown)
    is_ours = all(_has_our_filter(name, it, table) for it in readers)
    return Reach(columns, "our_filter" if is_ours else "their_filter", through, shown)


def holders(catalog: Catalog, name: str) -> set[str]:
    """The roles whose rights it can use, one way or another, and itself."""
    return {it for other in catalog.roles[name].becomes for it in catalog.roles[other].inherits}


def acts_as(role: Role, owner: str) -> bool:
    return role.is_superuser or owner in role.inherits


def can_use(catalog: Catalog, role: Role, schema: str) -> bool:
    return (
        role.is_superuser
        or bool({READ_ALL, *catalog.schemas[schema].users} & role.inherits)
        or (PUBLIC in catalog.schemas[schema].users)
    )


def escapes_row_security(role: Role, table: Table) -> bool:
    """Were it switched on."""
    return role.is_superuser or role.bypasses_rows or (table.owner in role.inherits and not table.forces_row_security)


def applies_to(roles: list[str], role: Role) -> bool:
    return PUBLIC in roles or not role.inherits.isdisjoint(roles)


def _selectable(catalog: Catalog, role: Role, table: Table) -> dict[str, str]:
    if not can_use(catalog, role, table.key[0]):
        return {}
    if table.has_option("security_invoker"):
        for key, needed in table.reads.items():
            if not (granted := _granted(role, catalog.tables[key])) or needed - granted.keys():
                return {}
    return _granted(role, table)


def _granted(role: Role, table: Table) -> dict[str, str]:
    if role.is_superuser:
        return dict.fromkeys(table.columns, "being a superuser")
    if table.owner in role.inherits:
        return dict.fromkeys(table.columns, "ownership")
    if READ_ALL in role.inherits:
        return dict.fromkeys(table.columns, READ_ALL)
    return {
        column: f"a grant to {'PUBLIC' if it.grantee == PUBLIC else it.grantee}"
        for it in table.grants
        if it.grantee == PUBLIC or it.grantee in role.inherits
        for column in it.columns or table.columns
    }


def _is_unrestricted(role: Role, table: Table) -> bool:
    if not table.has_row_security:
        return True
    binding = [it for it in table.policies if it.is_for_reading and applies_to(it.roles, role)]
    is_open = any(it.is_permissive and (it.is_ours or it.condition == "true") for it in binding)
    # Our filter for one mapped role lets through another that is its member.
    limits = (it for it in binding if not it.is_permissive and it.condition != "true")
    return is_open and not any(not it.is_ours or it.name == filter_of(role.name) for it in limits)


def _has_our_filter(name: str, reader: Role, table: Table) -> bool:
    return any(it.name == filter_of(name) and it.mark and applies_to(it.roles, reader) for it in table.policies)
