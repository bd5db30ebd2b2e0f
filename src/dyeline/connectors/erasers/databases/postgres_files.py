"""Reads the files of a PostgreSQL table, for a role that may: see "Database Page Layout" in its manual."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from dyeline.connectors.erasers.databases.files import OVERLAP, PIECE
from dyeline.connectors.erasers.databases.statements import MARK, Session
from dyeline.connectors.erasers.traces import Tally

FAMILY = f"""
    WITH RECURSIVE family (oid) AS (
        SELECT CAST(CAST({MARK} AS regclass) AS oid)
        UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid)"""
"""A table with its partitions or heirs."""
_FILES = f"""{FAMILY},
    heaps AS (SELECT unnest(ARRAY[oid, reltoastrelid]) AS oid FROM pg_class JOIN family USING (oid))
    SELECT c.oid, CAST(c.relkind AS text), pg_relation_filepath(c.oid) FROM pg_class c
    WHERE c.relkind NOT IN ('p', 'I') AND c.oid IN (
        SELECT oid FROM heaps UNION SELECT indexrelid FROM pg_index JOIN heaps ON indrelid = heaps.oid) ORDER BY 1"""
_MAY_READ = """
    SELECT has_function_privilege('pg_read_binary_file(text, bigint, bigint, boolean)', 'EXECUTE') AND (
        current_setting('is_superuser') = 'on'
        OR EXISTS (SELECT FROM pg_roles WHERE rolname = 'pg_checkpoint' AND pg_has_role(oid, 'USAGE')))"""
_PAGE_HEADER = 24
_NORMAL = 1
_XMIN_BITS, _XMIN_ABORTED, _XMAX_HARMLESS = 0x0300, 0x0200, 0x0800 | 0x0080  # aborted, or only a lock


@dataclass(frozen=True, slots=True)
class File:
    oid: int
    kind: str  # pg_class.relkind
    path: str | None

    @property
    def role(self) -> str:
        return {"i": "index file", "t": "TOAST file"}.get(self.kind, "heap file")


def files_of(session: Session, table: str) -> list[File]:
    return [File(*row) for row in session.rows(_FILES, table)]


class Disk:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._page = int(session.value("SHOW block_size"))
        session.run("CHECKPOINT")  # until then, the newest version of a page may be in memory only

    @staticmethod
    def is_readable(session: Session) -> bool:
        return bool(session.value(_MAY_READ))

    def holds(self, file: File, seen: Tally) -> bool:
        tail = b""
        for piece in self._pieces(file):
            if seen.traces.in_bytes(tail + piece, besides=seen.lookalikes):
                return True
            tail = piece[-OVERLAP:]
        return False

    def has_only_live_rows(self, file: File) -> bool:
        """Then nothing is left of a deleted row, even compressed."""
        pages = (it[at : at + self._page] for it in self._pieces(file) for at in range(0, len(it), self._page))
        return all(map(_is_tidy, pages))

    def _pieces(self, file: File) -> Iterator[bytes]:
        query = f"SELECT pg_read_binary_file({MARK}, {MARK}, {MARK}, {MARK})"
        for segment in count():
            path, offset = f"{file.path}.{segment}" if segment else file.path, 0
            while piece := self._session.value(query, path, offset, PIECE, segment > 0):
                yield bytes(piece)
                offset += len(piece)
            if not offset:
                return


def _is_tidy(page: bytes) -> bool:
    if not page.strip(b"\0"):
        return True
    lower, upper, special = struct.unpack_from("<3H", page, 12)
    if not _PAGE_HEADER <= lower <= upper <= special == len(page) or page[lower:upper].strip(b"\0"):
        return False
    for (pointer,) in struct.iter_unpack("<I", page[_PAGE_HEADER:lower]):
        if pointer >> 15 & 3 != _NORMAL:
            return False
        xmax, flags = struct.unpack_from("<4xI12xH", page, pointer & 0x7FFF)
        if flags & _XMIN_BITS == _XMIN_ABORTED or (xmax and not flags & _XMAX_HARMLESS):
            return False
    return True
