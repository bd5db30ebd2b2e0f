"""The snapshot that one branch or tag of an Iceberg table points at."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    read_manifest_list,
)
from pyiceberg.table.metadata import TableMetadata
from pyiceberg.table.name_mapping import MappedField
from pyiceberg.table.snapshots import Snapshot
from pyiceberg.transforms import IdentityTransform

from dyeline.connectors.erasers.lakes.columns import rows_of
from dyeline.connectors.erasers.lakes.iceberg_pointers import Loaded, Pointer, located
from dyeline.connectors.erasers.lakes.iceberg_snapshots import NextSnapshot
from dyeline.connectors.erasers.lakes.masks import Mask
from dyeline.connectors.erasers.lakes.table_files import Stored, TableFiles
from dyeline.connectors.erasers.lakes.table_layout import Layout
from dyeline.connectors.erasers.lakes.table_parts import Part, Rewriter, Rewritten, stored_batches
from dyeline.model.erasure import Sought
from dyeline.model.errors import BadInputError

MAIN = "main"
_NEWEST_FORMAT = 2


class Manifests:
    """They never change, so each is read once. PyIceberg's own cache would hide one that has been removed."""

    def __init__(self) -> None:
        self._lists: dict[str, list[ManifestFile]] = {}
        self._entries: dict[str, list[ManifestEntry]] = {}

    def of(self, loaded: Loaded, snapshot: Snapshot | None) -> list[tuple[ManifestFile, list[ManifestEntry]]]:
        if snapshot is None:
            return []
        path = snapshot.manifest_list
        if path not in self._lists:
            self._lists[path] = list(read_manifest_list(loaded.io.new_input(path)))
        for it in self._lists[path]:
            if it.manifest_path not in self._entries:
                self._entries[it.manifest_path] = it.fetch_manifest_entry(loaded.io, discard_deleted=False)
        return [(it, self._entries[it.manifest_path]) for it in self._lists[path]]


class IcebergState:
    def __init__(self, pointer: Pointer, loaded: Loaded, ref: str, manifests: Manifests) -> None:
        self._pointer, self._loaded, self._ref = pointer, loaded, ref
        self._metadata = metadata = loaded.metadata
        self._files = TableFiles(loaded.storage, located(metadata.location))
        self._layout = Layout(metadata.schema().as_arrow(), True, dict(_aliases(metadata.name_mapping() or ())))
        sources = {
            metadata.schema().find_column_name(it.source_id) for spec in metadata.partition_specs for it in spec.fields
        }
        home = located(metadata.properties.get("write.data.path") or f"{metadata.location.rstrip('/')}/data")
        self.rewriter = Rewriter(self._files, self._layout, home, sorted(filter(None, sources)))
        self.manifests = manifests.of(loaded, metadata.snapshot_by_name(ref))
        live = [it for _, entries in self.manifests for it in entries if it.status != ManifestEntryStatus.DELETED]
        self.deletes = [it for it in live if it.data_file.content != DataFileContent.DATA]
        self._deleted: dict[str, Any] = {}
        self.parts = [self._part(it) for it in live if it.data_file.content == DataFileContent.DATA]

    def require_writable(self, sought: Sought) -> None:
        if refusal := self._pointer.refusal():
            raise refusal
        if self._metadata.format_version > _NEWEST_FORMAT:
            hint = "delete the rows with the engine that writes it"
            raise BadInputError("Iceberg tables of format version 3 cannot be changed", hint=hint)

    def commit(self, changes: Sequence[Rewritten], renewed: Sequence[ManifestFile] = ()) -> bool:
        """The manifests in `renewed` are written again, without their entries for deleted files."""
        snapshot = NextSnapshot(self._loaded, self._ref)
        if self._pointer.commit(self._loaded, snapshot.write(self.manifests, changes, renewed)):
            return True
        self._files.remove(map(Stored, snapshot.written))
        return False

    def _part(self, entry: ManifestEntry) -> Part:
        file = entry.data_file
        deletes = [it.data_file for it in self.deletes if self._applies(it, entry)]
        identity = file.file_path, frozenset(it.file_path for it in deletes)
        fields = self._metadata.schema().fields
        defaults = {it.name: it.initial_default for it in fields if it.initial_default is not None}
        shown = partial(self._shown, file, deletes) if deletes else None
        return Part(located(file.file_path), identity, defaults | partition_values(self._metadata, file), entry, shown)

    def _applies(self, delete: ManifestEntry, data: ManifestEntry) -> bool:
        lead = (delete.sequence_number or 0) - (data.sequence_number or 0)
        marks, file = delete.data_file, data.data_file
        is_alike = (marks.spec_id, marks.partition) == (file.spec_id, file.partition)
        if marks.content == DataFileContent.POSITION_DELETES:
            return lead >= 0 and is_alike
        return lead > 0 and (is_alike or self._metadata.specs()[marks.spec_id].is_unpartitioned())

    def _shown(self, file: DataFile, deletes: Sequence[DataFile], stored: Any, start: int) -> Mask:
        shown = np.ones(stored.num_rows, bool)
        for marks in deletes:
            rows = self._rows_of(marks)
            if marks.content == DataFileContent.POSITION_DELETES:
                positions = rows.filter(pc.equal(rows["file_path"], file.file_path))["pos"].to_numpy()
                shown &= ~np.isin(np.arange(start, start + stored.num_rows), positions)
            else:
                unwanted = {key for it in rows.to_batches() for key in self._keys(marks, marks, it)}
                shown &= np.array([key not in unwanted for key in self._keys(marks, file, stored)], bool)
        return shown

    def _keys(self, marks: DataFile, file: DataFile, stored: Any) -> Iterator[tuple[object, ...]]:
        names = [self._metadata.schema().find_column_name(it) or "" for it in marks.equality_ids or ()]
        if not names or not all(names):
            raise BadInputError("a delete file compares a column that was dropped", hint="compact the table")
        batch = self._layout.narrowed(names).read(stored, partition_values(self._metadata, file))
        return (tuple(row.values()) for row in rows_of(batch, names))

    def _rows_of(self, marks: DataFile) -> Any:
        if marks.file_format.name == "PUFFIN":
            raise BadInputError("Iceberg's deletion vectors cannot be read", hint="compact the table")
        if marks.file_path not in self._deleted:
            with self._files.open(Stored(located(marks.file_path))) as stream:
                self._deleted[marks.file_path] = pa.Table.from_batches(stored_batches(stream))
        return self._deleted[marks.file_path]


def partition_values(metadata: TableMetadata, file: DataFile) -> dict[str, object]:
    """Of the columns that a partition holds as they are."""
    spec = metadata.specs().get(file.spec_id)
    fields = (it for it in enumerate(spec.fields if spec else ()) if isinstance(it[1].transform, IdentityTransform))
    return {metadata.schema().find_column_name(it.source_id) or it.name: file.partition[at] for at, it in fields}


def _aliases(mapping: Any) -> Iterator[tuple[int, Sequence[str]]]:
    field: MappedField
    for field in mapping:
        if field.field_id is not None:
            yield field.field_id, field.names
        yield from _aliases(field.fields)
