"""Finding requests: by their deadlines, and by the fingerprints of their identifiers."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from dyeline.governance.privacy.cases import (
    Case,
    Outcome,
    Secrets,
    case_with_id,
    save_case,
    save_outcomes,
    save_secrets,
)
from dyeline.governance.privacy.identifiers import fingerprint
from dyeline.governance.privacy.plans import Identifier, Plan, Step
from dyeline.model.paging import unknown_cursor
from dyeline.model.times import now
from dyeline.store.database import Transaction

_BATCH = 500
_ENDED = ("complete", "refused", "withdrawn")


def fingerprints_of(tx: Transaction, person: Iterable[Identifier]) -> set[str]:
    return {fingerprint(tx.keys, it) for it in person}


def enrol(tx: Transaction, case_id: str, person: Iterable[Identifier]) -> None:
    sql = "INSERT INTO privacy_subjects (fingerprint, request) VALUES (:fingerprint, :id) ON CONFLICT DO NOTHING"
    tx.run_many(sql, ({"fingerprint": it, "id": case_id} for it in fingerprints_of(tx, person)))


def cases_of(tx: Transaction, person: Iterable[Identifier]) -> list[Case]:
    """Those that share an identifier with the person, the first received first."""
    return _with_fingerprints(tx, fingerprints_of(tx, person))


def others_beside(tx: Transaction, case_id: str) -> list[Case]:
    own = tx.values("SELECT fingerprint FROM privacy_subjects WHERE request = :id", id=case_id)
    return [case for case in _with_fingerprints(tx, own) if case.id != case_id]


def by_deadline(tx: Transaction, cursor: str | None = None, *, only_open: bool = False) -> Iterator[Case]:
    due_at, _, last = (cursor or "0 ").partition(" ")
    if not (due_at.isdecimal() and len(due_at) < 19):
        raise unknown_cursor()
    sql = f"""SELECT body FROM privacy_requests WHERE (due_at, id) > (:due_at, :last) AND NOT stage IN :ended
        ORDER BY due_at, id LIMIT {_BATCH}"""
    after = {"due_at": int(due_at), "last": last}
    while cases := _decoded(tx.values(sql, **after, ended=_ENDED if only_open else ())):
        yield from (case for case in cases if case.is_open or not only_open)
        after = {"due_at": cases[-1].due_at, "last": cases[-1].id}


def cursor_after(case: Case) -> str:
    return f"{case.due_at} {case.id}"


def planned_outcome(step: Step) -> Outcome:
    reason = step.obstacle or step.reason
    return Outcome(step.asset, step.name, step.action, step.found_by, step.comes_from, step.count, reason=reason)


def save_plan(tx: Transaction, case_id: str, person: tuple[Identifier, ...], plan: Plan) -> None:
    """In place of any plan before it, none of which has run."""
    save_secrets(tx, case_id, Secrets(person, plan))
    tx.run("DELETE FROM privacy_outcomes WHERE request = :id", id=case_id)
    save_outcomes(tx, case_id, map(planned_outcome, plan.steps))


def forget_person(tx: Transaction, case_id: str) -> None:
    """Only the fingerprints stay. Nothing more can be done for the request, so it is closed."""
    case = case_with_id(tx, case_id)
    save_case(tx, replace(case, closed_at=case.closed_at or now()))
    tx.run("DELETE FROM privacy_secrets WHERE request = :id", id=case_id)
    tx.run("DELETE FROM privacy_exports WHERE request = :id", id=case_id)


def _with_fingerprints(tx: Transaction, fingerprints: Iterable[str]) -> list[Case]:
    sql = (
        "SELECT body FROM privacy_requests WHERE id IN (SELECT request FROM privacy_subjects WHERE fingerprint IN :any)"
    )
    return sorted(_decoded(tx.values(sql, any=fingerprints)), key=lambda case: (case.received_at, case.id))


def _decoded(bodies: Iterable[str]) -> list[Case]:
    return [msgspec.json.decode(body, type=Case) for body in bodies]
