"""The files under a Delta or Iceberg table, with the old versions that a bucket keeps of them."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dyeline.connectors.erasers.lakes.buckets import Version, bucket_of, key_of, status_of
from dyeline.connectors.lakes.locations import Location
from dyeline.connectors.lakes.storage import Storage
from dyeline.model.errors import BadInputError

_MARKS_A_TABLE = re.compile(r"\d{20}\.json|.*\.metadata\.json(\.gz)?")


@dataclass(frozen=True, slots=True, repr=False)
class Stored:
    location: Location
    modified_at: int = 0
    version: Version | None = None  # only for one that is not current


def is_under(location: Location, folder: Location) -> bool:
    is_near = (location.scheme, location.authority) == (folder.scheme, folder.authority)
    return is_near and location.path.startswith(f"{folder.path}/") and ".." not in location.path.split("/")


def parent_of(location: Location) -> Location:
    return location.at(location.path.rpartition("/")[0])


def resolved(location: Location) -> Location:
    """One spelling for a file that links, or a path with dots, give several."""
    return location.at((os.path.realpath if location.scheme == "file" else os.path.normpath)(location.path or "/"))


class TableFiles:
    def __init__(self, storage: Storage, root: Location) -> None:
        self.storage, self.root = storage, root
        self.bucket = bucket_of(storage, root)

    def listed(self) -> list[Stored]:
        """All but those of another table that has its folder inside this one's."""
        entries = self.storage.entries(self.root, recursive=True)
        found = [Stored(it.location, it.modified_at or 0) for it in entries if not it.is_folder]
        marks = (it.location for it in found if _MARKS_A_TABLE.fullmatch(it.location.leaf))
        others = {parent_of(it) for it in map(parent_of, marks) if it.leaf in ("_delta_log", "metadata")} - {self.root}
        if self.bucket:
            found += [Stored(it.location, it.replaced_at or 0, it) for it in self.bucket.old_versions(self.root)]
        return [it for it in found if not any(is_under(it.location, other) for other in others)]

    def is_inside(self, location: Location) -> bool:
        """Not merely reached from the table's folder by a link."""
        return is_under(resolved(location), resolved(self.root))

    def empty_folders(self) -> list[Location]:
        entries = self.storage.entries(self.root, recursive=True)
        used = {parent_of(it.location) for it in entries}
        return [it.location for it in entries if it.is_folder and it.location not in used]

    @contextmanager
    def open(self, file: Stored) -> Iterator[Any]:
        opened = self.bucket.open(file.version) if self.bucket and file.version else self.storage.file(file.location)
        with opened as stream:
            yield stream

    def read(self, file: Stored) -> bytes:
        with self.open(file) as stream:
            return bytes(stream.read())

    @contextmanager
    def writing(self, location: Location) -> Iterator[Any]:
        """A file of a new name, which is on the disk before any commit can name it."""
        if location.scheme == "file":
            Path(location.path).parent.mkdir(parents=True, exist_ok=True)
        with self.storage.filesystem(location).open_output_stream(location.full_path, compression=None) as stream:
            yield stream
        make_durable(location)

    def create(self, location: Location, content: bytes) -> bool:
        """Whole or not at all, and only if nobody else has: this is what makes a commit."""
        if self.bucket is None:
            with self._staged(location, content) as staged, suppress(FileExistsError):
                os.link(staged, location.path)
                make_durable(location)
                return True
            return False
        client = self.bucket.client
        try:
            client.put_object(Bucket=self.bucket.name, Key=key_of(location), Body=content, IfNoneMatch="*")
        except client.exceptions.ClientError as error:
            if status_of(error) not in (409, 412):
                raise
            # A request that was sent again may have lost to its own first try.
            return self.storage.entry(location) is not None and self.read(Stored(location)) == content
        return True

    def replace(self, location: Location, content: bytes) -> None:
        """Atomically, and keeping no version of what was there."""
        if self.bucket:
            self.bucket.client.put_object(Bucket=self.bucket.name, Key=key_of(location), Body=content)
            self.bucket.remove([it for it in self.bucket.old_versions(location) if it.location == location])
            return
        with self._staged(location, content) as staged:
            # A commit's time is that of its file.
            os.utime(staged, ns=(Path(location.path).stat().st_mtime_ns,) * 2)
            _checksum_of(location).unlink(missing_ok=True)
            staged.replace(location.path)

    def remove(self, files: Iterable[Stored]) -> None:
        """In order, and for good. An object goes with all its versions."""
        for file in files:
            location = file.location
            if bucket := bucket_of(self.storage, location):
                same = [it for it in bucket.versions(location) if it.location == location]
                others = [it for it in same if not it.is_marker and file.version and it.id != file.version.id]
                # The newest goes last, or an older one would come back to life.
                bucket.remove([file.version] if file.version and others else same[::-1])
                continue
            with suppress(FileNotFoundError):
                self.storage.filesystem(location).delete_file(location.full_path)
            if location.scheme == "file":
                _checksum_of(location).unlink(missing_ok=True)

    def remove_if_empty(self, folder: Location) -> None:
        if self.bucket:
            marker = f"{folder.path}/"
            self.bucket.remove([it for it in self.bucket.versions(folder) if it.location.path == marker])
        elif folder.scheme == "file":
            with suppress(OSError):
                Path(folder.path).rmdir()

    def require_atomic_creation(self) -> None:
        if self.root.scheme not in ("file", "s3"):
            hint = "delete the rows with the engine that writes it"
            raise BadInputError(f"a Delta table on {self.root.scheme}: can be examined, but not changed", hint=hint)

    @contextmanager
    def _staged(self, location: Location, content: bytes) -> Iterator[Path]:
        self.require_atomic_creation()
        staged = parent_of(location) / f".{uuid.uuid4()}.tmp"
        try:
            with self.writing(staged) as stream:
                stream.write(content)
            yield Path(staged.path)
        finally:
            Path(staged.path).unlink(missing_ok=True)


def make_durable(location: Location) -> None:
    for path in (location.path, parent_of(location).path) if location.scheme == "file" else ():
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _checksum_of(location: Location) -> Path:
    """Hadoop keeps one beside each local file, and refuses a file that does not match it."""
    return Path(location.path).with_name(f".{location.leaf}.crc")
