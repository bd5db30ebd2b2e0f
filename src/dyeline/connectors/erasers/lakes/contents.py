"""What every format of file offers to an erasure."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from dyeline.connectors.erasers.lakes.changes import anonymised, without
from dyeline.connectors.erasers.lakes.masks import Mask
from dyeline.model.errors import BadInputError


class UnfitFileError(BadInputError):
    """A file that cannot be read, or written again, faithfully. The message is ours, and quotes nothing from it."""


@dataclass(frozen=True, slots=True)
class Edit:
    picks: Callable[[Any], Mask]
    columns: Sequence[str] = ()  # those to blank; with none, the rows go

    def apply(self, batch: Any) -> tuple[Any, int]:
        """The batch as it should be, and how many of its rows were picked."""
        mask = self.picks(batch)
        return anonymised(batch, mask, self.columns) if self.columns else without(batch, mask), int(mask.sum())


class Contents(Protocol):
    schema: Any

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[Any]:
        """All rows in bounded memory, with at least those of the columns that the file has."""

    def margins(self) -> Iterator[Any]:
        """Arrow arrays of what the file keeps beside its rows, such as statistics and titles."""

    def rewrite(self, target: Any, edit: Edit) -> int:
        """Writes the edited file in the manner of this one, and returns how many rows were picked."""


class Borrowed(io.RawIOBase):
    """A file for Arrow's streams, which would close the one that they are given."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        return int(self._file.write(data))

    def tell(self) -> int:
        return int(self._file.tell())
