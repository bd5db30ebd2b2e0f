"""Which of the files under a folder make one dataset."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from dyeline.connectors.lakes.formats import format_named
from dyeline.connectors.lakes.locations import Location
from dyeline.connectors.lakes.storage import Entry, Storage

_PARTITION = re.compile(r"([A-Za-z_][\w.-]*)=(.*)", re.DOTALL)
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# The names that Spark, Hive, Trino, Flink, DuckDB, Dask, Arrow, Redshift, Snowflake and BigQuery give their output.
_GENERATED = re.compile(
    r"""(?:part|data|chunk)(?:[_.-](?:[mr]-)?\d.*|\d*) | part-[\da-f]{8}.* | \d{4,}_part_\d+ | \d{5,}_\d.*
    | 0\d{4,} | \d{1,3} | .*[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}.* | run-\d+-part.*""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Found:
    location: Location
    kind: Literal["files", "delta", "iceberg"]
    files: tuple[Entry, ...] = ()  # for Iceberg, its metadata


@dataclass(frozen=True, slots=True)
class Unlisted:
    location: Location
    error: OSError


def is_hidden(leaf: str) -> bool:
    return leaf.startswith((".", "_", "~$")) and not _PARTITION.fullmatch(leaf)


def is_partition(leaf: str) -> bool:
    return bool(_PARTITION.fullmatch(leaf))


def is_generated(leaf: str) -> bool:
    """A file's own name decides whether it is a part, so that the arrival of another file renames no dataset."""
    return bool(_GENERATED.fullmatch(_stem(leaf)))


def partition_of(file: Location, dataset: Location) -> dict[str, str | None]:
    """The values that the folders between them give each row of the file."""
    folders = file.path[len(dataset.path) :].split("/")[1:-1]
    pairs = (found.groups() for found in map(_PARTITION.fullmatch, folders) if found)
    return {name: None if value == _NULL_PARTITION else unquote(value) for name, value in pairs}


def is_data(entry: Entry) -> bool:
    leaf = entry.location.leaf
    return not entry.is_folder and not is_hidden(leaf) and ("." not in leaf or format_named(leaf) is not None)


def datasets_under(storage: Storage, folder: Location, above: tuple[str, ...] = ()) -> Iterator[Found | Unlisted]:
    if (real := _real_path(folder)) in above:
        return
    try:
        entries = storage.entries(folder)
        if table := _table_at(storage, folder, entries):
            yield table
            return
        partitions = [it for it in entries if it.is_folder and _PARTITION.fullmatch(it.location.leaf)]
        parts = list(files_under(storage, folder, partitions))
    except OSError as error:
        yield Unlisted(folder, error)
        return
    is_one = any(it.location.leaf == "_SUCCESS" for it in entries)
    files = [it for it in entries if is_data(it)]
    alone = [it for it in files if not is_one and not is_generated(it.location.leaf)]
    if parts := [*parts, *_without(files, alone)]:
        yield Found(folder, "files", tuple(parts))
    yield from (Found(it.location, "files", (it,)) for it in alone if format_named(it.location.leaf))
    for entry in _without(entries, partitions):
        if is_hidden(entry.location.leaf):
            continue
        if entry.is_folder:
            yield from datasets_under(storage, entry.location, (*above, real))
        elif entry.is_broken and not format_named(entry.location.leaf):
            yield Unlisted(entry.location, OSError("it is a link that leads nowhere"))


def files_under(storage: Storage, folder: Location, children: list[Entry]) -> Iterator[Entry]:
    """The data files at any depth under these subfolders of `folder`."""
    if children and folder.scheme != "file":
        # An object store lists a thousand keys in the time that it takes to list one folder.
        chosen = {child.location.leaf for child in children}
        for entry in storage.entries(folder, recursive=True):
            path = entry.location.path[len(folder.path) + 1 :].split("/")
            if path[0] in chosen and is_data(entry) and not any(map(is_hidden, path)):
                yield entry
        return
    seen, waiting = {_real_path(folder)}, children[::-1]
    while waiting:
        entry = waiting.pop()
        if is_data(entry):
            yield entry
        elif entry.is_folder and not is_hidden(entry.location.leaf) and _real_path(entry.location) not in seen:
            seen.add(_real_path(entry.location))
            waiting += storage.entries(entry.location)[::-1]


def table_kind(storage: Storage, folder: Location) -> str | None:
    """Whether the folder is a Delta or an Iceberg table."""
    table = _table_at(storage, folder, storage.entries(folder))
    return table.kind if table else None


def _table_at(storage: Storage, folder: Location, entries: list[Entry]) -> Found | None:
    folders = {it.location.leaf for it in entries if it.is_folder}
    if "_delta_log" in folders:
        return Found(folder, "delta")
    if "metadata" in folders:
        metadata = storage.entries(folder / "metadata")
        if any(".metadata.json" in it.location.leaf for it in metadata):
            return Found(folder, "iceberg", tuple(metadata))
    return None


def _without(entries: list[Entry], others: list[Entry]) -> list[Entry]:
    unwanted = set(others)
    return [entry for entry in entries if entry not in unwanted]


def _stem(leaf: str) -> str:
    return re.sub(r"(\.[a-z]\w*)+$", "", leaf, flags=re.IGNORECASE)


def _real_path(location: Location) -> str:
    """Links can lead in a circle."""
    return os.path.realpath(location.full_path) if location.scheme == "file" else location.path
