"""Reads an ORC file, and writes it again, a stripe at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyarrow import orc

from dyeline.connectors.erasers.lakes.columns import outermost
from dyeline.connectors.erasers.lakes.contents import Borrowed, Edit, UnfitFileError


class OrcContents:
    def __init__(self, file: Any) -> None:
        self._reader = orc.ORCFile(file)
        self.schema = self._reader.schema

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[Any]:
        names = None if columns is None else outermost(self.schema, columns) or self.schema.names[:1]
        return (self._reader.read_stripe(stripe, names) for stripe in range(self._reader.nstripes))

    def margins(self) -> Iterator[Any]:
        yield pa.array([part for pair in self._reader.metadata.items() for part in pair], pa.large_binary())

    def rewrite(self, target: Any, edit: Edit) -> int:
        reader, picked = self._reader, 0
        if "originalTransaction" in self.schema.names:
            raise UnfitFileError("it is part of a transactional Hive table, which only Hive can change")
        with orc.ORCWriter(
            Borrowed(target),
            file_version=reader.file_version,
            compression=reader.compression,
            compression_block_size=reader.compression_size,
            row_index_stride=reader.row_index_stride,
        ) as writer:
            writer.write(self.schema.empty_table())
            for batch in self.batches():
                edited, count = edit.apply(batch)
                picked += count
                writer.write(pa.Table.from_arrays(edited.columns, schema=self.schema))
        target.flush()
        written = orc.ORCFile(target)
        if not written.schema.equals(self.schema) or written.nrows != reader.nrows - (0 if edit.columns else picked):
            raise UnfitFileError("it cannot be written again with the same types and rows")
        return picked
