"""The record of every denial, and of every read of sensitive data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from dyeline.audit import stored
from dyeline.audit.batches import Batches
from dyeline.audit.lines import ACCESSES, Head, Record
from dyeline.audit.trail import mac_key
from dyeline.model.access import Effect, Mask
from dyeline.model.redaction import without_credentials
from dyeline.model.times import format_time, now
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction
from dyeline.store.store import Store

_ACTION = "data.read"
_LONGEST_TEXT = 2_000
_INSERT = """INSERT INTO accesses (number, at, actor, user_id, token_id, action, subject, detail, mac, hash)
    VALUES (:number, :at, :actor, :user, :token, :action, :subject, :detail, :mac, :hash)"""

_canonical = msgspec.json.Encoder(order="sorted").encode
_Entry = tuple[Viewer, str, bytes]  # the caller, the way that they came, and the record's detail


@dataclass(frozen=True, slots=True)
class Read:
    """Some columns of one table, which one user asked for and which all had the same outcome."""

    user: str
    namespace: str
    table: str
    columns: Sequence[str]
    effect: Effect
    mask: Mask | None = None
    tags: Sequence[str] = ()  # the sensitive ones of those columns
    policies: Sequence[str] = ()
    purpose: str = ""
    asset: str | None = None  # its id, if it is known


@dataclass(frozen=True, slots=True)
class Access:
    """All that is to be recorded of one request."""

    via: str  # such as "authzen", "sql" or "trino"
    policy_version: int
    reads: Sequence[Read]


class Accesses:
    """Any number of these may write, in any processes."""

    def __init__(self, store: Store) -> None:
        self._mac_key = mac_key(store.keys)
        self._batches: Batches[_Entry] = Batches(store.accesses, self._append)

    def write(self, caller: Viewer, access: Access) -> None:
        """Returns once it is on disk. If it raises, as it does after a few seconds, allow no sensitive read."""
        self._batches.write((caller, access.via, _detail(access)))

    async def written(self, caller: Viewer, access: Access) -> None:
        """As `write`, without holding up the event loop or a thread."""
        await self._batches.written((caller, access.via, _detail(access)))

    def close(self) -> None:
        self._batches.close()

    def _append(self, tx: Transaction, entries: Sequence[_Entry]) -> None:
        head, mac = stored.last_access(tx)
        time = format_time(at := now())
        for caller, via, detail in entries:
            who = caller.name, caller.user, caller.token
            record = Record(ACCESSES, head.number + 1, time, *who, _ACTION, via, msgspec.Raw(detail))
            mac = record.mac_after(mac, self._mac_key)
            head = Head(record.number, replace(record, mac=mac).hash_after(head.hash))
            row = msgspec.structs.asdict(record) | {"at": at, "detail": detail.decode(), "mac": mac, "hash": head.hash}
            tx.defer(_INSERT, **row)


def _detail(access: Access) -> bytes:
    reads = [
        {
            "asset": it.asset,
            "columns": _all_fit_to_keep(it.columns),
            "effect": it.effect,
            "mask": it.mask,
            "namespace": _fit_to_keep(it.namespace),
            "policies": list(it.policies),
            "purpose": _fit_to_keep(it.purpose),
            "table": _fit_to_keep(it.table),
            "tags": list(it.tags),
            "user": _fit_to_keep(it.user),
        }
        for it in access.reads
    ]
    return _canonical({"policy_version": access.policy_version, "reads": reads})


def _fit_to_keep(text: str) -> str:
    """Callers may name anything, and nothing can be taken out of the trail again."""
    return _remembered(text) if len(text) <= _LONGEST_TEXT else f"{_scrubbed(text)[: _LONGEST_TEXT - 1]}…"


def _all_fit_to_keep(texts: Sequence[str]) -> list[str]:
    return list(map(_remembered if max(map(len, texts), default=0) <= _LONGEST_TEXT else _fit_to_keep, texts))


def _scrubbed(text: str) -> str:
    return without_credentials(text).replace("\0", "\ufffd").encode(errors="replace").decode()


_remembered = lru_cache(maxsize=16_384)(_scrubbed)
