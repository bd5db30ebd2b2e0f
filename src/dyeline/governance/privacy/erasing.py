"""`dyeline erase --yes`: one call that takes a person's erasure as far as the caller may, from wherever it stands."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from dyeline.audit.trail import Act, record
from dyeline.governance.privacy.cases import Case, outcomes_of, secrets_of
from dyeline.governance.privacy.plans import Plan, Step
from dyeline.governance.privacy.requests.approvers import require_digest, require_review
from dyeline.governance.privacy.requests.desk import Application, Desk, Person
from dyeline.governance.privacy.requests.paperwork import person_of
from dyeline.governance.privacy.requests.register import cases_of, enrol
from dyeline.governance.privacy.saga.progress import memories_of, standings_of
from dyeline.governance.privacy.saga.steering import Steering
from dyeline.graph.queries.catalog import Catalog
from dyeline.model.errors import ConflictError
from dyeline.model.rows import Match
from dyeline.model.times import now
from dyeline.store.database import Transaction

_VOUCHED = "Vouched for by whoever ran `dyeline erase --yes`"
_CHANGING = ("delete", "anonymise")


@dataclass(frozen=True, slots=True)
class Order:
    person: Person
    digest: str | None = None
    purge_now: bool = False
    accept_review: bool = False


def erase(desk: Desk, catalog: Catalog, order: Order) -> str:
    """The id of the request to follow. Unfinished ones are carried on, and what they do not cover gets a new one."""
    plan = desk.planner.plan(order.person, purge_now=order.purge_now)
    with desk.store.records.write() as tx:
        cases = [case for case in cases_of(tx, order.person) if case.right == "erasure"]
        waiting = next((case for case in cases if case.stage in ("unverified", "planned")), None)
        unfinished = [case for case in cases if case.stage in ("running", "incomplete") and secrets_of(tx, case.id)]
        same = [case for case in cases if case.approval and case.approval.digest == order.digest]
        if waiting or not (unfinished or same) or not _is_covered(tx, order.person, plan, unfinished or same):
            followed = _request(tx, desk, order, plan, waiting)
        else:
            require_digest(plan, None if same else order.digest)
            followed = (unfinished or same)[-1]
        for case in unfinished:
            steering = Steering(tx, catalog, case.id)
            steering.resume(purge_now=order.purge_now and not case.purge_now, second_approver=desk.second_approver)
            if desk.acts_alone and order.digest in (None, plan.digest):
                _approve_stopped(tx, steering, case.id, order, plan)
    desk.get_going(followed.id)
    return followed.id


def _request(tx: Transaction, desk: Desk, order: Order, plan: Plan, waiting: Case | None) -> Case:
    require_digest(plan, order.digest)
    if waiting:
        case = _taken_over(tx, desk, order, waiting)
    else:
        case = desk.receive(tx, Application("erasure", order.person, now(), purge_now=order.purge_now))
    case = desk.take_plan(tx, case if case.verified_by else desk.vouch(tx, case, _VOUCHED), order.person, plan)
    if desk.acts_alone:
        require_review(plan, accept_review=order.accept_review)
        desk.start(tx, case, plan)
    elif waiting:
        record(tx, desk.officer, Act("privacy.plan", case.id, {"digest": plan.digest}))
    return case


def _taken_over(tx: Transaction, desk: Desk, order: Order, case: Case) -> Case:
    known = person_of(tx, case.id)
    if not set(known) <= set(order.person):
        message = f"this person's request {case.id} is open, and has identifiers that were not given here"
        raise ConflictError(message, hint=f"see `dyeline privacy show {case.id}`", request=case.id)
    if (known, case.purge_now) == (order.person, order.purge_now):
        return case
    enrol(tx, case.id, order.person)
    kinds, requesters = tuple(sorted({it.kind for it in order.person})), (*case.requesters, desk.officer.name)
    return replace(case, identifier_kinds=kinds, purge_now=order.purge_now, requesters=requesters)


def _approve_stopped(tx: Transaction, steering: Steering, case_id: str, order: Order, plan: Plan) -> None:
    """The steps that the saga found later and would not run unasked, if the plan approved now has the same."""
    counts = {step.asset: step.count for step in plan.steps}
    for asset, standing in standings_of(tx, case_id).items():
        rows = standing.progress.stopped_at_rows
        if rows is not None and rows == counts.get(asset):
            require_review(plan, accept_review=order.accept_review)
            steering.approve(asset, rows, second_approver=False)


def _is_covered(tx: Transaction, person: Person, plan: Plan, cases: list[Case]) -> bool:
    """Whether these requests will erase all that the plan would. A complete one will erase nothing more."""
    kept = [(case, secrets) for case in cases if (secrets := secrets_of(tx, case.id))]
    plans = [it.plan for case, it in kept if it.plan and case.is_open and not _spares(tx, case, plan)]
    steps = [step for it in plans for step in it.steps]
    wanted = {key for step in plan.steps if step.count or step.mentions for key in _keys(step)}
    known = {identifier for _, it in kept for identifier in it.identifiers}
    return known.issuperset(person) and wanted <= {key for step in steps for key in _keys(step)}


def _spares(tx: Transaction, case: Case, plan: Plan) -> bool:
    """A request takes rows that turn up in a root which it has erased for a new account, and leaves them alone."""
    erased = {it.asset for it in outcomes_of(tx, case.id) if it.erased_at}
    roots = (it for it in plan.steps if it.action in _CHANGING and not it.comes_from and it.asset in erased)
    # A stream shows the old rows until it is compacted.
    is_refilled = any(it.count and it.name.platform.kind != "stream" for it in roots)
    return is_refilled or any(it.has_returned for it in memories_of(tx, case.id).values())


def _keys(step: Step) -> Iterator[tuple[object, ...]]:
    selections = (step.rows, *(it.rows for it in step.mentions)) if step.action in _CHANGING else ()
    matches = (it for rows in selections if rows for it in rows.any_of if isinstance(it, Match))
    return ((step.asset, it.columns, key) for it in matches for key in it.wanted)
