"""From questions to the body of the answer, and to what must be recorded before it is sent."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from dyeline.audit.accesses import Read
from dyeline.governance.policy.authzen.requests import Question, Questions
from dyeline.governance.policy.decider import OUT_OF_TOUCH, Snapshot
from dyeline.governance.policy.recording import judged, reads_among
from dyeline.governance.policy.verdicts import strictest
from dyeline.graph.queries.finding import Reference
from dyeline.model.access import GuardedColumn, GuardedTable, Verdict, denial
from dyeline.model.answers.decisions import ColumnDecision
from dyeline.model.tags import SENSITIVE
from dyeline.model.viewer import Viewer

Tables = Mapping[Reference, GuardedTable | None]
"""Without those that could not be looked up."""

_NOT_APPLIED = "a mask or a row filter is due, and the request does not say applies_masks"
_encode = msgspec.json.Encoder().encode


class Answer(NamedTuple):
    body: bytes
    reads: list[Read]


def tables_needed(questions: Questions) -> set[Reference]:
    return {it.asset for it in questions.items if not isinstance(it, str) and it.refusal is None}


def answer_to(questions: Questions, caller: Viewer, snapshot: Snapshot, tables: Tables) -> Answer:
    found, reads = [], list[Read]()
    for it in questions.items:
        found.append(_failed(it) if isinstance(it, str) else _evaluated(it, caller, snapshot, tables, reads))
        if snapshot.doubt == OUT_OF_TOUCH:
            found[-1]["context"]["stale"] = True
        if found[-1]["decision"] is questions.stop_at:
            break
    return Answer(_encode({"evaluations": found} if questions.is_batch else found[0]), reads)


def _evaluated(
    asked: Question, caller: Viewer, snapshot: Snapshot, tables: Tables, reads: list[Read]
) -> dict[str, Any]:
    table = tables.get(asked.asset)
    if asked.refusal or not caller.reaches(asked.asset.namespace or ""):
        return _refused(asked, asked.refusal or "this token does not cover the namespace", reads)
    if table is None:
        return _refused(asked, "the asset is not known" if asked.asset in tables else OUT_OF_TOUCH, reads)
    if not caller.reaches(table.name.namespace):
        return _refused(asked, "this token does not cover the namespace", reads)
    decision = snapshot.decide(asked.user, table, asked.purpose)
    if asked.columns:
        columns, verdicts = zip(*judged(decision, asked.columns), strict=True)
    elif table.has_schema:
        # To count rows is to read too, so a list of no columns stands for all.
        columns, verdicts = table.columns, decision.verdicts
    else:
        return _refused(asked, "the asset's columns are not all known", reads)
    overall = _overall(frozenset(verdicts))
    is_sensitive = any([SENSITIVE in it.tags for it in columns])  # noqa: C419 - quicker than a generator
    context: dict[str, Any] = {**_shown(overall), "row_filters": decision.row_filters}
    context["sensitive"] = is_sensitive or (overall.effect == "deny" and _is_unsure(table, columns))
    if asked.is_of_table:
        context["columns"] = dict(zip([it.name for it in columns], map(_encoded, verdicts), strict=True))
    is_allowed = overall.effect != "deny"
    if not asked.applies_masks and (decision.row_filters or overall.effect != "allow"):
        is_allowed, verdicts = False, tuple(_unapplied(it, bool(decision.row_filters)) for it in verdicts)
        context.setdefault("reason", _NOT_APPLIED)
    if is_sensitive or not is_allowed:
        reads += reads_among(asked.user, asked.purpose, table, zip(columns, verdicts, strict=True))
    return {"decision": is_allowed, "context": context}


def _is_unsure(table: GuardedTable, columns: Sequence[GuardedColumn]) -> bool:
    if table.awaits_tags or columns is table.columns:
        return table.awaits_tags
    return not {it.name.lower() for it in columns} <= {it.name.lower() for it in table.columns}


def _unapplied(verdict: Verdict, has_row_filters: bool) -> Verdict:
    is_withheld = verdict.effect == "mask" or (verdict.effect == "allow" and has_row_filters)
    return denial(_NOT_APPLIED, verdict.policies) if is_withheld else verdict


def _refused(asked: Question, reason: str, reads: list[Read]) -> dict[str, Any]:
    where = asked.asset.namespace or "", asked.asset.name or ""
    reads.append(Read(asked.user, *where, asked.columns or (), "deny", purpose=asked.purpose))
    return _denied(reason)


def _failed(message: str) -> dict[str, Any]:
    answer = _denied(message)
    answer["context"]["error"] = {"status": 400, "message": message}
    return answer


def _denied(reason: str) -> dict[str, Any]:
    return {"decision": False, "context": {**_shown(denial(reason)), "row_filters": (), "sensitive": True}}


@lru_cache(maxsize=16_384)
def _overall(verdicts: frozenset[Verdict]) -> Verdict:
    """The strictest, with the policies of all that are as strict."""
    worst = strictest(sorted(verdicts, key=lambda it: it.reason or ""))
    policies = {name for it in verdicts if (it.effect, it.mask) == (worst.effect, worst.mask) for name in it.policies}
    return msgspec.structs.replace(worst, policies=tuple(sorted(policies)))


@lru_cache(maxsize=16_384)
def _shown(verdict: Verdict) -> ColumnDecision:
    shown: ColumnDecision = {"effect": verdict.effect, "mask": verdict.mask, "policies": list(verdict.policies)}
    return {**shown, "reason": verdict.reason} if verdict.reason else shown


@lru_cache(maxsize=16_384)
def _encoded(verdict: Verdict) -> msgspec.Raw:
    return msgspec.Raw(_encode(_shown(verdict)))
