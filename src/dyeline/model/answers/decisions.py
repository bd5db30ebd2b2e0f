"""Decisions, as AuthZEN carries them."""

from typing import NotRequired

from typing_extensions import TypedDict

from dyeline.model.access import Effect, Mask


class ColumnDecision(TypedDict):
    effect: Effect
    mask: Mask | None
    policies: list[str]
    reason: NotRequired[str]


class EvaluationError(TypedDict):
    status: int
    message: str


class DecisionContext(ColumnDecision):
    row_filters: list[str]
    sensitive: bool  # or not known to be otherwise
    stale: NotRequired[bool]  # from the last state of a server that is out of touch
    columns: NotRequired[dict[str, ColumnDecision]]
    error: NotRequired[EvaluationError]


class Evaluated(TypedDict):
    decision: bool
    context: DecisionContext


class EvaluatedBatch(TypedDict):
    evaluations: list[Evaluated]


class AuthzenConfiguration(TypedDict):
    policy_decision_point: str
    access_evaluation_endpoint: str
    access_evaluations_endpoint: str
