"""Reads the file of an embedded database, which this process may also have open."""

import os
import threading
from collections.abc import Collection, Iterator
from pathlib import Path

from dyeline.connectors.erasers.traces import Traces

PIECE = 4 << 20
OVERLAP = 4_096  # longer than any trace
_guard = threading.Lock()
_descriptors: dict[tuple[int, int], int] = {}


class RawFile:
    """Closing any descriptor of a file drops all of the process's locks on it, the database's own among them.

    So each file is opened once, and closed only when it has been removed.
    """

    def __init__(self, path: Path) -> None:
        with _guard:
            for key, descriptor in list(_descriptors.items()):
                if not os.fstat(descriptor).st_nlink:
                    os.close(_descriptors.pop(key))
            status = path.stat()
            if (key := (status.st_dev, status.st_ino)) not in _descriptors:
                _descriptors[key] = os.open(path, os.O_RDONLY)
            self._descriptor, self.size = _descriptors[key], status.st_size

    def read(self, offset: int, length: int) -> bytes:
        return os.pread(self._descriptor, length, offset)

    def places_of(self, traces: Traces, besides: Collection[str], encoding: str = "utf-8") -> Iterator[int]:
        for offset in range(0, self.size if traces else 0, PIECE):
            start = max(offset - OVERLAP, 0)
            places = traces.places_in(self.read(start, PIECE + 2 * OVERLAP), besides=besides, encoding=encoding)
            yield from (start + it for it in places if offset <= start + it < offset + PIECE)


def log_holds(path: Path, traces: Traces, besides: Collection[str], encoding: str = "utf-8") -> bool:
    """Whether a log beside the database has a trace; or anything at all, if there is no trace to look for."""
    try:
        with path.open("rb") as log:  # no lock is taken on a log
            piece = b""
            while more := log.read(PIECE):
                piece = piece[-OVERLAP:] + more
                if not traces or traces.in_bytes(piece, besides=besides, encoding=encoding):
                    return True
    except FileNotFoundError:
        pass
    return False
