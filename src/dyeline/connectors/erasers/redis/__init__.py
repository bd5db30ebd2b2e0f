"""Erases keys from Redis, and from its dump and its append-only file."""

from dyeline.connectors.erasers.redis.eraser import RedisEraser

__all__ = ["RedisEraser"]
