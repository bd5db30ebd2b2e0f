"""Requests and plans as an officer sees them: without the person, and without the names of hidden assets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dyeline.governance.privacy.cases import Case, Outcome, Right, Stage, case_with_id, outcomes_of, secrets_of
from dyeline.governance.privacy.plans import Plan, Step
from dyeline.governance.privacy.requests.approvers import why_not_approver
from dyeline.governance.privacy.requests.history import history_of
from dyeline.governance.privacy.requests.register import by_deadline, cursor_after, others_beside, planned_outcome
from dyeline.governance.privacy.requests.veil import Veil
from dyeline.governance.privacy.sight import cards_by_id
from dyeline.graph.queries.catalog import Catalog
from dyeline.model.answers.catalog import Page
from dyeline.model.answers.privacy import PrivacyDataset, PrivacyExport, PrivacyPlan, PrivacyRequest, PrivacyRequestCard
from dyeline.model.paging import first_page
from dyeline.model.times import format_bound, format_time, now
from dyeline.store.database import Transaction


@dataclass(frozen=True, slots=True)
class Wanted:
    is_open: bool | None = None
    right: Right | None = None
    stage: Stage | None = None

    def takes(self, case: Case) -> bool:
        pairs = (self.is_open, case.is_open), (self.right, case.right), (self.stage, case.stage)
        return all(wanted in (None, found) for wanted, found in pairs)


def page_of_requests(tx: Transaction, wanted: Wanted, cursor: str | None, limit: int) -> Page[PrivacyRequestCard]:
    cases = filter(wanted.takes, by_deadline(tx, cursor, only_open=bool(wanted.is_open)))
    page = first_page(cases, limit, cursor_after)
    return {"items": list(map(request_card, page["items"])), "next": page["next"]}


def request_card(case: Case) -> PrivacyRequestCard:
    return {
        "id": case.id,
        "right": case.right,
        "stage": case.stage,
        "open": case.is_open,
        "received_at": format_time(case.received_at),
        "due_at": format_time(case.due_at),
        "overdue": case.is_open and case.due_at < now(),
        "extended": case.is_extended,
        "opened_by": case.opened_by,
        "identifier_kinds": list(case.identifier_kinds),
        "completed_at": format_bound(case.completed_at),
    }


def shown_plan(catalog: Catalog, plan: Plan, cases: Iterable[Case]) -> PrivacyPlan:
    sight = _Sight(catalog, list(map(planned_outcome, plan.steps)))
    return {
        "digest": plan.digest,
        "datasets": sight.datasets(plan),
        "gaps": list(map(sight.text, plan.gaps)),
        "left_out": list(map(sight.text, plan.left_out)),
        "requests": list(map(request_card, cases)),
    }


def shown_request(tx: Transaction, catalog: Catalog, case_id: str, *, second_approver: bool) -> PrivacyRequest:
    case, secrets = case_with_id(tx, case_id), secrets_of(tx, case_id)
    plan, sight = secrets.plan if secrets else None, _Sight(catalog, outcomes_of(tx, case_id))
    approval, others = case.approval, others_beside(tx, case_id)
    return {
        **request_card(case),
        "working": _is_working(tx, [case.id, *(it.id for it in others if it.is_open)]),
        "verified_by": case.verified_by,
        "purge_now": case.purge_now,
        "digest": approval.digest if approval else plan.digest if plan else None,
        "datasets": sight.datasets(plan),
        "gaps": list(map(sight.text, case.gaps)),
        "left_out": list(map(sight.text, plan.left_out if plan else ())),
        "approval": {"by": approval.by, "at": format_time(approval.at), "digest": approval.digest}
        if approval
        else None,
        "cannot_approve": why_not_approver(catalog.viewer, case, second_approver=second_approver)
        if case.stage == "planned"
        else f"the request is {case.stage}",
        "lookback_until": format_bound(case.lookback_until),
        "reopenings": case.reopenings,
        "holds_identifiers": secrets is not None,
        "export": _export(tx, case_id),
        "history": [
            {"at": format_time(it.at), "by": it.by, "what": it.what, "text": it.text, "recipient": it.recipient}
            for it in history_of(tx, case_id)
        ],
        "others": list(map(request_card, others)),
    }


def _is_working(tx: Transaction, ids: Iterable[str]) -> bool:
    sql = "SELECT 1 FROM privacy_requests WHERE id IN :ids AND (stage = 'running' OR work_at <= :now)"
    return bool(tx.rows(sql, ids=ids, now=now()))


def _export(tx: Transaction, case_id: str) -> PrivacyExport | None:
    sql = "SELECT expires_at, size FROM privacy_exports WHERE request = :id AND expires_at > :now"
    row = tx.row(sql, id=case_id, now=now())
    return {"expires_at": format_time(row[0]), "bytes": row[1]} if row else None


class _Sight:
    """A hidden dataset is listed, since the request is not complete without it, but nothing names it."""

    def __init__(self, catalog: Catalog, outcomes: Sequence[Outcome]) -> None:
        self._outcomes = outcomes
        self._cards = cards_by_id(catalog, [it.asset for it in outcomes])
        hidden = [it for it in outcomes if it.asset not in self._cards]
        self._ids = {it.asset: f"hidden-{place}" for place, it in enumerate(hidden, 1)} | {it: it for it in self._cards}
        self.text = Veil(catalog, (it.name.name for it in hidden)).over

    def datasets(self, plan: Plan | None) -> list[PrivacyDataset]:
        steps = {step.asset: step for step in (plan.steps if plan else ())}
        return [self._dataset(it, steps.get(it.asset)) for it in self._outcomes]

    def _dataset(self, outcome: Outcome, step: Step | None) -> PrivacyDataset:
        card = self._cards.get(outcome.asset)

        def words(text: str | None) -> str | None:
            return text and (self.text(text) if card else "hidden from you")

        return {
            "id": self._ids[outcome.asset],
            "asset": card,
            "action": outcome.action,
            "found_by": words(outcome.found_by) or "",
            "comes_from": [self._ids[it] for it in outcome.comes_from if it in self._ids],
            "rows": outcome.rows,
            "columns": list(step.columns) if step and card else [],
            "mentions": sum(it.count or 0 for it in step.mentions) if step else 0,
            "review": words(step.review) if step else None,
            "state": outcome.state,
            "until": format_bound(outcome.until),
            "reason": words(outcome.reason),
            "examined": list(map(self.text, outcome.examined)) if card else [],
            "unexamined": list(map(self.text, outcome.unexamined)) if card else [],
            "erased_at": format_bound(outcome.erased_at),
            "verified_at": format_bound(outcome.verified_at),
        }
