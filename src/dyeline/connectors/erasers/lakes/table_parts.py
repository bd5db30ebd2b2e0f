"""Reads and rewrites one data file of a Delta or Iceberg table, a batch at a time."""

import uuid
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
from pyarrow import orc, parquet

from dyeline.connectors.erasers.lakes.changes import anonymised, only
from dyeline.connectors.erasers.lakes.columns import outermost
from dyeline.connectors.erasers.lakes.masks import Mask, left, taken
from dyeline.connectors.erasers.lakes.table_files import Stored, TableFiles, is_under, parent_of
from dyeline.connectors.erasers.lakes.table_layout import Layout
from dyeline.connectors.lakes.locations import Location
from dyeline.model.erasure import Sought
from dyeline.model.errors import BadInputError

_BATCH = 128 * 1024
_READ_BUFFER = 1024 * 1024


@dataclass(frozen=True, slots=True, repr=False)
class Part:
    """A data file of one version of a table."""

    location: Location
    id: Hashable  # differs if other rows of the file are marked as deleted
    constants: Mapping[str, object]  # the values that its partition gives every row
    entry: Any = None  # what the table's metadata says of it
    # Which rows of a stored batch, starting at that position, no deletion vector or delete file hides.
    shown: Callable[[Any, int], Mask] | None = None


@dataclass(frozen=True, slots=True, repr=False)
class Written:
    location: Location
    size: int
    footer: Any
    blanked: tuple[str, ...]  # the partition columns that are now NULL


@dataclass(frozen=True, slots=True, repr=False)
class Rewritten:
    part: Part
    changed: int
    files: tuple[Written, ...]


def stored_batches(stream: Any, layout: Layout | None = None) -> Iterator[Any]:
    """With a layout, only the columns that it needs."""
    start = stream.read(4)
    stream.seek(0)
    if start.startswith(b"ORC"):
        reader = orc.ORCFile(stream)
        yield from map(reader.read_stripe, range(reader.nstripes))
        return
    if start.startswith(b"Obj"):
        raise BadInputError("the table has data files in Avro, which cannot be read", hint="rewrite them as Parquet")
    # In nanoseconds, Spark's times overflow after the year 2262.
    file = parquet.ParquetFile(stream, buffer_size=_READ_BUFFER, pre_buffer=False, coerce_int96_timestamp_unit="us")
    yield from file.iter_batches(_BATCH, columns=layout.sources(file.schema_arrow) if layout else None)


def marked_batches(files: TableFiles, part: Part, layout: Layout | None = None) -> Iterator[tuple[Any, Mask]]:
    """Each as it is stored, with the rows that a query returns."""
    with files.open(Stored(part.location)) as stream:
        start = 0
        for batch in stored_batches(stream, None if part.shown else layout):
            yield batch, part.shown(batch, start) if part.shown else np.ones(batch.num_rows, bool)
            start += batch.num_rows


def live_batches(files: TableFiles, part: Part, layout: Layout) -> Iterator[Any]:
    for stored, shown in marked_batches(files, part, layout):
        batch = layout.read(stored, part.constants)
        yield batch if shown.all() else only(batch, shown)


@dataclass(frozen=True, slots=True, repr=False)
class Rewriter:
    files: TableFiles
    layout: Layout
    home: Location  # for a file that cannot stand beside the one that it replaces
    partitioned_by: Sequence[str]

    def is_affected(self, part: Part, sought: Sought) -> bool:
        narrow = self.layout.narrowed((*sought.rows.columns, *sought.columns))
        return any(left(batch, sought).any() for batch in live_batches(self.files, part, narrow))

    def rewrite(self, part: Part, sought: Sought) -> Rewritten:
        """Its hidden rows and dropped columns are left behind too."""
        blanked = self._blanked_partitions(sought.columns)
        beside = parent_of(part.location) if is_under(part.location, self.files.root) else self.home
        folders = {(): beside, blanked: self.home} if blanked else {(): beside}
        targets = {key: folder / f"part-{uuid.uuid4()}.parquet" for key, folder in folders.items()}
        try:
            changed, footers = self._copy(part, sought, blanked, targets)
        except BaseException:
            self.files.remove(map(Stored, targets.values()))
            raise
        written = (Written(targets[key], self._size(targets[key]), it[0], key) for key, it in footers.items())
        return Rewritten(part, changed, tuple(written))

    def _copy(
        self, part: Part, sought: Sought, blanked: tuple[str, ...], targets: Mapping[tuple[str, ...], Location]
    ) -> tuple[int, dict[tuple[str, ...], list[Any]]]:
        changed = 0
        writers: dict[tuple[str, ...], Any] = {}
        footers: dict[tuple[str, ...], list[Any]] = {}
        with ExitStack() as stack:
            for batch in live_batches(self.files, part, self.layout):
                theirs = taken(batch, sought.rows)
                changed += int(theirs.sum())
                for key, rows in _edited(batch, theirs, sought.columns, blanked):
                    if not rows.num_rows:
                        continue
                    stored = self.layout.written(rows)
                    if key not in writers:
                        stream = stack.enter_context(self.files.writing(targets[key]))
                        writers[key] = stack.enter_context(_writer(stream, stored.schema, footers.setdefault(key, [])))
                    writers[key].write_batch(stored)
        return changed, footers

    def _blanked_partitions(self, columns: Sequence[str]) -> tuple[str, ...]:
        schema = self.layout.schema
        touched = outermost(schema, columns)
        blanked = tuple(it for it in self.partitioned_by if outermost(schema, [it])[0] in touched)
        for name in blanked:
            if name not in schema.names or not schema.field(name).nullable:
                problem = f"the table is partitioned by {name!r}, which is nested or may not be NULL"
                raise BadInputError(problem, hint="delete the rows instead of anonymising them")
        return blanked

    def _size(self, location: Location) -> int:
        return int(self.files.storage.filesystem(location).get_file_info(location.full_path).size)


def _edited(
    batch: Any, theirs: Mask, columns: Sequence[str], blanked: tuple[str, ...]
) -> list[tuple[tuple[str, ...], Any]]:
    if not columns:
        return [((), only(batch, ~theirs))]
    batch = anonymised(batch, theirs, columns)
    return [((), only(batch, ~theirs)), (blanked, only(batch, theirs))] if blanked else [((), batch)]


def _writer(stream: Any, schema: Any, footer: list[Any]) -> Any:
    options = {"store_schema": False, "store_decimal_as_integer": True, "metadata_collector": footer}
    return parquet.ParquetWriter(stream, schema, compression="zstd", **options)
