"""Access requests and emergency access."""

from typing import Literal

from typing_extensions import TypedDict

from dyeline.model.access import Effect, Mask
from dyeline.model.answers.catalog import AssetCard

AccessState = Literal["pending", "approved", "refused", "withdrawn", "revoked", "expired"]
AccessAction = Literal["approve", "refuse", "withdraw", "revoke"]


class AccessRequestCard(TypedDict):
    id: str
    state: AccessState  # an emergency is "approved" from the start
    emergency: bool
    user: str
    asset: AssetCard
    columns: list[str]  # empty for all
    reason: str
    seconds: int  # as asked for
    requested_at: str
    decided_by: str | None
    decided_at: str | None
    note: str | None  # given with the decision
    until: str | None  # when the access ends, or ended
    ended_by: str | None  # who withdrew or revoked it
    end_note: str | None
    actions: list[AccessAction]  # what the caller may do with it now


class RequestedColumn(TypedDict):
    name: str
    sensitive: bool
    effect: Effect
    mask: Mask | None
    policies: list[str]
    reason: str | None  # of a denial


class AccessRequestDetail(AccessRequestCard):
    outlook: list[RequestedColumn]  # what the user gets with this access. Empty once it is over
    warnings: list[str]  # such as a forbid that denies the user in spite of it
