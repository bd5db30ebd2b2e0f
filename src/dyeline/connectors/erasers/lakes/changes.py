"""Takes rows out of an Arrow table or batch, or blanks their columns. The schema stays as it is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dyeline.connectors.erasers.lakes.columns import is_list, lengths_of, path_to, plain
from dyeline.connectors.erasers.lakes.masks import Mask
from dyeline.model.erasure import PLACEHOLDER


def without(table: Any, mask: Mask) -> Any:
    return only(table, ~mask)


def only(table: Any, mask: Mask) -> Any:
    try:
        kept = table.filter(pa.array(mask))
    except pa.ArrowNotImplementedError:
        return _like(table, [_filtered(column, mask) for column in table.columns])
    return _like(table, list(map(_compacted, kept.columns)))


def anonymised(table: Any, mask: Mask, columns: Sequence[str]) -> Any:
    """Those rows have NULL in the columns, or a placeholder where that is not allowed. Absent ones are skipped."""
    arrays = list(table.columns)
    for path in filter(None, (path_to(table.schema, name) for name in columns)):
        arrays[path[0]] = _compacted(_blanked(arrays[path[0]], table.schema.field(path[0]), path[1:], mask))
    return _like(table, arrays)


def _like(table: Any, arrays: list[Any]) -> Any:
    return type(table).from_arrays(arrays, schema=table.schema)


def _filtered(column: Any, mask: Mask) -> Any:
    return _compacted(_retyped(plain(column).filter(pa.array(mask)), column.type))


def _blanked(column: Any, field: Any, path: Sequence[int], mask: Mask) -> Any:
    values = plain(column)
    if not path:
        blank = pa.nulls(1, values.type) if field.nullable else _placeholder(values.type)
        positions = np.where(mask, len(values), np.arange(len(values)))
        return _retyped(pa.concat_arrays([values, blank]).take(positions), field.type)
    if is_list(values.type):
        items = _blanked(values.flatten(), values.type.value_field, path, np.repeat(mask, lengths_of(values)))
        return _with_items(values, items)
    children = [values.field(at) for at in range(values.type.num_fields)]
    children[path[0]] = _blanked(children[path[0]], values.type.field(path[0]), path[1:], mask)
    return _with_children(values, children)


def _placeholder(kind: Any) -> Any:
    if isinstance(kind, pa.BaseExtensionType):
        return pa.ExtensionArray.from_storage(kind, _placeholder(kind.storage_type))
    if pa.types.is_struct(kind):
        children = [pa.nulls(1, it.type) if it.nullable else _placeholder(it.type) for it in kind]
        return pa.StructArray.from_arrays(children, fields=list(kind))
    if pa.types.is_fixed_size_list(kind):
        return pa.FixedSizeListArray.from_arrays(
            pa.concat_arrays([_placeholder(kind.value_type)] * kind.list_size), type=kind
        )
    if pa.types.is_nested(kind):
        return pa.array([[]], kind)
    if "string" in str(kind):
        return pa.array([PLACEHOLDER], kind)
    if "binary" in str(kind) and not pa.types.is_fixed_size_binary(kind):
        return pa.array([b""], kind)
    return pa.Array.from_buffers(kind, 1, [None, pa.py_buffer(bytes(max(kind.bit_width // 8, 1)))])


def _compacted(values: Any) -> Any:
    """A dictionary keeps the values that no row has any longer, and Parquet would write them all."""
    kind = values.type
    if "dictionary<" not in str(kind):
        return values
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if pa.types.is_dictionary(kind):
        # Those that stay keep their order, which means something in a category.
        used = values.indices.drop_null().unique().sort()
        return pa.DictionaryArray.from_arrays(
            pc.index_in(values.indices, used).cast(kind.index_type), values.dictionary.take(used), ordered=kind.ordered
        )
    if pa.types.is_struct(kind):
        return _with_children(values, [_compacted(values.field(at)) for at in range(kind.num_fields)])
    if pa.types.is_map(kind):
        return _compacted(values.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))).cast(kind)
    return _with_items(values, _compacted(values.flatten()))


def _retyped(values: Any, kind: Any) -> Any:
    if values.type == kind:
        return values
    if isinstance(kind, pa.BaseExtensionType):
        return pa.ExtensionArray.from_storage(kind, values.cast(kind.storage_type))
    return (values.dictionary_encode() if pa.types.is_dictionary(kind) else values).cast(kind)


def _with_children(structs: Any, children: list[Any]) -> Any:
    return pa.StructArray.from_arrays(children, fields=list(structs.type), mask=structs.is_null())


def _with_items(lists: Any, items: Any) -> Any:
    offsets = np.concatenate([[0], np.cumsum(lengths_of(lists))])
    rebuilt = pa.LargeListArray.from_arrays(offsets, items, mask=lists.is_null())
    return rebuilt.cast(lists.type)
