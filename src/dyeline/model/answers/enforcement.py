"""Grants in warehouses: their settings, drift and plans."""

from typing import Literal

from typing_extensions import TypedDict

GrantMode = Literal["off", "mirror", "drive"]
# "wider": the warehouse allows what policy does not. "narrower": the reverse. "unmapped": a role of no user reads
# sensitive columns.
DriftKind = Literal["wider", "narrower", "unmapped"]


class ProbeFinding(TypedDict):
    role: str
    name: str
    check: str
    outcome: Literal["passed", "failed", "untested"]
    detail: str | None


class GrantProbe(TypedDict):
    passed: int
    failed: int
    untested: int
    findings: list[ProbeFinding]  # the first of them, with failures first


class GrantSync(TypedDict):
    source: str
    mode: GrantMode
    every_seconds: int
    roles: dict[str, str | None]  # as it was set. None exempts a role
    same_names: bool
    has_login: bool
    mapped: dict[str, str]  # each role's user, at the last sync
    synced_at: str | None  # the last that succeeded
    next_at: str | None
    failed_at: str | None
    error: str | None  # if there is one, the rest is as of `synced_at`
    drift: dict[DriftKind, int]
    probe: GrantProbe | None  # after the last change that was applied
    notes: list[str]


class GrantDrift(TypedDict):
    kind: DriftKind
    role: str
    user: str | None
    asset: str | None  # its id, if the catalog has it
    namespace: str
    name: str
    columns: list[str]
    summary: str
    sql: list[str]  # that mends it
    reason: str | None  # why no SQL can, or why Dyeline does not run it by itself


class GrantDriftPage(TypedDict):
    items: list[GrantDrift]
    next: str | None
    synced_at: str | None
    error: str | None


class GrantStep(TypedDict):
    sql: str
    purpose: str
    affects: list[str]  # roles that are not mapped. Such a step is only ever applied by a person


class GrantObstacle(TypedDict):
    role: str
    name: str
    reason: str
    sql: str | None


class GrantPlan(TypedDict):
    source: str
    digest: str
    policy_version: int
    steps: list[GrantStep]
    obstacles: list[GrantObstacle]
    notes: list[str]


class GrantsApplied(TypedDict):
    plan: GrantPlan
    probe: GrantProbe
    sync: GrantSync


class RoleReach(TypedDict):
    source: str
    role: str
    columns: list[str]  # of the table itself
    all_rows: bool
    view: str | None  # the masking view, as SQL names it
    view_columns: list[str]


class Queryable(TypedDict):
    user: str | None
    answer: Literal["yes", "some_columns", "through_view", "no", "unknown"]
    reason: str | None  # of "no" and "unknown"
    roles: list[RoleReach]
    as_of: str | None
    is_stale: bool  # the last sync failed, or the next is overdue
