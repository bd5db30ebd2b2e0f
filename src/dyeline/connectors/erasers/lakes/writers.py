"""What a place that keeps files must offer, for them to be changed without losing a row."""

from collections.abc import Callable
from typing import IO, Protocol

from dyeline.connectors.lakes.locations import Location

# The endings of the hidden files that a rewrite makes on a disk: the new file, and a link to an old one.
UNFINISHED = ".dyeline-new"
LINKED = ".dyeline-linked"

Produce = Callable[[IO[bytes], IO[bytes]], bool]
"""Reads a file and writes its successor. False means that the file can stay."""


class ChangedError(Exception):
    """Another program wrote to the file meanwhile, and nothing was done."""


class Writer(Protocol):
    def replace(self, location: Location, produce: Produce) -> None:
        """Atomically, and only if the file is still what was read."""

    def remove(self, location: Location, is_spent: Callable[[IO[bytes]], bool]) -> None:
        """Only if the file is still what `is_spent` approved."""
