"""Searches the trail of accesses. It has no index but time, since each would slow every decision."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from dyeline.audit.accesses import Read
from dyeline.audit.stored import time_of
from dyeline.model.access import Effect
from dyeline.model.answers.audit import RecordedRead
from dyeline.model.tags import SENSITIVE, with_parents
from dyeline.model.times import BEGINNING, FOREVER
from dyeline.store.database import Database, Row

# Each stretch is read in a transaction of its own, so that a long search never keeps the journal from being emptied.
_STRETCH = 2_000


@dataclass(frozen=True, slots=True)
class WantedReads:
    user: str | None = None
    asset: str | None = None  # its id
    tag: str | None = None  # "pii" finds "pii.email" too
    effect: Effect | None = None
    purpose: str | None = None
    since: int | None = None
    until: int | None = None
    former_ids: frozenset[str] = frozenset()  # of the assets that were merged into `asset`

    def fits(self, read: Read) -> bool:
        pairs = (self.user, read.user), (self.effect, read.effect), (self.purpose, read.purpose)
        return (
            all(wanted in (None, found) for wanted, found in pairs)
            and (self.asset in (None, read.asset) or read.asset in self.former_ids)
            and (self.tag is None or any(self.tag in with_parents(it) for it in read.tags))
        )


class _Detail(msgspec.Struct):
    policy_version: int
    reads: list[Read]


_decode = msgspec.json.Decoder(_Detail).decode


def numbers_of(accesses: Database, wanted: WantedReads) -> range:
    """The records that may be of the wanted time. Servers' clocks differ, so numbers are not quite in its order."""
    with accesses.read() as tx:
        if wanted.since is None and wanted.until is None:
            first, last = 1, tx.value("SELECT max(number) FROM accesses")
        else:
            # Without the sums, the planner would walk the table from its ends rather than use the index.
            sql = "SELECT min(number + 0), max(number + 0) FROM accesses WHERE at >= :since AND at < :until"
            first, last = tx.rows(sql, **_times(wanted))[0]
    return range(first or 1, (last or 0) + 1)


def recorded_reads(accesses: Database, wanted: WantedReads, numbers: range) -> Iterator[RecordedRead]:
    """Newest first, of all assets, hidden or not."""
    hints = {f"hint{place}": it for place, it in enumerate(_hints(wanted))}
    sql = f"""SELECT number, at, actor, token_id, subject, detail FROM accesses
        WHERE number BETWEEN :first AND :last AND at + 0 >= :since AND at + 0 < :until
        {"".join(f" AND detail LIKE :{it}" for it in hints)} ORDER BY number DESC"""
    last: int | None = numbers.stop - 1
    while last is not None and last >= numbers.start:
        first = max(last - _STRETCH + 1, numbers.start)
        with accesses.read() as tx:
            rows = tx.rows(sql, first=first, last=last, **_times(wanted), **hints)
            last = tx.value("SELECT max(number) FROM accesses WHERE number < :first", first=first)
        for row in rows:
            yield from _reads_in(row, wanted)


def _times(wanted: WantedReads) -> dict[str, int]:
    since, until = wanted.since, wanted.until
    return {"since": BEGINNING if since is None else since, "until": FOREVER if until is None else until}


def _hints(wanted: WantedReads) -> Iterator[str]:
    """Patterns that let the database pass over most records unparsed. They may match too much, but never too little."""
    asset = None if wanted.former_ids else wanted.asset
    fields = {"user": wanted.user, "asset": asset, "effect": wanted.effect, "purpose": wanted.purpose}
    texts = [f'"{name}":{msgspec.json.encode(it).decode()}' for name, it in fields.items() if it is not None]
    if wanted.tag not in (None, SENSITIVE):
        texts.append(msgspec.json.encode(wanted.tag).decode()[:-1])
    return ("%" + re.sub(r"[\\%]", "_", it[:200]) + "%" for it in texts)


def _reads_in(row: Row, wanted: WantedReads) -> Iterator[RecordedRead]:
    number, at, caller, token, via, text = row
    try:
        detail = _decode(str(text))
    except (msgspec.DecodeError, RecursionError):
        return  # it was tampered with, which verification reports
    for place, read in enumerate(detail.reads):
        if wanted.fits(read):
            yield {
                "number": number,
                "place": place,
                "at": time_of(at),
                "user": read.user,
                "purpose": read.purpose or None,
                "asset": read.asset,
                "namespace": read.namespace,
                "table": read.table,
                "columns": list(read.columns),
                "tags": list(read.tags),
                "effect": read.effect,
                "mask": read.mask,
                "policies": list(read.policies),
                "policy_version": detail.policy_version,
                "via": str(via),
                "caller": str(caller),
                "token": token and str(token),
            }
