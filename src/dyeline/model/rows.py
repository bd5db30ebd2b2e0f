"""Which rows of a dataset are meant. A key passes between stores that type it differently, so values are text."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cached_property

from msgspec import Struct

from dyeline.model.errors import BadInputError
from dyeline.model.times import parse_time

Row = Mapping[str, object]
# Longer than 20250301. Python would read 1701011200012, a count of milliseconds, as a time in 1701.
_NUMBER = re.compile(r"\s*\d{8}[\d.]+\s*")


def as_text(value: object) -> str | None:
    """One spelling for a value, whatever store it was read from."""
    match value:
        case None:
            return None
        case bool():
            return str(value).lower()
        case float() | Decimal():
            digits = format(Decimal(str(value)), "f")
            return digits.rstrip("0").rstrip(".") if "." in digits else digits
        case bytes() | bytearray() | memoryview():
            return bytes(value).hex()
        case datetime() if value.tzinfo:
            return value.astimezone(UTC).isoformat()
        case date():
            return value.isoformat()
    return str(value)


def loosened(text: str) -> str:
    return text.strip().lower()


class Match(Struct, frozen=True, tag="match", dict=True):
    """The rows whose columns equal one of the keys. Nothing in a key is a pattern, and NULL equals nothing."""

    columns: tuple[str, ...]
    keys: tuple[tuple[str, ...], ...]
    is_loose: bool = False  # letter case and the space around a value are ignored

    def __post_init__(self) -> None:
        if not self.columns or any(len(key) != len(self.columns) or not all(map(str.strip, key)) for key in self.keys):
            raise BadInputError("an empty value cannot pick out a person's rows")

    def __repr__(self) -> str:
        return f"Match({self.columns}, {len(self.keys)} keys)"

    @cached_property
    def wanted(self) -> frozenset[tuple[str, ...]]:
        return frozenset(tuple(map(loosened, key)) if self.is_loose else key for key in self.keys)

    def takes(self, row: Row) -> bool:
        texts = (as_text(row.get(column)) or "" for column in self.columns)
        return tuple(map(loosened, texts) if self.is_loose else texts) in self.wanted


class Older(Struct, frozen=True, tag="older"):
    """The rows whose column holds a time before this one. A time without a zone is UTC, and a day is its start."""

    column: str
    before: int

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def takes(self, row: Row) -> bool:
        value = row.get(self.column)
        if isinstance(value, date) and not isinstance(value, datetime):
            value = datetime.combine(value, time(), UTC)
        if _NUMBER.fullmatch(text := as_text(value) or ""):
            return False
        try:
            return parse_time(text, self.column) < self.before
        except BadInputError:
            return False


class Selection(Struct, frozen=True):
    """`takes` is its meaning, which each store's own way of selecting must equal."""

    any_of: tuple[Match | Older, ...]
    unless: tuple[Match, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for it in (*self.any_of, *self.unless) for column in it.columns))

    def takes(self, row: Row) -> bool:
        return any(it.takes(row) for it in self.any_of) and not any(it.takes(row) for it in self.unless)


def match(column: str, values: Iterable[str], *, is_loose: bool = False) -> Match:
    return Match((column,), tuple((value,) for value in sorted(set(values))), is_loose)
