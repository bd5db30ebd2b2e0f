"""A Delta table's log: its files, and the actions in them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import parquet

from dyeline.connectors.erasers.lakes.table_files import Stored, TableFiles
from dyeline.connectors.lakes.locations import Location, location_of
from dyeline.model.errors import BadInputError, UnavailableError
from dyeline.model.times import DAY, SECOND

LOG = "_delta_log"
Action = dict[str, Any]

_COMMIT = re.compile(r"\d{20}\.json")
_CHECKPOINT = re.compile(r"\d{20}\.checkpoint(?:\.\d{10}\.(\d{10})|(\.[\da-f-]{36}))?\.(?:parquet|json)")
_SPAN = re.compile(r"(\d+)\s*([a-z]+?)s?\b")
_UNITS = {"week": 7 * DAY, "day": DAY, "hour": 3_600 * SECOND, "minute": 60 * SECOND, "second": SECOND}
_UNITS |= {"millisecond": 1_000, "microsecond": 1, "nanosecond": 0}


class Log:
    """The newest version: a checkpoint, and the commits after it."""

    def __init__(self, files: TableFiles) -> None:
        self.files, self.folder = files, files.root / LOG
        entries = files.storage.entries(self.folder)
        listed = [Stored(it.location, it.modified_at or 0) for it in entries if not it.is_folder]
        self.commits = {int(it.location.leaf[:20]): it for it in listed if is_commit(it)}
        self.checkpoints = _whole_checkpoints(listed)
        start = max(self.checkpoints, default=-1)
        self.version = max(start, *self.commits, -1)
        later = range(start + 1, self.version + 1)
        if self.version < 0 or any(it not in self.commits for it in later):
            raise UnavailableError(f"the log of {files.root.url} lacks some of its commits")
        self.metadata: Action = {}
        self.protocol: Action = {}
        self.added: dict[tuple[object, ...], Action] = {}
        for file in [*self.checkpoints.get(start, ()), *(self.commits[it] for it in later)]:
            self._apply(actions_in(files, file))

    def setting(self, name: str, default: str = "") -> str:
        return str((self.metadata.get("configuration") or {}).get(f"delta.{name}") or default).lower()

    def retention(self, name: str, default: str) -> int:
        spans = _SPAN.findall(self.setting(name, default))
        if not spans or any(unit not in _UNITS for _, unit in spans):
            raise BadInputError(f"the table's delta.{name} is not understood", hint="write it like: interval 7 days")
        return sum(int(number) * _UNITS[unit] for number, unit in spans)

    def locate(self, path: str) -> Location:
        """A path in the log is a URI, and mostly a relative one."""
        return location_of(unquote(path)) or self.files.root / unquote(path)

    def _apply(self, actions: Iterable[Action]) -> None:
        for action in actions:
            match action:
                case {"add": file}:
                    self.added[self._identity(file)] = file
                case {"remove": file}:
                    self.added.pop(self._identity(file), None)
                case {"metaData": metadata}:
                    self.metadata = metadata
                case {"protocol": protocol}:
                    self.protocol = protocol
                case {"sidecar": {"path": path}}:
                    sidecar = self.folder / "_sidecars" / unquote(path).rpartition("/")[2]
                    self._apply(actions_in(self.files, Stored(sidecar)))

    def _identity(self, file: Mapping[str, Any]) -> tuple[object, ...]:
        vector = file.get("deletionVector") or {}
        return self.locate(file["path"]), vector.get("pathOrInlineDv"), vector.get("offset")


def is_commit(file: Stored) -> bool:
    return bool(_COMMIT.fullmatch(file.location.leaf))


def version_of(file: Stored) -> int | None:
    number = file.location.leaf[:20]
    return int(number) if len(number) == 20 and number.isdecimal() else None


def actions_in(files: TableFiles, file: Stored) -> Iterator[Action]:
    content = files.read(file)
    if not content.startswith(b"PAR1"):
        yield from (json.loads(line) for line in content.splitlines() if line.strip())
        return
    for batch in parquet.ParquetFile(pa.BufferReader(content)).iter_batches(1_000):
        for row in batch.to_pylist(maps_as_pydicts="lossy"):
            yield {name: action for name, action in row.items() if action is not None}


def encoded(actions: Iterable[Action]) -> bytes:
    return "".join(f"{json.dumps(it, separators=(',', ':'))}\n" for it in actions).encode()


def _whole_checkpoints(listed: Iterable[Stored]) -> dict[int, list[Stored]]:
    """One in several files may still be being written."""
    found: dict[tuple[int, int, str], list[Stored]] = defaultdict(list)
    for file in listed:
        if name := _CHECKPOINT.fullmatch(file.location.leaf):
            found[int(name[0][:20]), int(name[1] or 1), name[2] or ""].append(file)
    return {version: parts for (version, size, _), parts in found.items() if len(parts) == size}
