"""Reads a Parquet file, and writes it again as its own writer did."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from dyeline.connectors.erasers.lakes.columns import leaves_of, outermost
from dyeline.connectors.erasers.lakes.contents import Borrowed, Edit, UnfitFileError

_BATCH_ROWS = 65_536
_BATCH_BYTES = 16 * 2**20
_GROUP_BYTES = 128 * 2**20
_READ_BUFFER = 2**20
_ARROW_SCHEMA = b"ARROW:schema"
# Arrow has no name for Hadoop's framing of LZ4, which it reads and does not write.
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "LZ4"}


class ParquetContents:
    def __init__(self, file: Any) -> None:
        self._file = file
        self._reader = _open(file, "us")
        self._footer = self._reader.metadata
        self.schema = self._reader.schema_arrow

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[Any]:
        # With no column at all, the rows could not be counted.
        names = None if columns is None else outermost(self.schema, columns) or self.schema.names[:1]
        if names and any("." in name for name in self.schema.names):
            names = None  # Arrow would take the dot for a step into a struct
        for group in range(self._footer.num_row_groups):
            yield from self._group(self._reader, group, names)

    def margins(self) -> Iterator[Any]:
        yield from margins_of(self._footer)
        yield from self.dictionaries()

    def dictionaries(self) -> Iterator[Any]:
        texts = [it.path for it in self._leaves() if it.physical_type == "BYTE_ARRAY"]
        coded = _open(self._file, "us", read_dictionary=texts)
        for group in range(self._footer.num_row_groups if texts else 0):
            # The first row brings the whole dictionary with it, entries that no row uses included.
            first = next(coded.iter_batches(1, [group], use_threads=False), None)
            for column in first.columns if first else ():
                yield from (it.dictionary for it, _ in leaves_of(column, decode=False) if hasattr(it, "dictionary"))

    def rewrite(self, target: Any, edit: Edit) -> int:
        unit = self._int96_unit()
        reader, picked, kept = _open(self._file, unit), 0, 0
        with parquet.ParquetWriter(Borrowed(target), reader.schema_arrow, **self._manner(edit)) as writer:
            for group in range(self._footer.num_row_groups):
                waiting: list[Any] = []
                for batch in self._group(reader, group):
                    edited, count = edit.apply(batch)
                    picked, kept = picked + count, kept + edited.num_rows
                    waiting.append(edited)
                    if sum(it.nbytes for it in waiting) > _GROUP_BYTES:
                        _flush(writer, waiting)
                _flush(writer, waiting)
            if _ARROW_SCHEMA not in (metadata := self._footer.metadata or {}):
                writer.add_key_value_metadata(metadata)
        target.flush()
        written = _open(target, unit)
        rows = self._footer.num_rows - (0 if edit.columns else picked)
        if not written.schema_arrow.equals(reader.schema_arrow) or not written.metadata.num_rows == kept == rows:
            raise UnfitFileError("it cannot be written again with the same types and rows")
        return picked

    def _group(self, reader: Any, group: int, names: list[str] | None = None) -> Iterator[Any]:
        stored = self._footer.row_group(group)
        if stored.num_rows:
            fitting = _BATCH_BYTES * stored.num_rows // max(stored.total_byte_size, 1)
            yield from reader.iter_batches(min(max(fitting, 1), _BATCH_ROWS), [group], names, use_threads=False)

    def _leaves(self) -> list[Any]:
        return [self._footer.schema.column(at) for at in range(self._footer.num_columns)]

    def _manner(self, edit: Edit) -> dict[str, object]:
        leaves = self._leaves()
        manner: dict[str, object] = {
            "store_schema": _ARROW_SCHEMA in (self._footer.metadata or {}),
            "use_compliant_nested_type": False,  # a list's items keep the name that they have
            "use_deprecated_int96_timestamps": any(it.physical_type == "INT96" for it in leaves),
            "store_decimal_as_integer": any(
                it.logical_type.type == "DECIMAL" and "INT" in it.physical_type for it in leaves
            ),
        }
        if not self._footer.num_row_groups:
            return manner
        first = self._footer.row_group(0)
        chunks = {leaf.path: first.column(at) for at, leaf in enumerate(leaves)}
        codecs = {path: _CODECS.get(it.compression, it.compression) for path, it in chunks.items()}
        return manner | {
            "compression": codecs if len(set(codecs.values())) != 1 else next(iter(codecs.values())),
            "use_dictionary": [path for path, it in chunks.items() if "DICTIONARY" in str(it.encodings)],
            "write_statistics": [path for path, it in chunks.items() if it.is_stats_set],
            "write_page_index": any(it.has_column_index for it in chunks.values()),
            "sorting_columns": None if edit.columns else first.sorting_columns or None,
        }

    def _int96_unit(self) -> str:
        """Spark's old timestamps hold nanoseconds and the year 9999, and no unit of Arrow's holds both."""
        paths = [it.path for it in self._leaves() if it.physical_type == "INT96"]
        if not paths:
            return "us"
        has_nanoseconds = has_far_years = False
        for group in range(self._footer.num_row_groups):
            readings = (self._group(_open(self._file, unit), group, paths) for unit in ("us", "ns"))
            for coarse, fine in zip(*(map(_ticks, it) for it in readings), strict=True):
                fits = coarse == fine // 1_000
                has_far_years |= not fits.all()
                has_nanoseconds |= bool((fine[fits] % 1_000).any())
        if has_nanoseconds and has_far_years:
            raise UnfitFileError("its times have both nanoseconds and years outside 1678 to 2261")
        return "ns" if has_nanoseconds else "us"


def margins_of(footer: Any) -> Iterator[Any]:
    """The metadata, the paths and the least and greatest values in a footer."""
    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    texts = (it.statistics for it in chunks if it.physical_type == "BYTE_ARRAY" and it.is_stats_set)
    bounds = [bound for it in texts if it.has_min_max for bound in (it.min_raw, it.max_raw)]
    metadata = [part for pair in (footer.metadata or {}).items() for part in pair]
    yield pa.array([*bounds, *metadata, *{(it.file_path or "").encode() for it in chunks}], pa.large_binary())


def _open(file: Any, int96_unit: str, **options: object) -> Any:
    return parquet.ParquetFile(
        file,
        buffer_size=_READ_BUFFER,
        pre_buffer=False,
        coerce_int96_timestamp_unit=int96_unit,
        arrow_extensions_enabled=True,
        **options,
    )


def _flush(writer: Any, waiting: list[Any]) -> None:
    if rows := sum(it.num_rows for it in waiting):
        writer.write_table(pa.Table.from_batches(waiting), row_group_size=rows)
    waiting.clear()


def _ticks(batch: Any) -> Any:
    leaves = (values for column in batch.columns for values, _ in leaves_of(column))
    return np.concatenate(
        [it.drop_null().cast(pa.int64()).to_numpy() for it in leaves if pa.types.is_timestamp(it.type)]
    )
