"""Policies in another system's format."""

from typing import Literal

from typing_extensions import TypedDict

ExportTarget = Literal["snowflake", "ranger-hive", "ranger-trino", "lake-formation"]


class ExportedFile(TypedDict):
    name: str
    content: str


class Unexpressed(TypedDict):
    """Something that the target cannot say, and what the export does in its place."""

    asset: str | None
    column: str | None
    user: str | None
    policies: list[str]
    reason: str


class PolicyExport(TypedDict):
    target: ExportTarget
    namespace: str
    policy_version: int
    files: list[ExportedFile]  # in the order in which to apply them
    unexpressed: list[Unexpressed]
