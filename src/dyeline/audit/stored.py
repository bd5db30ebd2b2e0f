"""Reads the trail from the database, whose rows may hold anything that a forger put there."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import msgspec

from dyeline.audit.lines import ACCESSES, CHANGES, Checkpoint, Head, Record, Unreadable, read_line
from dyeline.model.times import format_time
from dyeline.store.database import Database, Row, Transaction

# Each chain has a table of its own, and every checkpoint signs the heads of them all.
TABLES = {CHANGES: "audit", ACCESSES: "accesses"}

_COLUMNS = "number, at, actor, user_id, token_id, action, subject, detail, mac, hash"
_LOWEST, _HIGHEST = -(2**63), 2**63 - 1
_CHUNK = 2_000
_FILTERS = {
    "actor": ":actor IN (actor, user_id, token_id)",
    "action": "substr(action || '.', 1, length(:action) + 1) = :action || '.'",
    "subject": "replace(lower(subject), lower(:subject), '') <> lower(subject)",
    "since": "at >= :since",
    "until": "at < :until",
}


@dataclass(frozen=True, slots=True)
class Wanted:
    actor: str | None = None  # a name, a user or a token's id
    action: str | None = None  # such as "tag.set", or "tag" for all of its kind
    subject: str | None = None  # any part of it
    since: int | None = None
    until: int | None = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, "")}


def newest_first(records: Database, wanted: Wanted, before: int | None, limit: int) -> list[Record]:
    with records.read() as tx:
        return _select(tx, CHANGES, wanted, _LOWEST, before - 1 if before else _HIGHEST, limit, "DESC")


def records_from(tx: Transaction, chain: str, first: int, limit: int) -> list[Record]:
    return _select(tx, chain, Wanted(), first, _HIGHEST, limit)


def accesses_from(tx: Transaction, first: int, limit: int) -> list[Record]:
    """For hashing only: an access is stored in its canonical form, so its detail is left unparsed."""
    sql = f"SELECT {_COLUMNS} FROM accesses WHERE number >= :first ORDER BY number LIMIT :limit"
    return [_record(ACCESSES, row, msgspec.Raw) for row in tx.rows(sql, first=first, limit=limit)]


def last_access(tx: Transaction, up_to: int = _HIGHEST) -> tuple[Head, str]:
    """With its MAC."""
    sql = "SELECT number, hash, mac FROM accesses WHERE number <= :up_to ORDER BY number DESC LIMIT 1"
    number, hash_, mac = tx.row(sql, up_to=up_to) or (0, "", "")
    return Head(number, str(hash_)), str(mac)


def oldest_first(records: Database, chain: str, wanted: Wanted, last: int = _HIGHEST) -> Iterator[Record]:
    """Each chunk is read in a transaction of its own, so a slow reader holds none open."""
    first = _LOWEST
    while first <= last:
        with records.read() as tx:
            chunk = _select(tx, chain, wanted, first, last, _CHUNK)
        yield from chunk
        first = (chunk[-1].number if len(chunk) == _CHUNK else last) + 1


def last_sealed(tx: Transaction, chain: str, up_to: int = _HIGHEST) -> Head:
    sql = f"SELECT number, hash FROM {TABLES[chain]} WHERE number <= :up_to AND hash <> '' ORDER BY 1 DESC LIMIT 1"
    row = tx.row(sql, up_to=up_to)
    return Head(row[0], str(row[1])) if row else Head()


def last_checkpoint_number(tx: Transaction) -> int:
    return int(tx.value("SELECT max(number) FROM audit_checkpoints") or 0)


def checkpoint_at(tx: Transaction, number: int) -> Checkpoint | Unreadable:
    return _checkpoint(number, tx.value("SELECT body FROM audit_checkpoints WHERE number = :number", number=number))


def in_order(records: Database, accesses: Database | None = None) -> Iterator[Record | Checkpoint | Unreadable]:
    """All that is sealed now. Each checkpoint follows the records that it signs."""
    with records.read() as tx:
        last = last_checkpoint_number(tx)
        chains = {CHANGES: oldest_first(records, CHANGES, Wanted(), last_sealed(tx, CHANGES).number)}
    if accesses:
        chains[ACCESSES] = oldest_first(accesses, ACCESSES, Wanted())
    waiting = {chain: next(rest, None) for chain, rest in chains.items()}

    def up_to(chain: str, number: int) -> Iterator[Record]:
        while (found := waiting.get(chain)) and found.number <= number:
            yield found
            waiting[chain] = next(chains[chain], None)

    for checkpoint in _checkpoints(records, last):
        for chain, head in checkpoint.heads.items() if isinstance(checkpoint, Checkpoint) else ():
            yield from up_to(chain, head.number)
        yield checkpoint
    # A change is chained only as it is signed. An access is chained at once, so those that are left are merely pending.
    yield from up_to(CHANGES, _HIGHEST)


def _checkpoints(records: Database, last: int) -> Iterator[Checkpoint | Unreadable]:
    sql = f"SELECT number, body FROM audit_checkpoints WHERE number BETWEEN :first AND :last ORDER BY 1 LIMIT {_CHUNK}"
    first = _LOWEST
    while first <= last:
        with records.read() as tx:
            rows = tx.rows(sql, first=first, last=last)
        yield from (_checkpoint(*row) for row in rows)
        first = (rows[-1][0] if rows else last) + 1


def _checkpoint(number: int, body: str) -> Checkpoint | Unreadable:
    what = f"checkpoint {number}"
    line = read_line(body, what)
    return line if isinstance(line, Checkpoint) and line.number == number else Unreadable(what)


def _select(
    tx: Transaction, chain: str, wanted: Wanted, first: int, last: int, limit: int, order: str = "ASC"
) -> list[Record]:
    given = wanted.given()
    where = " AND ".join(["number BETWEEN :first AND :last", *(_FILTERS[name] for name in given)])
    sql = f"SELECT {_COLUMNS} FROM {TABLES[chain]} WHERE {where} ORDER BY number {order} LIMIT :limit"
    return [_record(chain, row, _detail) for row in tx.rows(sql, first=first, last=last, limit=limit, **given)]


def _record(chain: str, row: Row, read_detail: Callable[[str], Any]) -> Record:
    number, at, *texts = row
    # SQLite keeps a value of any type in any column.
    plain: list[Any] = [text if text is None else str(text) for text in texts]
    actor, user, token, action, subject, detail, mac, hash_ = plain
    return Record(chain, number, time_of(at), actor, user, token, action, subject, read_detail(detail), mac, hash_)


def time_of(at: Any) -> str:
    try:
        return format_time(at)
    except (TypeError, OverflowError):
        return f"unreadable: {at!r}"


def _detail(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return {"unreadable": text}
