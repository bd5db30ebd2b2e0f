"""A trigger may copy a row into another table as it is erased, which no plan can foresee."""

import re
from collections.abc import Iterator

from dyeline.connectors.erasers.databases.statements import MARK, Session, Sql
from dyeline.connectors.erasers.databases.store import Store
from dyeline.connectors.erasers.databases.tables import Table
from dyeline.connectors.erasers.traces import Traces

_TRIGGERS = f"SELECT sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = {MARK} COLLATE NOCASE"
_OTHER_TABLES = f"SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage AND name <> {MARK} COLLATE NOCASE"


def copies_by_triggers(store: Store, session: Session, table: Table, traces: Traces) -> Iterator[str]:
    """The tables that its triggers write to, and that hold a trace."""
    triggers = "\n".join(sql for (sql,) in session.rows(_TRIGGERS, table.name))
    for (name,) in session.rows(_OTHER_TABLES, table.name) if triggers and traces else ():
        if re.search(rf"\b(into|update)\W+{re.escape(name)}(?!\w)", triggers, re.IGNORECASE):
            rows = session.stream(Sql(f"SELECT * FROM {store.quoted(name)}"))
            if sum(traces.in_value(list(it)) for it in rows):
                yield name
