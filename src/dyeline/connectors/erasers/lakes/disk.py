"""Replaces files on a local disk while other programs may be writing to them."""

import fcntl
import os
import shutil
import signal
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import IO

from dyeline.connectors.erasers.lakes.contents import UnfitFileError
from dyeline.connectors.erasers.lakes.writers import LINKED, UNFINISHED, ChangedError, Produce
from dyeline.connectors.lakes.locations import Location

_LONGEST_LEAF = 200
_PAUSE = 0.02
_PATIENCE = 250  # pauses
_COMPARED = 4_096


class Disk:
    def replace(self, location: Location, produce: Produce) -> None:
        # A symbolic link stays, and what it leads to is replaced.
        path = Path(location.full_path).resolve()
        with _locked(path) as old, _successor(path) as (new, new_path):
            seen = _Seen(old, path)
            try:
                is_changed = produce(old, new)
            except Exception:
                seen.confirm()  # half of a write looks like a broken file
                raise
            if not is_changed:
                return
            _finish(new, old)
            seen.confirm()
            with _keeping_track_of_links(path, seen):
                # Hadoop would refuse the new file for not matching the old one's checksums.
                path.with_name(f".{path.name}.crc").unlink(missing_ok=True)
                new_path.replace(path)
            _sync(path.parent)
            seen.rescue_late_writes()

    def remove(self, location: Location, is_spent: Callable[[IO[bytes]], bool]) -> None:
        path = Path(location.full_path)
        with _locked(path) as old:
            seen = _Seen(old, path)
            if is_spent(old):
                seen.confirm()
                path.unlink()
                _sync(path.parent)
                seen.rescue_late_writes()


def sweep(folder: Path) -> None:
    """Removes what a crash left, and our links to old files that have no other name any more."""
    for path in folder.glob(".*.dyeline-*"):
        with suppress(FileNotFoundError, BlockingIOError), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if path.name.endswith(UNFINISHED) or (path.name.endswith(LINKED) and _is_last_link(path)):
                path.unlink()


def _is_last_link(path: Path) -> bool:
    found = path.stat()
    return found.st_nlink <= sum(it.stat().st_ino == found.st_ino for it in path.parent.glob(f".*{LINKED}"))


class _Seen:
    """A file as it was when we began to read it."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self._file, self._path = file, path
        self.status = os.fstat(file.fileno())
        self._tail = self._read_tail()

    def confirm(self) -> None:
        if _has_writer(self._file) or _stamp(self._path.stat()) != _stamp(self.status):
            raise ChangedError

    def rescue_late_writes(self) -> None:
        """A program that opened the file just before it lost its name writes where nobody will read."""
        if _has_writer(self._file) is None:
            time.sleep(_PAUSE)
        for _ in range(_PATIENCE):
            if not _has_writer(self._file):
                break
            time.sleep(_PAUSE)
        late = os.fstat(self._file.fileno())
        if _stamp(late) != _stamp(self.status):
            is_appended = late.st_size > self.status.st_size and self._read_tail() == self._tail and self._path.exists()
            self._file.seek(self.status.st_size if is_appended else 0)
            with self._path.open("ab" if is_appended else "wb") as current:
                shutil.copyfileobj(self._file, current)
                current.flush()
                os.fsync(current.fileno())
            if not is_appended:
                raise ChangedError
        if _has_writer(self._file):
            raise UnfitFileError(
                "a program opened it as it was replaced, and must open it again or lose what it writes"
            )

    def _read_tail(self) -> bytes:
        length = min(self.status.st_size, _COMPARED)
        return os.pread(self._file.fileno(), length, self.status.st_size - length)


def _has_writer(file: IO[bytes]) -> bool | None:
    """Linux grants no lease on a file that any process has open for writing. None where it cannot be asked."""
    if sys.platform != "linux":
        return None
    try:
        # The usual signal for a broken lease would end this process.
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return True
    except OSError:
        return None
    return False


@contextmanager
def _locked(path: Path) -> Iterator[IO[bytes]]:
    """Two erasures that each replaced the file would bring back each other's rows."""
    with path.open("rb", buffering=0) as file:
        for _ in range(_PATIENCE):
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(_PAUSE)
        else:
            raise ChangedError
        yield file


@contextmanager
def _successor(path: Path) -> Iterator[tuple[IO[bytes], Path]]:
    new_path = _beside(path, UNFINISHED)
    try:
        with open(new_path, "x+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as new:
            fcntl.flock(new, fcntl.LOCK_EX)  # tells a sweep that it is in use
            yield new, new_path
    finally:
        new_path.unlink(missing_ok=True)


@contextmanager
def _keeping_track_of_links(path: Path, seen: _Seen) -> Iterator[None]:
    """Another hard link, perhaps in a backup, keeps the old rows. A hidden one of ours lets verification see that."""
    link = _beside(path, LINKED)
    if seen.status.st_nlink > 1 and not path.name.endswith(LINKED):
        link.hardlink_to(path)
    try:
        yield
    except OSError:
        link.unlink(missing_ok=True)
        raise


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{os.fsdecode(os.fsencode(path.name)[:_LONGEST_LEAF])}.{token_hex(4)}{suffix}")


def _finish(new: IO[bytes], old: IO[bytes]) -> None:
    new.flush()
    was, made = os.fstat(old.fileno()), os.fstat(new.fileno())
    if (was.st_uid, was.st_gid) != (made.st_uid, made.st_gid):
        try:
            os.fchown(new.fileno(), was.st_uid, was.st_gid)
        except PermissionError:
            raise UnfitFileError("it belongs to another user or group, who would lose it") from None
    if sys.platform == "linux":
        with suppress(OSError):  # not every file system has attributes, among which are the access lists
            for name in os.listxattr(old.fileno()):
                os.setxattr(new.fileno(), name, os.getxattr(old.fileno(), name))
    os.fchmod(new.fileno(), stat.S_IMODE(was.st_mode))
    os.fsync(new.fileno())


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
