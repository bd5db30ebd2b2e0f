"""Access requests as they are stored. A row's `until` is what makes it a grant."""

from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from dyeline.governance.policy.grants import Grant
from dyeline.model.answers.access_requests import AccessState
from dyeline.model.times import DAY, FOREVER, SECOND
from dyeline.store.database import Transaction
from dyeline.store.log import encode

# An old reason is a poor ground for new access.
_PENDING_FOR = 30 * DAY


class Step(Struct, frozen=True):
    by: str
    at: int
    note: str = ""


class Request(Struct, frozen=True):
    id: str
    user: str
    asset: str  # its id
    columns: tuple[str, ...]  # empty for all
    reason: str
    length: int
    at: int
    is_emergency: bool = False
    purpose: str = ""
    outcome: Literal["pending", "approved", "refused", "withdrawn", "revoked"] = "pending"
    decision: Step | None = None
    end: Step | None = None
    until: int | None = None

    def state(self, at: int) -> AccessState:
        ends = {"pending": self.at + _PENDING_FOR, "approved": self.until or 0}.get(self.outcome, FOREVER)
        return self.outcome if at < ends else "expired"

    @property
    def seconds(self) -> int:
        return self.length // SECOND

    @property
    def grant(self) -> Grant:
        """What it gives, or would."""
        columns = frozenset(it.lower() for it in self.columns)
        return Grant(self.user, self.asset, columns, self.is_emergency, self.until or FOREVER)

    def includes(self, other: "Request") -> bool:
        is_alike = (self.user, self.asset, self.is_emergency) == (other.user, other.asset, other.is_emergency)
        return is_alike and (all(map(self.grant.covers, other.columns)) if other.columns else not self.columns)


_decode = msgspec.json.Decoder(Request).decode


def save(tx: Transaction, request: Request) -> None:
    tx.run(
        """INSERT INTO access_requests (number, id, user_id, asset, columns, is_emergency, until, body)
        SELECT coalesce(max(number), 0) + 1, :id, :user, :asset, :columns, :is_emergency, CAST(:until AS BIGINT), :body
        FROM access_requests WHERE 1 = 1
        ON CONFLICT (id) DO UPDATE SET until = excluded.until, body = excluded.body""",
        id=request.id,
        user=request.user,
        asset=request.asset,
        columns=encode(request.columns).decode(),
        is_emergency=int(request.is_emergency),
        # Another server's clock may be behind, and must not keep revoked access in force.
        until=request.until if request.outcome == "approved" else None,
        body=encode(request).decode(),
    )


def stored(tx: Transaction, request_id: str) -> Request | None:
    body = tx.value("SELECT body FROM access_requests WHERE id = :id", id=request_id.lower())
    return _decode(body) if body else None


def number_of(tx: Transaction, request_id: str) -> int | None:
    number: int | None = tx.value("SELECT number FROM access_requests WHERE id = :id", id=request_id)
    return number


def newest_first(tx: Transaction, user: str | None, before: int = FOREVER) -> Iterator[Request]:
    where = "number < :before" + " AND user_id = :user" * (user is not None)
    sql = f"SELECT number, body FROM access_requests WHERE {where} ORDER BY number DESC LIMIT 500"
    while rows := tx.rows(sql, before=before, user=user):
        yield from (_decode(body) for _, body in rows)
        before = rows[-1][0]
