"""The answers about queries and tokens."""

from typing_extensions import TypedDict

from dyeline.model.access import Effect, Mask


class MaskedColumn(TypedDict):
    table: str
    column: str
    mask: Mask  # as applied, which may be stricter than the policy's


class DeniedColumn(TypedDict):
    table: str
    column: str


class FilteredTable(TypedDict):
    table: str
    condition: str


class Authorization(TypedDict):
    effect: Effect
    sql: str | None
    reason: str | None
    masked: list[MaskedColumn]
    denied: list[DeniedColumn]
    row_filters: list[FilteredTable]
    policies: list[str]
    policy_version: int


class Reversal(TypedDict):
    token: str
    values: list[str]  # none if no row that the user may see has it; several if short tokens collide


class Reversals(TypedDict):
    source: str
    tokens: list[Reversal]
