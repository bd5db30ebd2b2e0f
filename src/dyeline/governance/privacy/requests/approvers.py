"""Who may approve a plan, and what they must have seen of it."""

from dyeline.governance.privacy.cases import Case
from dyeline.governance.privacy.plans import Plan
from dyeline.model.errors import ConflictError
from dyeline.model.viewer import Viewer


def may_act_alone(viewer: Viewer, *, second_approver: bool) -> bool:
    """The data folder's own administrator holds the key and the sources' credentials, so no rule could bind them."""
    return not second_approver or viewer.token is None


def why_not_approver(viewer: Viewer, case: Case, *, second_approver: bool) -> str | None:
    if may_act_alone(viewer, second_approver=second_approver):
        return None
    if viewer.name.casefold() in {name.casefold() for name in (case.opened_by, *case.requesters)}:
        return f"{viewer.name} made this request, so another user must approve it"
    if viewer.user is None:
        return "this token belongs to no user, so it cannot show that a second person approves"
    return None


def require_digest(plan: Plan, digest: str | None, *, request: str | None = None) -> None:
    if digest is not None and digest != plan.digest:
        hint = "review it again, and approve its new digest"
        raise ConflictError("the plan has changed, so nothing was done", hint=hint, digest=plan.digest, request=request)


def require_review(plan: Plan, *, accept_review: bool) -> None:
    if not accept_review and (count := sum(1 for step in plan.steps if step.review)):
        raise ConflictError(
            f"nothing was done, because {count} of the plan's steps must be reviewed",
            hint="the plan marks them REVIEW (`dyeline erase` without --yes prints it); then add --accept-review",
            review=count,
        )
