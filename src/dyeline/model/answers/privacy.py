"""Requests for erasure and access, and their plans. Only `Identifiers` holds anything of the person."""

from typing import Literal

from typing_extensions import TypedDict

from dyeline.model.answers.catalog import AssetCard
from dyeline.model.erasure import Action, State

Right = Literal["erasure", "access"]
Stage = Literal["unverified", "planned", "running", "incomplete", "complete", "refused", "withdrawn"]
"""`incomplete` has nothing to do just now, but some dataset is neither purged nor held, or the plan has gaps."""
Happening = Literal["opened", "verified", "approved", "extended", "refused", "withdrawn", "told", "downloaded"]


class PrivacyDataset(TypedDict):
    id: str  # the asset's, or a stand-in for one that is hidden
    asset: AssetCard | None  # None if it is hidden from the caller
    action: Action  # what an erasure does. A request for access changes nothing
    found_by: str
    comes_from: list[str]  # the `id` of each dataset through which it was reached
    rows: int | None
    columns: list[str]  # to anonymise
    mentions: int  # other people's rows that refer to the person, and lose only that reference
    review: str | None  # why the approver must look at it
    state: State | None  # None until its step has run; in a request for access, `not_covered` or None
    until: str | None
    reason: str | None  # why it is kept, manual, not covered or not yet purged
    examined: list[str]
    unexamined: list[str]
    erased_at: str | None
    verified_at: str | None


class PrivacyRequestCard(TypedDict):
    id: str
    right: Right
    stage: Stage
    open: bool
    received_at: str
    due_at: str
    overdue: bool
    extended: bool
    opened_by: str
    identifier_kinds: list[str]
    completed_at: str | None


class PrivacyPlan(TypedDict):
    digest: str
    datasets: list[PrivacyDataset]
    gaps: list[str]  # why there may be copies that it lacks
    left_out: list[str]  # what is knowingly not searched, and why
    requests: list[PrivacyRequestCard]  # of the same person


class PrivacyApproval(TypedDict):
    by: str
    at: str
    digest: str


class PrivacyEvent(TypedDict):
    at: str
    by: str
    what: Happening
    text: str | None
    recipient: str | None  # of `told`


class PrivacyExport(TypedDict):
    expires_at: str
    bytes: int


class PrivacyRequest(PrivacyRequestCard):
    working: bool  # a server has work to do on it, or on another of the person's, just now
    verified_by: str | None
    purge_now: bool
    digest: str | None  # of the plan, once there is one
    datasets: list[PrivacyDataset]
    gaps: list[str]
    left_out: list[str]
    approval: PrivacyApproval | None
    cannot_approve: str | None  # why the caller may not approve it; None if they may
    lookback_until: str | None
    reopenings: int
    holds_identifiers: bool  # false once they are destroyed
    export: PrivacyExport | None
    history: list[PrivacyEvent]
    others: list[PrivacyRequestCard]  # the same person's other requests


class ShownIdentifier(TypedDict):
    kind: str
    value: str


class Identifiers(TypedDict):
    identifiers: list[ShownIdentifier]
