"""What Trino is to do to a table for one user, in the terms of its file rules."""

import re
from typing import NamedTuple

from dyeline.governance.policy.trino.cohorts import STAND_IN
from dyeline.governance.policy.trino.columns import columns_of, is_any_readable
from dyeline.governance.policy.trino.expressions import dialect_of, filter_sql, mask_sql
from dyeline.model.access import TableDecision, Verdict
from dyeline.model.errors import BadInputError

# Connectors add these unasked. They show partitions' values, or the whole message or document.
_HIDDEN_COLUMNS = ("$partition", "$path", "_headers", "_key", "_message", "_source", "_value")
_STAND_INS_ID = re.compile(rf"'{STAND_IN}\d+'")


class Treatment(NamedTuple):
    denied: tuple[str, ...]
    masks: tuple[tuple[str, str], ...]  # by column
    row_filter: str | None


class Treatments:
    def __init__(self, mask_key: bytes) -> None:
        self._mask_key = mask_key
        self._table_id = ""
        self._of_table: dict[tuple[tuple[Verdict, ...], tuple[str, ...]], Treatment | None] = {}

    def of(self, decision: TableDecision) -> Treatment | None:
        """None if nothing may be read. Most users of a table come to the same, so the last table's are kept."""
        if decision.table.id != self._table_id:
            self._table_id, self._of_table = decision.table.id, {}
        key = decision.verdicts, decision.row_filters
        if key not in self._of_table:
            self._of_table[key] = self._worked_out(decision)
        return self._of_table[key]

    def _worked_out(self, decision: TableDecision) -> Treatment | None:
        columns, dialect = columns_of(decision), dialect_of(decision.table.name.namespace)
        if not is_any_readable(columns):
            return None
        try:
            row_filter = filter_sql(decision.row_filters, columns)
        except BadInputError:
            return None
        denied = [name for name, it in columns.items() if it.verdict.effect == "deny"]
        masks = [
            (name, mask_sql(name, it.type, dialect, it.verdict.mask, self._mask_key))
            for name, it in columns.items()
            if it.verdict.mask
        ]
        if denied or masks:
            denied += [it for it in _HIDDEN_COLUMNS if it not in columns]
        row_filter = row_filter and _STAND_INS_ID.sub("current_user", row_filter)
        return Treatment(tuple(sorted(denied)), tuple(sorted(masks)), row_filter)
