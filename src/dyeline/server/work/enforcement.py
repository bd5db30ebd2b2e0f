"""Compares each warehouse's grants with the policies when that is due."""

from dyeline.server.follower import Follower
from dyeline.server.runtime import Runtime


def followers(runtime: Runtime) -> list[Follower]:
    return []
