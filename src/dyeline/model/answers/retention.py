"""Legal holds, and retention rules with their runs."""

from typing import Literal

from typing_extensions import TypedDict

from dyeline.model.answers.catalog import AssetCard

RetentionAction = Literal["delete", "anonymise"]
RunOutcome = Literal["running", "done", "incomplete", "interrupted"]
# `due` is only of a dry run. In a dataset that is `clear`, there was nothing to remove.
RetentionState = Literal["due", "clear", "purged", "hidden", "waiting", "held", "skipped", "failed"]


class LegalHold(TypedDict):
    id: str
    state: Literal["active", "released", "expired"]
    reason: str
    identifier_kinds: list[str]  # empty unless it is on a person
    assets: list[AssetCard]
    hidden: bool  # it is also on assets that the caller may not see
    tag: str | None
    placed_by: str
    placed_at: str
    until: str | None
    ended_at: str | None
    released_by: str | None
    note: str | None


class RetentionRunCard(TypedDict):
    id: str
    rule: str
    dry_run: bool
    started_by: str
    started_at: str
    finished_at: str | None
    cutoff: str  # rows from before this were taken
    outcome: RunOutcome  # hidden assets count towards this


class RetentionResult(TypedDict):
    asset: AssetCard
    state: RetentionState
    rows: int | None  # that were removed, or would be
    spared: int  # old enough, but of a person under a hold
    columns: list[str]  # that were anonymised
    reason: str | None
    until: str | None  # of `hidden`
    examined: list[str]
    unexamined: list[str]


class RetentionRun(RetentionRunCard):
    datasets: list[RetentionResult]
    hidden: bool  # it also covered assets that the caller may not see


class RetentionRule(TypedDict):
    name: str
    tag: str | None
    asset: AssetCard | None  # null too if the caller may not see it
    action: RetentionAction
    after_days: int
    time_column: str
    columns: list[str]  # to anonymise; if there are none, the tagged ones
    every_hours: int
    force_purge: bool
    enabled: bool
    summary: str
    set_by: str
    set_at: str
    next_run_at: str | None
    last_run: RetentionRunCard | None
