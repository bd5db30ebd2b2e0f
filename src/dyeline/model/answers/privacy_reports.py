"""Reports for privacy officers and auditors. In each, `hidden` says that assets were left out for this caller."""

from typing import Any, Literal

from typing_extensions import TypedDict

from dyeline.model.answers.catalog import AssetCard, CodeVersion, JobCard
from dyeline.model.answers.lineage import EdgeDetail, Node
from dyeline.model.answers.stewardship import RowNote
from dyeline.model.facts import RunState

# GDPR Art. 6(1)(a) to (f).
LegalBasis = Literal[
    "consent", "contract", "legal_obligation", "vital_interests", "public_task", "legitimate_interests"
]
Erasability = Literal["erasable", "view", "no_eraser", "no_source"]
# 45 CFR 164.528(a)(1)(i) to (viii).
ExemptBasis = Literal[
    "treatment",
    "payment",
    "operations",
    "to_individual",
    "incidental",
    "authorization",
    "directory",
    "involved_in_care",
    "national_security",
    "custody",
    "limited_data_set",
]
AccountableBasis = Literal[
    "required_by_law",
    "public_health",
    "abuse_report",
    "health_oversight",
    "judicial",
    "law_enforcement",
    "decedent",
    "organ_donation",
    "research",
    "serious_threat",
    "government",
    "workers_compensation",
    "impermissible",
    "other",
]
DisclosureBasis = Literal[AccountableBasis, ExemptBasis]


class PersonalAsset(TypedDict):
    id: str
    kind: str
    namespace: str
    name: str
    tags: list[str]  # those under pii and phi
    regions: list[str]
    owners: list[str]
    erasure: Erasability


class PersonalAssets(TypedDict):
    items: list[PersonalAsset]
    next: str | None
    hidden: bool


class DataMapGroup(TypedDict):
    value: str | None
    assets: int
    not_erasable: int


class DataMap(TypedDict):
    assets: int
    not_erasable: int
    by_namespace: list[DataMapGroup]
    by_tag: list[DataMapGroup]
    by_region: list[DataMapGroup]
    by_owner: list[DataMapGroup]
    hidden: bool


class DataTransfer(TypedDict):
    to: str
    safeguards: str


class ProcessingActivity(TypedDict):
    name: str
    controller: str
    officer: str | None
    purposes: list[str]
    legal_basis: LegalBasis
    data_subjects: list[str]
    recipients: list[str]
    transfers: list[DataTransfer]
    security_measures: str | None
    retention_note: str | None
    domains: list[str]
    tags: list[str]
    assets: list[AssetCard]
    set_by: str
    set_at: str


class ProcessingSystem(TypedDict):
    namespace: str
    assets: int
    owners: list[str]


class RetentionTerm(TypedDict):
    rule: str
    summary: str
    assets: int


class ProcessingRecord(ProcessingActivity):
    data_categories: list[str]
    regions: list[str]
    systems: list[ProcessingSystem]
    downstream: list[ProcessingSystem]  # outside the activity
    retention: list[RetentionTerm]
    without_retention: int  # of its assets


class ProcessingReport(TypedDict):
    generated_at: str
    activities: list[ProcessingRecord]
    uncovered: list[PersonalAsset]
    uncovered_total: int  # `uncovered` is cut if it has fewer
    hidden: bool


class PhiAccess(TypedDict):
    """One user's reads of one table, with one effect and purpose."""

    user: str
    asset: str | None
    namespace: str
    table: str
    effect: str
    purpose: str | None
    columns: list[str]
    tags: list[str]
    reads: int
    first_at: str
    last_at: str


class AccountedDisclosure(TypedDict):
    id: str
    date: str
    recipient: str
    address: str | None
    description: str
    purpose: str
    basis: DisclosureBasis
    reference: str | None


class DisclosureAccounting(TypedDict):
    since: str
    until: str
    disclosures: list[AccountedDisclosure]


class DisclosuresRecorded(TypedDict):
    ids: list[str]  # one for each that was given
    added: int
    known: int  # were recorded already
    warnings: list[RowNote]


class ProvenanceRun(TypedDict):
    id: str
    state: RunState
    started_at: str
    ended_at: str | None
    code: CodeVersion | None


class ProvenanceJob(JobCard):
    sql: str | None
    code: CodeVersion | None
    runs: list[ProvenanceRun]


class ProvenanceApproval(TypedDict):
    record: int  # its number in the audit trail
    at: str
    actor: str
    action: str
    asset: str  # its id
    detail: dict[str, Any]


class ProvenancePack(TypedDict):
    type: Literal["provenance"]
    asset: AssetCard
    as_of: str
    generated_at: str
    generated_by: str
    upstream: list[Node]
    sources: list[str]  # the ids of those with nothing upstream of them
    edges: list[EdgeDetail]
    jobs: list[ProvenanceJob]
    approvals: list[ProvenanceApproval]
    hidden: bool
    truncated: bool
    omissions: list[str]
    public_key: str
    signature: str
