"""The decisions about a request that need no plan."""

from msgspec.structs import replace

from dyeline.audit.trail import Act, record
from dyeline.governance.privacy.cases import Case, Stage, case_with_id, save_case, secrets_of
from dyeline.governance.privacy.plans import Identifier
from dyeline.governance.privacy.requests.deadlines import day_of, deadline
from dyeline.governance.privacy.requests.history import note
from dyeline.governance.privacy.requests.register import forget_person
from dyeline.model.errors import ConflictError, NotFoundError
from dyeline.model.times import now
from dyeline.model.viewer import Viewer
from dyeline.store.database import Database, Transaction

_STANDING: dict[Stage, str] = {
    "unverified": "still needs the person's identity to be checked",
    "planned": "has had its identity check, and awaits approval",
    "running": "has been approved, and is running",
    "incomplete": "has been approved, and has run",
    "complete": "is complete",
    "refused": "was refused",
    "withdrawn": "was withdrawn",
}


def case_in(tx: Transaction, case_id: str, *stages: Stage) -> Case:
    case = case_with_id(tx, case_id)
    if case.stage not in stages:
        raise ConflictError(f"the request {case.id} {_STANDING[case.stage]}", stage=case.stage)
    return case


def person_of(tx: Transaction, case_id: str) -> tuple[Identifier, ...]:
    if secrets := secrets_of(tx, case_id):
        return secrets.identifiers
    raise NotFoundError("the request's identifiers have been destroyed")


def reveal(records: Database, officer: Viewer, case_id: str) -> tuple[Identifier, ...]:
    with records.write() as tx:
        record(tx, officer, Act("privacy.reveal", case_with_id(tx, case_id).id))
        return person_of(tx, case_id)


def extend(records: Database, officer: Viewer, case_id: str, months: int, reason: str) -> None:
    with records.write() as tx:
        case = case_with_id(tx, case_id)
        if not case.is_open:
            raise ConflictError(f"the request {case.id} is closed")
        if case.is_extended:
            raise ConflictError(f"the deadline has been extended once already, to {day_of(case.due_at)}")
        if case.due_at < now():
            raise ConflictError(f"the deadline passed on {day_of(case.due_at)}, and can only be extended before then")
        due_at = deadline(case.received_at, 1 + months)
        save_case(tx, replace(case, due_at=due_at, is_extended=True))
        note(tx, officer, case, "extended", reason, due=day_of(due_at))


def refuse(records: Database, officer: Viewer, case_id: str, reason: str) -> None:
    with records.write() as tx:
        case = case_in(tx, case_id, "unverified", "planned")
        note(tx, officer, case, "refused", reason)
        _close(tx, case, "refused")


def withdraw(records: Database, officer: Viewer, case_id: str, remark: str | None) -> None:
    with records.write() as tx:
        case = case_in(tx, case_id, "unverified", "planned")
        note(tx, officer, case, "withdrawn", remark)
        _close(tx, case, "withdrawn")


def _close(tx: Transaction, case: Case, stage: Stage) -> None:
    save_case(tx, replace(case, stage=stage, gaps=()))
    forget_person(tx, case.id)
    # Where a person was found says something of them, and no longer proves anything.
    tx.run("DELETE FROM privacy_outcomes WHERE request = :id", id=case.id)
