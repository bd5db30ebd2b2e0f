"""The audit record and the notices of each step of an access request."""

from collections.abc import Sequence

from dyeline.audit.trail import Act
from dyeline.governance.policy.request_records import Request
from dyeline.model.times import SECOND, format_bound, format_span, format_time
from dyeline.store.notices import Notice

_VERBS = {
    "pending": "request",
    "approved": "approve",
    "refused": "refuse",
    "withdrawn": "withdraw",
    "revoked": "revoke",
}


def act_of(request: Request, asset_name: str) -> Act:
    """The decision cache takes any action that starts with "access." as a change of grants."""
    step = request.end or request.decision
    detail = {"request": request.id, "id": request.asset, "user": request.user, "columns": request.columns}
    said = {"note": step.note or None} if step else {"reason": request.reason, "seconds": request.seconds}
    verb = "emergency" if _is_declaration(request) else _VERBS[request.outcome]
    return Act(f"access.{verb}", asset_name, {**detail, **said, "until": format_bound(request.until)})


def notices_of(request: Request, asset_name: str, owners: Sequence[str]) -> list[Notice]:
    """All who see the asset can read them, so they leave out the reason, which may name a customer or a patient."""
    key, user = f"access {request.id} {request.outcome}", request.user
    what = f"{', '.join(request.columns)} of {asset_name}" if request.columns else asset_name
    if request.outcome == "withdrawn":
        return []
    if step := request.end or request.decision:
        until = request.until if request.outcome == "approved" else None
        summary = f"{step.by} {request.outcome} the access of {user} to {what}"
        summary += f" until {format_time(until - until % SECOND)}" if until else ""
        return [Notice(key, "access.decided", summary, request.asset, [user, *owners])]

    kind, did = ("emergency", "took EMERGENCY access") if request.is_emergency else ("requested", "asks for access")
    rest = f"for {format_span(request.length)}. Run: dyeline access show {request.id}"
    deciders = [it for it in owners if it != user]
    notices = [Notice(key, f"access.{kind}", f"{user} {did} to {what} {rest}", request.asset, deciders)]
    if request.is_emergency or not deciders:
        notices.append(Notice(f"{key} administrators", f"access.{kind}", f"{user} {did} {rest}"))
    return notices


def _is_declaration(request: Request) -> bool:
    return request.is_emergency and request.end is None
