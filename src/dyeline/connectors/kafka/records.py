"""A record of a topic, and the row that it stands for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dyeline.connectors.documents import KEY, VALUE, fields_of

_FRAME = 5  # a schema registry's serialisers write a zero and the schema's id first


@dataclass(frozen=True, repr=False)
class Record:
    partition: int
    offset: int
    time: int | None  # microseconds since 1970
    key: bytes | None
    value: bytes | None  # a tombstone has none
    headers: Any = None

    @cached_property
    def row(self) -> dict[str, object]:
        """The fields of its key and of its value. Where both have one, the value's counts."""
        return _fields(self.key, KEY) | _fields(self.value, VALUE)


def _fields(data: bytes | None, column: str) -> dict[str, object]:
    if data is None:
        return {}
    if data[:1] == b"\0" and data[_FRAME : _FRAME + 1] == b"{":
        framed = fields_of(data[_FRAME:], column)
        if column not in framed:
            return framed
    return fields_of(data, column)
