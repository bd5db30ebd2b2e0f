"""Decodes any metadata file of an Iceberg table, whether or not the table still refers to it."""

import gzip
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pyiceberg.avro.file import AvroFile
from pyiceberg.manifest import DataFile, ManifestEntryStatus, ManifestFile, read_manifest_list
from pyiceberg.schema import Schema
from pyiceberg.table.metadata import TableMetadata, TableMetadataUtil
from pyiceberg.types import IntegerType, LongType

from dyeline.connectors.erasers.lakes.iceberg_pointers import located
from dyeline.connectors.lakes.iceberg import is_metadata
from dyeline.connectors.lakes.locations import Location


@dataclass(frozen=True, slots=True, repr=False)
class Versions:
    """A metadata file in JSON."""

    metadata: TableMetadata
    text: str


@dataclass(frozen=True, slots=True, repr=False)
class ManifestList:
    manifests: list[Location]
    bounds: list[dict[str, object]]  # of the partitions


@dataclass(frozen=True, slots=True, repr=False)
class Manifest:
    files: list[tuple[Location, DataFile]]
    live: list[Location]


Decoded = Versions | ManifestList | Manifest


class _InMemory:
    """As much of a FileIO and of an InputFile as PyIceberg's readers use."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    def new_input(self, _: str) -> "_InMemory":
        return self

    def open(self) -> io.BytesIO:
        return io.BytesIO(self._content)


def may_be_metadata(location: Location) -> bool:
    return is_metadata(location) or location.leaf.endswith(".avro")


def decoded(location: Location, content: bytes) -> Decoded:
    if is_metadata(location):
        text = (gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content).decode()
        return Versions(TableMetadataUtil.parse_raw(text), text)
    source: Any = _InMemory(content)
    with AvroFile[Any](source) as file:
        names, spec_id = file.schema.column_names, int(file.header.meta.get("partition-spec-id", 0))
    if "manifest_path" in names:
        listed = list(read_manifest_list(source))
        summaries = (it for manifest in listed for it in manifest.partitions or ())
        bounds = (it for summary in summaries for it in (summary.lower_bound, summary.upper_bound) if it)
        return ManifestList([located(it.manifest_path) for it in listed], [{"": _text(it)} for it in bounds])
    manifest = ManifestFile.from_args(manifest_path="", partition_spec_id=spec_id)
    entries = [(located(it.data_file.file_path), it) for it in manifest.fetch_manifest_entry(source, False)]
    live = [at for at, it in entries if it.status != ManifestEntryStatus.DELETED]
    return Manifest([(at, it.data_file) for at, it in entries], live)


def bounds_of(file: DataFile, schema: Schema) -> Iterator[dict[str, object]]:
    """Its least values as one row, and its greatest as another."""
    for bounds in filter(None, (file.lower_bounds, file.upper_bounds)):
        row: dict[str, object] = {}
        for number, value in bounds.items():
            name = schema.find_column_name(number)
            is_number = name and isinstance(schema.find_type(number), IntegerType | LongType)
            row[name or f"#{number}"] = int.from_bytes(value, "little", signed=True) if is_number else _text(value)
        yield row


def _text(value: bytes) -> str:
    return value.decode(errors="replace")
