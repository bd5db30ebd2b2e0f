"""How the columns of a table's files, which keep the names and types of their day, map to the table's own."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from dyeline.connectors.erasers.lakes.columns import is_list, lengths_of, outermost, plain

_ID_KEYS = (b"PARQUET:field_id", b"iceberg.id", b"delta.columnMapping.id")
_PHYSICAL_NAME = b"delta.columnMapping.physicalName"


@dataclass(frozen=True, slots=True)
class Layout:
    schema: Any
    is_by_id: bool = False
    aliases: Mapping[int, Sequence[str]] = field(default_factory=dict)  # for files that have no ids
    unstored: Collection[str] = ()  # partition columns that files leave out

    def narrowed(self, columns: Iterable[str]) -> "Layout":
        schema = pa.schema([self.schema.field(it) for it in outermost(self.schema, columns)])
        return Layout(schema, self.is_by_id, self.aliases, self.unstored)

    def sources(self, stored: Any) -> list[str]:
        """The columns to read from a file of that schema."""
        return [stored[at].name for it in self.schema if (at := self._position(it, stored)) is not None]

    def read(self, stored: Any, constants: Mapping[str, object]) -> Any:
        """A file's batch as the table shows it. `constants` stand for the columns that the file lacks."""
        columns = []
        for it in self.schema:
            at = self._position(it, stored.schema)
            if at is None or (it.name in self.unstored and it.name in constants):
                columns.append(_repeated(constants.get(it.name), it.type, stored.num_rows))
            else:
                columns.append(self._conformed(stored.column(at), it.type))
        return pa.RecordBatch.from_arrays(columns, schema=self.schema) if columns else stored.select([])

    def written(self, batch: Any) -> Any:
        fields = [it for it in self.schema if it.name not in self.unstored]
        schema = pa.schema(map(_as_stored, fields))
        columns = [batch.column(it.name) for it in fields]
        renamed = [it.view(to) if pa.types.is_nested(to) else it for it, to in zip(columns, schema.types, strict=True)]
        return pa.RecordBatch.from_arrays(renamed, schema=schema)

    def _position(self, wanted: Any, stored: Iterable[Any]) -> int | None:
        stored = list(stored)
        ids = list(map(id_of, stored))
        if self.is_by_id and any(it is not None for it in ids):
            return ids.index(id_of(wanted)) if id_of(wanted) in ids else None
        names = self.aliases.get(id_of(wanted) or -1) or (stored_name(wanted),)
        for spell in (str, str.lower):
            for at, it in enumerate(stored):
                if spell(it.name) in map(spell, names):
                    return at
        return None

    def _conformed(self, values: Any, kind: Any) -> Any:
        values = plain(values)
        if pa.types.is_null(values.type):
            return pa.nulls(len(values), kind)
        if pa.types.is_struct(kind):
            found = ((it, self._position(it, values.type)) for it in kind)
            children = [
                pa.nulls(len(values), it.type) if at is None else self._conformed(values.field(at), it.type)
                for it, at in found
            ]
            return pa.StructArray.from_arrays(children, fields=list(kind), mask=values.is_null())
        if pa.types.is_map(kind):
            entries = values.cast(pa.list_(pa.struct([values.type.key_field, values.type.item_field])))
            keys, items = entries.flatten().flatten()
            keys, items = self._conformed(keys, kind.key_type), self._conformed(items, kind.item_type)
            return pa.MapArray.from_arrays(_offsets(entries), keys, items, type=kind, mask=values.is_null())
        if is_list(kind):
            lists = pa.LargeListArray if pa.types.is_large_list(kind) else pa.ListArray
            items = self._conformed(values.flatten(), kind.value_type)
            return lists.from_arrays(_offsets(values), items, type=kind, mask=values.is_null())
        # Readers drop the nanoseconds of an imported file too.
        return values.cast(kind, safe=not pa.types.is_timestamp(kind))


def id_of(column: Any) -> int | None:
    number = next(filter(None, map((column.metadata or {}).get, _ID_KEYS)), None)
    return None if number is None else int(number)


def stored_name(column: Any) -> str:
    return str((column.metadata or {}).get(_PHYSICAL_NAME, b"").decode() or column.name)


def _as_stored(column: Any) -> Any:
    kind = column.type
    if pa.types.is_struct(kind):
        kind = pa.struct(map(_as_stored, kind))
    elif pa.types.is_map(kind):
        kind = pa.map_(_as_stored(kind.key_field), _as_stored(kind.item_field))
    elif is_list(kind):
        kind = (pa.large_list if pa.types.is_large_list(kind) else pa.list_)(_as_stored(kind.value_field))
    number = id_of(column)
    return pa.field(stored_name(column), kind, column.nullable, None if number is None else {_ID_KEYS[0]: str(number)})


def _offsets(lists: Any) -> Any:
    return np.concatenate([[0], np.cumsum(lengths_of(lists))]).astype(np.int32)


def _repeated(value: object, kind: Any, times: int) -> Any:
    if value is None:
        return pa.nulls(times, kind)
    if not isinstance(value, str):
        return pa.array([value], kind).take(np.zeros(times, np.int32))
    # Delta writes every partition value as text, and a time in UTC with or without its zone.
    one = pa.array([value.removesuffix("Z")]).cast(pa.timestamp("us")) if pa.types.is_timestamp(kind) else None
    return (pa.array([value]) if one is None else one).cast(kind).take(np.zeros(times, np.int32))
