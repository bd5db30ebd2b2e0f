"""Access requests in words."""

from collections.abc import Iterable

from dyeline.cli.output import facts, table, warn
from dyeline.model.answers.access_requests import AccessRequestCard, AccessRequestDetail
from dyeline.model.times import SECOND, format_span


def print_requests(requests: Iterable[AccessRequestCard]) -> None:
    rows = ([it["id"], _state(it), it["user"], it["asset"]["name"], _columns(it), it["until"]] for it in requests)
    table(("id", "state", "user", "asset", "columns", "until"), rows, "No access requests")


def print_request(request: AccessRequestDetail) -> None:
    said = {
        "request": request["id"],
        "state": _state(request),
        "user": request["user"],
        "asset": request["asset"]["name"],
        "columns": _columns(request),
        "reason": request["reason"],
        "asked for": format_span(request["seconds"] * SECOND),
        "decided by": ": ".join(filter(None, (request["decided_by"], request["note"]))),
        "until": request["until"],
        "ended by": ": ".join(filter(None, (request["ended_by"], request["end_note"]))),
        "sensitive": ", ".join(it["name"] for it in request["outlook"] if it["sensitive"]),
    }
    facts((name, value) for name, value in said.items() if value)
    for warning in request["warnings"]:
        warn(warning)


def _state(request: AccessRequestCard) -> str:
    if not request["emergency"]:
        return request["state"]
    return "emergency" if request["state"] == "approved" else f"emergency, {request['state']}"


def _columns(request: AccessRequestCard) -> str:
    return ", ".join(request["columns"]) or "all"
