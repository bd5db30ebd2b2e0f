"""The signed account of an erasure."""

from typing_extensions import TypedDict

from dyeline.model.erasure import Action, State


class CertifiedDataset(TypedDict):
    id: str | None  # this, the namespace and the name are null where the reader may not see the asset
    namespace: str | None
    name: str | None
    action: Action
    rows: int | None
    state: State
    until: str | None
    reason: str | None
    examined: list[str]
    not_examined: list[str]
    erased_at: str | None
    verified_at: str | None


class Certificate(TypedDict):
    format: int
    request: str
    revision: int
    issued_at: str
    received_at: str
    due_at: str
    approved_by: str | None
    approved_at: str | None
    plan: str | None  # its digest
    subject: list[str]  # keyed hashes of the identifiers
    complete: bool  # every dataset is purged or held, and the plan had no gaps
    datasets: list[CertifiedDataset]
    gaps: list[str]
    left_out: list[str]  # what was knowingly not searched, and why
    public_key: str
    signature: str


class CertificateKey(TypedDict):
    public_key: str
