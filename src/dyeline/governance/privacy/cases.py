"""The stored privacy requests. What identifies the person is sealed apart, so that it can be destroyed."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from dyeline.governance.privacy.plans import Identifier, Plan
from dyeline.model.answers import privacy
from dyeline.model.erasure import Action, State
from dyeline.model.errors import NotFoundError, UnavailableError
from dyeline.model.names import AssetName
from dyeline.store.database import Transaction
from dyeline.store.log import encode

Right = privacy.Right
Stage = privacy.Stage


class Approval(Struct, frozen=True):
    by: str
    at: int
    digest: str  # of the plan


class Case(Struct, frozen=True, omit_defaults=True):
    """One request. It holds nothing of the person."""

    id: str
    right: Right
    stage: Stage
    received_at: int
    due_at: int
    opened_by: str
    identifier_kinds: tuple[str, ...]
    approval: Approval | None = None
    gaps: tuple[str, ...] = ()  # of the plan
    completed_at: int | None = None
    lookback_until: int | None = None
    reopenings: int = 0
    requesters: tuple[str, ...] = ()  # who opened it or chose how it purges, and so cannot be its second approver
    verified_by: str | None = None  # who checked the person's identity
    is_extended: bool = False
    purge_now: bool = False
    closed_at: int | None = None  # from when nothing more can be done for it, whatever its stage

    @property
    def is_open(self) -> bool:
        return self.stage != "complete" and self.closed_at is None


class Secrets(Struct, frozen=True):
    identifiers: tuple[Identifier, ...]
    plan: Plan | None = None


class Outcome(Struct, frozen=True, omit_defaults=True):
    """How one dataset stands in one request. It outlives the plan, and holds nothing of the person."""

    asset: str
    name: AssetName
    action: Action
    found_by: str = ""
    comes_from: tuple[str, ...] = ()
    rows: int | None = None
    state: State | None = None  # None until its step has run
    until: int | None = None  # of `hidden`
    reason: str | None = None  # why it is not purged
    examined: tuple[str, ...] = ()
    unexamined: tuple[str, ...] = ()
    erased_at: int | None = None
    verified_at: int | None = None


def case_with_id(tx: Transaction, case_id: str) -> Case:
    body = tx.value("SELECT body FROM privacy_requests WHERE id = :id", id=case_id)
    if body is None:
        raise NotFoundError("no privacy request has that id", hint="`dyeline privacy list` shows them")
    return msgspec.json.decode(body, type=Case)


def save_case(tx: Transaction, case: Case) -> None:
    tx.run(
        """INSERT INTO privacy_requests (id, stage, due_at, body) VALUES (:id, :stage, :due_at, :body)
        ON CONFLICT (id) DO UPDATE SET stage = :stage, due_at = :due_at, body = :body""",
        id=case.id,
        stage=case.stage,
        due_at=case.due_at,
        body=encode(case).decode(),
    )


def schedule(tx: Transaction, case_id: str, at: int | None) -> None:
    """When the saga should next work on it."""
    tx.run("UPDATE privacy_requests SET work_at = :at WHERE id = :id", id=case_id, at=at)


def secrets_of(tx: Transaction, case_id: str) -> Secrets | None:
    """None once they are destroyed."""
    sealed = tx.value("SELECT sealed FROM privacy_secrets WHERE request = :id", id=case_id)
    if sealed is None:
        return None
    if (content := tx.keys.unseal(sealed)) is None:
        raise UnavailableError("the request was encrypted with another secret key", hint="set DYELINE_SECRET_KEY to it")
    return msgspec.json.decode(content, type=Secrets)


def save_secrets(tx: Transaction, case_id: str, secrets: Secrets) -> None:
    tx.run(
        """INSERT INTO privacy_secrets (request, sealed) VALUES (:id, :sealed)
        ON CONFLICT (request) DO UPDATE SET sealed = :sealed""",
        id=case_id,
        sealed=tx.keys.seal(encode(secrets)),
    )


def outcomes_of(tx: Transaction, case_id: str) -> list[Outcome]:
    """In the order of the plan."""
    bodies = tx.values("SELECT body FROM privacy_outcomes WHERE request = :id ORDER BY place", id=case_id)
    return [msgspec.json.decode(body, type=Outcome) for body in bodies]


def save_outcomes(tx: Transaction, case_id: str, outcomes: Iterable[Outcome]) -> None:
    """A new one goes last."""
    tx.run_many(
        """INSERT INTO privacy_outcomes (request, asset, place, body)
        SELECT :id, :asset, coalesce(max(place), 0) + 1, :body FROM privacy_outcomes WHERE request = :id
        ON CONFLICT (request, asset) DO UPDATE SET body = excluded.body""",
        ({"id": case_id, "asset": it.asset, "body": encode(it).decode()} for it in outcomes),
    )
