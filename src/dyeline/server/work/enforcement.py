"""Compares each warehouse's grants with the policies when that is due."""

from dyeline.governance.policy.warehouses.syncer import Syncer
from dyeline.governance.policy.warehouses.watching import Watcher
from dyeline.server.follower import Follower
from dyeline.server.runtime import Runtime

# So that one slow warehouse does not hold up a revocation in another.
_SYNCS_AT_ONCE = 3


def followers(runtime: Runtime) -> list[Follower]:
    syncer, watcher = Syncer(runtime.store, runtime.decider.snapshot), Watcher(runtime.store, runtime.decider.snapshot)
    syncing = [Follower(f"grants {it}", syncer.sync_one_due, poll_seconds=1) for it in range(_SYNCS_AT_ONCE)]
    return [Follower("driven grants", watcher.check, poll_seconds=1), *syncing]
