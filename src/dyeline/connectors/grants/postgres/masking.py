"""Masks as expressions of a view, with the key left in a table that only the view's owner can read.

A function that held the key could be called with any guess, since a view's reader needs the right to call it.
"""

from functools import lru_cache

from sqlglot import exp

from dyeline.connectors.grants.postgres.catalog import Column
from dyeline.connectors.grants.postgres.names import KEYS, literal, quoted
from dyeline.model.access import Mask
from dyeline.sql.masks import mask_applied, masked

_DIALECT = "postgres"


class Masker:
    def __init__(self, key: bytes) -> None:
        self._key = key
        self.secrets: dict[str, str] = {}  # of the masks that have been written, by name

    def sql(self, name: str, column: Column, mask: Mask) -> str:
        type_ = "text" if column.type.endswith(".citext") else column.type
        sql, secret = _without_secret(name, type_, mask, self._key)
        if secret is not None:
            self.secrets[mask_applied(type_, mask, _DIALECT)] = secret
        return f"CAST({sql} AS {column.type})"


@lru_cache(maxsize=4096)
def _without_secret(name: str, type_: str, mask: Mask, key: bytes) -> tuple[str, str | None]:
    """The secret is whichever literal changes with the key."""
    value, secret = exp.column(name, quoted=True), None
    real, other = (exp.paren(masked(value, type_, mask, _DIALECT, it)) for it in (key, key + b"other"))
    lookup = f"(SELECT k.secret FROM {quoted(*KEYS)} k WHERE k.mask = {literal(mask_applied(type_, mask, _DIALECT))})"
    for ours, theirs in list(zip(real.find_all(exp.Literal), other.find_all(exp.Literal), strict=True)):
        if ours != theirs:
            secret = ours.name
            ours.replace(exp.var(lookup))
    return real.this.sql(_DIALECT), secret
