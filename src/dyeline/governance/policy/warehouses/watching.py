"""Makes a driven source due as soon as any of its decisions changes."""

import time
from collections.abc import Callable

from dyeline.governance.policy.decider import Snapshot
from dyeline.governance.policy.warehouses import records
from dyeline.governance.policy.warehouses.decisions import Decisions
from dyeline.governance.policy.warehouses.records import Enforced
from dyeline.model.times import SECOND, now
from dyeline.store.projections import read_progress
from dyeline.store.store import Store


class Watcher:
    def __init__(self, store: Store, snapshot: Callable[[], Snapshot]) -> None:
        self._store, self._snapshot = store, snapshot
        self._checked: object = None
        self._rests_until = 0.0

    def check(self) -> None:
        """It rests for twice as long as it worked, since every event could have brought a tag."""
        if (began := time.monotonic()) < self._rests_until:
            return
        with self._store.records.read() as tx:
            driven = [it for it in records.all_enforced(tx) if _is_waiting(it)]
        if not driven:
            return
        with self._store.projections.read() as tx:
            progress = read_progress(tx)
        snapshot = self._snapshot()
        # The minute is for policies that read the time, and the few seconds of a change that has yet to show.
        moment = (progress, snapshot.version, snapshot.users, snapshot.grants, snapshot.directory.owners)
        seen = (*moment, snapshot.at // (60 * SECOND), [it.state.synced_at for it in driven])
        if seen != self._checked:
            settled = [self._check(it, snapshot) for it in driven]
            self._checked = seen if all(settled) else None
            self._rests_until = began + 3 * (time.monotonic() - began)

    def _check(self, it: Enforced, snapshot: Snapshot) -> bool:
        decisions = Decisions(snapshot, it.state.assets, it.settings.mapping(it.state.roles, snapshot.users, ()))
        if decisions.fingerprint() != it.state.fingerprint:
            with self._store.records.write() as tx:
                if records.enforced(tx, it.source) == it:
                    records.make_due(tx, it.source)
        return not decisions.awaits_tags


def _is_waiting(it: Enforced) -> bool:
    """One that has failed is tried again soon in any case."""
    return it.settings.mode == "drive" and it.state.error is None and (it.due_at is None or it.due_at > now())
