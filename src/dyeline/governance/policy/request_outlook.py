"""What a request would change for its user, by deciding with it and without it."""

from dyeline.governance.policy.decider import Decider, Snapshot
from dyeline.governance.policy.request_records import Request
from dyeline.governance.policy.verdicts import strictest
from dyeline.graph.queries.finding import Reference
from dyeline.model.access import GuardedTable, TableDecision
from dyeline.model.answers.access_requests import RequestedColumn
from dyeline.model.errors import UnavailableError


def outlook(decider: Decider, request: Request) -> tuple[list[RequestedColumn], list[str]]:
    """What the user gets of each column that was asked for; and what an approver might not expect."""
    try:
        snapshot, table = _now(decider, request)
    except UnavailableError as error:
        return [], [str(error)]
    if table is None or table.id != request.asset:
        return [], ["the asset has been merged into another, to which this does not apply: ask again"]
    decision = snapshot.granting(request.grant).decide(request.user, table, request.purpose)
    columns: list[RequestedColumn] = [
        {
            "name": column.name,
            "sensitive": column.is_sensitive,
            "effect": verdict.effect,
            "mask": verdict.mask,
            "policies": list(verdict.policies),
            "reason": verdict.reason,
        }
        for column, verdict in zip(table.columns, decision.verdicts, strict=True)
        if request.grant.covers(column.name)
    ]
    return columns, _warnings(request, columns, decision)


def opens_anything(decider: Decider, request: Request) -> bool:
    """Whether the user would get a column more plainly, or more rows."""
    snapshot, table = _now(decider, request)
    if table is None:
        return False
    before, after = (
        it.decide(request.user, table, request.purpose) for it in (snapshot, snapshot.granting(request.grant))
    )
    return any(
        strictest([new, old]) is not new or (new.effect != "deny" and set(after.row_filters) < set(before.row_filters))
        for old, new in zip(before.verdicts, after.verdicts, strict=True)
    )


def _now(decider: Decider, request: Request) -> tuple[Snapshot, GuardedTable | None]:
    snapshot = decider.snapshot()
    table = snapshot.table(Reference(request.asset))
    if snapshot.doubt or (table and table.awaits_tags):
        reason = snapshot.doubt or "a new tag has yet to be spread"
        raise UnavailableError(f"what this access gives cannot be worked out now: {reason}", hint="try again")
    return snapshot, table


def _warnings(request: Request, columns: list[RequestedColumn], decision: TableDecision) -> list[str]:
    denied: dict[str, list[str]] = {}
    for column in columns:
        if column["effect"] == "deny":
            policies = f" ({', '.join(column['policies'])})" if column["policies"] else ""
            denied.setdefault(f"{column['reason']}{policies}", []).append(column["name"])
    warnings = [f"{request.user} is still denied {', '.join(names)}: {why}" for why, names in denied.items()]
    warnings += [f"{request.user} still gets only the rows where {it}" for it in decision.row_filters]
    return warnings if columns else ["no column that it covers is known, and unknown columns are denied"]
