"""Records that have no schema, such as JSON objects and hashes, as rows and columns.

Column names are stored and values must never be. An object may be keyed by ids or user names, so a field is a column
only on evidence. The others are members: pairs of a name and a value, in the column `_members`.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal

from dyeline.connectors.lakes.csv_headers import is_familiar
from dyeline.model.facts import Column
from dyeline.model.rows import Row

KEY, VALUE, MEMBERS = "_key", "_value", "_members"

_DEEPEST = 8
_LABEL = re.compile(r"_{0,2}[^\W\d_]{1,30}(?:[_ -][^\W\d_]{1,30}){0,5}_?\d?")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_ENVELOPE = frozenset(["after", "before", "data", "op", "payload", "properties", "schema"])
_TYPES = {
    bool: "boolean",
    int: "bigint",
    Decimal: "double",
    str: "string",
    bytes: "binary",
    dict: "struct",
    list: "array",
}


def text_or_bytes(data: bytes) -> str | bytes:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return data
    return data if _CONTROL.search(text) else text


def fields_of(data: bytes, column: str) -> dict[str, object]:
    """A JSON object's fields, or an array's members. Anything else is one value in `column`, as text if it is text."""
    text = text_or_bytes(data)
    try:
        parsed = json.loads(text, parse_float=Decimal) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        parsed = None
    if isinstance(parsed, dict):
        return parsed
    if isinstance(parsed, list) and column == VALUE:
        return as_members(parsed)
    return {column: parsed if isinstance(parsed, str) else text}


def as_members(values: Iterable[object]) -> dict[str, object]:
    """They are nested, so that no selection takes a whole collection for the sake of one member."""
    return {MEMBERS: [{"value": it} for it in values]}


def picked(row: Row, columns: Iterable[str]) -> dict[str, object]:
    """A nested field is named by its dotted path. What the row lacks is NULL."""
    return {column: _at(row, column) for column in columns}


def _at(value: object, path: str) -> object:
    if isinstance(value, list):
        return [_at(it, path) for it in value]
    if not isinstance(value, Mapping):
        return None
    if path in value:
        return value[path]
    if path == MEMBERS:
        return _members(value, [name for name in value if not _is_known(name)]) or None
    first, dot, rest = path.partition(".")
    return _at(_at(value, first), rest) if dot else None


class Sample:
    """The columns that some rows show, each with its values. Those in `given` are columns whatever their names."""

    def __init__(self, rows: Sequence[Row], given: Sequence[str] = ()) -> None:
        self._given = given
        self._values: dict[str, list[object]] = {name: [] for name in given}
        self._take(rows, "")

    def columns(self) -> list[Column]:
        return [Column(name, _type_of(values)) for name, values in self._values.items()]

    def values(self, columns: Iterable[Column], rows: int) -> dict[str, list[object]]:
        """An object's values are under its fields."""
        found = {it.name: _items(self._values.get(it.name, ())) for it in columns}
        return {name: [it for it in items if not isinstance(it, dict | bytes)][:rows] for name, items in found.items()}

    def _take(self, objects: Sequence[Row], prefix: str) -> None:
        labels = _labels(objects) | set(self._given)
        found: dict[str, list[object]] = {}
        for fields in objects:
            for name in filter(labels.__contains__, fields):
                found.setdefault(name, []).append(fields[name])
            if others := [name for name in fields if name not in labels]:
                found.setdefault(MEMBERS, []).append(_members(fields, others))
        for name, values in found.items():
            self._values[prefix + name] = values
            if prefix.count(".") < _DEEPEST:
                self._take([it for it in _items(values) if isinstance(it, dict)], f"{prefix}{name}.")


def _labels(objects: Sequence[Row]) -> set[str]:
    """The known words, and the names that recur among a fair share of those."""
    counts = Counter(name for it in objects for name in it)
    known = set(filter(_is_known, counts))
    recurring = {name for name, count in counts.items() if count >= max(2, len(objects) / 5) and _LABEL.fullmatch(name)}
    worded = known - {KEY, VALUE, MEMBERS}
    return known | recurring if 5 * len(worded) >= len(recurring) else known


def _is_known(name: str) -> bool:
    return name in (KEY, VALUE, MEMBERS) or name in _ENVELOPE or bool(_LABEL.fullmatch(name) and is_familiar(name))


def _members(fields: Row, names: Iterable[str]) -> list[Row]:
    return [{"name": name, "value": fields[name]} for name in names]


def _items(values: Iterable[object]) -> Iterator[object]:
    for value in values:
        yield from _items(value) if isinstance(value, list) else (value,)


def _type_of(values: Iterable[object]) -> str:
    types = {_TYPES.get(type(it), "string") for it in values if it is not None}
    if types == {"bigint", "double"}:
        return "double"
    return types.pop() if len(types) == 1 else "string"
