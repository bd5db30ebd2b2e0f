"""Tags, where they come from, and findings that await review."""

from typing import Literal

from typing_extensions import TypedDict

from dyeline.model.answers.catalog import AssetCard
from dyeline.model.tags import Level


class TagDefinition(TypedDict):
    name: str
    description: str
    built_in: bool
    sensitive: bool
    level: Level | None


class TagStep(TypedDict):
    asset: AssetCard | None  # None if the caller may not see it
    column: str | None
    how: str | None  # how it got here from the step before


class TagInForce(TypedDict):
    tag: str
    column: str | None
    set_by: Literal["person", "producer", "classifier", "lineage"]
    reason: str | None
    confidence: float | None
    path: list[TagStep]  # from its origin upstream, if it has one


class OpenFinding(TypedDict):
    asset: AssetCard
    column: str
    tag: str
    confidence: float
    reason: str
    owners: list[str]


class ColumnPair(TypedDict):
    from_column: str
    to_column: str


class AnonymisingApproval(TypedDict):
    by: str
    note: str
    columns: list[ColumnPair]


class Anonymising(TypedDict):
    approvals: list[AnonymisingApproval]
    carries_tags: bool  # some of the edge is not covered by an approval
