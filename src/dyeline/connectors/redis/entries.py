"""Reads keys of every type as rows, in pipelines, and large ones a page at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import redis

from dyeline.connectors.documents import VALUE, as_members, fields_of, text_or_bytes
from dyeline.connectors.redis.families import Family, as_name
from dyeline.model.rows import Row

_PAGE = 500
_SCANS = {"hash": "hscan", "set": "sscan", "zset": "zscan"}
_READABLE = ("string", "list", "stream", *_SCANS)


@dataclass(frozen=True, slots=True, repr=False)
class Entry:
    key: bytes
    type: str
    content: Any  # as Redis gave it; None for a module's type
    row: Row

    @property
    def is_decoded(self) -> bool:
        return self.type in _READABLE and not _has_bytes(self.row)


def read_entries(client: Any, family: Family, keys: Sequence[bytes], *, whole: bool = True) -> Iterator[Entry]:
    """Leaves out the keys that have gone meanwhile."""
    pipeline = client.pipeline(transaction=False)
    for key in keys:
        pipeline.type(key)
    typed = [(key, kind.decode()) for key, kind in zip(keys, pipeline.execute(), strict=True) if kind != b"none"]
    readable = [(key, kind) for key, kind in typed if kind in _READABLE]
    for key, kind in readable:
        _ask(pipeline, key, kind, 0)
    replies = dict(zip(readable, pipeline.execute(raise_on_error=False), strict=True))
    for key, kind in typed:
        reply = replies.get((key, kind))
        if isinstance(reply, redis.ResponseError) and "WRONGTYPE" in str(reply):
            yield from read_entries(client, family, [key], whole=whole)
        elif isinstance(reply, Exception):
            raise reply
        elif kind not in _READABLE:
            yield Entry(key, kind, None, family.parts(key) or {})
        elif (content := _content(client, key, kind, reply, whole=whole)) is not None:
            yield Entry(key, kind, content, _fields(kind, content) | (family.parts(key) or {}))


def _ask(client: Any, key: bytes, kind: str, place: Any) -> Any:
    match kind:
        case "string":
            return client.get(key)
        case "list":
            return client.lrange(key, place, place + _PAGE - 1)
        case "stream":
            return client.xrange(key, place or "-", count=_PAGE)
    return getattr(client, _SCANS[kind])(key, place, count=_PAGE)


def _content(client: Any, key: bytes, kind: str, reply: Any, *, whole: bool) -> Any:
    if kind == "string":
        return reply
    items: list[Any] = []
    while True:
        place, page = reply if kind in _SCANS else (0, reply)
        items += page.items() if kind == "hash" else page
        if kind not in _SCANS and len(page) == _PAGE:
            place = len(items) if kind == "list" else b"(" + page[-1][0]
        if not (place and whole):
            return items if items or place or kind == "stream" else None
        reply = _ask(client, key, kind, place)


def _fields(kind: str, content: Any) -> dict[str, object]:
    match kind:
        case "string":
            return fields_of(content, VALUE)
        case "hash":
            return {as_name(name): text_or_bytes(value) for name, value in content}
        case "stream":
            return as_members(_fields("hash", fields.items()) for _, fields in content)
        case "zset":
            return as_members(text_or_bytes(member) for member, _ in content)
    return as_members(map(text_or_bytes, content))


def _has_bytes(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_bytes, value.values() if isinstance(value, dict) else value))
    return isinstance(value, bytes)
