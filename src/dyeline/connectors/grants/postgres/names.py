"""Names and text in SQL, and the names and marks of our own objects."""

from collections.abc import Iterable

from dyeline.model.digests import key_of
from dyeline.model.grants import MASKING_SCHEMA, Key

PUBLIC = "public"  # no role can have this name
SCHEMA = MASKING_SCHEMA
KEYS: Key = (SCHEMA, "keys")
OPEN_POLICY = "dyeline_others"
FILTER_PREFIX = "dyeline_rows_"

_LONGEST_NAME = 63  # bytes. PostgreSQL cuts a longer one short, and says nothing
_DIGITS = 16


def quoted(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names))


def grantees(roles: Iterable[str]) -> str:
    return ", ".join("PUBLIC" if role == PUBLIC else quoted(role) for role in sorted(roles))


def literal(text: str) -> str:
    plain = "'" + text.replace("'", "''") + "'"
    return "E" + plain.replace("\\", "\\\\") if "\\" in text else plain


def is_one_of(roles: Iterable[str]) -> str:
    return f"CURRENT_USER IN ({', '.join(map(literal, sorted(roles)))})"


def view_of(table: Key) -> Key:
    """`schema__table`, with a digest if that is too long, or if another table could be written the same."""
    name = "__".join(table)
    if len(name.encode()) <= _LONGEST_NAME and name.count("__") == 1 and "___" not in name:
        return SCHEMA, name
    start = name.encode()[: _LONGEST_NAME - _DIGITS - 2].decode(errors="ignore")
    return SCHEMA, f"{start}__{key_of(*table)[:_DIGITS]}"


def filter_of(role: str) -> str:
    return FILTER_PREFIX + key_of(role)[:_DIGITS]


def marking(what: str, mark: str, stored: str) -> str:
    """SQL that comments on an object with our mark and the MD5 of its stored form, so that an edit of it shows."""
    command = literal(f"COMMENT ON {what} IS ")
    body = f"BEGIN EXECUTE {command} || quote_literal('{mark} ' || md5(({stored})::text)); END"
    tag = "$$"
    while tag in body:
        tag = f"$_{tag[1:]}"
    return f"DO {tag} {body} {tag}"


def intact_mark(comment: str | None, stored_md5: str | None) -> str | None:
    mark, _, md5 = (comment or "").partition(" ")
    return mark if md5 == stored_md5 else None
