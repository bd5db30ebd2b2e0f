"""A request from its receipt to its approval.

Planning reads other systems, so it is done before a transaction, which then checks the stage again.
"""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from dyeline.audit.trail import Act, record
from dyeline.governance.privacy.cases import Approval, Case, Right, Secrets, save_case, save_secrets, schedule
from dyeline.governance.privacy.planning.planner import Planner
from dyeline.governance.privacy.plans import Identifier, Plan
from dyeline.governance.privacy.requests.approvers import (
    may_act_alone,
    require_digest,
    require_review,
    why_not_approver,
)
from dyeline.governance.privacy.requests.deadlines import deadline
from dyeline.governance.privacy.requests.exports import hand_over, make_export
from dyeline.governance.privacy.requests.history import note
from dyeline.governance.privacy.requests.paperwork import case_in, person_of
from dyeline.governance.privacy.requests.recipients import notices_to_owners
from dyeline.governance.privacy.requests.register import cases_of, enrol, save_plan
from dyeline.governance.privacy.requests.watching import destroy_expired_exports
from dyeline.model.errors import ConflictError, ForbiddenError
from dyeline.model.times import now
from dyeline.model.viewer import Viewer
from dyeline.store.database import Transaction
from dyeline.store.notices import post
from dyeline.store.store import Store

Person = tuple[Identifier, ...]


def person_named(identifiers: Iterable[Identifier]) -> Person:
    """In one order, so that the plan's digest does not depend on how they were given."""
    return tuple(sorted(set(identifiers)))


@dataclass(frozen=True, slots=True)
class Application:
    right: Right
    person: Person
    received_at: int
    note: str | None = None
    identity_check: str | None = None  # how it was done, if it has been
    purge_now: bool = False


@dataclass(frozen=True, slots=True)
class Desk:
    store: Store
    planner: Planner
    get_going: Callable[[str], None]
    officer: Viewer
    second_approver: bool

    @property
    def acts_alone(self) -> bool:
        return may_act_alone(self.officer, second_approver=self.second_approver)

    def preview(self, person: Person, *, purge_now: bool) -> tuple[Plan, list[Case]]:
        """With the person's requests. It stores nothing."""
        with self.store.records.read() as tx:
            cases = cases_of(tx, person)
        return self.planner.plan(person, purge_now=purge_now), cases

    def open(self, asked: Application) -> str:
        destroy_expired_exports(self.store.records, now())  # which otherwise waits for a server
        plan = self.planner.plan(asked.person, purge_now=asked.purge_now) if asked.identity_check else None
        with self.store.records.write() as tx:
            if twin := next((it for it in cases_of(tx, asked.person) if it.is_open and it.right == asked.right), None):
                message = f"this person's request for {twin.right} {twin.id} is still open"
                raise ConflictError(message, hint=f"see `dyeline privacy show {twin.id}`", request=twin.id)
            case = self.receive(tx, asked)
            if plan and asked.identity_check:
                self.take_plan(tx, self.vouch(tx, case, asked.identity_check), asked.person, plan)
        return case.id

    def verify_identity(self, case_id: str, how: str) -> None:
        with self.store.records.read() as tx:
            case, person = case_in(tx, case_id, "unverified"), person_of(tx, case_id)
        plan = self.planner.plan(person, purge_now=case.purge_now)
        with self.store.records.write() as tx:
            self.take_plan(tx, self.vouch(tx, case_in(tx, case_id, "unverified"), how), person, plan)

    def plan_again(self, case_id: str) -> None:
        with self.store.records.read() as tx:
            case, person = case_in(tx, case_id, "planned"), person_of(tx, case_id)
        self._replace_plan(case, person, self.planner.plan(person, purge_now=case.purge_now))

    def approve(self, case_id: str, digest: str, *, accept_review: bool) -> None:
        with self.store.records.read() as tx:
            case, person = case_in(tx, case_id, "planned"), person_of(tx, case_id)
        if reason := why_not_approver(self.officer, case, second_approver=self.second_approver):
            raise ForbiddenError(reason, hint="sign in as that user, or use a token made with --user")
        plan = self.planner.plan(person, purge_now=case.purge_now)
        if plan.digest != digest:
            # Stored, so that the plan to review is the one that an approval will be compared with.
            self._replace_plan(case, person, plan)
        require_digest(plan, digest, request=case_id)
        require_review(plan, accept_review=accept_review)
        export = make_export(self.store, case, person, plan) if case.right == "access" else None
        with self.store.records.write() as tx:
            case = self.take_plan(tx, _unchanged(tx, case), person, plan)
            if export:
                hand_over(tx, self._approved(tx, case, plan), export)
            else:
                self.start(tx, case, plan)
        if not export:
            self.get_going(case_id)

    def receive(self, tx: Transaction, asked: Application) -> Case:
        kinds, due_at = tuple(sorted({it.kind for it in asked.person})), deadline(asked.received_at)
        case = Case(
            secrets.token_hex(6), asked.right, "unverified", asked.received_at, due_at, self.officer.name, kinds
        )
        case = replace(case, purge_now=asked.purge_now)
        save_case(tx, case)
        save_secrets(tx, case.id, Secrets(asked.person))
        enrol(tx, case.id, asked.person)
        note(tx, self.officer, case, "opened", asked.note, identifier_kinds=kinds)
        return case

    def vouch(self, tx: Transaction, case: Case, how: str) -> Case:
        note(tx, self.officer, case, "verified", how)
        return replace(case, verified_by=self.officer.name)

    def take_plan(self, tx: Transaction, case: Case, person: Person, plan: Plan) -> Case:
        case = replace(case, stage="planned", gaps=plan.gaps)
        save_case(tx, case)
        save_plan(tx, case.id, person, plan)
        return case

    def start(self, tx: Transaction, case: Case, plan: Plan) -> None:
        """Hands an erasure over to the saga. Call `get_going` once this is committed."""
        save_case(tx, replace(self._approved(tx, case, plan), stage="running"))
        schedule(tx, case.id, now())
        for notice in notices_to_owners(self.store, case, plan):
            post(tx, notice)

    def _approved(self, tx: Transaction, case: Case, plan: Plan) -> Case:
        reviewed = sum(1 for step in plan.steps if step.review)
        note(tx, self.officer, case, "approved", digest=plan.digest, datasets=len(plan.steps), reviewed=reviewed)
        return replace(case, approval=Approval(self.officer.name, now(), plan.digest))

    def _replace_plan(self, case: Case, person: Person, plan: Plan) -> None:
        with self.store.records.write() as tx:
            self.take_plan(tx, _unchanged(tx, case), person, plan)
            record(tx, self.officer, Act("privacy.plan", case.id, {"digest": plan.digest}))


def _unchanged(tx: Transaction, case: Case) -> Case:
    if case_in(tx, case.id, "planned") != case:
        raise ConflictError("someone changed the request meanwhile, so nothing was done", hint="try again")
    return case
