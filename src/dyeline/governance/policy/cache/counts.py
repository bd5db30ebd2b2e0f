"""How well this process's caches do. Threads count without a lock, so a count may slip by a few."""

from dataclasses import dataclass


@dataclass(slots=True)
class Counts:
    decisions: int = 0
    evaluated: int = 0  # the decisions for which Cedar was called
    evaluations: int = 0
    tables_read: int = 0


COUNTS = Counts()
