"""What rewriting gives."""

from dataclasses import dataclass

from dyeline.model.access import Mask, TableDecision


class RefusedError(Exception):
    """The query is not fully understood. The message may quote its names, so it is not to be stored."""

    def __init__(self, reason: str, table: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.table = table  # the one at fault, if its name is certainly not a value


@dataclass(frozen=True, slots=True)
class Use:
    """What a query reads of one table."""

    decision: TableDecision
    columns: tuple[str, ...]  # with their nested fields
    masks: dict[str, Mask]  # as applied
    denied: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Rewritten:
    sql: str | None  # None if a column is denied
    uses: tuple[Use, ...]
