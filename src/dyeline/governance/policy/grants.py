"""Access that one user has for a time: by an approved request, or in an emergency."""

import json
from dataclasses import dataclass

from dyeline.store.database import Transaction


@dataclass(frozen=True, slots=True)
class Grant:
    user: str
    asset: str  # its id
    columns: frozenset[str]  # in lower case; empty for all
    is_emergency: bool
    until: int

    def covers(self, column: str) -> bool:
        """A column brings its nested fields."""
        name = column.lower()
        return not self.columns or name in self.columns or any(name.startswith(f"{it}.") for it in self.columns)


def grants_in_force(tx: Transaction, at: int) -> list[Grant]:
    sql = "SELECT user_id, asset, columns, is_emergency, until FROM access_requests WHERE until > :at"
    return [
        Grant(user, asset, frozenset(it.lower() for it in json.loads(columns)), bool(is_emergency), until)
        for user, asset, columns, is_emergency, until in tx.rows(sql, at=at)
    ]
