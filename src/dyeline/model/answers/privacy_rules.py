"""What refines plans of erasure."""

from typing_extensions import TypedDict


class PrivacyRules(TypedDict):
    text: str  # YAML, as it was applied
    version: int  # 0 until any are applied
    applied_by: str | None
    applied_at: str | None
    logins: list[str]  # the names of the sources that have one for erasing


class Signing(TypedDict):
    columns: int
    bytes: int
    unread: int  # datasets
