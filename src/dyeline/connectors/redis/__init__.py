"""Scans a Redis database, whose datasets are families of keys."""

from dyeline.connectors.redis.connector import Redis

__all__ = ["Redis"]
