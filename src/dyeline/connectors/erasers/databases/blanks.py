"""What anonymising writes in each column."""

from collections.abc import Sequence

from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.erasers.databases.tables import Constraints, Field, Kind, Table
from dyeline.model.erasure import PLACEHOLDER
from dyeline.model.errors import ConflictError

_BLANKS: dict[Kind, str] = {
    "integer": "0",
    "number": "0",
    "boolean": "FALSE",
    "date": "'1970-01-01'",
    "time": "'1970-01-01 00:00:00'",
    "binary": "''",
    "json": f"'\"{PLACEHOLDER}\"'",
}
_PREFIX = f"{PLACEHOLDER}-"
_SHORTEST_SUFFIX, _LONGEST_SUFFIX = 5, 24


def assignments(store: Store, table: Table, fields: Sequence[Field], constraints: Constraints) -> str:
    """The SET clause. A generated column follows those that it is made from."""
    written = [it for it in dict.fromkeys(fields) if it.name not in constraints.generated]
    if not written:
        raise ConflictError(f"no column of {table.name} that can be written was named", hint="name their sources")
    return ", ".join(f"{it.sql} = {_blank(store, table, it, constraints)}" for it in written)


def _blank(store: Store, table: Table, field: Field, constraints: Constraints) -> str:
    if field.name not in constraints.required:
        return "NULL"
    kind = store.declared_kind(field)
    if field.name not in constraints.unique and kind in ("text", *_BLANKS):
        return _BLANKS.get(kind) or f"'{PLACEHOLDER[: field.width]}'"
    room = min((field.width or 1_000) - len(_PREFIX), _LONGEST_SUFFIX)
    if kind == "text" and room >= _SHORTEST_SUFFIX and (fresh := store.random_text(_PREFIX)):
        # One that is there stays, so that doing it again changes nothing.
        name, length = field.sql, len(_PREFIX) + room
        is_done = f"{name} LIKE '{_PREFIX}%' AND length({name}) = {length} AND {name} NOT LIKE '%@%'"
        return f"CASE WHEN {is_done} THEN {name} ELSE substr({fresh}, 1, {length}) END"
    message = f"{field.name} in {table.name} cannot be NULL, and no placeholder fits it"
    raise ConflictError(message, hint="leave that column out, or delete the rows")
