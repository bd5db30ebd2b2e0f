"""Looks for a person in the files of a Delta or Iceberg table, and in what its metadata says of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from dyeline.connectors.erasers.lakes.masks import Mask, left, taken, traced
from dyeline.connectors.erasers.lakes.table_files import Stored, TableFiles
from dyeline.connectors.erasers.lakes.table_layout import Layout
from dyeline.connectors.erasers.lakes.table_parts import Part, marked_batches, stored_batches
from dyeline.connectors.erasers.traces import Traces
from dyeline.connectors.lakes.formats import format_named
from dyeline.connectors.lakes.layout import partition_of
from dyeline.connectors.lakes.locations import Location
from dyeline.model.erasure import Remains, Sought
from dyeline.model.errors import BadInputError
from dyeline.model.rows import Row, Selection, loosened
from dyeline.model.times import DAY, FOREVER, format_time

# A file that no commit names may belong to a write that is still running, so not even force takes a younger one.
GRACE = DAY
_SHORTEST_BOUND = 15  # Iceberg cuts a bound to 16 characters, and raises the last one of an upper bound
# Parquet, ORC, and what a search of bytes would see nothing in: Avro, gzip, Zstandard, ZIP and bzip2.
_ENCODED = (b"PAR", b"ORC", b"Obj\x01", b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd", b"PK\x03\x04", b"BZh")
_CHUNK, _OVERLAP = 8 * 1024 * 1024, 4096


@dataclass(frozen=True, slots=True, repr=False)
class Leftover:
    kind: str  # what it is, with {s} where the plural goes
    file: Stored
    due: int = FOREVER  # when a purge that is not forced may remove it


@dataclass(frozen=True, slots=True)
class Verdict:
    live: int = 0
    strays: int = 0
    is_buried: bool = False  # in rows marked as deleted, or in a dropped column

    def __bool__(self) -> bool:
        return bool(self.live or self.strays or self.is_buried)


class Search:
    """Data files never change, so each is decoded once."""

    def __init__(self, files: TableFiles, layout: Layout, sought: Sought) -> None:
        self.files, self.layout, self.sought, self.traces = files, layout, sought, Traces(sought.traces)
        self.undecoded: set[Stored] = set()
        self.decoded: set[object] = set()
        self._verdicts: dict[object, Verdict] = {}
        self._holding: dict[object, bool] = {}

    def in_part(self, part: Part) -> Verdict:
        if part.id not in self._verdicts:
            self._verdicts[part.id] = self._judge(part)
            self.decoded.add((part.location, None))
        return self._verdicts[part.id]

    def in_file(self, file: Stored, constants: Mapping[str, object] | None = None) -> bool:
        """In any row of a file that the table does not show, or in the bytes of one that has no rows."""
        key = file.location, file.version
        if key not in self._holding:
            values = partition_of(file.location, self.files.root) if constants is None else constants
            self._holding[key] = self._decode(file, values) or self.in_path(file.location)
        return self._holding[key]

    def in_path(self, location: Location) -> bool:
        inside = location.path.removeprefix(self.files.root.path)
        return self.in_partition(inside, partition_of(location, self.files.root))

    def in_partition(self, path: str, values: Row) -> bool:
        return self.sought.is_left_in(values) or self.traces.in_value([unquote(unquote(path)), values])

    def in_bounds(self, bounds: Iterable[Row]) -> bool:
        """The least or greatest values of a file that is no longer there to be decoded."""
        traces = [loosened(it) for it in self.sought.traces]
        for row in bounds:
            starts = [loosened(it)[:-1] for it in _texts(row)]
            is_cut = any(len(it) >= _SHORTEST_BOUND and trace.startswith(it) for it in starts for trace in traces)
            if is_cut or self.sought.is_left_in(row) or self.traces.in_value(row):
                return True
        return False

    def old_version(self, file: Stored) -> Leftover:
        due = self.files.bucket.expires_at([file.version]) if self.files.bucket and file.version else None
        return Leftover("old version{s} in the bucket", file, due or FOREVER)

    def folders(self) -> list[Location]:
        """The empty ones that are named after the person."""
        return [it for it in self.files.empty_folders() if self.in_path(it / "file")]

    def remove_folders(self) -> None:
        tried: list[Location] = []
        while folders := [it for it in self.folders() if it not in tried]:
            for folder in folders:
                self.files.remove_if_empty(folder)
            tried += folders

    def remains(self, parts: Sequence[Part], leftovers: Sequence[Leftover], metadata: str, at: int) -> Remains:
        verdicts = [self.in_part(it) for it in {it.id: it for it in parts}.values()]
        leftovers = [*leftovers, *(Leftover("empty partition folder{s}", Stored(it), 0) for it in self.folders())]
        due = max((it.due for it in leftovers), default=FOREVER)
        unread = len(self.undecoded)
        return Remains(
            live=sum(it.live for it in verdicts),
            strays=sum(it.strays for it in verdicts),
            history=tuple(_described(leftovers)),
            expires_at=max(due, at) if due < FOREVER else None,
            examined=(f"{counted(len(self.decoded), 'data file{s}')}, decoded", metadata),
            unexamined=("copies that the storage keeps out of sight, such as snapshots and replicas",),
            doubt=f"{counted(unread, 'file{s}')} under the table could not be decoded" if unread else None,
        )

    def _judge(self, part: Part) -> Verdict:
        found: Counter[str] = Counter()
        is_named = self.traces.in_value(part.constants)
        for stored, shown in marked_batches(self.files, part):
            batch = self.layout.read(stored, part.constants)
            theirs = left(batch, self.sought)
            others = ~theirs & ~taken(batch, Selection(self.sought.rows.unless))
            anywhere = others if is_named else self._traced(stored, others)
            strays = self._traced(batch, anywhere & shown)
            found.update(live=int((theirs & shown).sum()), strays=int(strays.sum()))
            found.update(buried=int(((theirs & ~shown) | (anywhere & ~strays)).sum()))
        return Verdict(found["live"], found["strays"], found["buried"] > 0)

    def _traced(self, batch: Any, among: Mask) -> Mask:
        return traced(batch, self.sought.traces) & among if among.any() else among

    def _decode(self, file: Stored, constants: Mapping[str, object]) -> bool:
        try:
            with self.files.open(file) as stream:
                start = stream.read(4)
                stream.seek(0)
                if not (start.startswith(_ENCODED) or format_named(file.location.leaf)):
                    return self._in_bytes(stream)
                is_found = any(self._in_batch(it, constants) for it in stored_batches(stream))
        except FileNotFoundError:  # removed since it was listed
            return False
        except (pa.ArrowException, OSError, BadInputError):
            self.undecoded.add(file)
            return False
        self.decoded.add((file.location, file.version))
        return is_found

    def _in_batch(self, stored: Any, constants: Mapping[str, object]) -> bool:
        narrow = self.layout.narrowed((*self.sought.rows.columns, *self.sought.columns))
        try:
            batch = narrow.read(stored, constants)
        except pa.ArrowException:  # written before the table was given another schema
            batch = stored
        others = ~taken(batch, Selection(self.sought.rows.unless))
        return bool(left(batch, self.sought).any() or self._traced(stored, others).any())

    def _in_bytes(self, stream: Any) -> bool:
        last = b""
        while self.traces and (chunk := stream.read(_CHUNK)):
            if self.traces.in_bytes(last + chunk):
                return True
            last = chunk[-_OVERLAP:]
        return False


def counted(number: int, what: str) -> str:
    return f"{number:,} {what.format(s='' if number == 1 else 's')}"


def _described(leftovers: Iterable[Leftover]) -> Iterator[str]:
    dues: dict[str, list[int]] = defaultdict(list)
    for it in leftovers:
        dues[it.kind].append(it.due)
    for kind, times in dues.items():
        until = f", until {format_time(max(times))[:10]}" if 0 < max(times) < FOREVER else ""
        yield counted(len(times), kind) + until


def _texts(row: Row) -> Iterator[str]:
    for value in row.values():
        if isinstance(value, str):
            yield value
        elif isinstance(value, Mapping):
            yield from _texts(value)
