"""The record of every denial, and of every read of sensitive data."""

from collections.abc import Sequence
from dataclasses import dataclass

from dyeline.audit.trail import Act, record
from dyeline.model.access import Effect, Mask
from dyeline.model.viewer import Viewer
from dyeline.store.store import Store


@dataclass(frozen=True, slots=True)
class Read:
    """Some columns of one table, which one user asked for and which all had the same outcome."""

    user: str
    namespace: str
    table: str
    columns: Sequence[str]
    effect: Effect
    mask: Mask | None = None
    tags: Sequence[str] = ()  # the sensitive ones of those columns
    policies: Sequence[str] = ()
    purpose: str = ""
    asset: str | None = None  # its id, if it is known


@dataclass(frozen=True, slots=True)
class Access:
    """All that is to be recorded of one request."""

    via: str  # such as "authzen", "sql" or "trino"
    policy_version: int
    reads: Sequence[Read]


class Accesses:
    def __init__(self, store: Store) -> None:
        self._records = store.records

    def write(self, caller: Viewer, access: Access) -> None:
        """Returns once it is on disk. If it raises, no sensitive read may be allowed."""
        with self._records.write() as tx:
            record(tx, caller, Act("access.read", access.via, {"access": access}))

    def close(self) -> None:
        pass
