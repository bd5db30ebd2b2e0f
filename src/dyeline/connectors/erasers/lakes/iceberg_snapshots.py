"""Writes the snapshot in which new data files take the place of old ones.

PyIceberg's own overwrite would copy each old file's least and greatest values into the new manifests.
"""

import uuid
from collections.abc import Mapping, Sequence

from pyiceberg.io import OutputFile
from pyiceberg.io.pyarrow import (
    compute_statistics_plan,
    data_file_statistics_from_parquet_metadata,
    parquet_path_to_id_mapping,
)
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    FileFormat,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    write_manifest,
    write_manifest_list,
)
from pyiceberg.table.locations import load_location_provider
from pyiceberg.table.snapshots import Operation, Snapshot, SnapshotSummaryCollector, Summary, update_snapshot_summaries
from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate, TableUpdate
from pyiceberg.typedef import Record

from dyeline.connectors.erasers.lakes.iceberg_pointers import Loaded, located
from dyeline.connectors.erasers.lakes.table_files import make_durable
from dyeline.connectors.erasers.lakes.table_parts import Rewritten, Written
from dyeline.connectors.lakes.locations import Location

_KEPT_OF_A_DELETED_FILE = ("content", "file_path", "file_format", "partition", "record_count", "file_size_in_bytes")


class NextSnapshot:
    def __init__(self, loaded: Loaded, ref: str) -> None:
        self._io, self._metadata, self._ref = loaded.io, loaded.metadata, ref
        self._id, self._schema = self._metadata.new_snapshot_id(), self._metadata.schema()
        self._counts = SnapshotSummaryCollector()
        self.written: list[Location] = []

    def write(
        self,
        manifests: Sequence[tuple[ManifestFile, list[ManifestEntry]]],
        changes: Sequence[Rewritten],
        renewed: Sequence[ManifestFile],
    ) -> list[TableUpdate]:
        """Returns the updates that would make it the head of its branch or tag."""
        by_path = {it.part.entry.data_file.file_path: it for it in changes}
        listed: list[ManifestFile] = []
        for manifest, entries in manifests:
            live = [it for it in entries if it.status != ManifestEntryStatus.DELETED]
            if manifest not in renewed and not any(it.data_file.file_path in by_path for it in live):
                listed.append(manifest)
            elif live:
                listed.append(self._manifest(manifest.partition_spec_id, live, by_path))
        snapshot = self._snapshot(
            listed, Operation.OVERWRITE if any(it.changed for it in changes) else Operation.REPLACE
        )
        for location in self.written:
            make_durable(location)
        ref = self._metadata.refs[self._ref].model_dump(by_alias=True, exclude_none=True)
        moved = SetSnapshotRefUpdate.model_validate(ref | {"ref-name": self._ref, "snapshot-id": self._id})
        return [AddSnapshotUpdate(snapshot=snapshot), moved]

    def _manifest(self, spec_id: int, live: Sequence[ManifestEntry], changes: Mapping[str, Rewritten]) -> ManifestFile:
        spec, output = self._metadata.specs()[spec_id], self._output(f"{uuid.uuid4()}-m0.avro")
        with write_manifest(self._metadata.format_version, spec, self._schema, output, self._id, "deflate") as writer:
            for entry in live:
                old = entry.data_file
                if old.file_path not in changes:
                    writer.existing(entry)
                    continue
                # Other writers learn of a conflict from this entry, so it stays, but without its bounds.
                bare = DataFile.from_args(**{it: getattr(old, it) for it in _KEPT_OF_A_DELETED_FILE})
                numbers = {it: getattr(entry, it) for it in ("sequence_number", "file_sequence_number")}
                writer.delete(ManifestEntry.from_args(data_file=bare, **numbers))
                self._counts.remove_file(old, self._schema, spec)
                for new in (self._data_file(it, old) for it in changes[old.file_path].files):
                    writer.add(ManifestEntry.from_args(data_file=new))
                    self._counts.add_file(new, self._schema, spec)
        return writer.to_manifest_file()

    def _data_file(self, file: Written, old: DataFile) -> DataFile:
        plan = compute_statistics_plan(self._schema, self._metadata.properties)
        found = data_file_statistics_from_parquet_metadata(file.footer, plan, parquet_path_to_id_mapping(self._schema))
        sources = (self._schema.find_column_name(it.source_id) for it in self._metadata.specs()[old.spec_id].fields)
        return DataFile.from_args(
            content=DataFileContent.DATA,
            file_path=file.location.url,
            file_format=FileFormat.PARQUET,
            partition=Record(*(None if it in file.blanked else old.partition[at] for at, it in enumerate(sources))),
            file_size_in_bytes=file.size,
            **found.to_serialized_dict(),
        )

    def _snapshot(self, manifests: list[ManifestFile], operation: Operation) -> Snapshot:
        metadata, output = self._metadata, self._output(f"snap-{self._id}-0-{uuid.uuid4()}.avro")
        parent, number = metadata.refs[self._ref].snapshot_id, metadata.next_sequence_number()
        with write_manifest_list(metadata.format_version, output, self._id, parent, number, "deflate") as writer:
            writer.add_manifests(manifests)
        before = next(it.summary for it in metadata.snapshots if it.snapshot_id == parent)
        totals = update_snapshot_summaries(Summary(Operation.OVERWRITE, **self._counts.build()), before)
        fields = {
            "snapshot-id": self._id,
            "parent-snapshot-id": parent,
            "sequence-number": number,
            "manifest-list": output.location,
            "summary": Summary(operation, **totals.additional_properties),
            "schema-id": metadata.current_schema_id,
        }
        return Snapshot.model_validate(fields)

    def _output(self, name: str) -> OutputFile:
        path = load_location_provider(self._metadata.location, self._metadata.properties).new_metadata_location(name)
        self.written.append(located(path))
        return self._io.new_output(path)
