"""What the routes about policies answer."""

from typing_extensions import TypedDict

from dyeline.model.access import Effect, Mask
from dyeline.model.answers.catalog import AssetCard


class PolicyDetail(TypedDict):
    name: str
    text: str
    description: str  # of its first statement that has one
    version: int  # in which it last changed
    changed_at: str
    changed_by: str


class PolicyProblem(TypedDict):
    file: str  # a policy's name, or a file of test cases
    line: int  # from 1
    column: int  # from 1, in characters
    length: int
    message: str


class PolicyValidation(TypedDict):
    valid: bool
    problems: list[PolicyProblem]


class PolicyLanguage(TypedDict):
    schema: str  # in Cedar's own syntax
    annotations: list[str]
    masks: list[Mask]  # the strictest first
    placeholders: list[str]  # of row filters
    functions: list[str]  # of row filters


class PolicyVersion(TypedDict):
    version: int
    at: str
    actor: str
    note: str
    policies: list[str]  # those that it changed


class PolicyDifference(TypedDict):
    name: str
    before: str | None  # null if it is added
    after: str | None  # null if it is removed
    diff: str  # unified


class PolicyVersionDetail(PolicyVersion):
    differences: list[PolicyDifference]


class PolicyOutcome(TypedDict):
    effect: Effect
    mask: Mask | None
    row_filters: list[str]
    policies: list[str]  # those that decided it
    reason: str


class PolicyCaseResult(TypedDict):
    file: str
    line: int
    name: str
    failure: str | None  # null if it passed
    outcome: PolicyOutcome | None  # null if it could not be run


class PolicyTestReport(TypedDict):
    passed: int
    failed: int
    cases: list[PolicyCaseResult]


class PreviewedColumn(TypedDict):
    asset: str
    namespace: str
    name: str
    column: str


class AccessShift(TypedDict):
    """Each of these users fares the same on each of these columns."""

    direction: str  # "gains", "loses", or "changes" if it is some of each
    before: PolicyOutcome
    after: PolicyOutcome
    purpose: str
    user_count: int
    users: list[str]  # the first few
    column_count: int
    columns: list[PreviewedColumn]  # the first few
    sensitive: bool


class PolicyPreview(TypedDict):
    users_gaining: int
    users_losing: int
    shifts: list[AccessShift]  # gains of sensitive data first
    truncated: bool
    caveats: list[str]  # what was cut, or not looked at


class AppliedPolicies(TypedDict):
    applied: bool  # false for a dry run, and if a test case fails
    version: int  # now in force
    differences: list[PolicyDifference]
    kept: list[str]  # stored policies that were not sent, and stay
    tests: PolicyTestReport
    preview: PolicyPreview | None


class ColumnVerdict(TypedDict):
    column: str
    sensitive: bool
    effect: Effect
    mask: Mask | None
    policies: list[str]  # those that decided it
    reason: str


class UserVerdicts(TypedDict):
    user: str | None  # null for a token that stands for no user
    roles: list[str]
    groups: list[str]
    region: str
    columns: list[ColumnVerdict]
    row_filters: list[str]


class ExplainedAccess(UserVerdicts):
    asset: AssetCard
    version: int  # of the policies
