"""Masks and row filters as text in a target's SQL."""

from collections.abc import Iterable

from sqlglot import ErrorLevel, exp
from sqlglot.errors import SqlglotError

from dyeline.governance.policy.exports.notes import Notes
from dyeline.governance.policy.exports.standing import Reading
from dyeline.model.access import GuardedColumn, GuardedTable, Mask, Verdict
from dyeline.model.errors import BadInputError
from dyeline.sql.masks import row_condition


def condition_of(reading: Reading, columns: Iterable[GuardedColumn], dialect: str) -> exp.Expr | None:
    """None if it needs another column than these, or cannot be written in the dialect."""
    try:
        condition = row_condition(reading.row_filters, (it.name for it in columns), dialect)
        condition.sql(dialect, unsupported_level=ErrorLevel.RAISE)
    except (BadInputError, SqlglotError):
        return None
    return condition


def note_stand_in(applied: Mask, verdict: Verdict, table: GuardedTable, column: GuardedColumn, notes: Notes) -> None:
    if applied != verdict.mask:
        reason = f"the mask {verdict.mask} cannot be written for this column's type: {applied} stands in for it"
        notes.add(reason, table, column.name, verdict.policies)
