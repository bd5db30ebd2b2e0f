"""Tells the live bytes of a SQLite file from those that no row uses: see sqlite.org/fileformat.html."""

import struct
from collections.abc import Iterable

from dyeline.connectors.erasers.databases.files import RawFile

_INTERIOR, _LEAF = (2, 5), (10, 13)
_FILE_HEADER = 100


class Pages:
    def __init__(self, file: RawFile) -> None:
        self._file = file
        header = file.read(0, _FILE_HEADER).ljust(_FILE_HEADER, b"\0")
        size = _number(header, 16, 2)
        self.size = 65_536 if size <= 1 else size
        self.count = file.size // self.size
        self.encoding = {2: "utf-16-le", 3: "utf-16-be"}.get(_number(header, 56, 4), "utf-8")
        self._trunks: set[int] = set()
        self._leaves: set[int] = set()
        trunk = _number(header, 32, 4)
        while 0 < trunk <= self.count and trunk not in self._trunks:
            self._trunks.add(trunk)
            page = self._read(trunk)
            self._leaves.update(struct.unpack_from(f">{min(_number(page, 4, 4), self.size // 4 - 2)}I", page, 8))
            trunk = _number(page, 0, 4)

    def number_at(self, offset: int) -> int:
        return offset // self.size + 1

    def is_free(self, number: int) -> bool:
        return number in self._leaves or number in self._trunks

    def unwiped(self) -> int:
        """How many free pages hold anything."""
        trunks = map(self._read, self._trunks)
        contents = (page[8 + 4 * _number(page, 4, 4) :] for page in trunks)
        return sum(bool(it.strip(b"\0")) for it in contents) + sum(
            bool(self._read(it).strip(b"\0")) for it in self._leaves
        )

    def is_slack(self, offset: int) -> bool:
        """Whether it lies between the cells of a page that is in use."""
        number, at = self.number_at(offset), offset % self.size
        page, start = self._read(number), _FILE_HEADER if number == 1 else 0
        if page[start] not in (*_INTERIOR, *_LEAF):
            return False
        if at < (_number(page, start + 5, 2) or 65_536):
            return True
        block = _number(page, start + 1, 2)
        while 0 < block <= at:
            if at < block + _number(page, block + 2, 2):
                return True
            following = _number(page, block, 2)
            block = following if following > block else 0
        return False

    def of_trees(self, roots: Iterable[int]) -> set[int]:
        found, waiting = set(), list(roots)
        while waiting:
            if (number := waiting.pop()) in found or not 1 < number <= self.count:
                continue
            found.add(number)
            if (page := self._read(number))[0] in _INTERIOR:
                cells = (_number(page, 12 + 2 * it, 2) for it in range(_number(page, 3, 2)))
                waiting += [_number(page, 8, 4), *(_number(page, it, 4) for it in cells)]
        return found

    def _read(self, number: int) -> bytes:
        return self._file.read((number - 1) * self.size, self.size).ljust(self.size, b"\0")


def _number(data: bytes, at: int, length: int) -> int:
    return int.from_bytes(data[at : at + length], "big")
