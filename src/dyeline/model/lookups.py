"""The port through which a token is traced back to its value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from dyeline.model.access import GuardedColumn, GuardedTable


@dataclass(frozen=True, slots=True)
class TokenSearch:
    table: GuardedTable
    column: GuardedColumn
    tokens: Sequence[str]
    row_filters: Sequence[str]  # in generic SQL; only rows that meet all are searched
    key: bytes = field(repr=False)  # of the masks


class TokenFinder(Protocol):
    def values_behind(self, search: TokenSearch) -> Mapping[str, Sequence[str]]:
        """By token, the column's values as text. They are passed on and never stored."""
