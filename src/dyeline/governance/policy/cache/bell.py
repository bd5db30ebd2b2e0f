"""Tells the processes that share a data folder that something may have changed."""

import mmap
import os
from pathlib import Path
from random import Random

_SIZE = 8


class Bell:
    """A few shared bytes, which differ after each ring. Neither ringing nor listening takes a system call."""

    def __init__(self, path: Path) -> None:
        self._chance = Random()
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0) as file:
            if os.fstat(file.fileno()).st_size < _SIZE:
                file.write(os.urandom(_SIZE))
            self._shared = mmap.mmap(file.fileno(), _SIZE)

    def ring(self) -> None:
        self._shared[:] = self._chance.randbytes(_SIZE)

    def note(self) -> bytes:
        return self._shared[:]
