"""Anonymises one key. It keeps its time to live, and its other fields stay as they were written."""

from collections.abc import Sequence
from typing import Any

import msgspec

from dyeline.connectors.documents import MEMBERS, VALUE, picked
from dyeline.connectors.redis.entries import Entry
from dyeline.connectors.redis.families import as_name
from dyeline.model.errors import BadInputError

_NULL = msgspec.Raw(b"null")


def blank(transaction: Any, entry: Entry, columns: Sequence[str]) -> None:
    filled = [name for name, value in picked(entry.row, columns).items() if value not in (None, [])]
    if not filled:
        return
    if any(MEMBERS in it.split(".") for it in filled):
        raise BadInputError("the members of a key cannot be anonymised", hint="delete the key")
    if entry.type == "hash":
        transaction.hdel(entry.key, *(name for name, _ in entry.content if as_name(name) in filled))
    elif VALUE in filled:
        transaction.set(entry.key, b"", keepttl=True)
    else:
        document = msgspec.Raw(entry.content.strip())
        try:
            for path in filled:
                document = _without(document, path)
        except msgspec.DecodeError:
            raise BadInputError("a key is not strict JSON, so it cannot be rewritten", hint="delete the key") from None
        transaction.set(entry.key, bytes(document), keepttl=True)


def _without(document: msgspec.Raw, path: str) -> msgspec.Raw:
    opening = bytes(document)[:1]
    if opening == b"[":
        items = msgspec.json.decode(document, type=list[msgspec.Raw])
        return msgspec.Raw(msgspec.json.encode([_without(it, path) for it in items]))
    if opening != b"{":
        return document
    fields = msgspec.json.decode(document, type=dict[str, msgspec.Raw])
    first, _, rest = path.partition(".")
    if path in fields:
        fields[path] = _NULL
    elif first in fields:
        fields[first] = _without(fields[first], rest)
    return msgspec.Raw(msgspec.json.encode(fields))
