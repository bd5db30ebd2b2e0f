"""The watch over privacy requests' deadlines and exports."""

from dyeline.governance.privacy.requests.watching import destroy_expired_exports, warn_of_deadlines
from dyeline.model.times import now
from dyeline.server.follower import Follower
from dyeline.server.runtime import Runtime

_POLL_SECONDS = 300


def followers(runtime: Runtime) -> list[Follower]:
    records = runtime.store.records
    return [
        Follower("privacy deadlines", lambda: warn_of_deadlines(records, now()), _POLL_SECONDS),
        Follower("privacy exports", lambda: destroy_expired_exports(records, now()), _POLL_SECONDS),
    ]
