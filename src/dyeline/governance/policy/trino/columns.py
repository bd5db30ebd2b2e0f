"""A decision, by the columns that Trino sees: in lower case, and with nested fields as parts of a whole."""

from typing import NamedTuple

from dyeline.governance.policy.row_filters import columns_in
from dyeline.governance.policy.verdicts import strictest
from dyeline.model.access import TableDecision, Verdict


class Column(NamedTuple):
    verdict: Verdict
    type: str | None = None  # as the catalog has it
    tags: frozenset[str] = frozenset()


def columns_of(decision: TableDecision) -> dict[str, Column]:
    """Where several of the catalog's come to one of Trino's, the strictest holds."""
    found: dict[str, Column] = {}
    for column, verdict in zip(decision.table.columns, decision.verdicts, strict=True):
        own = column.name.lower()
        for name in {own, own.partition(".")[0]}:
            if other := found.get(name):
                found[name] = Column(strictest((other.verdict, verdict)), None, other.tags | column.tags)
            else:
                found[name] = Column(verdict, column.type if name == own else None, column.tags)
    if is_any_readable(found):
        # Trino counts the columns of a row filter as selected, so to deny one would deny the whole table.
        for name in found.keys() & {it for text in decision.row_filters for it in columns_in(text)}:
            if (verdict := found[name].verdict).effect == "deny":
                found[name] = found[name]._replace(verdict=Verdict("mask", "null", verdict.policies))
    return found


def is_any_readable(columns: dict[str, Column]) -> bool:
    return any(it.verdict.effect != "deny" for it in columns.values())
