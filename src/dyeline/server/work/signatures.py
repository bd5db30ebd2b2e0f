"""Builds the signatures of each source that has opted in, after each of its scans."""

from dyeline.governance.privacy.planning.signatures import sign_due
from dyeline.server.follower import Follower
from dyeline.server.runtime import Runtime


def followers(runtime: Runtime) -> list[Follower]:
    return [Follower("signatures", lambda: sign_due(runtime.store), poll_seconds=5)]
