"""Masks and row filters as SQL. `dialect` is always sqlglot's name for one."""

import hmac
import re
from collections.abc import Iterable
from functools import lru_cache

import sqlglot
from sqlglot import exp

from dyeline.model.access import Mask
from dyeline.model.errors import BadInputError
from dyeline.sql.masking.engines import ENGINES, Engine
from dyeline.sql.masking.types import ColumnType, column_type

MASK_KEY = "masks"
STARS = "****"
TOKEN_PREFIX = "tok_"
UPPER_CASE_DIALECTS = ("snowflake", "oracle")

# 64 bits are enough to join on, and fit most bounded columns whole, so that those join with unbounded ones.
_HEX_DIGITS, _FEWEST_HEX_DIGITS = 16, 8
_INT_DIGITS, _BIGINT_DIGITS = 10, 19
_ADDRESS = "^[^@]+@[A-Za-z0-9-]+[.][A-Za-z0-9.-]+$"
_ISO_DATE = "^[0-9]{4}-[01][0-9]-[0-3][0-9]([ T].*)?$"
# SQLite has no regular expressions.
_GLOBS = {
    _ADDRESS: "{0} GLOB '[^@]*@[^.]*.?*' AND NOT {0} GLOB '*@*[^A-Za-z0-9.-]*'",
    _ISO_DATE: "{0} || ' ' GLOB '[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9][ T]*'",
}
_VALUE = "masked_value"


def masked(value: exp.Expr, type_name: str | None, mask: Mask, dialect: str, key: bytes) -> exp.Expr:
    """An expression of the column's own type, for `dialect`. `key` is `keys.derive(MASK_KEY)`.

    A mask that the type or the engine cannot have gives way to a stricter one, which `mask_applied` names.
    """
    expression = _template(type_name, mask, dialect, key).copy()
    for place in list(expression.find_all(exp.Column)):
        if place.name == _VALUE:
            place.replace(value.copy())
    return expression


def mask_applied(type_name: str | None, mask: Mask, dialect: str) -> Mask:
    """`mask`, or the stricter one that stands in for it."""
    type_, engine = column_type(type_name, dialect), ENGINES.get(dialect)
    # Only a token falls back on the hash: it would tell apart values that the other masks make alike.
    candidates: tuple[Mask, ...] = (mask, "hash", "redact") if mask == "token" else (mask, "redact")
    return next((it for it in candidates if _is_possible(it, type_, engine)), "null")


def spelled(name: str, dialect: str) -> exp.Identifier:
    """A name from the catalog, quoted. Pipelines write in lower case what Snowflake and Oracle keep in upper case."""
    is_folded = dialect in UPPER_CASE_DIALECTS and re.fullmatch(r"[a-z_][a-z0-9_$]*", name)
    return exp.Identifier(this=name.upper() if is_folded else name, quoted=True)


def row_condition(
    row_filters: Iterable[str], columns: Iterable[str], dialect: str, table: exp.Identifier | None = None
) -> exp.Expr:
    """All the filters as one condition on a table with these columns, which are qualified by `table` if it is given.

    Raises BadInputError if a filter names a column that is not among them, or could mean two.
    """
    names = list(columns)
    condition = exp.paren(exp.and_(*[sqlglot.condition(it) for it in row_filters] or [exp.true()]))
    for column in list(condition.find_all(exp.Column)):
        found = [it for it in names if it == column.name] or [it for it in names if it.lower() == column.name.lower()]
        if len(found) != 1 or column.table:
            raise BadInputError(f"a row filter names {column.sql()}, which is not one column of the table")
        column.replace(exp.Column(this=spelled(found[0], dialect), table=table.copy() if table else None))
    for node in condition.walk():
        node.comments = None
    return condition.unnest()


def _is_possible(mask: Mask, type_: ColumnType, engine: Engine | None) -> bool:
    is_text, size = type_.family == "text", type_.size or 2**31
    if mask in ("null", "redact"):
        return mask == "null" or is_text
    if engine is None:
        return False
    if mask == "year":
        return type_.family in ("date", "timestamp") or is_text
    if mask in ("domain", "last4"):
        return is_text or (mask, type_.family) == ("last4", "integer")
    fits = {
        "text": size >= _FEWEST_HEX_DIGITS + (len(TOKEN_PREFIX) if mask == "token" else 0),
        "integer": size >= _INT_DIGITS,
        "uuid": engine.uuid is not None,
    }
    return engine.sha256 is not None and fits.get(type_.family, False)


@lru_cache(maxsize=1024)
def _template(type_name: str | None, mask: Mask, dialect: str, key: bytes) -> exp.Expr:
    type_ = column_type(type_name, dialect)
    sql = _Writer(type_, dialect).mask(mask_applied(type_name, mask, dialect), key)
    # These two have few types to cast to, and take an expression's type from its parts.
    keeps_type = dialect == "sqlite" or (dialect == "mysql" and type_.family not in ("date", "timestamp"))
    if type_.sql and dialect in ENGINES and not keeps_type and not (dialect == "bigquery" and "(" in type_.sql):
        sql = f"CAST({sql} AS {type_.sql})"
    return sqlglot.parse_one(sql, dialect=dialect)


class _Writer:
    """Writes a mask of one column as text, in the engine's own dialect."""

    def __init__(self, type_: ColumnType, dialect: str) -> None:
        self._type, self._dialect = type_, dialect
        self._stars = STARS[: type_.size]

    def mask(self, mask: Mask, key: bytes) -> str:
        match mask:
            case "null":
                return f"CASE WHEN 1 = 0 THEN {_VALUE} END"  # of the column's type, known or not
            case "redact":
                return f"CASE WHEN {_VALUE} IS NOT NULL THEN '{self._stars}' END"
            case "hash" | "token":
                return self._keyed(mask, key)
            case "year":
                return self._year()
            case "domain":
                domain = self._engine.joined.format("'*@'", self._engine.after_at.format(self._text))
                return self._or_stars(self._matches(_ADDRESS), domain)
            case "last4":
                return self._last4()

    @property
    def _engine(self) -> Engine:
        return ENGINES[self._dialect]

    @property
    def _text(self) -> str:
        text = self._engine.text.format(_VALUE)
        return f"RTRIM({text})" if self._type.is_padded else text

    def _matches(self, pattern: str) -> str:
        return (_GLOBS[pattern] if self._dialect == "sqlite" else self._engine.matches).format(self._text, pattern)

    def _or_stars(self, condition: str, shown: str) -> str:
        return f"CASE WHEN {condition} THEN {shown} WHEN {_VALUE} IS NOT NULL THEN '{self._stars}' END"

    def _last4(self) -> str:
        if self._type.family == "integer":
            return f"CASE WHEN {_VALUE} > 9999 THEN MOD({_VALUE}, 10000) END"
        stars = STARS[: max((self._type.size or 8) - 4, 0)]
        ending = self._engine.joined.format(f"'{stars}'", self._engine.last4.format(self._text))
        return self._or_stars(f"{self._engine.length.format(self._text)} > 4", ending)

    def _year(self) -> str:
        family = self._type.family
        if family == "text" or self._dialect == "sqlite":
            rest = "'-01-01 00:00:00'" if family == "timestamp" else "'-01-01'"
            new_year = self._engine.joined.format(f"SUBSTRING({self._text}, 1, 4)", rest)
            return (
                self._or_stars(self._matches(_ISO_DATE), new_year)
                if family == "text"
                else (f"CASE WHEN {self._matches(_ISO_DATE)} THEN {new_year} END")
            )
        # PostgreSQL would take a date through the session's time zone, which is slow.
        is_zoned = (self._dialect, family) == ("postgres", "date")
        return self._engine.year.format(f"CAST({_VALUE} AS TIMESTAMP)" if is_zoned else _VALUE)

    def _keyed(self, mask: Mask, key: bytes) -> str:
        # The SQL shows this key, so it is one from which no other can be found. With the digest cut short, a key
        # before the value cannot be extended, and costs one hash where HMAC costs two.
        secret = hmac.digest(key, mask.encode(), "sha256").hex()[:32]
        engine, size = self._engine, self._type.size
        digest = (engine.sha256 or "").format(engine.joined.format(f"'{secret}'", self._text))

        def first(digits: int) -> str:
            return f"SUBSTRING({digest}, 1, {digits})"

        if self._type.family == "integer":
            is_big = (size or 0) >= _BIGINT_DIGITS
            return engine.number.format(first(15)) if is_big else f"MOD({engine.number.format(first(8))}, {2**31})"
        if self._type.family == "uuid" and engine.uuid:
            return engine.uuid.format(first(32))
        prefix = TOKEN_PREFIX if mask == "token" else ""
        digits = first(min(_HEX_DIGITS, size - len(prefix)) if size else _HEX_DIGITS)
        return engine.joined.format(f"'{prefix}'", digits) if prefix else digits
