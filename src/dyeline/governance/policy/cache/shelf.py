"""The tables that have been asked about, kept until their assets change."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from dyeline.governance.policy.cache.counts import COUNTS
from dyeline.governance.policy.cache.memo import Memo
from dyeline.governance.policy.cache.patience import Patience
from dyeline.governance.policy.tables import Numbered, W, Wanted, look_up
from dyeline.graph.queries.finding import Reference
from dyeline.model.access import GuardedTable
from dyeline.store.database import Database, Transaction
from dyeline.store.projections import Progress, read_progress

_COLUMNS_KEPT = 3_000_000


class Shelved(NamedTuple):
    number: int
    table: GuardedTable | None
    known_at: int
    is_lasting: bool  # the reference goes on meaning this asset until the asset itself changes


class Shelf:
    """For one generation of the projections, and one set of aliases."""

    def __init__(self, projections: Database, basis: object, known_at: int) -> None:
        self._projections = projections
        self._basis = basis
        self._known_at = known_at
        # Changes are noted and nothing is evicted, so a slow read cannot put back what a change has ended.
        self._changed_at: dict[int, int] = {}
        self._kept: Memo[Reference | Wanted, Shelved] = Memo(_COLUMNS_KEPT, _weight)
        self._patience = Patience()

    @classmethod
    def following(cls, before: "Shelf | None", projections: Database, tx: Transaction, progress: Progress) -> "Shelf":
        basis = progress.generation, tx.row("SELECT count(*), count(undone_at) FROM aliases")
        if before is None or before._basis != basis or before._known_at > progress.known_at:
            return cls(projections, basis, progress.known_at)
        sql = "SELECT number, changed_at FROM assets WHERE changed_at > :since"
        before._changed_at.update(tx.rows(sql, since=before._known_at))
        before._known_at = progress.known_at
        return before

    def get(self, wanted: Reference | Wanted) -> Shelved | None:
        kept = self._kept[wanted]
        if kept is None:
            return None
        changed_at = self._changed_at.get(kept.number, 0) if kept.is_lasting else self._known_at
        return kept if changed_at <= kept.known_at else None

    def fetch(self, wanted: Iterable[W]) -> dict[W, Shelved]:
        work = partial(self._fetch, set(wanted))
        return self._patience.run(work) if self._projections.is_postgres else work()

    def _fetch(self, wanted: set[W]) -> dict[W, Shelved]:
        with self._projections.read() as tx:
            known_at, found = read_progress(tx).known_at, look_up(tx, wanted)
        COUNTS.tables_read += len(wanted)
        return {it: self._keep(it, found.get(it), known_at) for it in wanted}

    def _keep(self, wanted: Reference | Wanted, found: Numbered | None, known_at: int) -> Shelved:
        if found is None:
            return self._kept.put(wanted, Shelved(0, None, known_at, is_lasting=False))
        # An ending becomes ambiguous when another asset appears.
        is_whole = wanted.namespace and (not wanted.by_ending or wanted.name == found.table.name.name)
        return self._kept.put(wanted, Shelved(*found, known_at, bool(wanted.id or is_whole)))


def _weight(wanted: Reference | Wanted, kept: Shelved) -> int:
    """In columns. A caller may ask for a name of any length."""
    return 10 + len(repr(wanted)) // 100 + (len(kept.table.columns) if kept.table else 0)
