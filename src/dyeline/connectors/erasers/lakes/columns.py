"""The columns of an Arrow table or batch, by the names that a scan gave them: a nested field has a dotted path."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dyeline.model.errors import BadInputError
from dyeline.model.rows import Row

_WITHOUT_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def path_to(fields: Iterable[Any], name: str) -> tuple[int, ...] | None:
    """The position of the field at each level. Letter case counts only where it tells two fields apart."""
    fields = list(fields)
    for spell in (str, str.lower):
        for at, field in enumerate(fields):
            if spell(name) == spell(field.name):
                return (at,)
        for at, field in enumerate(fields):
            inner = field.type
            while is_list(inner):
                inner = inner.value_type
            is_inside = pa.types.is_struct(inner) and spell(name).startswith(f"{spell(field.name)}.")
            if is_inside and (rest := path_to(inner, name[len(field.name) + 1 :])):
                return (at, *rest)
    return None


def require(schemas: Sequence[Any], names: Iterable[str]) -> None:
    """Each name must be a column of one of the schemas."""
    for name in names:
        if not any(path_to(schema, name) for schema in schemas):
            raise BadInputError(f"the dataset has no column {name!r}", hint="scan its source again")


def outermost(schema: Any, names: Iterable[str]) -> list[str]:
    """The top-level columns that must be read to have these."""
    paths = filter(None, (path_to(schema, name) for name in names))
    return [schema.names[at] for at in sorted({path[0] for path in paths})]


def column_at(table: Any, name: str) -> Any:
    """One value for each row: NULL, if the table lacks the column."""
    path = path_to(table.schema, name)
    if path is None:
        return pa.nulls(table.num_rows, pa.string())
    values = plain(table.column(path[0]))
    for at in path[1:]:
        if is_list(values.type):
            raise BadInputError(f"{name!r} is inside a list, so a row that holds one person may hold others too")
        values = plain(values.flatten()[at])
    return values


def values_at(table: Any, name: str) -> tuple[Any, Any]:
    """The values of a column that may be inside lists, and the row that each belongs to."""
    path, owners = path_to(table.schema, name), np.arange(table.num_rows)
    if path is None:
        return column_at(table, name), owners
    values = plain(table.column(path[0]))
    for at in path[1:]:
        while is_list(values.type):
            values, owners = plain(values.flatten()), np.repeat(owners, lengths_of(values))
        values = plain(values.flatten()[at])
    return values, owners


def leaves_of(values: Any, owners: Any = None, *, decode: bool = True) -> Iterator[tuple[Any, Any]]:
    """Each array of plain values inside this one, with the row that each value belongs to."""
    values = plain(values) if decode else values
    kind, owners = values.type, np.arange(len(values)) if owners is None else owners
    if pa.types.is_map(kind):
        yield from leaves_of(values.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))), owners, decode=decode)
    elif pa.types.is_struct(kind):
        for child in values.flatten():
            yield from leaves_of(child, owners, decode=decode)
    elif is_list(kind):
        yield from leaves_of(values.flatten(), np.repeat(owners, lengths_of(values)), decode=decode)
    else:
        yield values, owners


def rows_of(table: Any, columns: Sequence[str] | None = None) -> Iterator[Row]:
    names = table.schema.names if columns is None else columns
    values = [_by_row(table, name) for name in names]
    return (dict(zip(names, (column[at] for column in values), strict=True)) for at in range(table.num_rows))


def _by_row(table: Any, name: str) -> list[Any]:
    try:
        return python_values(column_at(table, name))
    except BadInputError:
        values, owners = values_at(table, name)
        lists: list[list[object]] = [[] for _ in range(table.num_rows)]
        for owner, value in zip(owners, python_values(values), strict=True):
            lists[owner].append(value)
        return lists


def python_values(values: Any) -> list[Any]:
    if pa.types.is_timestamp(values.type) and values.type.unit == "ns":
        values = values.cast(pa.timestamp("us", values.type.tz), safe=False)
    try:
        return list(values.to_pylist())
    except (ValueError, OverflowError):
        return [_python_value(it) for it in values]


def _python_value(scalar: Any) -> object:
    """A date outside Python's range, or text that is not UTF-8, must not cost the other values."""
    try:
        return scalar.as_py()
    except UnicodeDecodeError:
        return scalar.as_buffer().to_pybytes().decode(errors="replace")
    except (ValueError, OverflowError):
        return None


def plain(values: Any) -> Any:
    """One array, in an encoding that every kernel takes."""
    if isinstance(values, pa.ChunkedArray):
        values = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    kind = values.type
    if pa.types.is_dictionary(kind):
        return plain(values.dictionary_decode())
    if isinstance(kind, pa.BaseExtensionType) and kind.extension_name != "arrow.uuid":
        return plain(values.storage)
    return (
        values.cast(_WITHOUT_VIEWS[kind]) if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind) else values
    )


def is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType) and not pa.types.is_map(kind)


def lengths_of(lists: Any) -> Any:
    return pc.list_value_length(lists).fill_null(0).to_numpy()
